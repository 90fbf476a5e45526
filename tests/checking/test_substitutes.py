"""A substitute is recorded as what it is, with a pharmacist's approval."""

import json

import pytest

from rightpack.domain.errors import ConflictError, InputError, NotAllowedError
from rightpack.station.reports.check_report import html_report
from rightpack.station.reports.dispense import dispense_bundle
from tests.orders.bench import OPERATOR, PHARMACIST, confirmed, kinds, unknown
from tests.orders.messages import concept, prescription


@pytest.fixture
def checks(stocked):
    stocked.send(prescription(value=20, medicationCodeableConcept=concept("A20", system="urn:rightpack:product")))
    return stocked.checks


@pytest.mark.parametrize("step", ["substitute", "resolve"])
def test_the_report_and_the_dispense_name_what_was_supplied(stocked, checks, step):
    stocked.photo(confirmed("G20"), order_id="RX1")
    with pytest.raises(NotAllowedError):
        getattr(checks, step)("RX1", 1, "A20", OPERATOR, "the same drug")
    getattr(checks, step)("RX1", 1, "A20", PHARMACIST, "the same drug")
    view = checks.finish("RX1", OPERATOR)
    assert (view.lines[0].product_id, view.packs[0].product_id, view.packs[0].substitute_for) == ("A20", "G20", "A20")
    (dispense,) = (each["resource"] for each in json.loads(dispense_bundle(stocked.store, "RX1"))["entry"])
    assert dispense["substitution"] == {"wasSubstituted": True}
    assert [each["code"] for each in dispense["contained"][0]["code"]["coding"]] == ["G20"]
    assert "Substituted for A20" in html_report(stocked.store, "RX1")


def test_a_substitute_need_not_be_in_the_catalogue(stocked, checks):
    stocked.photo(unknown(), order_id="RX1")
    with pytest.raises(InputError, match="how many units"):
        checks.substitute("RX1", 1, "A20", PHARMACIST, "none left", name="Alfa 20 mg, Maker")
    checks.substitute("RX1", 1, "A20", PHARMACIST, "none left", name="Alfa 20 mg, Maker", units_per_pack=20)
    with pytest.raises(NotAllowedError):
        checks.resolve("RX1", 1, "A20", OPERATOR, "it looks like it")
    assert checks.finish("RX1", OPERATOR).packs[0].name == "Alfa 20 mg, Maker"


def test_another_strength_a_smaller_pack_or_a_controlled_drug_is_refused(stocked):
    stocked.order("A20,1,", "M,1,")
    stocked.photo(confirmed("A40"), confirmed("G20"), confirmed("cream"))
    for number, ordered, cause in (
        (1, "A20", "another strength"),
        (2, "A20", "does not make up"),
        (3, "M", "controlled"),
    ):
        with pytest.raises((ConflictError, InputError), match=cause):
            stocked.checks.substitute("O1", number, ordered, PHARMACIST, "none left")


def test_the_prescribers_ban_holds_even_if_it_comes_later(stocked, checks):
    stocked.photo(confirmed("G20"), order_id="RX1")
    checks.substitute("RX1", 1, "A20", PHARMACIST, "none left")
    stocked.send(prescription(value=20, substitution={"allowedBoolean": False}), PHARMACIST, as_latest=True)
    assert kinds(checks.view("RX1")) == ["missing", "not_ordered"]
    with pytest.raises(ConflictError, match="no substitute"):
        checks.substitute("RX1", 1, "A20", PHARMACIST, "none left")
