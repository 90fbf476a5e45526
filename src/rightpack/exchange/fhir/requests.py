"""FHIR R4 MedicationRequest and SupplyRequest in JSON, NDJSON or XML, alone or in a Bundle.

Only the elements that a check needs are validated and read, so that no personal field can reach a message or a record.
Any other element must be known to leave product, amount and status as they are.
"""

import re
from dataclasses import replace
from typing import NamedTuple, TypeVar

from fhir.resources.R4B.codeableconcept import CodeableConcept
from fhir.resources.R4B.quantity import Quantity
from pydantic import BaseModel

from rightpack.domain.errors import InputError
from rightpack.exchange.fhir import e_rezept, nhs
from rightpack.exchange.fhir.bundle import BundleEntry, Json, read_entries, refuse_modifiers
from rightpack.exchange.grouping import Filed, group_requests, in_too_long_orders
from rightpack.exchange.notes import refuse_unread_notes
from rightpack.exchange.periods import moment, overlap, validity
from rightpack.orders.coding_systems import coded
from rightpack.orders.import_rules import HOW_TO_IGNORE, ImportRules, unread_parts
from rightpack.orders.model import OrderFormat, Request, RequestedOrder, VersionStamp
from rightpack.orders.quantities import agreed_unit, amounts_agree, stated_amount, stated_pack_size
from rightpack.orders.revise import TOO_MANY_LINES

_Element = TypeVar("_Element", bound=BaseModel)

_SHAPE_ERRORS = (AttributeError, KeyError, TypeError, RecursionError)
_WRONG_SHAPE = "an element is missing or has the wrong type"
_KINDS_NAMED = 20
_SOURCES = {"MedicationRequest": OrderFormat.PRESCRIPTION, "SupplyRequest": OrderFormat.SUPPLY}
_ORDER_INTENTS = ("order", "original-order", "reflex-order", "filler-order", "instance-order")
_CANCELLED = ("cancelled", "stopped", "entered-in-error")
_EVERYWHERE = "resourceType id meta language text contained extension modifierExtension identifier status"
_REQUEST = "category priority authoredOn requester reasonCode reasonReference"
# The elements that are read, or that cannot change what is packed.
_KNOWN_ELEMENTS = {
    "MedicationRequest": f"{_REQUEST} statusReason intent doNotPerform reportedBoolean medicationCodeableConcept "
    "medicationReference subject encounter supportingInformation performer performerType recorder basedOn "
    "instantiatesCanonical instantiatesUri groupIdentifier courseOfTherapyType insurance note dosageInstruction "
    "dispenseRequest substitution priorPrescription detectedIssue eventHistory",
    "dispenseRequest": "initialFill dispenseInterval validityPeriod numberOfRepeatsAllowed quantity "
    "expectedSupplyDuration performer",
    "SupplyRequest": f"{_REQUEST} itemCodeableConcept itemReference quantity occurrenceDateTime occurrencePeriod "
    "occurrenceTiming supplier deliverFrom deliverTo",
    "Period": "start end",
    "substitution": "allowedBoolean allowedCodeableConcept reason",
    "Medication": "code manufacturer form amount ingredient",
    "Substance": "code category description",
}
_KNOWN_RESOURCES = (
    "Medication Substance Patient Group RelatedPerson Practitioner PractitionerRole Organization Location Device "
    "HealthcareService Endpoint Coverage Encounter Condition Observation AllergyIntolerance MedicationStatement "
    "Composition MessageHeader Provenance Binary"
)


class _BusinessId(NamedTuple):
    """What is read of FHIR's Identifier."""

    value: str | None
    system: str | None
    use: str | None


