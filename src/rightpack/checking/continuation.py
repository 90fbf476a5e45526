"""When a scan belongs to the pack that the same scanner read just before it."""

from rightpack.checking.check import Check, CheckedPack
from rightpack.checking.steps import Origin
from rightpack.domain.codes import Code, CodeReading, Detail


def continued_pack(check: Check, code: Code, source: str) -> CheckedPack | None:
    """The source's last pack, if the code is its second symbol, or a better scan of a code of it that is in doubt."""
    last = _last_scanned(check, source)
    if last is None:
        return None
    batch, codes = last.batch, last.sighting.pack.codes
    names_product = any(each.products for each in codes)
    details = (
        (code.lot, batch.lots),
        (code.expiry, batch.expiry),
        (code.serial, batch.serial),
        (code.sscc, last.ssccs),
    )
    repeats_a_detail = any(map(all, details))
    if code.sscc and not (last.is_case or code.products or code.lot or code.expiry):
        return None
    if not code.products:
        states_another_count = Detail.COUNT in code.doubts and not code.sscc and any(each.count for each in codes)
        is_whole_so_far = set(batch.doubts) <= set(code.doubts) & {Detail.COUNT}
        return last if names_product and is_whole_so_far and not (repeats_a_detail or states_another_count) else None
    if not names_product:
        lacks_only_count = code.doubts in ((), (Detail.COUNT,)) and Detail.COUNT in batch.doubts
        is_other_half = not code.has_details or (lacks_only_count and not repeats_a_detail)
        return last if last.resolution is None and is_other_half else None
    reading = CodeReading(code.lot, code.expiry, code.serial)
    is_rescan = any(each.products == code.products and reading in each.readings for each in codes)
    return last if batch.doubts and is_rescan and not code.problem else None


def _last_scanned(check: Check, source: str) -> CheckedPack | None:
    """The source's last pack. None if it has left the check, or a pack has since been added in another way."""
    others = (Origin.SCANNER, Origin.GAP)
    last = next(
        (i for i in reversed(check.items.values()) if i.scan.source == source or i.scan.origin not in others), None
    )
    if last is None or last.taken_out or last.scan.source != source:
        return None
    return (
        None
        if any(each.scan.source == source and each.number > last.number for each in check.undone.values())
        else last
    )
