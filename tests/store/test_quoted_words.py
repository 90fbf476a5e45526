"""Words from a dispensing label stay with their photo."""

import io
import json
from dataclasses import replace

import pytest

from rightpack.checking.steps import Origin, Scanned, Sighting, TakenOut
from rightpack.domain.printed import PrintedLot
from rightpack.domain.quoted_words import MASK, masked, without_quoted_words
from rightpack.domain.results import Finding, Outcome
from rightpack.station.reports import export, records
from rightpack.station.reports.check_json import CheckJson
from rightpack.station.reports.check_report import html_report
from rightpack.store import schema
from rightpack.store.record import audit, photo_words, photos
from rightpack.store.upkeep.verify import verify_chain
from tests.orders.bench import GTIN_A40, OPERATOR, PHARMACIST, Bench, CodeJudge, enrol, referred

LABEL = "Mrs Okonkwo 02/01/2027"


def quoting(detail, quoted=None):
    finding = Finding("print", Outcome.FAILED, detail, quoted=quoted)
    return replace(referred("A20"), reason=detail, findings=(finding,))


@pytest.fixture
def bench(store):
    enrol(store)
    bench = Bench(store)
    bench.order("A20,1,")
    return bench


def all_that_is_shown(bench):
    exported = io.StringIO()
    with records.find_entries(bench.store, records.RecordSearch()) as entries:
        export.write_entries(entries, exported)
    return (
        exported.getvalue() + html_report(bench.store, "O1") + CheckJson.of(bench.checks.view("O1")).model_dump_json()
    )


def tables_with(store, word):
    with store.read() as connection:
        return [each.name for each in schema.all_tables() if word in str(connection.execute(each.select()).all())]


def test_they_are_kept_only_with_the_photo_and_erased_with_it(bench):
    detail = f"a label says {LABEL} across the front"
    (pack,) = bench.photo(quoting(detail, LABEL)).packs
    bench.checks.take_out("O1", 1, OPERATOR, pack.reason)
    assert pack.reason == f"a label says {MASK} across the front"
    assert "Okonkwo" not in all_that_is_shown(bench)
    assert tables_with(bench.store, "Okonkwo") == ["photo_words"]
    with bench.store.write() as connection:
        assert photo_words.load(connection, pack.photo_sha256, pack.pack) == [detail]
        photos.erase(connection, pack.photo_sha256, PHARMACIST, "shows a label")
    assert tables_with(bench.store, "Okonkwo") == []
    if bench.store.folder:
        assert not [file for file in bench.store.folder.glob("*.db*") if b"Okonkwo" in file.read_bytes()]


def test_words_that_are_read_when_a_code_is_attached_join_the_photo(bench, monkeypatch):
    (pack,) = bench.photo(referred("A20")).packs
    conflict = quoting(f"its code is another's, and it says {LABEL}", LABEL)
    monkeypatch.setattr(CodeJudge, "with_code", lambda _self, _pack, code, _picture: replace(conflict, codes=(code,)))
    bench.type(GTIN_A40, pack_number=1)
    assert tables_with(bench.store, "Okonkwo") == ["photo_words"]
    with bench.store.read() as connection:
        assert photo_words.load(connection, pack.photo_sha256) == [conflict.reason]


def test_those_that_an_older_store_holds_are_masked_and_its_chain_still_verifies(bench, monkeypatch):
    reason = f'the pack has added print: "{LABEL}"'
    scan = Scanned(Origin.PHOTO, 1, (Sighting(quoting(reason)),))
    with monkeypatch.context() as as_before, bench.store.write() as connection:
        as_before.setattr(audit, "masked", str)
        audit.append(connection, audit.Event("scan", OPERATOR, "", "O1", details=scan))
        audit.append(connection, audit.Event("take_out", OPERATOR, reason, "O1", details=TakenOut(1)))
    assert tables_with(bench.store, "Okonkwo") == ["audit_entries"]
    assert "Okonkwo" not in all_that_is_shown(bench)
    assert bench.checks.view("O1").packs[0].reason == f'the pack has added print: "{MASK}"'
    with bench.store.read() as connection:
        assert verify_chain(connection).intact
        assert all(json.loads(entry.details) for entry in audit.search(connection, audit.EntryFilter(order_id="O1")))


@pytest.mark.parametrize(
    "sentence",
    [
        'the pack has added print: "{}"',
        'the pack has added print: "{}" (it may be pack 3, moved)',
        "name reads {}, enrolled is Alpha",
        "pack count reads {}, enrolled is 28 tablets; its lot was not read",
        'the code is that of Alpha (A20), but the print reads "{}"',
        'the code is that of Alpha (A20), but the photo seems to show "{}", but the name says 20 mg',
        'the code is that of Alpha (A20), but the name is not on it, whose largest print reads "{}"',
        "the code is that of Alpha (A20), but strength reads {}, enrolled is 20 mg",
    ],
)
@pytest.mark.parametrize("words", [LABEL, 'J. "Jo" Li', "Li 5 mg", "山田 太郎", "02 01 1950", "4711234"])
def test_every_older_way_to_quote_is_masked(sentence, words):
    assert masked(sentence.format(words)) == masked(sentence.format(MASK)) == sentence.format(MASK)


@pytest.mark.parametrize(
    ("words", "enrolled"), [("40 mg", "20 mg"), ("Alpha 2.5mg", "Alpha 25 mg"), ("28 tablets", "14 Tablets")]
)
def test_a_strength_or_a_count_among_the_enrolled_words_stays(words, enrolled):
    detail = f"strength reads {words}, enrolled is {enrolled}"
    assert without_quoted_words(quoting(detail, words)).reason == detail


def test_an_unsure_lot_of_letters_alone_is_not_kept():
    lots = [PrintedLot("OKONKWO", False), PrintedLot("AB12", False)]
    assert [without_quoted_words(referred("A20", printed_lot=lot)).printed_lot for lot in lots] == [None, lots[1]]