def read_fhir(data: bytes, name: str, rules: ImportRules, *, is_xml: bool) -> list[RequestedOrder]:
    try:
        entries = read_entries(data, name, is_xml=is_xml)
        filed = _read_requests([entry for entry in entries if entry.kind in _SOURCES], rules)
        resources = [entry.resource for entry in entries if entry.kind not in _SOURCES]
        resources += [
            each for entry in entries if entry.kind in _SOURCES for each in entry.resource.get("contained", ())
        ]
        unread_kinds = {str(each["resourceType"]) for each in resources if not _is_harmless(each)}
    except _SHAPE_ERRORS:
        raise InputError(f"{name} is not a FHIR R4 resource: {_WRONG_SHAPE}") from None
    if not filed:
        raise InputError(f"{name} holds no MedicationRequest or SupplyRequest")
    if kinds := sorted(kind[:40] for kind in unread_kinds if not rules.ignores(kind))[:_KINDS_NAMED]:
        raise InputError(
            f"{name} also holds a {', a '.join(kinds)}, which is not read: {HOW_TO_IGNORE} {' '.join(kinds)}"
        )
    return group_requests(filed)


def _is_harmless(resource: Json) -> bool:
    return resource["resourceType"] in _KNOWN_RESOURCES.split() or nhs.is_for_the_patient(resource)


def _read_requests(entries: list[BundleEntry], rules: ImportRules) -> list[Filed]:
    numbered = list(map(_numbered, entries))
    filed = []
    for entry, each, is_too_long in zip(entries, numbered, in_too_long_orders(numbered), strict=True):
        request = each.request
        request = replace(request, refusal=TOO_MANY_LINES) if is_too_long else _read_or_refused(request, entry, rules)
        filed.append(replace(each, request=request))
    return filed


def _numbered(entry: BundleEntry) -> Filed:
    """The request's numbers, recipient and patient, without what it asks for."""
    resource = entry.resource
    identifiers = [_identifier(each, "identifier") for each in resource.get("identifier", ())]
    own = min((each for each in identifiers if each.value), key=lambda each: each.use != "official", default=None)
    group = _identifier(resource.get("groupIdentifier", {}), "groupIdentifier")
    resource_id = resource.get("id", "").strip()
    number, issuer = (own.value.strip(), own.system) if own and own.value else (resource_id, entry.base)
    if prescription_id := e_rezept.prescription_id(entry):
        number, issuer, own = prescription_id, e_rezept.ID_SYSTEM, None
    request = Request(
        f"{entry.kind} {resource_id or number}".strip(),
        number,
        resource_id=resource_id or None,
        issuer=issuer,
        key=f"{issuer}|{number}",
        aliases=tuple(f"{each.system}|{each.value}" for each in identifiers if each is not own and each.system),
    )
    return Filed(request, _SOURCES[entry.kind], group.value, group.system, _recipient(entry), _patient(entry))


def _identifier(element: Json, name: str) -> _BusinessId:
    found = _BusinessId(*map(element.get, _BusinessId._fields))
    if not all(each is None or (isinstance(each, str) and each.strip()) for each in found):
        raise InputError(f"its {name} is not valid FHIR R4")
    return found


def _read_or_refused(request: Request, entry: BundleEntry, rules: ImportRules) -> Request:
    resource, request = entry.resource, replace(request, stamp=_stamp(entry))
    status = resource.get("status")
    try:
        return _request(request, entry, rules)
    except (InputError, *_SHAPE_ERRORS) as error:
        cause = str(error) if isinstance(error, InputError) else _WRONG_SHAPE
        stops = status != "active" or resource.get("doNotPerform") is True or entry.bundle.is_rejected
        request = replace(request, refusal=cause, unread=unread_parts(error))
        return replace(request, stops=stops, cancelled=status in _CANCELLED, fulfilled=status == "completed")


def _stamp(entry: BundleEntry) -> VersionStamp:
    meta = entry.resource.get("meta", {})
    version = str(meta.get("versionId", ""))
    times = (meta.get("lastUpdated"), entry.resource.get("authoredOn"), entry.bundle.timestamp)
    return VersionStamp(int(version) if re.fullmatch("[0-9]{1,15}", version) else None, tuple(map(moment, times)))


