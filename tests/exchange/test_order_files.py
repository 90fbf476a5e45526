import io
from dataclasses import replace
from datetime import UTC, datetime

import openpyxl
import pytest
from openpyxl.styles import Font

from rightpack.domain.errors import InputError
from rightpack.exchange.periods import validity
from rightpack.exchange.read import read_orders
from rightpack.orders.products import Products
from rightpack.orders.revise import revise
from tests.orders.bench import GTIN_A20, GTIN_A40, GTIN_SHEET, REFERENCES
from tests.orders.messages import PATIENT, SNOMED, as_bytes, bundle, concept, prescription, rde

NOW = datetime(2025, 6, 15, 12, tzinfo=UTC)
PRODUCTS = Products(REFERENCES.values())
RXNORM, PZN = "urn:oid:2.16.840.1.113883.6.88", "http://fhir.de/CodeSystem/ifa/pzn"
BY_REFERENCE = {"medicationCodeableConcept": None, "medicationReference": {"reference": "Medication/1"}}
GENERIC = concept("317935006", system=SNOMED)
UNKNOWN_GTIN = concept("5000213101025", system="https://www.gs1.org/gtin")
SUPPLY = {
    "resourceType": "SupplyRequest",
    "status": "active",
    "itemCodeableConcept": concept("007"),
    "quantity": {"value": 4},
}


def medication(code="A20", **changes):
    return {"resourceType": "Medication", "id": "1", "code": concept(code), **changes}


