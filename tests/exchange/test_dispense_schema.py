"""The dispense against HL7's own JSON schema and code systems, from its npm package hl7.fhir.r4b.core."""

import json
import os
import tarfile

import pytest
from jsonschema import Draft6Validator

from rightpack import Person
from rightpack.station.reports.dispense import dispense_bundle
from tests.orders.bench import GTIN_SYRUP, OPERATOR, PHARMACIST, add_product, confirmed, gs1
from tests.orders.messages import SNOMED, bundle, concept, prescription, rde

SCHEMA = "package/openapi/fhir.schema.json"
STATUSES = "package/CodeSystem-medicationdispense-status.json"
FUNCTIONS = "package/CodeSystem-medicationdispense-performer-function.json"


@pytest.fixture(scope="module")
def fhir():
    package = os.environ.get("RIGHTPACK_TEST_FHIR_PACKAGE")
    if not package:
        pytest.skip("needs FHIR's schema: set RIGHTPACK_TEST_FHIR_PACKAGE to the file of `npm pack hl7.fhir.r4b.core`")
    with tarfile.open(package, "r|gz") as archive:
        wanted = (each for each in archive if each.name in (SCHEMA, STATUSES, FUNCTIONS))
        return {each.name: json.load(archive.extractfile(each)) for each in wanted}


def faults(fhir, dispensed):
    """The schema leaves out which codes are allowed, and that no list or object may be empty."""
    found = [error.message[:300] for error in Draft6Validator(fhir[SCHEMA]).iter_errors(dispensed)]
    statuses = {each["code"] for each in fhir[STATUSES]["concept"]}
    functions = [{"system": fhir[FUNCTIONS]["url"], "code": each["code"]} for each in fhir[FUNCTIONS]["concept"]]
    for dispense in (entry["resource"] for entry in dispensed["entry"]):
        codings = (coding for each in dispense.get("performer", ()) for coding in each["function"]["coding"])
        found += [coding for coding in codings if coding not in functions]
        found += {dispense["status"]} - statuses
    return found + [empty for empty in ("[]", "{}") if f": {empty}" in json.dumps(dispensed)]


def dispensed(bench, order_id):
    return json.loads(dispense_bundle(bench.store, order_id))


def test_a_dispense_and_its_owing_keep_the_prescriptions_system_and_the_catalogues_unit(sqlite_bench):
    bench, identifier = sqlite_bench, {"system": "https://example.org/rx", "value": "RX1"}
    add_product(bench.store, "K", "Kappa 5 mg", None, GTIN_SYRUP, (), 14, unit="capsule")
    bench.send(prescription(code="K", value=28, unit="capsule", identifier=[identifier]))
    order_id = "RX1"
    for _ in range(2):
        bench.checks.add_by_hand(order_id, "K", PHARMACIST, "by eye")
        view = bench.checks.finish(order_id, PHARMACIST, short_reason="no more" if order_id == "RX1" else None)
        (entry,) = dispensed(bench, order_id)["entry"]
        assert entry["resource"]["authorizingPrescription"][0]["identifier"] == identifier
        assert entry["resource"]["quantity"] == {"value": 14, "unit": "capsule"}
        order_id = view.owed_order_id


def test_a_prescription_of_several_products_and_lots(fhir, sqlite_bench):
    bench, group = sqlite_bench, {"groupIdentifier": {"value": "RX"}}
    generic = concept("317935006", system=SNOMED)
    bench.send(
        bundle(
            prescription("1", value=50, medicationCodeableConcept=generic, **group), prescription("2", "A40", **group)
        )
    )
    bench.photo(confirmed("A20", gs1(lot="L/1")), confirmed("G20"), confirmed("A40"), order_id="RX")
    bench.checks.finish("RX", Person("Zoë Müller 薬"))
    result = dispensed(bench, "RX")
    assert (len(result["entry"]), faults(fhir, result)) == (3, [])


def test_a_dispense_that_was_replaced_and_then_recalled(fhir, sqlite_bench):
    bench = sqlite_bench
    bench.send(rde())
    bench.type(gs1(lot="L1"), "H1")
    bench.checks.finish("H1", OPERATOR)
    bench.checks.undo("H1", PHARMACIST, "dented")
    bench.checks.take_out("H1", 1, OPERATOR, "dented")
    bench.type(gs1(lot="L2"), "H1")
    bench.checks.finish("H1", OPERATOR)
    bench.recall("A20,L2")
    result = dispensed(bench, "H1")
    new, old = (entry["resource"] for entry in result["entry"])
    assert new["note"] and new["supportingInformation"] and old["status"] == "entered-in-error"
    assert faults(fhir, result) == []

    for spoilt in ({"whenPrepared": "2025-03-01 12:00"}, {"lot": "L2"}, {"status": "ready"}, {"note": []}):
        assert faults(fhir, {**result, "entry": [{"resource": new | spoilt}]}), spoilt


def test_a_liquid_that_was_closed_short_and_its_owing(fhir, stocked):
    stocked.send(prescription(code="S", value=200, unit="ml"))
    for order_id, short_reason in (("RX1", "none left"), ("RX1-owed", None)):
        stocked.photo(confirmed("syrup"), order_id=order_id)
        stocked.checks.finish(order_id, OPERATOR, short_reason=short_reason)
        result = dispensed(stocked, order_id)
        assert (result["entry"][0]["resource"]["quantity"]["value"], faults(fhir, result)) == (100, [])
