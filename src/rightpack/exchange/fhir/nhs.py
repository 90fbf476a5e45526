"""What an English e-prescription (the NHS's Electronic Prescription Service) means by its own rules."""

from dataclasses import replace
from datetime import date, timedelta

from rightpack.domain.errors import InputError
from rightpack.exchange.fhir.bundle import BundleEntry, Json, extension
from rightpack.exchange.periods import months_later, overlap, validity
from rightpack.orders.model import Request, Validity

_ORDER_NUMBERS = "https://fhir.nhs.uk/Id/prescription-order-number"
_PATIENT_NUMBERS = "https://fhir.nhs.uk/Id/nhs-number"
_REPEAT_LIST = "Repeat Medications"
_CONTROLLED_DRUG = "https://fhir.nhs.uk/StructureDefinition/Extension-DM-ControlledDrug"
_ISSUE_NUMBERS = {  # each extension that numbers the issues of repeat dispensing, and its part that does so
    "https://fhir.hl7.org.uk/StructureDefinition/Extension-UKCore-MedicationRepeatInformation": (
        "numberOfPrescriptionsIssued"
    ),
    "https://fhir.nhs.uk/StructureDefinition/Extension-EPS-RepeatInformation": "numberOfRepeatsIssued",
}
_MONTHS, _MONTHS_OF_A_LATER_ISSUE, _DAYS_IF_CONTROLLED = 6, 12, 28


def is_prescription(request: Json) -> bool:
    """Whether the request is an NHS prescription.

    Each must ban substitutes, even one for a generic. Any maker's pack of that generic is then no substitute.
    """
    return bool(request.get("groupIdentifier", {}).get("system") == _ORDER_NUMBERS)


def is_for_the_patient(resource: Json) -> bool:
    """Whether it is a surgery's notice to its patient, or their list of medicines to order again."""
    if resource["resourceType"] == "CommunicationRequest":
        systems = {each.get("identifier", {}).get("system") for each in resource.get("recipient", ())}
        return systems == {_PATIENT_NUMBERS}
    code = resource.get("code", {}) if resource["resourceType"] == "List" else {}
    return _REPEAT_LIST in (code.get("text"), *(each.get("display") for each in code.get("coding", ())))


def with_legal_validity(request: Request, entry: BundleEntry) -> Request:
    """The request, lapsing when the NHS's rules say so, whatever end it states."""
    begins, is_later = _first_day(entry), _is_later_issue(entry.resource)
    controlled = extension(entry.resource, _CONTROLLED_DRUG)
    schedule = extension(controlled, "schedule").get("valueCoding", {}).get("code", "")

    def until(last_day: date) -> Validity:
        return overlap(request.validity, validity(None, last_day.isoformat()))

    try:
        usual = until(months_later(begins, _MONTHS_OF_A_LATER_ISSUE if is_later else _MONTHS))
        short = until(begins + timedelta(_DAYS_IF_CONTROLLED))
    except (ValueError, OverflowError):
        raise InputError("its day of signing is no date") from None
    if schedule == "CD5" or (is_later and (not controlled or schedule.startswith("CD4"))):
        return replace(request, validity=usual)
    # A released prescription names no schedule, so the catalogue must say whether its drug is controlled.
    return replace(request, validity=short) if controlled else replace(request, validity=usual, if_controlled=short)


def _first_day(entry: BundleEntry) -> date:
    """The day on which it was signed, or the later one that the prescriber gave."""
    records = [each.resource for found in entry.bundle.by_url.values() for each in found if each.kind == "Provenance"]
    signed = [entry.resource.get("authoredOn"), *(s.get("when") for each in records for s in each.get("signature", ()))]
    start = entry.resource.get("dispenseRequest", {}).get("validityPeriod", {}).get("start")
    try:
        return max(date.fromisoformat(each[:10]) for each in (min(filter(None, signed), default=None), start) if each)
    except ValueError:
        raise InputError("it does not say on which day it was signed, so it may have lapsed") from None


def _is_later_issue(request: Json) -> bool:
    therapies = [each.get("code") for each in request.get("courseOfTherapyType", {}).get("coding", ())]
    parts = (extension(extension(request, url), name) for url, name in _ISSUE_NUMBERS.items())
    numbers = [str(part.get("valueUnsignedInt", part.get("valueInteger", ""))) for part in parts]
    return "continuous-repeat-dispensing" in therapies and any(n.isdecimal() and n not in ("0", "1") for n in numbers)
