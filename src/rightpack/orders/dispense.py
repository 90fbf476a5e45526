"""A finished prescription as FHIR R4 MedicationDispense resources."""

import json
import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from fhir.resources.R4B.bundle import Bundle

from rightpack.orders.fhir import GTIN_SYSTEM
from rightpack.orders.model import Line, Order, Source
from rightpack.orders.steps import Step
from rightpack.orders.view import CheckView, PackView

_PRODUCT_SYSTEM = "urn:rightpack:product"
_DISPENSE_SYSTEM = "urn:rightpack:dispense"
_PERFORMER_FUNCTIONS = "http://terminology.hl7.org/CodeSystem/medicationdispense-performer-function"


def dispense_json(order: Order, view: CheckView, finish: Step) -> str:
    """A Bundle with a dispense for each line, product and lot: a Medication has room for only one batch."""
    entries = [
        {"fullUrl": f"urn:uuid:{dispense['id']}", "resource": dispense} for dispense in _dispenses(order, view, finish)
    ]
    bundle = {"resourceType": "Bundle", "type": "collection", "timestamp": finish.at.isoformat(), "entry": entries}
    Bundle.model_validate(bundle)
    return json.dumps(bundle, indent=2, ensure_ascii=False)


def _dispenses(order: Order, view: CheckView, finish: Step) -> Iterator[dict[str, Any]]:
    packs = {pack.number: pack for pack in view.packs}
    for line, filled in zip(order.lines, view.lines, strict=True):
        batches = defaultdict(list)
        for pack in map(packs.__getitem__, filled.pack_numbers):
            batches[pack.product_id, pack.lot, pack.expiry].append(pack)
        for batch in batches.values():
            # The same on every export, so that a receiver can tell a repeat.
            name = str(uuid.uuid5(uuid.NAMESPACE_URL, f"{order.order_id}/{finish.at.isoformat()}/{batch[0].number}"))
            amount = sum(pack.units or 0 for pack in batch) if line.in_units else len(batch)
            yield {
                "resourceType": "MedicationDispense",
                "id": name,
                "contained": [_medication(line, batch)],
                "identifier": [{"system": _DISPENSE_SYSTEM, "value": name}],
                "status": "in-progress",  # FHIR's "completed" means that it was handed over, which no check can know
                "medicationReference": {"reference": "#medication", "display": batch[0].name},
                "performer": [
                    {
                        "function": {"coding": [{"system": _PERFORMER_FUNCTIONS, "code": "checker"}]},
                        "actor": {"display": finish.by},
                    }
                ],
                "authorizingPrescription": [_prescription(order, line)],
                "quantity": {"value": amount, "unit": "unit" if line.in_units else str(batch[0].level)},
                "whenPrepared": finish.at.isoformat(),
            }


def _medication(line: Line, batch: Sequence[PackView]) -> dict[str, Any]:
    first = batch[0]
    numbers = (number for pack in batch for code in pack.pack.codes for number in code.products)
    codings = [(_PRODUCT_SYSTEM, " ".join((first.product_id or "").split()))]
    codings += [(GTIN_SYSTEM, number.value) for number in numbers if number.scheme == "gtin"]
    codings += [(each.system, each.value) for each in line.identifiers if each.system and ":" in each.system]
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


def _prescription(order: Order, line: Line) -> dict[str, Any]:
    reference: dict[str, Any] = {"identifier": {"value": line.request_number or order.order_id}}
    if order.source is Source.PRESCRIPTION and line.resource_id:
        reference["reference"] = f"MedicationRequest/{line.resource_id}"
    return reference
