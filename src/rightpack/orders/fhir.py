"""FHIR R4 MedicationRequest and SupplyRequest in JSON, alone or in a Bundle.

Only the elements that a check needs are validated and read, so that no personal field can reach a message or a record.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any, TypeAlias, TypeVar

from fhir.resources.R4B.codeableconcept import CodeableConcept
from fhir.resources.R4B.identifier import Identifier as FhirIdentifier
from fhir.resources.R4B.quantity import Quantity
from pydantic import BaseModel

from rightpack.domain.errors import InputError
from rightpack.orders.grouping import Filed, group_requests
from rightpack.orders.model import Identifier, Naming, Request, RequestedOrder, Source
from rightpack.orders.periods import validity
from rightpack.orders.quantities import agreed_unit, whole_quantity

Json: TypeAlias = Mapping[str, Any]
_Element = TypeVar("_Element", bound=BaseModel)

GTIN_SYSTEM = "https://www.gs1.org/gtin"
_GTIN_SYSTEMS = (GTIN_SYSTEM, "http://www.gs1.org/gtin", "urn:oid:2.51.1.1", "urn:oid:1.3.160")
_CONCEPT_SYSTEMS = ("http://snomed.info/sct", "http://www.nlm.nih.gov/research/umls/rxnorm")
_PACK_SYSTEMS = ("http://hl7.org/fhir/sid/ndc", "http://fhir.de/CodeSystem/ifa/pzn")
_CLASS_SYSTEMS = ("http://www.whocc.no/atc", "http://fhir.de/CodeSystem/bfarm/atc")  # one code for every strength
_SOURCES = {"MedicationRequest": Source.PRESCRIPTION, "SupplyRequest": Source.SUPPLY}
_ORDER_INTENTS = ("order", "original-order", "reflex-order", "filler-order", "instance-order")
_CANCELLED = ("cancelled", "stopped", "entered-in-error")


def read_fhir(data: bytes, name: str) -> list[RequestedOrder]:
    try:
        document = json.loads(data, parse_float=Decimal, object_pairs_hook=_sound_object)
    except json.JSONDecodeError as error:
        raise InputError(f"{name} is not valid JSON: {error.msg} at line {error.lineno}") from None
    except (ValueError, RecursionError, ArithmeticError):
        raise InputError(f"{name} is not JSON in UTF-8, or is nested too deeply") from None
    try:
        resources = list(_resources(document))
        known = {url: resource for full_url, resource in resources for url in (full_url, _relative_url(resource))}
        filed = [_file(resource, known) for _, resource in resources if resource["resourceType"] in _SOURCES]
    except (AttributeError, KeyError, TypeError, RecursionError):
        raise InputError(f"{name} is not a FHIR R4 resource: an element is missing or has the wrong type") from None
    if not filed:
        raise InputError(f"{name} holds no MedicationRequest or SupplyRequest")
    return group_requests(filed)


def _sound_object(pairs: list[tuple[str, Any]]) -> Json:
    if len(element := dict(pairs)) < len(pairs):
        raise InputError("the JSON contradicts itself: one object gives a name twice")
    for value in element.values():
        if isinstance(value, str):
            value.encode()  # raises on half a surrogate pair, which JSON can spell and no store can keep
    return element


def _resources(resource: Json, full_url: str = "") -> Iterator[tuple[str, Json]]:
    if resource["resourceType"] != "Bundle":
        yield full_url, resource
        return
    if any(link.get("relation") == "next" for link in resource.get("link", ())):
        raise InputError("the Bundle is one page of several, so an order in it might lack lines")
    for entry in resource.get("entry", ()):
        if "resource" in entry:
            yield from _resources(entry["resource"], entry.get("fullUrl", ""))


def _relative_url(resource: Json) -> str:
    return f"{resource['resourceType']}/{resource.get('id')}"


def _file(resource: Json, known: Mapping[str, Json]) -> Filed:
    identifiers = [_element(FhirIdentifier, each, "identifier") for each in resource.get("identifier", ())]
    own = min((each for each in identifiers if each.value), key=lambda each: each.use != "official", default=None)
    group = _element(FhirIdentifier, resource.get("groupIdentifier", {}), "groupIdentifier")
    resource_id = resource.get("id", "").strip()
    number = own.value.strip() if own and own.value else resource_id
    request = Request(f"{resource['resourceType']} {resource_id or number}".strip(), number)
    try:
        request = _request(replace(request, resource_id=resource_id or None), resource, known)
    except InputError as error:
        status = resource.get("status")
        request = replace(request, refusal=str(error), cancelled=status in _CANCELLED, fulfilled=status == "completed")
    issuer = group.system if group.value else own.system if own else None
    return Filed(request, _SOURCES[resource["resourceType"]], group.value, _recipient(resource), issuer)


def _recipient(resource: Json) -> str | None:
    reference = resource.get("subject") or resource.get("deliverTo") or {}
    url = reference.get("reference", "")
    if not reference or url.startswith("#"):  # "#patient" is another person in each resource
        return None
    return hashlib.sha256(repr(url or reference).encode()).hexdigest()


def _request(request: Request, resource: Json, known: Mapping[str, Json]) -> Request:
    is_prescription = resource["resourceType"] == "MedicationRequest"
    dispense = resource.get("dispenseRequest", {}) if is_prescription else resource
    if resource.get("status") != "active":
        raise InputError(f"its status is {resource.get('status', 'missing')}, not active")
    if resource.get("doNotPerform", False) is not False:
        raise InputError("it is marked do-not-perform")
    if is_prescription and resource.get("intent") not in _ORDER_INTENTS:
        raise InputError(f"its intent is {resource.get('intent', 'missing')}, not an order")
    if "modifierExtension" in resource or "modifierExtension" in dispense:
        raise InputError("it has a modifier extension, which may change its meaning")
    period = dispense.get("validityPeriod" if is_prescription else "occurrencePeriod", {})
    valid = validity(period.get("start"), period.get("end"))
    identifiers = _identifiers(resource, "medication" if is_prescription else "item", known)

    quantity = _element(Quantity, dispense.get("quantity", {}), "quantity")
    if quantity.value is None:
        raise InputError("the quantity to dispense is missing")
    if quantity.comparator:
        raise InputError(f"the quantity {quantity.comparator} {quantity.value} is not exact")
    unit = agreed_unit("" if quantity.code == "1" else quantity.code or "", quantity.unit or "")
    return replace(request, identifiers=identifiers, quantity=whole_quantity(quantity.value), unit=unit, validity=valid)


def _identifiers(resource: Json, prefix: str, known: Mapping[str, Json]) -> tuple[Identifier, ...]:
    concept, reference = resource.get(f"{prefix}CodeableConcept"), resource.get(f"{prefix}Reference")
    if concept and reference:
        raise InputError(f"it contradicts itself: it has both {prefix}CodeableConcept and {prefix}Reference")
    if prefix in resource:
        raise InputError("it is written in FHIR R5, and only R4 is read")
    if reference:
        url = reference.get("reference", "")
        contained = {f"#{each.get('id')}": each for each in resource.get("contained", ())}
        medication = contained.get(url) or (known.get(url) if url else None)
        if medication is None or medication["resourceType"] not in ("Medication", "Substance"):
            raise InputError(f"the {prefix} that it refers to is not in the file")
        if medication.get("status", "active") != "active" or "modifierExtension" in medication:
            raise InputError(f"the {prefix} that it refers to is not active, or has a modifier extension")
        concept = medication.get("code")
    codings = _element(CodeableConcept, concept or {}, prefix).coding or ()
    return tuple(_identifier(c.code, c.system) for c in codings if c.code and c.system not in _CLASS_SYSTEMS)


def _identifier(code: str, system: str | None) -> Identifier:
    naming = Naming.GTIN if system in _GTIN_SYSTEMS else Naming.CONCEPT if system in _CONCEPT_SYSTEMS else Naming.CODE
    return Identifier(naming, code, system, optional=system not in (*_GTIN_SYSTEMS, *_PACK_SYSTEMS))


def _element(model: type[_Element], value: Json, name: str) -> _Element:
    try:
        return model.model_validate(dict(value))
    except ValueError:  # its message would quote the input
        raise InputError(f"its {name} is not valid FHIR R4") from None
