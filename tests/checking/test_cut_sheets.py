import pytest

from rightpack.domain.catalogue import Kind
from rightpack.domain.errors import InputError
from tests.orders.bench import OPERATOR, PHARMACIST, confirmed, kinds, referred


def piece(units, **changes):
    return confirmed("sheet", **{"whole": False, "units": units, "units_seen": units, "most_units": units, **changes})


def test_sheets_and_a_piece_fill_a_prescription_with_no_question(sqlite_bench):
    sqlite_bench.order("B,27,tablets")
    view = sqlite_bench.photo(confirmed("sheet", units=10), confirmed("sheet", units=10), piece(7))
    assert (view.status, [pack.units for pack in view.packs]) == ("complete", [10, 10, 7])


def test_a_piece_does_not_fill_a_line_for_a_whole_sheet(sqlite_bench):
    sqlite_bench.order("B,1,sheet")
    assert kinds(sqlite_bench.photo(piece(8))) == ["missing", "not_ordered"]


@pytest.mark.parametrize("pack", [piece(None, units_seen=4), piece(14), piece(None, units_seen=10, stacked=True)])
def test_an_estimate_never_counts(sqlite_bench, pack):
    sqlite_bench.order(f"B,{pack.units_seen},tablets")
    assert kinds(sqlite_bench.photo(pack)) == ["missing", "needs_count"]


def test_a_bundle_says_that_only_its_top_sheet_was_seen(sqlite_bench):
    sqlite_bench.order("B,40,tablets")
    view = sqlite_bench.photo(piece(None, units_seen=10, stacked=True))
    assert any("only the top sheet was seen" in problem.message for problem in view.problems)
    assert sqlite_bench.checks.count("O1", 1, 40, OPERATOR).status == "complete"


@pytest.mark.parametrize("typed", [5, 10, 40, None])
@pytest.mark.parametrize("proven", [4, None])
def test_a_count_that_the_piece_has_no_room_for_is_refused(sqlite_bench, typed, proven):
    sqlite_bench.order("B,10,tablets")
    sqlite_bench.photo(piece(proven, most_units=4))
    with pytest.raises(InputError, match="has room for 4"):
        sqlite_bench.checks.count("O1", 1, typed, OPERATOR)
    assert sqlite_bench.checks.count("O1", 1, 3, OPERATOR).packs[0].units == 3


def test_a_piece_that_a_person_named_is_counted_by_the_person_and_still_by_its_room(sqlite_bench):
    sqlite_bench.order("B,4,tablets")
    sqlite_bench.photo(referred("sheet", whole=False, units=4, most_units=4))
    view = sqlite_bench.checks.resolve("O1", 1, "B", PHARMACIST, "compared by eye", kind=Kind.BLISTER)
    assert kinds(view) == ["missing", "needs_count"]
    with pytest.raises(InputError, match="has room for 4"):
        sqlite_bench.checks.count("O1", 1, 10, OPERATOR)
