"""A finished prescription as FHIR R4 MedicationDispense resources."""

import json
import re
import uuid
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fhir.resources.R4B.bundle import Bundle

from rightpack.checking.steps import Step
from rightpack.checking.view import CheckView, LaterKind, PackInCheck
from rightpack.domain.catalogue import Reference
from rightpack.orders.coding_systems import GTIN_SYSTEM, PRODUCT_SYSTEM
from rightpack.orders.model import History, Order, OrderFormat, OrderLine

_DISPENSE_SYSTEM = "urn:rightpack:dispense"
_PERFORMER_FUNCTIONS = "http://terminology.hl7.org/CodeSystem/medicationdispense-performer-function"


@dataclass(frozen=True, slots=True)
class Seal:
    """A check as one finish left it."""

    order: Order
    view: CheckView
    finish: Step


@dataclass(frozen=True, slots=True)
class Wording:
    """What a dispense says in the words of others."""

    systems: Mapping[str, str]  # of each request's identifier, by its number
    units: Mapping[str, str]  # as the catalogue calls them, by product id


@dataclass(frozen=True, slots=True)
class _Dispense:
    id: str
    line: OrderLine
    packs: Sequence[PackInCheck]


def dispense_json(seals: Sequence[Seal], wording: Wording) -> str:
    """A Bundle with a dispense for each line, product and lot: a Medication has room for only one batch.

    `seals` are all the finishes of the check, oldest first. A dispense keeps its id through them. One that is no
    longer true is withdrawn, and the new ones name it.
    """
    issued: dict[object, _Dispense] = {}
    for seal in seals:
        known, current = {each.id for each in issued.values()}, _dispenses(seal, issued)
        issued |= current
    withdrawn = [each for subject, each in issued.items() if subject not in current]
    resources = [
        _resource(each, seals[-1], wording, () if each.id in known else withdrawn) for each in current.values()
    ]
    resources += [_identified(each, seals[-1].order, wording) | {"status": "entered-in-error"} for each in withdrawn]
    entries = [{"fullUrl": f"urn:uuid:{each['id']}", "resource": each} for each in resources]
    bundle = {
        "resourceType": "Bundle",
        "type": "collection",
        "timestamp": seals[-1].finish.at.isoformat(),
    } | ({"entry": entries} if entries else {})  # FHIR has no empty lists, and a check may close with nothing packed
    Bundle.model_validate(bundle)
    return json.dumps(bundle, indent=2, ensure_ascii=False)


def wording_for(prescription: Order, references: Iterable[Reference]) -> Wording:
    """`prescription` is the order as it was imported, and not an owing or a repeat of it."""
    systems = {
        each.request_number: each.issuer
        for each in prescription.histories
        # Without an identifier, the number is the resource's id and the issuer its server. HL7 gives a bare name.
        if each.issuer and re.fullmatch(r"\S+:\S+", each.issuer) and not _is_server(each)
    }
    words = defaultdict(set)
    for reference in references:
        if reference.unit and reference.active:
            words[reference.product_id].add(reference.unit.strip().lower().removesuffix("(s)"))
    return Wording(systems, {product_id: min(each) for product_id, each in words.items() if _are_one_word(each)})


def _is_server(history: History) -> bool:
    return history.request_number == history.resource_id and (history.issuer or "").endswith("/")


def _are_one_word(words: set[str]) -> bool:
    return len({word.removesuffix("s") for word in words}) == 1


def _dispenses(seal: Seal, issued: dict[object, _Dispense]) -> dict[object, _Dispense]:
    packs, found = {pack.number: pack for pack in seal.view.packs}, dict[object, _Dispense]()
    for line, filled in zip(seal.order.lines, seal.view.lines[: len(seal.order.lines)], strict=True):
        batches = defaultdict(list)
        for pack in map(packs.__getitem__, filled.pack_numbers):
            batches[
                line.request_number,
                line.choices,
                pack.product_id,
                pack.substitute_for and pack.name,
                pack.lot,
                pack.expiry,
            ].append(pack)
        for subject, batch in batches.items():
            name = f"{seal.order.order_id}/{seal.finish.at.isoformat()}/{batch[0].number}"
            own_id = issued[subject].id if subject in issued else str(uuid.uuid5(uuid.NAMESPACE_URL, name))
            found[subject] = _Dispense(own_id, line, [*(found[subject].packs if subject in found else ()), *batch])
    return found


