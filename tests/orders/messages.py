"""Invented FHIR and HL7 orders."""

import json

PATIENT = "Zzyzx"
SNOMED = "http://snomed.info/sct"


def concept(*codes, system=None):
    return {"coding": [{"code": code} | ({"system": system} if system else {}) for code in codes]}


def prescription(number="RX1", code="A20", value=30, unit="TAB", dispense=None, **changes):
    resource = {
        "resourceType": "MedicationRequest",
        "id": f"id-{number}",
        "identifier": [{"value": number}],
        "status": "active",
        "intent": "order",
        "subject": {"reference": f"Patient/{PATIENT}", "display": PATIENT},
        "note": [{"text": f"for {PATIENT}"}],
        "medicationCodeableConcept": concept(code),
        "dispenseRequest": {"quantity": {"value": value, "unit": unit}, **(dispense or {})},
    }
    return {name: value for name, value in (resource | changes).items() if value is not None}


def bundle(*resources):
    return {"resourceType": "Bundle", "type": "collection", "entry": [{"resource": each} for each in resources]}


def as_bytes(message):
    return (message if isinstance(message, str) else json.dumps(message)).encode()


def rde(*segments, orc="ORC|NW|H1", rxe="RXE||A20^Alpha^L|1||TAB|||||30|TAB^tablet", at="20240101", patient="77"):
    header = f"MSH|^~\\&|A|B|C|D|{at}||RDE^O11^RDE_O11|1|P|2.5.1"
    return "\r".join([header, f"PID|1||{patient}||{PATIENT}^Q", orc, *segments, rxe])
