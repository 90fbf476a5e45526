"""Searching and exporting the record, and the day's figures."""

import csv
import gzip
import io
import json
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest
import sqlalchemy as sa

from rightpack import InputError, Person, Role
from rightpack.checking.view import State
from rightpack.orders.model import Direction
from rightpack.station.accounts.accounts import Accounts
from rightpack.station.reports.check_report import html_report
from rightpack.station.reports.day_counts import day_counts
from rightpack.station.reports.export import write_checks, write_entries
from rightpack.station.reports.records import RecordSearch, count_entries, find_checks, find_entries, read_checks
from rightpack.station.reports.summaries import summary
from rightpack.store.record import audit, photos
from rightpack.store.store import Store
from rightpack.store.upkeep.transfer import restore
from tests.catalogues import add_product
from tests.orders.bench import (
    COLLEAGUE,
    GTIN_A20,
    GTIN_A40,
    OPERATOR,
    PHARMACIST,
    STOCK,
    Bench,
    confirmed,
    enrol,
    gs1,
    referred,
)

FIRST_RELEASE = Path(__file__).parents[1] / "store/formats/0003.db.gz"


@pytest.fixture
def in_tokyo(set_zone):
    set_zone("Asia/Tokyo")


def orders_found(store, **wanted):
    """Checks and entries are searched in different ways, which must agree."""
    numbers = sorted(find_checks(store, RecordSearch(**wanted)))
    with find_entries(store, RecordSearch(**wanted)) as entries:
        assert sorted({entry.order_id for entry in entries} - {None}) == numbers
    return numbers


def set_clock(monkeypatch, moment):
    """Of the record. A whole test then runs within one day, even at midnight."""

    class Stopped(datetime):
        @classmethod
        def now(cls, tz=None):
            return moment

    monkeypatch.setattr(audit, "datetime", Stopped)


def test_checks_are_found_in_part_and_in_any_case(bench):
    add_product(bench.store, "Ж1", "Ибупрофен таблетки 200 мг", None, None, (), 10)
    for order_id, line in (("Größe-1", "A20,1"), ("Größe-12", "A40,1"), ("50%_'\\", "Ж1,1")):
        bench.order(line, order_id=order_id)
    bench.checks.add_code("Größe-1", gs1(lot="00aB-712", serial="Sn_77xyZ"), Person("Zoë Müller"))
    bench.checks.add_code("Größe-12", gs1(GTIN_A40, lot="CD9", serial="SNA77"), Person("İPEK Iş\u0131k"))
    bench.checks.take_out("Größe-12", 1, OPERATOR, "dented")
    bench.checks.add_by_hand("50%_'\\", "Ж1", Person("Ольга"), "a bag")
    first, second, third = ["Größe-1"], ["Größe-12"], ["50%_'\\"]
    for field, text, expected in [
        ("order_id", "GRÖSSE", first + second),
        ("order_id", "%_'\\", third),
        ("product_id", "ALPHA 20MG", first),
        ("product_id", "ИБУПРОФЕН 200", third),
        ("product_id", "ж1", third),
        ("product_id", GTIN_A20[-9:], first),
        ("lot", "Ab7", first),
        ("lot", "0 AB 712", first),
        ("lot", "\uff43\uff44", second),
        ("serial", "N_77X", first),
        ("serial", "na7", second),
        ("person", "MU\u0308LL", first),
        ("person", "muller zoe", first),
        ("person", "ipek IŞIK", second),
        ("person", "оль", third),
    ]:
        assert orders_found(bench.store, **{field: text}) == orders_found(bench.store, text=text) == expected, text
    assert orders_found(bench.store, serial="%") == orders_found(bench.store, lot="-") == []
    assert orders_found(bench.store, order_id="Größe-1") == first
    assert orders_found(bench.store, text=gs1(GTIN_A40, lot="CD9", serial="SNA77")) == second
    assert orders_found(bench.store, product_id="alpha", lot="cd") == second
    assert orders_found(bench.store, lot="ab7", exact=True) == []
    assert orders_found(bench.store, lot="ab712", serial="sn_77xyz", exact=True) == first
    with pytest.raises(InputError, match="not text"):
        orders_found(bench.store, text="\0")