def _identified(dispense: _Dispense, order: Order, wording: Wording) -> dict[str, Any]:
    return {
        "resourceType": "MedicationDispense",
        "id": dispense.id,
        "contained": [_medication(dispense.line, dispense.packs)],
        "identifier": [{"system": _DISPENSE_SYSTEM, "value": dispense.id}],
        "medicationReference": {"reference": "#medication", "display": dispense.packs[0].name},
        "authorizingPrescription": [_prescription(order, dispense.line, wording)],
    }


def _resource(dispense: _Dispense, seal: Seal, wording: Wording, replaced: Sequence[_Dispense]) -> dict[str, Any]:
    line, packs, numbers = dispense.line, dispense.packs, {None, *(pack.number for pack in dispense.packs)}
    ordered_id = packs[0].substitute_for or packs[0].product_id
    level = next(choice.level for choice in line.choices if choice.product_id == ordered_id)
    unit = line.measure or wording.units.get(packs[0].product_id or "", line.unit)
    checker = {"coding": [{"system": _PERFORMER_FUNCTIONS, "code": "checker"}]}
    later = [event for event in seal.view.later if event.pack_number in numbers or event.kind is LaterKind.PACK]
    lists = {
        "note": [{"text": f"Since the check was finished: {event.message}"} for event in later],
        "supportingInformation": [
            {"reference": f"urn:uuid:{each.id}", "display": "The dispense that this one replaces"}
            for each in replaced
            if each.line.request_number == line.request_number
        ],
    }
    return _identified(dispense, seal.order, wording) | {
        "status": "in-progress",  # FHIR's "completed" means that it was handed over, which no check can know
        "performer": [{"function": checker, "actor": {"display": seal.finish.by}}],
        "quantity": {"value": sum(pack.amount for pack in packs), "unit": str(level or unit)},
        **({"substitution": {"wasSubstituted": True}} if packs[0].substitute_for else {}),
        "whenPrepared": seal.finish.at.isoformat(),
        **{name: items for name, items in lists.items() if items},
    }


def _medication(line: OrderLine, batch: Sequence[PackInCheck]) -> dict[str, Any]:
    first = batch[0]
    numbers = (number for pack in batch for code in pack.pack.codes for number in code.products)
    codings = [(PRODUCT_SYSTEM, " ".join((first.product_id or "").split()))]
    codings += [(GTIN_SYSTEM, number.value) for number in numbers if number.scheme == "gtin"]
    ordered = () if first.substitute_for else line.identifiers
    codings += [(each.system, each.value) for each in ordered if each.system and ":" in each.system]
    medication: dict[str, Any] = {
        "resourceType": "Medication",
        "id": "medication",
        "code": {
            "coding": [{"system": system, "code": code} for system, code in dict.fromkeys(codings)],
            "text": first.name,
        },
    }
    read = {"lotNumber": first.lot, "expirationDate": first.expiry and first.expiry.isoformat()}
    if lot := {name: value for name, value in read.items() if value}:
        medication["batch"] = lot
    return medication


def _prescription(order: Order, line: OrderLine, wording: Wording) -> dict[str, Any]:
    system = {"system": wording.systems[line.request_number]} if line.request_number in wording.systems else {}
    reference: dict[str, Any] = {"identifier": {**system, "value": line.request_number or order.order_id}}
    if order.source is OrderFormat.PRESCRIPTION and line.resource_id:
        reference["reference"] = f"MedicationRequest/{line.resource_id}"
    return reference
