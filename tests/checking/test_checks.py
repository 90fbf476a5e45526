from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pytest

from rightpack.domain.catalogue import Kind
from rightpack.domain.errors import ConflictError, InputError, NotAllowedError
from rightpack.domain.results import Finding, Outcome
from rightpack.station.reports.day_counts import day_counts
from rightpack.store.record import audit
from rightpack.store.store import Store
from rightpack.store.upkeep.verify import verify_chain
from tests.catalogues import noise_picture
from tests.orders.bench import (
    GTIN_A20,
    GTIN_A40,
    GTIN_BOX,
    OPERATOR,
    PHARMACIST,
    Bench,
    confirmed,
    gs1,
    kinds,
    referred,
    unknown,
)


def test_an_order_is_complete_only_when_filled_exactly(bench):
    bench.order("A20,2")
    assert kinds(bench.belt(confirmed("A20")).check) == ["missing"]
    assert bench.belt(confirmed("A20")).check.status == "complete"
    extra = bench.belt(confirmed("A20"))
    assert (extra.packs[0].counted, kinds(extra.check)) == (False, ["surplus"])
    assert kinds(bench.belt(confirmed("A40")).check) == ["not_ordered", "surplus"]
    with pytest.raises(ConflictError, match="not complete"):
        bench.checks.finish("O1", OPERATOR)
    bench.checks.take_out("O1", 3, OPERATOR, "one too many")
    bench.checks.take_out("O1", 4, OPERATOR, "wrong strength")
    assert bench.checks.finish("O1", OPERATOR).state == "finished"


def test_a_sheet_never_fills_a_line_for_a_carton(bench):
    bench.order("B,1,carton")
    assert kinds(bench.photo(confirmed("sheet"))) == ["missing", "not_ordered"]
    with_the_boxes_code = confirmed("box", gs1(GTIN_BOX), by_code=True, kind=Kind.BLISTER)
    assert "code_conflict" in bench.belt(with_the_boxes_code).packs[0].problems
    bench.belt(referred("sheet"))
    assert "code_conflict" in bench.checks.add_code("O1", GTIN_BOX, OPERATOR, pack_number=3).packs[0].problems


def test_units_come_from_the_level_seen_and_from_counts(bench):
    bench.order("B,54,tablets")
    view = bench.photo(confirmed("box"), confirmed("sheet"), confirmed("sheet", whole=False))
    assert kinds(view) == ["missing", "needs_count", "surplus"]
    with pytest.raises(InputError, match="1 to 10 "):
        bench.checks.count("O1", 2, 11, OPERATOR)
    bench.checks.count("O1", 3, 4, OPERATOR)
    assert bench.checks.count("O1", 1, 40, OPERATOR).status == "complete"


def test_an_opened_carton_is_no_whole_pack(bench):
    bench.order("A20,1")
    bench.photo(confirmed("A20"))
    assert kinds(bench.checks.count("O1", 1, 29, OPERATOR)) == ["missing", "not_ordered"]


def test_a_referral_needs_a_reason_and_survives_a_restart(bench, store_location):
    bench.order("A20,1")
    bench.photo(referred("A20"), unknown())
    with Store(store_location) as reopened:
        checks = Bench(reopened).checks
        assert kinds(checks.view("O1")) == ["missing", "review", "unknown"]
        with pytest.raises(InputError, match="reason"):
            checks.resolve("O1", 1, "A20", OPERATOR, " ")
        checks.resolve("O1", 1, "A20", OPERATOR, "read it myself")
        checks.take_out("O1", 2, OPERATOR, "a pen")
    view = bench.checks.view("O1")
    assert (view.status, view.packs[0].basis) == ("complete", "person")


@pytest.mark.parametrize(
    "pack",
    [
        referred("A20", Outcome.FAILED),
        referred("A20", code_conflict=True),
        referred("A20", code=gs1(GTIN_A40)),
        referred("A40", findings=(Finding("strength", Outcome.PASSED, "40 mg"),)),
        confirmed("A40"),
    ],
)
def test_only_a_pharmacist_overrules_what_was_read(sqlite_bench, pack):
    sqlite_bench.order("A20,1")
    sqlite_bench.photo(pack)
    with pytest.raises(NotAllowedError):
        sqlite_bench.checks.resolve("O1", 1, "A20", OPERATOR, "looks right")
    assert sqlite_bench.checks.resolve("O1", 1, "A20", PHARMACIST, "new artwork").status == "complete"


