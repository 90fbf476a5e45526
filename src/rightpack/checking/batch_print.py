"""What printed lot and expiry add to those of a pack's codes. A person's word replaces what the camera read."""

from dataclasses import replace
from datetime import date

from rightpack.checking.batch import PackBatch
from rightpack.checking.view import Basis
from rightpack.domain.printed import PrintedExpiry
from rightpack.domain.results import Pack


def with_print(batch: PackBatch, pack: Pack) -> PackBatch:
    if (lot := pack.printed_lot) and batch.lot_basis is not Basis.PERSON:
        batch = replace(batch, printed_lot=lot)
        if lot.sure and not batch.lots:
            batch = replace(batch, lots=(lot.text,), lot_basis=Basis.PRINT)
    if (expiry := pack.printed_expiry) and not batch.expiry_was_given:
        batch = replace(batch, printed_expiry=expiry)
        if expiry.day and not batch.expiry:
            batch = replace(batch, expiry=expiry.day, expiry_basis=Basis.PRINT)
    return batch


def disagrees(printed: PrintedExpiry, coded: date) -> bool:
    """Whether the coded expiry lies outside all that the print may mean. The print may give only the month."""
    if printed.earliest is None:
        return False
    return not printed.earliest.replace(day=1) <= coded <= (printed.latest or date(printed.earliest.year, 12, 31))