def workbook(**sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in (["product_id", "quantity"], ["A20", 1]):
        book.active.append(row)
    if sheets.pop("struck", False):
        book.active["A2"].font = Font(strike=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def lines_of(message):
    (requested,) = read_orders(message if isinstance(message, bytes) else as_bytes(message), "order")
    revision = revise(None, "O", requested, PRODUCTS, NOW)
    if revision.refusals:
        raise InputError(revision.refusals[0].cause)
    order = revision.order
    return [("|".join(each.product_id for each in line.choices), line.quantity, line.unit) for line in order.lines]


@pytest.mark.parametrize(
    ("message", "lines"),
    [
        ("product_id,quantity\n007,2\n007,1", [("007", 3, "carton")]),
        ("\ufeffPicks\r\n\r\nEAN;Qty\r\n12345678905;2,0\r\n", [("A20", 2, "carton of 30")]),
        (f"gtin,quantity,unit\n{GTIN_SHEET},3,packs", [("B", 3, "sheet of 10")]),
        ("product_id,quantity,unit\nB,1,Box\nB,25,tablet(s)", [("B", 1, "carton of 100"), ("B", 25, "unit")]),
        ("code,quantity\n317935006,1\n12345678,1", [("A20|G20", 1, "pack"), ("007", 1, "carton")]),
        (prescription(), [("A20", 30, "unit")]),
        (prescription(medicationCodeableConcept=GENERIC), [("A20|G20", 30, "unit")]),
        (prescription(medicationCodeableConcept=concept("317935006", "G20", "elsewhere")), [("G20", 30, "unit")]),
        (
            prescription(
                medicationCodeableConcept=None,
                medicationReference={"reference": "#m"},
                contained=[{"resourceType": "Medication", "id": "m", "code": concept("0069-2587-10")}],
            ),
            [("A40", 30, "unit")],
        ),
        (
            bundle(
                prescription(medicationCodeableConcept=None, medicationReference={"reference": "Medication/m"}),
                {"resourceType": "Medication", "id": "m", "code": concept(GTIN_A40)},
                prescription("RX2", "007", 1, "pack"),
                prescription("RX2", "007", 1, "pack"),
            ),
            [("A40", 30, "unit"), ("007", 1, "carton")],
        ),
        ("product_id,quantity,Order unit\nA20,1,tablet", [("A20", 1, "unit")]),
        (
            "#,product_id,Description,quantity,Bin,Remarks,Extra\n1,A20,ALPHA 20MG,1,4,Urgent!,",
            [("A20", 1, "carton of 30")],
        ),
        (prescription(dispense={"initialFill": {"quantity": {"value": 30, "unit": "tablets"}}}), [("A20", 30, "unit")]),
        (
            prescription(medicationCodeableConcept=concept("12345678", system=PZN), value=1, unit="pack"),
            [("007", 1, "carton")],
        ),
        (SUPPLY, [("007", 4, "carton")]),
        (rde(), [("A20", 30, "unit")]),
        ("\x0b" + rde().replace("\r", "\n").replace("|", "!") + "\x1c\r", [("A20", 30, "unit")]),
        (rde("RXO|317935006^alpha^SCT"), [("A20", 30, "unit")]),
    ],
)
def test_orders_that_are_accepted(message, lines):
    assert lines_of(message) == lines


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("gtin,quantity\n8.47E+12,1", r"row 2.*8\.47E\+12.*spreadsheet"),
        ("gtin,quantity\n4006381333932,1", "check digit"),
        ("product_id,quantity\n7,1", "no product with the product id 7"),
        ("product_id,name,quantity\n,Alpha 20 mg,1", "nothing is guessed from a name"),
        ("product_id,quantity\nA20,", "quantity is missing"),
        ("product_id,quantity\nA20,0", "whole number from 1"),
        ("product_id,quantity\nA20,1.000", "thousands"),
        ("product_id,quantity\nB,1", "unit is missing"),
        ("product_id,quantity,unit\nB,1,pack", "could mean"),
        ("product_id,quantity,unit\nA20,30,each", "could mean"),
        ("product_id,quantity,unit\nA20,1,sheet", "does not fit"),
        (f"gtin,quantity,unit\n{GTIN_SHEET},1,carton", "does not fit"),
        ("product_id,quantity,unit\nA20,5,mL", "cannot be converted"),
        ("product_id,quantity,unit\n007,5,tablets", "no units_per_pack"),
        (f"product_id,gtin,quantity\nA40,{GTIN_A20},1", "contradicts itself"),
        ("order_id,product_id,quantity\n1,A20,1\n,A40,1", "row 3: order_id is empty"),
        ("product_id,quantity,status\nA20,1,on hold", "on hold"),
        ("product_id,quantity\n", "no rows"),
        (prescription(status="on-hold"), "status is on-hold"),
        (prescription(doNotPerform=True), "do-not-perform"),
        (prescription(intent="proposal"), "not an order"),
        (prescription(modifierExtension=[{"url": "urn:x"}]), "modifier"),
        (prescription(dispenseRequest=None), "quantity to dispense is missing"),
        (prescription(value=1.5), "whole number"),
        (prescription(value=PATIENT), "not valid FHIR"),
        (prescription(dispense={"quantity": {"value": 1, "comparator": "<"}}), "not exact"),
        (prescription(dispense={"quantity": {"value": 30, "unit": "units", "code": "[iU]"}}), "cannot be converted"),
        (prescription(dispense={"quantity": {"value": 1, "unit": "box", "code": "TAB"}}), "contradicts"),
        (prescription(dispense={"validityPeriod": {"end": "2025-05"}}), "validity ended"),
        (prescription(dispense={"validityPeriod": {"start": "2025-07-01"}}), "not valid before"),
        (prescription(medicationCodeableConcept={"text": "Alpha 20 mg"}), "guessed"),
        (prescription(medicationCodeableConcept=concept("A20", "A40")), "contradicts"),
        (prescription(medicationCodeableConcept=concept("007", system=SNOMED)), "no product"),
        (prescription(medicationCodeableConcept=concept("317935006", "a-brand")), "a-brand"),
        (prescription(medicationCodeableConcept={"coding": GENERIC["coding"] + UNKNOWN_GTIN["coding"]}), "GTIN 5000"),
        (prescription(medicationCodeableConcept=None, medicationReference={"reference": "#x"}), "not in the file"),
        (bundle(prescription(), prescription(value=60)), "two versions"),
        (bundle(prescription()) | {"link": [{"relation": "next"}]}, "one page of several"),
        (prescription(dispenseRequest=[]), "wrong type"),
        ({"resourceType": "Patient", "name": [{"family": PATIENT}]}, "holds no"),
        ('{"resourceType": ', "not valid JSON"),
        pytest.param('{"a":' * 100_000, "nested too deeply", id="nested"),
        ("<?xml version='1.0'?><Bundle/>", "not in FHIR's namespace"),
        ("product_id,quantity,Eenheid\nA20,1,Tablette", "column 'Eenheid' is not read"),
        ("product_id,quantity,qty\nA20,1,2", "column 'qty' is not read"),
        ("product_id,quantity,\nA20,1,tablet", "column 'column 3' is not read"),
        ("product_id,quantity,Notes\nA20,1,rang off, not wanted", "more cells"),
        ("product_id,quantity,Notes\nA20,1,not wanted", "the note in row 2"),
        ("product_id,quantity,direction\nA20,1,back", "direction"),
        ("product_id,name,quantity\nA20,Alpha 40mg,1", "another strength"),
        ("CANCELLED\nproduct_id,quantity\nA20,1", "'cancelled' above its header"),
        ("Amounts in tablets\nproduct_id,quantity\nA20,1", "'tablets' above its header"),
        pytest.param(workbook(more=[["A40", 2]]), "sheet .* is not read", id="a second sheet"),
        pytest.param(
            workbook(hidden=[["product_id", "quantity"], ["A40", 2]]), "sheet .* is not read", id="a hidden sheet"
        ),
        pytest.param(workbook(struck=True), "struck through", id="a struck row"),
        (prescription(medicationCodeableConcept=concept("A20", system=RXNORM)), "no product"),
        (prescription(medicationCodeableConcept=concept("A20", system="urn:other")), "foreign code A20"),
        (prescription(medicationCodeableConcept=concept(GTIN_A20[2:], system="urn:other")), "no product"),
        (prescription(medicationCodeableConcept=concept("A20") | {"text": "Alpha 0.04 g"}), "another strength"),
        (prescription(medicationCodeableConcept=GENERIC, substitution={"allowedBoolean": False}), "no substitute"),
        (prescription(value=90, dispense={"initialFill": {"quantity": {"value": 30, "unit": "TAB"}}}), "initialFill"),
        (prescription(dispense={"initialFill": {"duration": {"value": 7}}}), "initialFill"),
        (prescription(implicitRules="urn:x"), "implicitRules"),
        (bundle(prescription()) | {"implicitRules": "urn:x"}, "implicitRules"),
        (prescription(dosageInstruction=[{"timing": {"modifierExtension": [{"url": "urn:x"}]}}]), "modifier"),
        (prescription(meta={"security": [{"code": "HTEST"}]}), "test data"),
        (prescription(donotperform=True), "donotperform is not read"),
        (SUPPLY | {"parameter": [{"valueBoolean": True}]}, "parameter is not read"),
        (bundle(prescription(**BY_REFERENCE), medication(batch={"lotNumber": "L1"})), "batch is not read"),
        (bundle(prescription(**BY_REFERENCE), medication(), medication("A40")), "fits several"),
        (bundle(bundle(prescription(**BY_REFERENCE)), bundle(medication())), "not in the file"),
        (
            bundle(prescription(**BY_REFERENCE, value=1, unit="pack"), medication(amount={"numerator": {"value": 90}})),
            "packs of 90",
        ),
        (bundle(prescription(), {"resourceType": "MedicationDispense"}), "also holds a MedicationDispense"),
        (prescription(dispense={"quantity": {"value": 30}}), "without a unit"),
        (prescription(code="007", unit="each"), "must say which"),
        (prescription(unit="unit"), "could mean a dose"),
        (rde(rxe="RXE||A20^Alpha^L|1||TAB|||||30"), "without a unit"),
        (rde(rxe="RXE||A20^Alpha^NDC|1||TAB|||||30|TAB"), "no product"),
        (rde(rxe="RXE||A20^Alpha^L~A40^Alpha^L|1||TAB|||||30|TAB"), "RXE-2 holds several"),
        (rde(rxe="RXE||A20^Alpha^L|1||TAB|||||30^60|TAB"), "RXE-10 holds several"),
        (rde().replace("|P|", "|T|"), "MSH-11"),
        (rde("ZRX|void"), "ZRX segment"),
        (rde() + "\rDSC|1", "was split"),
        (rde(orc="ORC|NW|H1" + "|" * 23 + "X"), "ORC-25"),
        (rde(orc="ORC|CA|H1"), "ORC-1"),
        (rde(orc="ORC|NW|H1|||HD"), "ORC-5"),
        (rde("RXO|A40^Alpha^L"), "RXO-1 names A40 and RXE-2 names A20"),
        (rde("RXO|A40^Alpha^99X"), "contradicts"),
        (rde("RXO|A20^Alpha^L||||||||||60|TAB"), "RXO-11"),
        (rde(rxe="RXE||A20^Alpha^L|30||TAB"), "RXE-10"),
        (rde() + "\rTQ1|1||BID||||20240101|20240201", "validity ended"),
        (rde() + "\rRXC|A|A40^Alpha^L|1|TAB", "mixture"),
        (rde().replace("RDE^O11", "ADT^A01"), "not RDE"),
    ],
)
def test_orders_that_are_refused_with_the_cause(message, cause):
    with pytest.raises(InputError, match=cause) as refused:
        lines_of(message)
    assert PATIENT not in str(refused.value)