def test_one_pack_never_counts_twice(bench):
    bench.order("A20,3")
    picture = noise_picture("once")
    bench.checks.add_photo("O1", picture, OPERATOR, packs=[confirmed("A20")])
    with pytest.raises(ConflictError, match=r"b\.jpg: the same image"):
        bench.checks.add_photo("O1", picture.copy(), OPERATOR, packs=[confirmed("A20")], name="b.jpg")
    assert kinds(bench.photo(confirmed("A20"))) == ["maybe_repeated", "missing"]
    assert kinds(bench.checks.acknowledge("O1", OPERATOR)) == ["missing"]
    assert kinds(bench.checks.add_code("O1", GTIN_A20, OPERATOR).check) == ["maybe_repeated"]


def test_serials_a_flag_or_one_photo_show_packs_to_be_distinct(bench):
    bench.order("A20,2", "A40,2", "G20,2")
    bench.photo(confirmed("A20", gs1(serial="1")), confirmed("G20"), confirmed("G20"))
    bench.photo(confirmed("A20", gs1(serial="2")), confirmed("A40"))
    assert bench.photo(confirmed("A40"), distinct=True).status == "complete"


def test_a_serial_counts_once_across_orders(bench):
    bench.order("A20,1")
    bench.order("A20,1", order_id="O2")
    pack = confirmed("A20", gs1(serial="S1"))
    bench.belt(pack)
    assert bench.belt(pack).packs[0].problems == ("duplicate_serial",)
    assert "already in order O1" in bench.belt(pack, "O2").check.problems[0].message
    bench.checks.take_out("O1", 2, OPERATOR, "seen twice")
    bench.checks.take_out("O1", 1, OPERATOR, "needed elsewhere")
    assert bench.checks.finish("O2", OPERATOR).status == "complete"
    assert kinds(bench.checks.undo("O1", OPERATOR, "put back")) == ["duplicate_serial", "missing"]


def test_an_expired_pack_can_only_be_taken_out(bench):
    bench.order("A20,1")
    bench.photo(confirmed("A20"))
    view = bench.checks.add_code("O1", gs1(expiry="200200"), OPERATOR, pack_number=1).check
    assert (len(view.packs), view.packs[0].expiry, kinds(view)) == (1, date(2020, 2, 29), ["expired", "missing"])
    with pytest.raises(ConflictError, match="only be taken out"):
        bench.checks.resolve("O1", 1, "A20", PHARMACIST, "still good")
    with pytest.raises(ConflictError, match="only be taken out"):
        bench.checks.undo("O1", PHARMACIST, "forget the code")
    assert kinds(bench.checks.take_out("O1", 1, OPERATOR, "expired")) == ["missing"]


def test_minimum_shelf_life(bench):
    bench.order("A20,1")
    assert bench.photo(confirmed("A20", gs1(expiry=f"{date.today() + timedelta(days=20):%y%m%d}"))).status == "complete"
    bench.orders.set_shelf_life_days(30, PHARMACIST)
    assert "expired" in kinds(bench.checks.view("O1"))


def test_a_conflicting_code_voids_a_resolution_and_an_operator_cannot_undo_it(bench):
    bench.order("A20,1")
    bench.photo(referred("A20"))
    bench.checks.resolve("O1", 1, "A20", OPERATOR, "read it myself")
    view = bench.checks.add_code("O1", GTIN_A40, OPERATOR, pack_number=1).check
    assert kinds(view) == ["code_conflict", "missing", "review"]
    with pytest.raises(NotAllowedError):
        bench.checks.undo("O1", OPERATOR, "never mind")


def test_codes_of_two_packs_on_one_are_a_conflict(sqlite_bench):
    sqlite_bench.order("A20,1")
    sqlite_bench.photo(confirmed("A20", gs1(lot="L1")))
    assert "code_conflict" in kinds(sqlite_bench.checks.add_code("O1", gs1(lot="L2"), OPERATOR, pack_number=1).check)


def test_checks_by_code_and_by_hand_are_recorded_as_such(bench):
    bench.order("007,1", "B,1,carton")
    bench.checks.add_code("O1", "shelf-7", OPERATOR)
    with pytest.raises(InputError, match="carton of 100 or sheet of 10"):
        bench.checks.add_by_hand("O1", "B", OPERATOR, "mirror foil")
    view = bench.checks.add_by_hand("O1", "B", OPERATOR, "mirror foil", kind=Kind.CARTON).check
    assert (view.status, [pack.basis for pack in view.packs]) == ("complete", ["code", "person"])


