"""FHIR as XML and NDJSON, and German e-prescriptions."""

import json

import pytest

from rightpack.domain.errors import InputError
from rightpack.orders.revise import revise
from tests.exchange.reading import NOW, PRODUCTS, items, read
from tests.orders.messages import as_xml, bundle, concept, e_rezept, prescription


@pytest.mark.parametrize(
    "document",
    [
        prescription(doNotPerform=False, substitution={"allowedBoolean": False}, meta={"versionId": "3"}),
        prescription(doNotPerform=True),
        prescription(dosageInstruction=[{"timing": {"modifierExtension": [{"url": "urn:x"}]}}]),
        prescription(meta={"security": [{"code": "HTEST"}]}),
        prescription(unheardOf="x"),
        prescription(note=[{"text": "only half"}]),
        prescription(
            medicationCodeableConcept=None,
            medicationReference={"reference": "#m"},
            contained=[{"resourceType": "Medication", "id": "m", "code": concept("A40")}],
        ),
        bundle(prescription(), prescription("RX2", status="stopped")) | {"total": 2},
        e_rezept(period={"start": "2025-07-01"}),
    ],
)
def test_xml_reads_as_its_json_does(document):
    assert read(as_xml(document)) == read(document)
    assert read(f'<?xml version="1.0" encoding="UTF-16"?><!-- x -->{as_xml(document)}'.encode("utf-16")) == read(
        document
    )


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("<MedicationRequest", '<!DOCTYPE a [<!ENTITY b "30">]><MedicationRequest', "DOCTYPE"),
        ("<MedicationRequest", '<!DOCTYPE a SYSTEM "entities.dtd"><MedicationRequest', "DOCTYPE"),
        ('"30"', '"&b;"', "not valid XML"),
        ("<intent", "<extension>" * 100_000 + "<intent", "nested too deeply"),
        ("</MedicationRequest>", "", "not valid XML"),
        ("<intent", "stopped<intent", "text or attributes"),
        ("<intent", '<hold xmlns="urn:other"/><intent', "outside FHIR's namespace"),
        ("<intent", '<doNotPerform value="1"/><intent', "neither true nor false"),
    ],
    ids=lambda text: text[:20],
)
def test_xml_that_is_not_plain_fhir_is_refused(old, new, cause):
    with pytest.raises(InputError, match=cause):
        read(as_xml(prescription()).replace(old, new))


@pytest.mark.parametrize("twice", ['<status value="active"/>', '<value value="30"/>', '<code value="A20"/>'])
def test_an_xml_element_that_is_given_twice_is_never_read_as_one(twice):
    (cause,) = items(as_xml(prescription()).replace(twice, twice * 2))
    assert isinstance(cause, str)


def test_ndjson_is_read_as_a_bundle_of_its_lines():
    resources = [
        prescription(medicationCodeableConcept=None, medicationReference={"reference": "Medication/m"}),
        prescription("RX2", subject={"reference": "Patient/other"}),
        {"resourceType": "Medication", "id": "m", "code": concept("A40")},
    ]
    text = "".join(json.dumps(each) + "\r\n" for each in resources)
    assert read(text) == read(bundle(*resources))
    with pytest.raises(InputError, match=r"not valid JSON.*line 3"):
        read(text[:-9])


def test_an_e_prescription_goes_by_its_prescription_id():
    (order,) = read(as_xml(e_rezept()))
    (line,) = revise(None, order.order_id, order, PRODUCTS, NOW).order.lines
    assert (order.order_id, line.choices[0].product_id, line.quantity) == ("160.000.000.000.001.54", "007", 1)


@pytest.mark.parametrize(
    ("said", "start", "end"),
    [
        ({}, None, "2025-09-02"),
        ({"issued": "2024-11-30"}, None, "2025-03-01"),
        ({"period": {"start": "2025-07-01", "end": "2025-12-31"}}, "2025-07-01", "2026-01-01"),
        ({"period": {"start": "2025-07-01"}}, "2025-07-01", "2026-06-02"),
        ({"category": "02"}, None, "2025-06-08"),
    ],
)
def test_an_e_prescription_holds_for_its_redemption_period(said, start, end):
    period = read(as_xml(e_rezept(**said)))[0].requests[0].validity
    assert [each and each.date().isoformat() for each in (period.start, period.end)] == [start, end]


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (e_rezept(issued=None), "day of issue"),
        (e_rezept(period={"end": "2025-12-31"}), "redemption period"),
        (
            e_rezept(code=concept("rezeptur", system="https://fhir.kbv.de/CodeSystem/KBV_CS_ERP_Medication_Type")),
            "compounded",
        ),
    ],
)
def test_an_e_prescription_without_its_dates_or_a_pzn_is_refused(document, cause):
    assert cause in items(as_xml(document))[0]


def test_a_document_that_was_entered_in_error_is_refused():
    with pytest.raises(InputError, match="entered in error"):
        read(as_xml(e_rezept()).replace('"final"', '"entered-in-error"'))
