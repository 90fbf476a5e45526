"""What an English e-prescription (the NHS's Electronic Prescription Service) means by its own rules."""

from rightpack.exchange.fhir.bundle import Json

_ORDER_NUMBERS = "https://fhir.nhs.uk/Id/prescription-order-number"
_PATIENT_NUMBERS = "https://fhir.nhs.uk/Id/nhs-number"
_REPEAT_LIST = "Repeat Medications"


def is_prescription(request: Json) -> bool:
    """Each must ban substitutes, even one for a generic. Any maker's pack of that generic is then no substitute."""
    return bool(request.get("groupIdentifier", {}).get("system") == _ORDER_NUMBERS)


def is_for_the_patient(resource: Json) -> bool:
    """A prescription carries the surgery's notices to its patient, and the medicines that they may order again."""
    if resource["resourceType"] == "CommunicationRequest":
        systems = {each.get("identifier", {}).get("system") for each in resource.get("recipient", ())}
        return systems == {_PATIENT_NUMBERS}
    code = resource.get("code", {}) if resource["resourceType"] == "List" else {}
    return _REPEAT_LIST in (code.get("text"), *(each.get("display") for each in code.get("coding", ())))
