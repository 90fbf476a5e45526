"""What an operator may not overrule, an operator cannot get round."""

from datetime import date

import pytest

from rightpack.domain.errors import NotAllowedError
from rightpack.domain.printed import PrintedExpiry
from rightpack.domain.results import Candidate, Outcome
from rightpack.station.reports.check_report import html_report
from tests.orders.bench import GTIN_A20, OPERATOR, PHARMACIST, confirmed, gs1, kinds, referred, unknown

TURNED_AWAY = {
    "print differs": referred("A20", Outcome.FAILED),
    "another product": confirmed("A40"),
    "expired": confirmed("A20", gs1(expiry="200101")),
    "code in doubt": confirmed("A20", f"01{GTIN_A20}10AB717200131"),
}
turned_away = pytest.mark.parametrize("pack", TURNED_AWAY.values(), ids=TURNED_AWAY)


@pytest.fixture
def bench(sqlite_bench):
    sqlite_bench.order("A20,1")
    return sqlite_bench


@turned_away
def test_only_a_pharmacist_undoes_it_and_it_stays_in_the_report(bench, pack):
    bench.photo(pack)
    with pytest.raises(NotAllowedError):
        bench.checks.undo("O1", OPERATOR, "never there")
    view = bench.checks.undo("O1", PHARMACIST, "never there")
    assert (view.packs, len(view.undone_packs)) == ((), 1)
    with pytest.raises(NotAllowedError):
        bench.checks.add_by_hand("O1", "A20", OPERATOR, "looks right")
    bench.photo(confirmed("A20", gs1(lot="L2")))
    bench.checks.finish("O1", OPERATOR)
    report = html_report(bench.store, "O1")
    assert (f"undone: {pack.reason}" in report, report.count("<img")) == (True, 2)


@turned_away
def test_only_a_pharmacist_adds_it_by_hand_after_it_was_taken_out(bench, pack):
    bench.photo(pack)
    bench.checks.take_out("O1", 1, OPERATOR, "wrong")
    with pytest.raises(NotAllowedError):
        bench.checks.add_by_hand("O1", "A20", OPERATOR, "looks right")
    assert bench.checks.add_by_hand("O1", "A20", PHARMACIST, "another pack").check.status == "complete"


@turned_away
def test_adding_it_by_hand_beforehand_is_no_way_round(bench, pack):
    bench.checks.add_by_hand("O1", "A20", OPERATOR, "looks right")
    bench.photo(pack)
    assert kinds(bench.checks.take_out("O1", 2, OPERATOR, "wrong")) == ["needs_second_check"]
    with pytest.raises(NotAllowedError):
        bench.checks.resolve("O1", 1, "A20", OPERATOR, "it is right")
    assert bench.checks.resolve("O1", 1, "A20", PHARMACIST, "it is right").status == "complete"


def test_showing_it_again_with_its_strength_covered_is_no_way_round(bench):
    bench.photo(referred("A20", Outcome.FAILED))
    bench.checks.take_out("O1", 1, OPERATOR, "wrong")
    bench.photo(referred("A20"))
    with pytest.raises(NotAllowedError):
        bench.checks.resolve("O1", 2, "A20", OPERATOR, "read it myself")


def test_an_expired_pack_does_not_come_back_by_its_plain_barcode(bench):
    bench.type(gs1(expiry="200101"))
    bench.checks.take_out("O1", 1, OPERATOR, "expired")
    assert kinds(bench.type(GTIN_A20)) == ["needs_second_check"]
    assert bench.type(gs1(lot="L2"), pack_number=2).status == "complete"


@pytest.mark.parametrize("show", ["photo", "belt"])
@pytest.mark.parametrize("pack", [TURNED_AWAY["expired"], TURNED_AWAY["code in doubt"]], ids=["expired", "in doubt"])
def test_nor_does_it_come_back_by_a_face_without_its_code(bench, show, pack):
    getattr(bench, show)(pack)
    bench.checks.take_out("O1", 1, OPERATOR, "expired")
    getattr(bench, show)(confirmed("A20"))
    view = bench.checks.give_lot("O1", 2, "L9", OPERATOR, expiry=date(2049, 1, 1))
    assert (kinds(view), view.packs[1].counted) == (["needs_second_check"], False)
    assert bench.checks.resolve("O1", 2, "A20", PHARMACIST, "another pack").status == "complete"


def test_showing_that_face_first_is_no_way_round(bench):
    bench.photo(confirmed("A20"))
    bench.photo(TURNED_AWAY["expired"])
    assert kinds(bench.checks.take_out("O1", 2, OPERATOR, "expired")) == ["needs_second_check"]


def test_packs_that_are_surely_other_packs_need_no_second_check(bench):
    bench.order("A20,2")
    bench.belt(confirmed("A20"), run="belt")
    bench.belt(TURNED_AWAY["expired"], run="belt")
    bench.checks.take_out("O1", 2, OPERATOR, "expired")
    printed = PrintedExpiry("12/2049", date(2049, 12, 31), date(2049, 12, 31))
    assert bench.belt(confirmed("A20", printed_expiry=printed), run="belt").check.status == "complete"


def test_a_stray_pack_does_not_stop_an_operators_ordinary_work(bench):
    bench.photo(confirmed("box"), referred("A20"))
    bench.checks.take_out("O1", 1, OPERATOR, "not ordered")
    assert bench.checks.resolve("O1", 2, "A20", OPERATOR, "read it myself").status == "complete"


def test_a_pharmacists_word_stands_against_an_operator(bench):
    bench.photo(confirmed("A20"))
    bench.checks.count("O1", 1, 29, PHARMACIST)
    with pytest.raises(NotAllowedError):
        bench.checks.count("O1", 1, None, OPERATOR)
    bench.checks.take_out("O1", 1, PHARMACIST, "tampered with")
    with pytest.raises(NotAllowedError):
        bench.checks.undo("O1", OPERATOR, "put it back")


def test_an_operator_recounts_after_a_gap_and_cannot_undo_it(bench):
    bench.checks.add_gap("O1", "the camera was lost", OPERATOR)
    with pytest.raises(NotAllowedError):
        bench.checks.undo("O1", OPERATOR, "never mind")


def test_a_wrong_pack_casts_no_doubt_on_products_that_are_unlike_it(sqlite_bench):
    sqlite_bench.order("007,1,", "B,1,carton", "A20,1,")
    faint = (Candidate("A40", 0.9, 2), Candidate("007", 0.04, 6))
    sqlite_bench.photo(confirmed("A40", candidates=faint), unknown())
    sqlite_bench.checks.take_out("O1", 1, OPERATOR, "not ordered")
    sqlite_bench.checks.resolve("O1", 2, "007", OPERATOR, "by eye")
    sqlite_bench.checks.add_by_hand("O1", "B", OPERATOR, "a bag", units_per_pack=100)
    with pytest.raises(NotAllowedError):
        sqlite_bench.checks.add_by_hand("O1", "A20", OPERATOR, "a bag")