def test_checks_of_the_first_release_are_found(store_location, tmp_path):
    (tmp_path / "old.db").write_bytes(gzip.decompress(FIRST_RELEASE.read_bytes()))
    restore(tmp_path / "old.db", store_location)
    with Store(store_location) as store:
        assert orders_found(store, serial="s1") == orders_found(store, lot="l1") == ["RX1"]
        assert orders_found(store, text="錠") == orders_found(store, person="OPER") == ["O2", "RX1"]
        with find_entries(store, RecordSearch()) as entries:
            summaries = {entry.action: summary(entry) for entry in entries}
    assert summaries["account_added"] == "the account of admin (admin)"
    assert (summaries["recalled"], summaries["shelf_life_set"]) == ("A, lot L9", "a pack must keep for 30 more days")


def test_entries_about_accounts_say_whose(sqlite_bench):
    accounts, admin = Accounts(sqlite_bench.store), Person("root", Role.ADMIN)
    accounts.add("root", Role.ADMIN, "a password for a test", admin)
    accounts.add("Zoë", Role.OPERATOR, None, admin)
    accounts.issue_token("Zoë", "belt", admin)
    accounts.change("Zoë", admin, active=False)
    with find_entries(sqlite_bench.store, RecordSearch(), latest=2) as entries:
        assert list(map(summary, entries)) == ["the account of Zoë (operator, disabled)", 'the token "belt" of Zoë']


def test_days_and_reports_follow_the_stations_zone(bench, in_tokyo, monkeypatch):
    midnight = datetime(2025, 3, 1, 15, tzinfo=UTC)
    for order_id, moment in (("late", midnight - timedelta(seconds=1)), ("early", midnight)):
        set_clock(monkeypatch, moment)
        bench.order("A20,1", order_id=order_id)
        bench.type(gs1(), order_id)
    first, second = date(2025, 3, 1), date(2025, 3, 2)
    assert orders_found(bench.store, first_day=first, last_day=first) == ["late"]
    assert orders_found(bench.store, first_day=second, last_day=second) == ["early"]
    assert orders_found(bench.store, first_day=first, last_day=second) == ["early", "late"]
    assert day_counts(bench.store, second).packs == 1
    report = html_report(bench.store, "early")
    assert "Asia/Tokyo" in report and "2025-03-02 00:00:00 JST" in report and "UTC" not in report
    with pytest.raises(InputError, match="comes after"):
        orders_found(bench.store, first_day=second, last_day=first)


def test_the_day_counts_every_pack_and_only_finishes_that_stand(bench, monkeypatch):
    noon = datetime(2025, 3, 1, 12).astimezone()
    set_clock(monkeypatch, noon.astimezone(UTC))
    for order_id in ("stands", "reopened", "finished again", "next day"):
        bench.order("A20,1", order_id=order_id)
        bench.type(gs1(serial=order_id[:3]), order_id)
        bench.checks.finish(order_id, OPERATOR)
        if order_id != "stands":
            bench.checks.undo(order_id, PHARMACIST, "look again")
    bench.checks.finish("finished again", OPERATOR)
    bench.order("A20,3")
    bench.photo(confirmed("A20"), referred("A20"))
    bench.checks.add_code("O1", gs1(), OPERATOR, pack_number=1)  # the code of a pack that is counted already
    bench.checks.add_by_hand("O1", "A20", OPERATOR, "a torn box")
    bench.checks.add_gap("O1", "the camera was lost", OPERATOR)
    bench.checks.add_code(None, gs1("05012345678900"), OPERATOR)
    set_clock(monkeypatch, noon.astimezone(UTC) + timedelta(days=1))
    bench.checks.finish("next day", OPERATOR)

    counts = day_counts(bench.store, noon.date())
    assert (counts.packs, counts.by_camera, counts.by_scanner, counts.by_hand) == (8, 2, 5, 1)
    assert (counts.confirmed, counts.review, counts.unknown, counts.orders_finished) == (6, 1, 1, 2)
    assert day_counts(bench.store, noon.date() + timedelta(days=1)).orders_finished == 1


