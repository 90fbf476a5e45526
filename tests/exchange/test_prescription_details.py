"""Substitutions, faulty items, notes and repeats, in FHIR and HL7."""

import re

import pytest

from rightpack.orders.import_rules import ImportRules
from rightpack.orders.revise import revise
from tests.exchange.reading import NOW, PRODUCTS, items, read
from tests.orders.messages import PATIENT, RXE, as_xml, bundle, e_rezept, japanese, prescription, rde


@pytest.mark.parametrize(
    ("allowed", "made", "asked", "cause"),
    [
        ("G", "G", "Brand 20 mg", None),
        ("T", "G", "Brand 20 mg", None),
        ("T", "T", "Other 5 mg", None),
        ("G", "G", "Brand 40 mg", "another strength"),
        ("G", "T", "Other", "contradicts itself"),
        ("G", "", "Brand", "contradicts itself"),
        ("N", "G", "Brand", "contradicts itself"),
        ("", "G", "Brand", "contradicts itself"),
    ],
)
def test_a_substitution_must_be_permitted_and_stated(allowed, made, asked, cause):
    (order,) = read(rde(f"RXO|BRAND^{asked}^L||||||||{allowed}", rxe=RXE.format("A20", "Alpha", made)))
    revision = revise(None, "O", order, PRODUCTS, NOW)
    assert [cause in each.cause for each in revision.refusals] == ([True] if cause else [])
    assert cause or revision.order.lines[0].choices[0].product_id == "A20"


@pytest.mark.parametrize(
    "message",
    [
        bundle(prescription(), prescription("RX2", status="cancelled")),
        bundle(prescription(), prescription("RX2", dispenseRequest=[1])),
        bundle(prescription(), prescription("RX2", note=[{"text": "only half"}])),
        rde() + "\rORC|CA|H2",
        rde() + "\rORC|NW|H2\rRXE||A40",
        rde() + "\rORC|NW|H2\r" + RXE.format("A40", "", "") + "\rNTE|1||only half",
        japanese(("NW", "01", "A20", 30), ("NW", "02", "A40", "x")),
    ],
)
def test_one_cancelled_or_faulty_item_does_not_refuse_the_others(message):
    good, bad = items(message)
    assert (good, type(bad), read(message)[0].fault) == (("A20", 30), str, None)


NOTED = {
    "note": lambda text: prescription(note=[{"text": text}]),
    "NTE": lambda text: rde() + f"\rNTE|1||{text}",
    "NTE before the order": lambda text: rde(orc=f"NTE|1||ok~{text}\rORC|NW|H1"),
    "RXO-6": lambda text: rde(f"RXO|A20^^L|||||^{text}"),
    "RXE-21": lambda text: rde(rxe=RXE.format("A20", "", "") + "|" * 10 + f"^{text}"),
}


@pytest.mark.parametrize("place", NOTED)
def test_a_note_that_could_change_the_order_waits_for_a_pharmacist(place):
    assert items(NOTED[place](f"Patient {PATIENT} told to take with food.")) == [("A20", 30)]
    for text in ("Dispense 14", "do not take", "nur die Hälfte", "半量", "?"):
        assert "free text" in items(NOTED[place](text))[0]

    message = NOTED[place](f"{PATIENT} prefers large labels")
    (cause,) = items(message)
    assert PATIENT not in cause
    by_wording = ImportRules(frozenset(re.findall(r"note-\w+", cause)))
    assert items(message, by_wording) == items(message, ImportRules(frozenset([place.split()[0]]))) == [("A20", 30)]
    assert "free text" in items(NOTED[place]("only half"), by_wording)[0]


@pytest.mark.parametrize(
    ("message", "repeats"),
    [
        (prescription(), None),
        (as_xml(prescription(dispense={"numberOfRepeatsAllowed": 2})), 2),
        (e_rezept(), 0),
        (rde() + "|3", 3),
        (rde() + "|3||||1", 1),
    ],
)
def test_repeats_are_read(message, repeats):
    (request,) = read(message)[0].requests
    assert (request.repeats, request.refusal) == (repeats, None)


@pytest.mark.parametrize("message", [prescription(dispense={"numberOfRepeatsAllowed": -1}), rde() + "|some"])
def test_repeats_that_are_no_number_are_refused(message):
    assert re.search("numberOfRepeatsAllowed|refills", items(message)[0])