def test_a_workbook_with_numbers_for_gtins():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in (["Picks"], ["GTIN", "Quantity"], [int(GTIN_A20), 2], [int(GTIN_A40), 1.0]):
        book.active.append(row)
    book.save(saved)
    assert lines_of(saved.getvalue()) == [("A20", 2, "carton of 30"), ("A40", 1, "carton of 30")]


def test_requests_for_different_patients_are_different_orders():
    other = prescription("RX2", subject={"reference": "Patient/other"})
    orders = read_orders(as_bytes(bundle(prescription(), other, prescription("RX3"))), "bundle")
    assert [(order.order_id, len(order.requests)) for order in orders] == [("RX1", 2), ("RX2", 1)]


@pytest.mark.parametrize(
    ("end", "first_invalid"),
    [
        ("2025", datetime(2026, 1, 1).astimezone()),
        ("2025-12", datetime(2026, 1, 1).astimezone()),
        ("20250228", datetime(2025, 3, 1).astimezone()),
        ("2025-06-15T10:00:00-02:30", datetime(2025, 6, 15, 12, 30, 1, tzinfo=UTC)),
        ("202506151000+0100", datetime(2025, 6, 15, 9, 1, tzinfo=UTC)),
        ("9999-12-31", datetime(2999, 1, 2).astimezone()),
    ],
)
def test_a_period_includes_all_of_its_end(end, first_invalid):
    assert validity(None, end).end == first_invalid


