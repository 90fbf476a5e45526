"""An order finishes on the catalogue as it is, and not as it was when a pack was scanned or a file was read."""

from dataclasses import replace

import pytest

from rightpack.domain.catalogue import Fact
from rightpack.domain.errors import ConflictError, NotAllowedError
from rightpack.store.upkeep.table_faults import table_faults
from tests.orders.bench import GTIN_A20, GTIN_BOX, GTIN_CASE, OPERATOR, STOCK, confirmed, gs1, kinds, unknown

WORDED = "product_id,quantity,unit,description"


def move_the_code(shelf):
    shelf.change("A20", gtin=None)
    shelf.change("G20", gtin=GTIN_A20)


def by_code(bench):
    bench.type(GTIN_A20)


def by_print(bench):
    bench.photo(confirmed("A20"))


def by_hand(bench):
    bench.checks.add_by_hand("O1", "A20", OPERATOR, "a bag")


def by_word(bench):
    bench.photo(unknown())
    bench.checks.resolve("O1", 1, "A20", OPERATOR, "by eye")


EDITS = {
    "code": move_the_code,
    "units": lambda shelf: shelf.change("A20", units_per_pack=15),
    "measure": lambda shelf: shelf.change("A20", unit="ml"),
    "name": lambda shelf: shelf.change("A20", product_name="Alpha 80 mg"),
    "retired": lambda shelf: shelf.change("A20", active=False, in_error=True),
    "a back": lambda shelf: shelf.change("A20", lacks=frozenset([Fact.STRENGTH])),
    "held": lambda shelf: shelf.change("A20", problem="it awaits approval"),
}


@pytest.mark.parametrize(
    ("show", "edit"),
    [(show, edit) for show in (by_code, by_print, by_hand, by_word) for edit in ("units", "measure", "name", "retired")]
    + [(by_code, "code"), (by_print, "held"), (by_print, "a back")],
)
def test_a_pack_goes_back_to_review_when_its_facts_change(stocked, shelf, show, edit):
    shelf.change("case", active=False)
    stocked.order("A20,30,tablets")
    show(stocked)
    assert stocked.checks.view("O1").status == "complete"
    EDITS[edit](shelf)
    view = stocked.checks.view("O1")
    assert view.packs[0].outdated and "the catalogue has changed" in view.problems[0].message
    for short_reason in (None, "no time"):
        with pytest.raises(ConflictError):
            stocked.checks.finish("O1", OPERATOR, short_reason=short_reason)


def test_an_edit_between_the_view_and_the_finish_is_seen(stocked, shelf, monkeypatch):
    stocked.order("A20,1,")
    by_code(stocked)
    write = stocked.store.write
    monkeypatch.setattr(stocked.checks.watches, "note_broken", lambda *_: None)
    monkeypatch.setattr(stocked.store, "write", lambda: move_the_code(shelf) or write())
    with pytest.raises(ConflictError, match="review"):
        stocked.checks.finish("O1", OPERATOR)


def test_other_edits_disturb_nothing(stocked, shelf):
    stocked.order("A20,2,packs,ALPHA TAB 20MG X30", columns=WORDED)
    stocked.photo(confirmed("A20", gs1()), confirmed("A20"))
    shelf.change("A20", product_name="ALPHA 20mg", unit="tablets", codes=("SHELF-1",))
    shelf.add("large", replace(STOCK["A20"], id=50, gtin=None, units_per_pack=90))
    shelf.change("A40", units_per_pack=7)
    assert stocked.checks.finish("O1", OPERATOR).status == "complete"


@pytest.mark.parametrize(
    ("changes", "is_referred"),
    [
        ({"product_name": "Alpha 30 mg"}, True),
        ({"product_name": "Aloha 20 mg"}, True),
        ({"product_name": "Stock item 7", "printed_name": "Alpha forte"}, True),
        ({"product_name": "Omega 5 mg", "photo_sha256": "front"}, True),
        ({"product_id": "A20", "units_per_pack": 90}, True),
        ({"product_id": "A20"}, False),
        ({"product_name": "Omega 20 mg"}, False),
        ({"photo_sha256": None}, False),
    ],
)
def test_a_lookalike_that_is_enrolled_later_refers_what_print_alone_confirmed(stocked, shelf, changes, is_referred):
    shelf.change("A20", photo_sha256="front")
    stocked.order(f"{GTIN_A20},2", columns="gtin,quantity")
    stocked.photo(confirmed("A20"), confirmed("A20", gs1()))
    shelf.add(
        "new", replace(STOCK["A20"], **{"id": 50, "product_id": "N", "gtin": None, "photo_sha256": "n"} | changes)
    )
    assert [bool(pack.outdated) for pack in stocked.checks.view("O1").packs] == [is_referred, False]
    if is_referred:
        with pytest.raises(ConflictError):
            stocked.checks.judge_again("O1", OPERATOR)
        stocked.checks.take_out("O1", 1, OPERATOR, "to show it again")
        stocked.photo(confirmed("A20"), distinct=True)
    assert stocked.checks.finish("O1", OPERATOR).status == "complete"


