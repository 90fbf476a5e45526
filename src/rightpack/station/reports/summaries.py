"""Parts of the record in a few words."""

import json

from rightpack.checking.steps import describe
from rightpack.orders.model import Sequel, SequelKind
from rightpack.orders.recalls import ALL_LOTS
from rightpack.store.orders.steps import STEP_ACTIONS, read_action
from rightpack.store.record.audit import AuditEntry
from rightpack.store.record.photos import ERASED


def summary(entry: AuditEntry) -> str:
    if entry.action in STEP_ACTIONS:
        return describe(read_action(entry.details))
    if entry.action == ERASED:
        return f"{len(entry.photos)} photos" if len(entry.photos) > 1 else "1 photo"
    match entry.action.partition("_")[0], json.loads(entry.details):
        case (("recall" | "recalled"), {"product_id": product_id, "lot": lot}):
            return f"{product_id}, " + ("every lot" if lot == ALL_LOTS else f"lot {lot}")
        case (("account" | "password"), {"name": name, "role": role, "active": active}):
            return f"the account of {name} ({role}{'' if active else ', disabled'})"
        case "token", {"account": name, "label": label}:
            return f'the token "{label}" of {name}'
        case "shelf", {"days": days}:
            return f"a pack must keep for {days} more day{'s' * (days != 1)}"
        case "import", {"kind": kind, "value": value, "holds": holds}:
            return f"{kind}: {value}" + ("" if holds else ", no longer")
        case (_, {"rig": name}) | ("scanner", {"name": name}):
            return str(name)
    return ", ".join(entry.product_ids)


def sequel_text(sequel: Sequel) -> str:
    what = "owed from" if sequel.kind is SequelKind.OWING else f"repeat {sequel.number} of"
    return f"{what} order {sequel.order_id}"
