"""What a photo shows that cannot be true of its product and pack size."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rightpack.codes.numbers import listed_numbers
from rightpack.domain.catalogue import AreaRole, Kind, Survey
from rightpack.imaging import geometry
from rightpack.orders.units import MEASURES, unit_name
from rightpack.store.catalogue.drafts import PackSize, ProductDraft, ReferenceDraft

_SHEET_UNITS = ("strip", "sheet", "blister")
# A sheet of 14 that has lost one row is 1.17 times as stubby. Half a sheet may keep its shape, but not its area.
_MOST_CHANGE_OF_SHAPE = 1.13
_LEAST_SHARE_OF_AREA = 0.6


@dataclass(frozen=True, slots=True)
class Contradiction:
    text: str  # what the photo shows, which a pharmacist repeats to overrule it
    cause: str
    of_count: bool = False  # the photo may well be of this medicine, and the number of units wrong


def contradictions(photo: ReferenceDraft, product: ProductDraft) -> Iterator[Contradiction]:
    survey, size = photo.survey, photo.pack_size
    assert survey and survey.judgement
    if text := survey.judgement.contradicting_text:
        yield Contradiction(text, survey.judgement.cause or text)
    if other := _other_barcode(survey, size):
        yield Contradiction(other, f"the photo's barcode is {other}, but the GTIN given is {size.gtin}")
    if not fits_printed_count(size.units_per_pack, size.unit, survey.pack_counts):
        printed = max(survey.pack_counts)
        cause = f"the photo shows a pack of {printed}, but the pack size is given as {size.units_per_pack}"
        yield Contradiction(str(printed), cause, of_count=True)
    if photo.kind is Kind.BLISTER and any(_is_piece_of(survey, other) for other in _other_sheets(photo, product)):
        cause = "the photo shows a smaller sheet than the pack's other photo, so it may be a cut piece"
        yield Contradiction("a smaller sheet", cause)


def fits_printed_count(units_per_pack: int | None, unit: str | None, printed: Sequence[int]) -> bool:
    """A carton that says "2 x 14 tablets" holds 28 of them, and not 14. Print counts no millilitres or doses."""
    name = unit_name(unit or "")
    if units_per_pack is None or not printed or name in MEASURES:
        return True
    is_factor = any(count > 1 and units_per_pack * count in printed for count in printed)
    return units_per_pack in printed and (not is_factor or name in _SHEET_UNITS)


def is_misfiled(photo: ReferenceDraft) -> bool:
    """Whether its print contradicts the product's name, and nobody has overruled that."""
    text = photo.survey and photo.survey.judgement and photo.survey.judgement.contradicting_text
    return bool(text) and not (photo.approval and text in photo.approval.overruled)


def _other_barcode(survey: Survey, size: PackSize) -> str | None:
    """A matching barcode settles nothing: it ties the photo to the GTIN, and neither of them to the name."""
    listed = {number for code in size.all_codes for number in listed_numbers(code)}
    if size.gtin in (None, *size.added_codes) or listed.intersection(survey.barcodes):
        return None
    return next((each.value for each in survey.barcodes if each.scheme == "gtin"), None)


def _other_sheets(photo: ReferenceDraft, product: ProductDraft) -> Iterator[Survey]:
    """The photos of sheets that are said to hold as many units, those that were replaced or withdrawn aside."""
    for other in product.photos:
        same_size = other.pack_size.units_per_pack == photo.pack_size.units_per_pack
        if other is not photo and other.kind is Kind.BLISTER and same_size and not is_misfiled(other):
            assert other.survey
            yield other.survey


def _is_piece_of(piece: Survey, sheet: Survey) -> bool:
    if sheet.problem:
        return False
    if piece.size_mm and sheet.size_mm:
        ours, theirs = piece.size_mm, sheet.size_mm
    else:
        ours, theirs = _sides_in_lines(piece), _sides_in_lines(sheet)
    share_of_area = ours[0] * ours[1] / (theirs[0] * theirs[1])
    stubby, slim = sorted(long / short for long, short in (ours, theirs))
    return share_of_area < (1 if slim > _MOST_CHANGE_OF_SHAPE * stubby else _LEAST_SHARE_OF_AREA)


def _sides_in_lines(survey: Survey) -> tuple[float, float]:
    """The long and the short side, in heights of the printed name, which do not depend on the camera's distance."""
    named = [area for area in survey.areas if area.role is AreaRole.NAME] or survey.areas
    line_px = statistics.median([min(geometry.sides(area.corners)) for area in named] or [1])
    short, long = sorted(max(side, 1) / max(line_px, 1) for side in geometry.sides(survey.outline))
    return long, short