def test_a_pack_is_judged_again_by_its_corrected_code(stocked, shelf):
    stocked.order("A20,1,")
    by_code(stocked)
    move_the_code(shelf)
    with pytest.raises(NotAllowedError):
        stocked.checks.resolve("O1", 1, "A20", OPERATOR, "it was right before", units_per_pack=30)
    view = stocked.checks.judge_again("O1", OPERATOR)
    assert (view.packs[0].product_id, kinds(view)) == ("G20", ["missing", "not_ordered"])


@pytest.mark.parametrize(("row", "lacking"), [("A20,30,tablets", 15), ("A20,1,", 0)])
@pytest.mark.parametrize("way_on", ["judge", "resolve", "show"])
def test_a_corrected_size_leaves_a_way_on(stocked, shelf, row, lacking, way_on):
    stocked.order(row)
    by_code(stocked)
    shelf.change("A20", units_per_pack=15)
    if way_on == "judge":
        stocked.checks.judge_again("O1", OPERATOR)
    elif way_on == "resolve":
        stocked.checks.resolve("O1", 1, "A20", OPERATOR, "looked at it")
    else:
        stocked.checks.take_out("O1", 1, OPERATOR, "to show it again")
        by_code(stocked)
    (line,) = stocked.checks.finish("O1", OPERATOR, short_reason="as it is").lines
    assert line.ordered - line.confirmed == lacking
    with stocked.store.read() as connection:
        assert table_faults(connection) == []


def test_an_opened_pack_is_counted_again_and_never_taken_for_whole(stocked, shelf):
    stocked.order("A20,30,tablets")
    by_code(stocked)
    stocked.checks.count("O1", 1, 10, OPERATOR)
    shelf.change("A20", product_name="Alpha 20 mg tablets")
    assert kinds(stocked.checks.judge_again("O1", OPERATOR)) == ["missing", "needs_count"]


def test_a_case_is_counted_again_when_its_packs_are_corrected(stocked, shelf):
    stocked.order("A20,6,")
    stocked.type(GTIN_CASE)
    shelf.change("A20", units_per_pack=60)
    assert stocked.checks.judge_again("O1", OPERATOR).lines[0].confirmed == 3


@pytest.mark.parametrize(
    "changes",
    [{"product_name": name} for name in ("Alpha 40 mg", "Zeta 20 mg", "Alpha 20 mg capsules", "Alpha XR 20 mg")]
    + [{"units_per_pack": 90}],
)
def test_a_lines_own_words_keep_holding(stocked, shelf, changes):
    stocked.order("A20,1,,Alpha 20 mg tablets x 30", columns=WORDED)
    shelf.change("A20", **changes)
    view = stocked.type(GTIN_A20)
    assert view.status == "incomplete" and "its words" in view.lines[0].fault
    shelf.change("A20", product_name="Alpha 20 mg", units_per_pack=30)
    assert stocked.checks.view("O1").lines[0].fault is None


def test_a_line_follows_the_code_that_it_gave(stocked, shelf):
    stocked.order(f"{GTIN_A20},1", columns="gtin,quantity")
    by_print(stocked)
    move_the_code(shelf)
    view = stocked.checks.view("O1")
    assert (view.lines[0].product_id, kinds(view)) == ("G20", ["missing", "not_ordered"])


def test_an_owing_follows_a_correction_and_a_sealed_check_does_not(stocked, shelf):
    stocked.order("B,2,cartons")
    stocked.type(GTIN_BOX)
    sealed = stocked.checks.finish("O1", OPERATOR, short_reason="one to come")
    shelf.change("box", units_per_pack=50)
    assert stocked.checks.view("O1") == sealed
    assert stocked.type(GTIN_BOX, "O1-owed").status == "complete"


def test_a_line_for_a_retired_size_does_not_move_to_the_size_that_is_left(stocked, shelf):
    stocked.order("A40,1,")
    shelf.add("large", replace(STOCK["A40"], id=50, gtin=None, units_per_pack=90))
    shelf.change("A40", active=False)
    assert "carton of 30 that it asks for has been retired" in stocked.checks.view("O1").lines[0].fault
