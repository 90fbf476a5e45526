import pytest

from rightpack.domain.errors import ConflictError, NotAllowedError
from tests.orders.bench import GTIN_A20, OPERATOR, PHARMACIST, confirmed, gs1, kinds
from tests.stations import plain_station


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


@pytest.mark.parametrize(
    ("recalled", "twin"), [("F0041K2", "F0O41K2"), ("SI2B", "5128"), ("24000", "24E03"), ("K7", "LOT-K7")]
)
@pytest.mark.parametrize("is_typed", [False, True])
def test_a_lot_that_looks_like_a_recalled_one_goes_to_a_pharmacist(sqlite_bench, recalled, twin, is_typed):
    bench = sqlite_bench
    bench.order("A20,1")
    bench.recall(f"A20,{recalled}")
    bench.photo(confirmed("A20", None if is_typed else gs1(lot=twin)))
    if is_typed:
        bench.checks.give_lot("O1", 1, twin, PHARMACIST)
    (problem,) = bench.checks.view("O1").problems
    assert (problem.kind, recalled in problem.message) == ("lot_unread", True)
    assert [(each.packs, each.packs_in_doubt) for each in bench.recalls.past_checks(1)] == [(0, 1)]
    with pytest.raises(NotAllowedError):
        bench.checks.give_lot("O1", 1, twin, OPERATOR)
    assert bench.checks.give_lot("O1", 1, twin, PHARMACIST).status == "complete"


def test_a_lot_that_is_typed_on_a_cyrillic_keyboard_is_a_twin(sqlite_bench):
    sqlite_bench.order("A20,1")
    sqlite_bench.recall("A20,AB7")
    sqlite_bench.photo(confirmed("A20"))
    assert kinds(sqlite_bench.checks.give_lot("O1", 1, "\u0410\u04127", OPERATOR)) == ["lot_unread"]


def test_closing_a_recall_of_every_lot_does_not_lift_it(sqlite_bench):
    sqlite_bench.order("A20,1")
    sqlite_bench.recall("A20,*")
    sqlite_bench.recalls.close(1, PHARMACIST, "all returned")
    assert "recalled" in kinds(sqlite_bench.photo(confirmed("A20", gs1(lot="L1"))))


def test_a_closed_recall_that_is_added_again_is_open(sqlite_bench):
    sqlite_bench.recall("A20,L1")
    sqlite_bench.recalls.close(1, PHARMACIST, "over")
    assert [(each.id, each.state) for each in sqlite_bench.recall("A20,l-1", "A20,L1").added] == [(1, "open")]


def test_a_scan_finds_the_recalls_of_its_pack(sqlite_bench):
    sqlite_bench.recall("A20,L1", "A20,L2", "A40,L1")
    for scan, found in {f"(01){GTIN_A20}(10)L1": [1], f"(01){GTIN_A20}(10)L3": [], GTIN_A20: [2, 1]}.items():
        assert [each.id for each in sqlite_bench.recalls.search(scan)] == found
    assert [each.id for each in sqlite_bench.recalls.search("(17)491231(10)L1")] == [3, 1]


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


@pytest.mark.parametrize(
    "cell",
    [
        *("A100-120", "A100..A120", "A100\u2013120", "A100to120", "A100ff", "AB7xx", "AB7*", "AB7A-C", "A100-B2"),
        *("AB7/AB8/AB9", "AB7/8", "AB7+AB8", "AB7 AB8", "AB7&AB8", '"A100, 101"', "Lot:AB7", "LOT-AB7", "<A100"),
        *("various", "n/a", "TBD", "?", "TRUE", "#####", "\u0410\u04127"),
        *("12-Mar", "Mar-12", "1/2/2024", "2024-03-12", "12345.0", '"12,345"', "1E+05", "1234567890123450", "-5"),
    ],
)
def test_a_cell_that_is_not_surely_one_lot_holds_its_product(sqlite_bench, cell):
    result = sqlite_bench.recall(f"A20,{cell}")
    assert (result.added, len(result.refused), [each.product_id for each in result.held]) == ((), 1, ["A20"])


def test_lots_that_are_plain_or_declared_exact(sqlite_bench):
    plain = sqlite_bench.recall("A20,AB-12", "A20,007", 'A20,"100200, 100201"', "A20,BNav4Cam2", "A20,LOT1")
    assert [each.lot for each in plain.understood] == ["AB-12", "007", "100200", "100201", "BNav4Cam2", "LOT1"]
    assert [each.lot for each in sqlite_bench.recall("A20,24-0117", "A20,XKCD", exact=True).added] == [
        "24-0117",
        "XKCD",
    ]


@pytest.mark.parametrize(
    ("header", "row"), [("lot,lot to", "A100,A1200"), ("lot,reason", "AB7,AB8"), ("lot,", "AB7,AB8")]
)
def test_lots_in_another_column_are_not_passed_over(sqlite_bench, header, row):
    (cause,) = sqlite_bench.recall(f"A20,{row}", header=f"product_id,{header}").refused
    assert "may hold more lots" in cause


def test_a_retired_product_is_recalled_and_packs_with_unread_lots_are_traced(bench):
    for order_id, code in (("unread", None), ("read", gs1(lot="KY42")), ("typed", gs1(lot="KZ42")), ("other", gs1())):
        bench.order("A20,1", order_id=order_id)
        bench.belt(confirmed("A20", code), order_id)
        bench.checks.finish(order_id, OPERATOR)
    plain_station(bench.store).retire("A20", "withdrawn")
    found = bench.recall(f"{GTIN_A20},KY42", header="gtin,lot").past_checks
    assert [(each.order_id, each.packs, each.packs_in_doubt) for each in found] == [
        ("unread", 0, 1),
        ("read", 1, 0),
        ("typed", 0, 1),
    ]