def test_scanned_text_that_is_no_product_code_is_not_stored(bench):
    bench.order("A20,1")
    with pytest.raises(InputError, match="no code of any product"):
        bench.checks.add_code("O1", "Patient Doe 1970-01-01", OPERATOR)
    with bench.store.read() as connection:
        (entry,) = audit.search(connection, audit.EntryFilter(action="scan_refused"))
    assert "DOE" not in repr(entry).upper()


def test_a_gap_or_an_empty_photo_keeps_the_order_open(bench):
    bench.order("A20,1")
    bench.belt(confirmed("A20"))
    assert kinds(bench.checks.add_gap("O1", "the station fell behind", OPERATOR).check) == ["unknown"]
    assert kinds(bench.photo()) == ["unknown", "unknown"]
    bench.checks.take_out("O1", 2, OPERATOR, "nothing passed")
    assert bench.checks.undo("O1", OPERATOR, "wrong photo", step_number=3).status == "complete"


def test_undo_goes_back_step_by_step(bench):
    bench.order("A20,1")
    bench.photo(referred("A20"))
    bench.checks.resolve("O1", 1, "A20", OPERATOR, "read it myself")
    with pytest.raises(ConflictError, match="undo step 2 first"):
        bench.checks.undo("O1", OPERATOR, "slip", step_number=1)
    assert kinds(bench.checks.undo("O1", OPERATOR, "slip")) == ["missing", "review"]
    assert bench.checks.undo("O1", OPERATOR, "slip").packs == ()
    assert bench.photo(confirmed("A20")).packs[0].number == 2
    assert len(bench.checks.steps("O1")) == 5


def test_a_retried_request_counts_once(bench):
    bench.order("A20,2")
    first = bench.belt(confirmed("A20"), key="k")
    assert bench.belt(confirmed("A20"), key="k") == first
    for _ in range(2):
        bench.checks.add_photo("O1", noise_picture("p"), OPERATOR, packs=[confirmed("A20")], key="p")
    for _ in range(2):
        view = bench.checks.undo("O1", OPERATOR, "slip", key="u")
    assert len(view.packs) == 1
    with pytest.raises(ConflictError, match="another request"):
        bench.checks.take_out("O1", 1, OPERATOR, "why", key="k")


def test_two_stations_cannot_both_fill_a_line_or_accept_a_serial(bench, store_location):
    bench.order("A40,1", order_id="shared")
    for number in range(4):
        bench.order("A20,1", order_id=f"own{number}")

    def station(number):
        with Store(store_location) as store:
            own = Bench(store)
            serialised = own.belt(confirmed("A20", gs1(serial="S")), f"own{number}")
            return own.belt(confirmed("A40"), "shared").packs[0].counted, serialised.packs[0].counted

    with ThreadPoolExecutor(4) as pool:
        filled, accepted = zip(*pool.map(station, range(4)), strict=True)
    assert (sum(filled), sum(accepted)) == (1, 1)
    with bench.store.read() as connection:
        assert verify_chain(connection).intact


@pytest.mark.usefixtures("midday")
def test_scans_without_an_order_are_recorded_flagged_and_counted(bench):
    for _ in range(2):
        result = bench.belt(confirmed("A20", gs1(expiry="200101")), None, key="k")
    assert (result.check, result.packs[0].problems) == (None, ("expired",))
    bench.photo(referred("A20"), referred("A40"), unknown(), order_id=None)
    counts = day_counts(bench.store)
    assert (counts.packs, counts.referral_rate) == (4, 0.75)
    assert counts.causes == (("strength not seen", 2), ("resembles nothing enrolled", 1))
    assert day_counts(bench.store, date.today() - timedelta(days=2)).packs == 0


@pytest.mark.parametrize("row", ["B,40,tablets", "B,4,sheets"])
def test_a_count_may_be_of_several_banded_sheets(sqlite_bench, row):
    sqlite_bench.order(row)
    sqlite_bench.photo(confirmed("sheet", whole=False))
    assert sqlite_bench.checks.count("O1", 1, 40, OPERATOR).status == "complete"
