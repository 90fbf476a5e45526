from datetime import date

import pytest

from rightpack.domain.errors import ConflictError, InputError, NotAllowedError
from rightpack.domain.printed import PrintedExpiry, PrintedLot
from rightpack.station.reports.check_json import CheckJson
from tests.orders.bench import GTIN_A20, OPERATOR, PHARMACIST, confirmed, gs1, kinds

PAST, FUTURE = date(2020, 3, 31), date(2049, 3, 31)


def dated(earliest, latest, code=None):
    return confirmed("A20", code, printed_expiry=PrintedExpiry("as printed", earliest, latest))


def of_lot(text, sure, code=None):
    return confirmed("A20", code, printed_lot=PrintedLot(text, sure))


@pytest.fixture(autouse=True)
def ordered(bench):
    bench.order("A20,1,pack")


@pytest.mark.parametrize(
    ("pack", "problem", "expiry", "basis"),
    [
        (dated(FUTURE, FUTURE), None, FUTURE, "print"),
        (dated(PAST, PAST), "expired", PAST, "print"),
        (dated(PAST, FUTURE), "review", PAST, "print"),
        (dated(None, None), "review", None, None),
        (dated(PAST, None), "review", None, None),
        (dated(date(2049, 1, 1), None), None, None, None),
        (dated(FUTURE, FUTURE, gs1(expiry="490315")), None, date(2049, 3, 15), "code"),
        (dated(None, None, gs1(expiry="490331")), None, FUTURE, "code"),
        (dated(FUTURE, FUTURE, gs1(expiry="490430")), "review", date(2049, 4, 30), "code"),
        (dated(PAST, PAST, gs1(expiry="490331")), "review", FUTURE, "code"),
        (dated(FUTURE, FUTURE, gs1(expiry="200331")), "expired", PAST, "code"),
    ],
)
def test_what_a_printed_expiry_does(bench, pack, problem, expiry, basis):
    view = bench.photo(pack)
    assert kinds(view) == sorted([problem, "missing"] if problem else [])
    (shown,) = CheckJson.of(view).packs
    assert (shown.expiry, shown.expiry_basis) == (expiry, basis)
    assert shown.doubts == (["expiry"] if problem == "review" else [])


def test_only_a_date_settles_a_doubted_one(bench):
    bench.photo(dated(None, None))
    assert "review" in kinds(bench.checks.give_lot("O1", 1, "L1", OPERATOR))
    with pytest.raises(InputError):
        bench.checks.give_lot("O1", 1, None, OPERATOR)
    view = bench.checks.give_lot("O1", 1, None, OPERATOR, expiry=FUTURE)
    assert (kinds(view), view.packs[0].lot, view.packs[0].expiry_basis) == ([], "L1", "person")
    assert "expired" in kinds(bench.checks.give_lot("O1", 1, None, OPERATOR, expiry=PAST))


def test_an_operator_cannot_get_round_a_printed_date(bench):
    bench.photo(dated(PAST, PAST, gs1(expiry="490331")))
    with pytest.raises(NotAllowedError):
        bench.checks.give_lot("O1", 1, None, OPERATOR, expiry=FUTURE)
    with pytest.raises(NotAllowedError):
        bench.checks.undo("O1", OPERATOR, "never there")
    bench.checks.take_out("O1", 1, OPERATOR, "in doubt")
    assert "needs_second_check" in kinds(bench.type(GTIN_A20))


def test_an_expired_pack_can_only_be_taken_out(bench):
    bench.photo(dated(PAST, PAST))
    with pytest.raises(ConflictError):
        bench.checks.give_lot("O1", 1, None, PHARMACIST, expiry=FUTURE)


@pytest.mark.parametrize(
    ("pack", "problems"),
    [
        (of_lot("AB1050", True), ["missing", "recalled"]),
        (of_lot("AB1050", True, gs1(lot="XY77")), ["missing", "recalled"]),
        (of_lot("XY77", True), []),
        (of_lot("XY77", False), ["lot_unread"]),
        (of_lot("AB1050", False), ["lot_unread"]),
        (of_lot("A8IOSO", True), ["lot_unread"]),
        (of_lot("AB1060", True), ["lot_unread"]),
        (of_lot("AB10", True), ["lot_unread"]),
        (of_lot("AB1060", True, gs1(lot="AB1060")), []),
    ],
)
def test_only_a_sure_and_clearly_other_lot_clears_a_recall(bench, pack, problems):
    bench.recall("A20,AB1050")
    assert kinds(bench.photo(pack)) == problems


def test_a_person_confirms_an_unsure_lot(bench):
    bench.recall("A20,AB1050")
    (offered,) = CheckJson.of(bench.photo(of_lot("AB1060", False))).packs
    assert (offered.lot, offered.printed_lot.text) == (None, "AB1060")
    view = bench.checks.give_lot("O1", 1, "AB1060", OPERATOR)
    assert (kinds(view), view.packs[0].lot_basis) == ([], "person")
