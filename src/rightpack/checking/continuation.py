"""When a scan belongs to the pack that was scanned just before it."""

from rightpack.checking.check import Check, CheckedPack
from rightpack.checking.steps import Origin
from rightpack.domain.codes import Code, Reading


def continued_pack(check: Check, code: Code) -> CheckedPack | None:
    """The last pack, if the code is its second symbol, or a better scan of a code of it that is in doubt."""
    last = next(reversed(check.items.values()), None)
    if last is None or last.taken_out or last.scan.origin is not Origin.SCANNER:
        return None
    batch, codes = last.batch, last.sighting.pack.codes
    names_product = any(each.products for each in codes)
    repeats_a_detail = (code.lot and batch.lots) or (code.expiry and batch.expiry) or (code.serial and batch.serial)
    if not code.products:
        return last if names_product and not repeats_a_detail and not batch.doubts else None
    if not names_product:
        return last if last.resolution is None and not code.has_details else None
    reading = Reading(code.lot, code.expiry, code.serial)
    is_rescan = any(each.products == code.products and reading in each.readings for each in codes)
    return last if batch.doubts and is_rescan and not code.problem else None
