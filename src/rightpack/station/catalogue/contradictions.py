"""What a photo shows that cannot be true of its product and pack size."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rightpack.codes.numbers import listed_numbers
from rightpack.domain.catalogue import Kind, Survey
from rightpack.imaging import geometry
from rightpack.orders.units import MEASURES, unit_name
from rightpack.store.catalogue.drafts import PackSize, ProductDraft, ReferenceDraft

_SHEET_UNITS = ("strip", "sheet", "blister")
# Of the other photo's area. A sheet of 14 that has lost one row keeps 0.86. An outline that is not exact is rougher.
_LEAST_SHARE_IF_EXACT, _LEAST_SHARE = 0.9, 0.75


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
    """Whether the printed counts allow the listed one.

    A carton that says "2 x 14 tablets" holds 28 of them, and not 14. Print counts no millilitres or doses.
    """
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
    """A GTIN on the photo that is not its pack size's, if any.

    A matching barcode settles nothing: it ties the photo to the GTIN, and neither of them to the name.
    """
    listed = {number for code in size.all_codes for number in listed_numbers(code)}
    if size.gtin in (None, *size.added_codes) or listed.intersection(survey.barcodes):
        return None
    return next((each.value for each in survey.barcodes if each.scheme == "gtin"), None)


def _other_sheets(photo: ReferenceDraft, product: ProductDraft) -> Iterator[Survey]:
    """The surveys of other sheets that are said to hold as many units. One that was withdrawn still shows the size."""
    for other in product.references:
        is_sound = not (other.in_error or other.replaced or is_misfiled(other))
        same_size = other.pack_size.units_per_pack == photo.pack_size.units_per_pack
        if other is not photo and other.survey and other.kind is Kind.BLISTER and same_size and is_sound:
            yield other.survey


def _is_piece_of(piece: Survey, sheet: Survey) -> bool:
    if sheet.problem:
        return False
    if piece.size_mm and sheet.size_mm:
        share = math.prod(piece.size_mm) / math.prod(sheet.size_mm)
    else:
        areas_px = [max(math.prod(geometry.sides(each.outline)), 1) for each in (piece, sheet)]
        share = areas_px[0] / areas_px[1] / _enlargement(piece, sheet) ** 2
    return share < (_LEAST_SHARE_IF_EXACT if sheet.frame_px else _LEAST_SHARE)


def _enlargement(first: Survey, second: Survey) -> float:
    """How much larger the first photo shows the print: by the lengths of the same lines, or else by heights."""
    ours, theirs = _lines_by_text(first), _lines_by_text(second)
    ratios = [ours[text][0] / theirs[text][0] for text in ours.keys() & theirs.keys() if len(text) > 3]
    if ratios:
        return statistics.median(ratios)
    heights_px = [statistics.median([height for _, height in each.values()] or [1]) for each in (ours, theirs)]
    return heights_px[0] / heights_px[1]


def _lines_by_text(survey: Survey) -> dict[str, tuple[float, float]]:
    """The usual length and height in pixels of each text's repeats."""
    sides = defaultdict[str, list[tuple[float, float]]](list)
    for area in survey.areas:
        length_px, height_px = geometry.sides(area.corners)
        sides[area.text.replace(" ", "")].append((max(length_px, 1), max(height_px, 1)))
    return {text: statistics.median_low(each) for text, each in sides.items()}
