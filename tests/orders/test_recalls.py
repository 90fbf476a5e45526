import pytest

from rightpack.domain.errors import ConflictError, NotAllowedError
from tests.orders.bench import OPERATOR, PHARMACIST, confirmed, gs1, kinds


def test_a_recall_bars_its_lot_in_any_spelling_even_in_an_open_check(bench):
    bench.order("A20,2")
    bench.photo(confirmed("A20", gs1(lot="00AB-12")), confirmed("A20", gs1(lot="AB13")))
    bench.recall("A20,ab12", "A40,AB13")
    view = bench.checks.view("O1")
    assert [pack.problems for pack in view.packs] == [("recalled",), ()]
    with pytest.raises(ConflictError, match="only be taken out"):
        bench.checks.resolve("O1", 1, "G20", PHARMACIST, "it is the generic")


def test_an_open_recall_asks_for_the_lot(bench):
    bench.order("A20,2")
    bench.recall("A20,BAD1")
    assert kinds(bench.photo(confirmed("A20"), confirmed("A20"))) == ["lot_unread", "lot_unread"]
    bench.checks.give_lot("O1", 1, "GOOD1", OPERATOR)
    assert kinds(bench.checks.give_lot("O1", 2, "bad1", OPERATOR)) == ["missing", "recalled"]
    with pytest.raises(ConflictError, match="only be taken out"):
        bench.checks.give_lot("O1", 2, "GOOD1", OPERATOR)


def test_closing_keeps_the_lot_barred_and_withdrawing_does_not(bench):
    bench.order("A20,2")
    bench.recall("A20,L1")
    bench.photo(confirmed("A20"), confirmed("A20", gs1(lot="L1")))
    with pytest.raises(NotAllowedError):
        bench.recalls.close(1, OPERATOR, "over")
    bench.recalls.close(1, PHARMACIST, "over")
    assert kinds(bench.checks.view("O1")) == ["missing", "recalled"]
    bench.recalls.close(1, PHARMACIST, "a typing slip", withdraw=True)
    assert bench.checks.view("O1").status == "complete"
    assert len(bench.recall("A20,L1").added) == 1


def test_a_new_recall_lists_the_checks_that_held_its_lot(bench):
    for order_id, lot in (("gone", "l-1"), ("other", "L2"), ("removed", "L1")):
        bench.order("A20,1", order_id=order_id)
        bench.belt(confirmed("A20", gs1(lot=lot)), order_id)
    bench.checks.finish("gone", OPERATOR)
    bench.checks.take_out("removed", 1, OPERATOR, "dented")
    assert [(each.order_id, each.finished) for each in bench.recall("A20,L1").past_checks] == [("gone", True)]
    assert bench.checks.view("gone").state == "finished"
    again = bench.recall("A20,L1")
    assert (again.added, again.known) == ((), 1)
    assert [each.order_id for each in bench.recall("A20,all").past_checks] == ["gone", "other"]


def test_bad_rows_are_named_and_lose_no_good_one(sqlite_bench):
    result = sqlite_bench.recall('A20,"L1, L2"', "A20,", "A20,A100 to A120", "ZZ,L1", "A20,1.2E+11", "A20,A10-A19")
    assert [recall.lot for recall in result.added] == ["L1", "L2"]
    assert [cause[:5] for cause in result.refused] == ["row 3", "row 4", "row 5", "row 6", "row 7"]
