"""Invented FHIR and HL7 orders."""

import json
from xml.sax.saxutils import quoteattr

PATIENT = "Zzyzx"
SNOMED = "http://snomed.info/sct"
RXE = "RXE||{}^{}^L|1||TAB||||{}|30|TAB"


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
        "dosageInstruction": [{"text": f"for {PATIENT}"}],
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


def japanese(*medicines):
    """Each medicine is its order control, its group ("Rp"), its code and its quantity."""
    lines = [
        "MSH|^~\\&|A||B||20250601||RDE^O11^RDE_O11|1|P|2.5||||||~ISO IR87||ISO 2022-1994",
        "PID|||77^^^^PI||日本^花子",
    ]
    for control, group, code, quantity in medicines:
        lines.append(f"ORC|{control}|5501||5501_{group}")
        lines.append(f"RXE||{code}^万能錠^L|1||TAB^錠^MR9P|||||{quantity}|TAB^錠^MR9P{'|' * 10}OHP^外来処方^MR9P")
    return "\r".join(lines)


def e_rezept(issued="2025-06-01", period=None, category="00", code=None):
    extension = "https://fhir.kbv.de/StructureDefinition/KBV_EX_ERP_"
    repeat = [{"url": "Kennzeichen", "valueBoolean": bool(period)}]
    repeat += [{"url": "Zeitraum", "valuePeriod": period}] if period else []
    request = prescription(
        identifier=None,
        extension=[{"url": f"{extension}Multiple_Prescription", "extension": repeat}],
        authoredOn=issued,
        medicationCodeableConcept=None,
        medicationReference={"reference": "Medication/m"},
        value=1,
        unit="Packung",
    )
    medication = {
        "resourceType": "Medication",
        "id": "m",
        "extension": [{"url": f"{extension}Medication_Category", "valueCoding": {"code": category}}],
        "amount": {
            "numerator": {
                "extension": [{"url": f"{extension}Medication_PackagingSize", "valueString": "2x50"}],
                "unit": "Stück",
            },
            "denominator": {"value": 1},
        },
        "code": code or concept("12345678", system="http://fhir.de/CodeSystem/ifa/pzn"),
    }
    system = "https://gematik.de/fhir/erp/NamingSystem/GEM_ERP_NS_PrescriptionId"
    document = bundle({"resourceType": "Composition", "status": "final"}, request, medication)
    return document | {"type": "document", "identifier": {"system": system, "value": "160.000.000.000.001.54"}}


def as_xml(resource):
    def element(name, value):
        if isinstance(value, list):
            return "".join(element(name, each) for each in value)
        if not isinstance(value, dict):
            return f"<{name} value={quoteattr(value if isinstance(value, str) else json.dumps(value))}/>"
        if "resourceType" in value:
            return f"<{name}>{as_xml(value)}</{name}>"
        url = f" url={quoteattr(value['url'])}" if "url" in value else ""
        return f"<{name}{url}>{children(value)}</{name}>"

    def children(value):
        return "".join(element(*each) for each in value.items() if each[0] not in ("resourceType", "url"))

    kind = resource["resourceType"]
    return f'<{kind} xmlns="http://hl7.org/fhir">{children(resource)}</{kind}>'