def _recipient(entry: BundleEntry) -> str | None:
    reference = entry.resource.get("subject") or entry.resource.get("deliverTo") or {}
    if url := reference.get("reference"):
        return None if url.startswith("#") else entry.target(url)  # "#patient" is another person in each resource
    is_place = entry.kind == "SupplyRequest"  # two patients may have one name
    return repr(reference) if reference.get("identifier") or (reference and is_place) else None


def _patient(entry: BundleEntry) -> tuple[str, ...]:
    """The texts that identify the patient.

    A `urn:` or a `#` holds within one file only, so then the patient's own identifiers stand in.
    """
    reference = entry.resource.get("subject", {})
    url = reference.get("reference", "")
    is_lasting = url and not url.startswith(("#", "urn:"))
    found = None if is_lasting or not url else entry.resolve(url)
    identifiers = [reference.get("identifier"), *(found or {}).get("identifier", ())]
    names = [f"{each.get('system')}|{each.get('value')}" for each in identifiers if each]
    return tuple(["/".join(url.split("/_history/")[0].split("/")[-2:])] if is_lasting else names)


def _request(request: Request, entry: BundleEntry, rules: ImportRules) -> Request:
    resource, is_prescription = entry.resource, entry.kind == "MedicationRequest"
    dispense, prefix = (resource.get("dispenseRequest", {}), "medication") if is_prescription else (resource, "item")
    if resource.get("status") != "active":
        raise InputError(f"its status is {str(resource.get('status', 'missing'))[:20]}, not active")
    if resource.get("doNotPerform", False) is not False:
        raise InputError("it is marked do-not-perform")
    if is_prescription and resource.get("intent") not in _ORDER_INTENTS:
        raise InputError(f"its intent is {str(resource.get('intent', 'missing'))[:20]}, not an order")
    if resource.get("reportedBoolean", False) is not False:
        raise InputError("it is a report of an order, and not the order itself")
    if entry.bundle.is_rejected:
        raise InputError("the NHS lists it among the prescriptions that failed its checks, as of the signature")
    if prefix in resource:
        raise InputError("it is written in FHIR R5, and only R4 is read")
    refuse_modifiers(resource)
    _refuse_unread(resource, entry.kind)

    period = dispense.get("validityPeriod" if is_prescription else "occurrencePeriod", {})
    _refuse_unread(period, "Period")
    request = _with_product(replace(request, validity=validity(period.get("start"), period.get("end"))), entry, rules)
    if nhs.is_prescription(resource):
        request = nhs.with_legal_validity(request, entry)
    quantity, unit = _amount(dispense.get("quantity", {}))
    if is_prescription:
        _refuse_unread(dispense, "dispenseRequest")
        first_fill = dispense.get("initialFill")
        if first_fill and not (
            "quantity" in first_fill and amounts_agree(_amount(first_fill["quantity"]), (quantity, unit))
        ):
            raise InputError("its initialFill is not its quantity, and nothing says which fill this is")
    notes = [each.get("text", "") for each in resource.get("note", ())]
    refuse_unread_notes(notes, "note", resource.get("subject", {}).get("display", ""), rules)
    return replace(
        request, quantity=quantity, unit=unit, no_substitute=_bans_substitutes(resource), repeats=_repeats(entry)
    )


def _bans_substitutes(resource: Json) -> bool:
    """Whether the request bans substitutes. A `substitution` that does not plainly allow them does."""
    _refuse_unread(substitution := resource.get("substitution", {}), "substitution")
    if concept := substitution.get("allowedCodeableConcept"):
        codes = [each.get("code") for each in concept.get("coding", ())]
        return not codes or "N" in codes
    return substitution.get("allowedBoolean", True) is not True and not nhs.is_prescription(resource)


