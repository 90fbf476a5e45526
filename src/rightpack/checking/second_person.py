"""A controlled drug passes through the hands of two different people."""

import unicodedata
from collections.abc import Collection

from rightpack.checking.check import Check, CheckedPack

UNATTENDED = "unattended station"  # the name on a camera's steps while nobody is logged in


def unwitnessed(check: Check, order_version: int, product_ids: Collection[str]) -> set[str]:
    """Those of these products that have a pack which still needs its second check."""
    checkers = {each: _people(check.second_checkers(order_version, each)) for each in product_ids}
    waiting = {each for each, names in checkers.items() if not names}
    for item in check.present if len(waiting) < len(checkers) else ():
        if item.identity and (names := checkers.get(item.identity.product_id)) and not _is_witnessed(item, names):
            waiting.add(item.identity.product_id)
    return waiting


def has_handled(name: str, item: CheckedPack) -> bool:
    return _people([name]) <= _people(item.handlers)


def _is_witnessed(item: CheckedPack, checkers: set[str]) -> bool:
    handlers = _people(item.handlers)
    return bool(checkers - handlers) and len(checkers | handlers) > 1


def _people(names: Collection[str]) -> set[str]:
    """The different people among these names, whatever their case and spacing."""
    return {"".join(unicodedata.normalize("NFKC", name).casefold().split()) for name in names if name != UNATTENDED}