@pytest.mark.parametrize("text", ["=1+1", " @SUM(A1)", "\t-1", "a;=1+1;b", 'a;"+1', "a\n=1", "\uff1d1"])
def test_no_cell_of_an_export_is_a_formula_whatever_the_list_separator(sqlite_bench, text):
    store, file = sqlite_bench.store, io.StringIO(newline="")
    sqlite_bench.order("A20,1", order_id="=O1")
    with store.write() as connection:
        audit.append(connection, audit.Event("logged_in", Person(text), text, lots=[text]))
    with find_entries(store, RecordSearch(person=text)) as entries:
        checks = read_checks(store, find_checks(store, RecordSearch()))
        assert (write_entries(entries, file), write_checks(checks, file)) == (1, 1)
    for separator in ",;\t":
        rows = csv.reader(io.StringIO(file.getvalue(), newline=""), delimiter=separator)
        assert not [cell for row in rows for cell in row if cell.strip().startswith(tuple("=+-@\uff1d"))]


def test_the_command_line_says_which_page_it_shows(sqlite_bench, rightpack, tmp_path):
    store = sqlite_bench.store
    with store.write() as connection:
        for number in range(130):
            audit.append(connection, audit.Event("logged_in", Person("Zoë"), f"shift-{number}."))
    sqlite_bench.order("A20,1")
    sqlite_bench.type(gs1(serial="SN77"))

    def search(*arguments):
        return rightpack("audit", "search", *arguments, "--store", store.label)

    latest, older = search("--person", "ZOË"), search("zoe", "--page", 2)
    assert "page 1 of 2, of 130 matches" in latest.err and "shift-30." in latest.out and "shift-29." not in latest.out
    assert older.out.count("shift-") == 30 and count_entries(store, RecordSearch(person="zo")) == 130
    assert json.loads(search("--serial", "n7", "--json").out)["serials"] == ["SN77"]
    assert "Alpha 20 mg" in search("--serial", "n7", "--checks").out
    assert [search("--checks", "--csv", tmp_path / "checks.csv").status for _ in range(2)] == [0, 2]
    assert '"O1"' in (tmp_path / "checks.csv").read_text(encoding="utf-8-sig")


def test_a_report_tells_an_erased_photo_from_a_missing_one(sqlite_bench):
    sqlite_bench.order("A20,2")
    sqlite_bench.photo(confirmed("A20"))
    erased, missing = (pack.photo_sha256 for pack in sqlite_bench.photo(confirmed("A20")).packs)
    with sqlite_bench.store.write() as connection:
        photos.erase(connection, erased, PHARMACIST, "shows a label")
        connection.execute(sa.text("DELETE FROM photos WHERE sha256 = :missing"), {"missing": missing})
    report = html_report(sqlite_bench.store, "O1")
    assert report.count("was erased by pharmacist") == report.count("no erasure is on record") == 1


def test_what_was_closed_short_or_received_never_shows_as_a_complete_order(store, monkeypatch):
    noon = datetime(2025, 3, 1, 12).astimezone()
    set_clock(monkeypatch, noon.astimezone(UTC))
    enrol(store, STOCK)
    bench = Bench(store)
    bench.order("M,2")
    bench.photo(confirmed("morphine"))
    bench.checks.second_check("O1", COLLEAGUE)
    bench.checks.finish("O1", OPERATOR, short_reason="none left")
    for order_id, packs in (("D1", ["A20"]), ("D2", ["A20", "A40"])):
        bench.delivery("A20,1", order_id=order_id)
        bench.photo(*map(confirmed, packs), order_id=order_id)
    bench.checks.finish("D1", OPERATOR)
    bench.checks.finish("D2", OPERATOR, short_reason="one was not ordered")

    found = {
        each.order_id: (each.direction, each.outcome) for each in read_checks(store, find_checks(store, RecordSearch()))
    }
    assert found == {
        "O1": ("out", "short"),
        "O1-owed": ("out", None),
        "D1": ("in", "complete"),
        "D2": ("in", "discrepant"),
    }
    assert [len(find_checks(store, RecordSearch(), State.FINISHED, each)) for each in Direction] == [1, 2]
    day = day_counts(store, noon.date())
    assert (day.orders_finished, day.orders_short, day.deliveries_finished, day.deliveries_amiss) == (1, 1, 2, 1)
    for order_id, words in {
        "O1": ("Closed short", "none left", "O1-owed", "Second check of the controlled drugs: colleague"),
        "O1-owed": ("owed from order O1", "Not finished"),
        "D2": ("Check of delivery D2", "Closed with something amiss", "What was amiss"),
    }.items():
        report = html_report(store, order_id)
        assert [each for each in words if each not in report] == [] and "Complete and right" not in report
