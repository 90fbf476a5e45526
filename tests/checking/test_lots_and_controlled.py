"""Lines that ask for one lot, and drugs that need a second person."""

import pytest

from rightpack.domain.errors import ConflictError, NotAllowedError
from rightpack.domain.people import Person
from rightpack.domain.printed import PrintedLot
from rightpack.station.workstation import NOBODY
from tests.catalogues import add_product, noise_picture
from tests.orders.bench import COLLEAGUE, OPERATOR, PHARMACIST, confirmed, gs1, kinds

WITH_LOT = "product_id,quantity,lot"


def test_an_ordered_lot_is_enforced(stocked):
    stocked.order("A20,1,ab-7", columns=WITH_LOT)
    assert kinds(stocked.type(gs1(lot="AB8"))) == ["missing", "wrong_lot"]
    with pytest.raises(NotAllowedError):
        stocked.checks.undo("O1", OPERATOR, "never there")
    stocked.checks.take_out("O1", 1, OPERATOR, "wrong lot")
    assert stocked.type(gs1(lot="AB7")).status == "complete"
    assert stocked.order("A20,1,AB9", columns=WITH_LOT).outcome == "changed"
    assert "wrong_lot" in kinds(stocked.checks.view("O1"))


def test_a_lot_that_was_not_read_is_asked_for(stocked):
    stocked.order("A20,1,AB7", columns=WITH_LOT)
    assert kinds(stocked.photo(confirmed("A20"))) == ["lot_unread", "missing"]
    assert stocked.checks.give_lot("O1", 1, "AB7", OPERATOR).status == "complete"


def test_an_operator_cannot_type_over_a_printed_lot(stocked):
    stocked.order("A20,1,AB7", columns=WITH_LOT)
    assert "wrong_lot" in kinds(stocked.photo(confirmed("A20", printed_lot=PrintedLot("XK4411", True))))
    with pytest.raises(NotAllowedError):
        stocked.checks.give_lot("O1", 1, "AB7", OPERATOR)


def test_a_line_for_any_lot_leaves_the_ordered_lot_to_its_own_line(stocked):
    stocked.order("A20,1,", "A20,1,AB7", columns=WITH_LOT)
    stocked.type(gs1(lot="AB7", serial="1"))
    assert stocked.type(gs1(lot="L2", serial="2")).status == "complete"


@pytest.mark.parametrize("short_reason", [None, "the rest tomorrow"])
def test_a_controlled_drug_needs_a_second_and_different_person(stocked, short_reason):
    stocked.order("M,2" if short_reason else "M,1")
    view = stocked.photo(confirmed("morphine"))
    assert ("needs_second_check" in kinds(view), view.packs[0].counted, view.lines[0].controlled) == (True,) * 3
    with pytest.raises(ConflictError, match="needs_second_check"):
        stocked.checks.finish("O1", PHARMACIST, short_reason=short_reason)
    for same in (OPERATOR, Person(" Operator", PHARMACIST.role)):
        with pytest.raises(NotAllowedError, match="another person"):
            stocked.checks.second_check("O1", same)
    stocked.checks.second_check("O1", COLLEAGUE)
    assert stocked.checks.finish("O1", OPERATOR, short_reason=short_reason).state == "finished"


def test_any_later_step_or_change_voids_the_second_check(stocked):
    stocked.order("M,20,tablets")
    stocked.photo(confirmed("morphine"))
    stocked.checks.second_check("O1", COLLEAGUE)
    stocked.order("M,1")
    assert kinds(stocked.checks.view("O1")) == ["needs_second_check"]
    stocked.checks.second_check("O1", COLLEAGUE)
    assert kinds(stocked.checks.give_lot("O1", 1, "L1", OPERATOR)) == ["needs_second_check"]


def test_an_unattended_camera_is_not_one_of_the_two_people(stocked):
    stocked.order("M,1")
    stocked.checks.add_tracked("O1", confirmed("morphine"), noise_picture("frame"), NOBODY)
    assert kinds(stocked.checks.second_check("O1", OPERATOR)) == ["needs_second_check"]
    with pytest.raises(NotAllowedError):
        stocked.checks.second_check("O1", OPERATOR)
    assert stocked.checks.second_check("O1", COLLEAGUE).status == "complete"


@pytest.mark.parametrize(
    "change",
    [
        lambda bench: bench.order("M,20,tablets", "A20,1,"),
        lambda bench: bench.checks.undo("O1", OPERATOR, "misread", 2),
        lambda bench: add_product(bench.store, "A20", "Alpha 20 mg", controlled=True),
    ],
    ids=["the order", "an earlier step", "the catalogue"],
)
def test_a_second_check_signs_only_what_was_shown(stocked, change):
    stocked.order("M,1,", "A20,1,")
    stocked.photo(confirmed("morphine"), confirmed("A20"))
    stocked.checks.give_lot("O1", 1, "L1", OPERATOR)
    shown = stocked.checks.give_lot("O1", 2, "L2", OPERATOR)
    change(stocked)
    with pytest.raises(ConflictError, match="changed since it was shown"):
        stocked.checks.second_check("O1", COLLEAGUE, seen=shown.revision)
    assert stocked.checks.second_check("O1", COLLEAGUE, seen=stocked.checks.view("O1").revision).status == "complete"


def test_a_second_check_does_not_cover_a_drug_that_became_controlled_after_it(stocked):
    stocked.order("M,1,", "A20,1,")
    stocked.photo(confirmed("morphine"), confirmed("A20"))
    stocked.checks.second_check("O1", COLLEAGUE)
    add_product(stocked.store, "A20", "Alpha 20 mg", controlled=True)
    assert [problem.product_id for problem in stocked.checks.view("O1").problems] == ["A20"]
    assert stocked.checks.second_check("O1", COLLEAGUE).status == "complete"