def test_a_sheet_of_notes_is_harmless():
    assert lines_of(workbook(notes=[["Exported on 2025-06-15"]])) == [("A20", 1, "carton of 30")]


def test_units_of_insulin_are_no_pens():
    pens = Products([replace(REFERENCES["A20"], product_name="Insulin aspart 100 IU/mL", units_per_pack=5)])
    for message in (prescription(value=300, unit="unit"), "product_id,quantity,unit\nA20,300,units"):
        (refusal,) = revise(None, "O", read_orders(as_bytes(message), "")[0], pens, NOW).refusals
        assert "could mean a dose" in refusal.cause


@pytest.mark.parametrize("by_base", [False, True], ids=["in two Bundles", "on two servers"])
def test_a_reference_leads_to_its_own_medication(by_base):
    parts = [bundle(prescription(code, **BY_REFERENCE), medication(code)) for code in ("A20", "A40")]
    document = bundle(*parts)
    if by_base:
        document["entry"] = [
            entry | {"fullUrl": f"https://{host}.example/{entry['resource']['resourceType']}/{entry['resource']['id']}"}
            for host, part in zip("ab", parts, strict=True)
            for entry in part["entry"]
        ]
    orders = read_orders(as_bytes(document), "bundle")
    assert [(each.order_id, each.requests[0].identifiers[0].value) for each in orders] == [
        ("A20", "A20"),
        ("A40", "A40"),
    ]