def _repeats(entry: BundleEntry) -> int | None:
    if e_rezept.prescription_id(entry):
        return 0  # each part of a repeat prescription is a prescription of its own
    repeats = entry.resource.get("dispenseRequest", {}).get("numberOfRepeatsAllowed")
    if repeats is not None and (type(repeats) is not int or not 0 <= repeats < 2**31):
        raise InputError("its numberOfRepeatsAllowed is not valid FHIR R4")
    return repeats


def _refuse_unread(element: Json, kind: str) -> None:
    known = {*_EVERYWHERE.split(), *_KNOWN_ELEMENTS[kind].split()}
    if unread := [name for name in element if name.removeprefix("_") not in known]:
        raise InputError(f"{kind}.{unread[0][:40]} is not read, and could change the order")


def _amount(element: Json) -> tuple[int, str]:
    quantity = _element(Quantity, element, "quantity")
    if quantity.value is None:
        raise InputError("the quantity to dispense is missing")
    if quantity.comparator:
        raise InputError(f"the quantity {quantity.comparator} {quantity.value} is not exact")
    return stated_amount(quantity.value, _unit(quantity))


def _unit(quantity: Quantity) -> str:
    return agreed_unit("" if quantity.code == "1" else quantity.code or "", quantity.unit or "")


def _with_product(request: Request, entry: BundleEntry, rules: ImportRules) -> Request:
    prefix = "medication" if entry.kind == "MedicationRequest" else "item"
    named, reference = entry.resource.get(f"{prefix}CodeableConcept"), entry.resource.get(f"{prefix}Reference")
    if named and reference:
        raise InputError(f"it contradicts itself: it has both {prefix}CodeableConcept and {prefix}Reference")
    medication: Json | None = None
    if reference:
        medication = entry.resolve(reference.get("reference", ""))
        if medication is None or medication["resourceType"] not in ("Medication", "Substance"):
            raise InputError(f"the {prefix} that it refers to is not in the file")
        if medication.get("status", "active") != "active":
            raise InputError(f"the {prefix} that it refers to is not active")
        refuse_modifiers(medication, f"the {prefix} that it refers to")
        _refuse_unread(medication, medication["resourceType"])
        e_rezept.refuse_uncoded(medication)
        size = _element(Quantity, medication.get("amount", {}).get("numerator", {}), "amount")
        if size.value:
            pack_size, pack_measure = stated_pack_size(size.value, _unit(size))
            request = replace(request, pack_size=pack_size, pack_measure=pack_measure)
        named = medication.get("code")
    if e_rezept.prescription_id(entry):
        period = e_rezept.redemption_period(entry.resource, medication or {})
        request = replace(request, validity=overlap(request.validity, period))
    concept = _element(CodeableConcept, named or {}, prefix)
    codings = concept.coding or ()
    identifiers = (coded(coding.code, coding.system, rules) for coding in codings if coding.code)
    words = [concept.text, (reference or {}).get("display"), *(coding.display for coding in codings)]
    if medication and not e_rezept.prescription_id(entry):  # whose ingredients are copied from its PZN's record
        words.append(_strength(medication))
    return replace(
        request, identifiers=tuple(filter(None, identifiers)), descriptions=tuple(map(str, filter(None, words)))
    )


def _strength(medication: Json) -> str:
    """The ingredients' strengths in words, such as "250 mg/5 ml"."""
    ratios = (each.get("strength", {}) for each in medication.get("ingredient", ()))
    amounts = ([ratio.get(part, {}) for part in ("numerator", "denominator")] for ratio in ratios)
    return ", ".join(
        "/".join(f"{each.get('value')} {each.get('code') or each.get('unit', '')}" for each in pair)
        for pair in amounts
        if pair[0]
    )


def _element(model: type[_Element], value: Json, name: str) -> _Element:
    try:
        return model.model_validate({**value})
    except (ValueError, ArithmeticError):  # its message would quote the input
        raise InputError(f"its {name} is not valid FHIR R4") from None
