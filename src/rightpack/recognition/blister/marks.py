"""Finds what the reference does not explain on a piece's foil: a tear, a band, glare, or the edge of another sheet."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.picture import Array
from rightpack.recognition.blister.expected import lit_as, reference_on, stray_tint, usual
from rightpack.recognition.blister.lines import long_marks
from rightpack.recognition.blister.piece import FlatPiece
from rightpack.recognition.blister.planes import larger_than, level_and_tints, square, steps_of, wider_than
from rightpack.recognition.blister.sheet import FlatSheet
from rightpack.recognition.describe.strokes import correlation

# Where the median pixel differs from the reference by more than this level, limits widen in step.
# Foil counts as creased from the first factor on, and they widen no further than the second.
SMOOTH_LEVEL, CREASED_WIDENED, MOST_WIDENED = 0.023, 1.4, 3.0
SHEEN_PX = 17  # light on smooth foil changes little within this span
LEAST_COMPARED_PX, LEAST_CORRELATION = 200, 0.3
PRINTED_LEVEL = 0.25  # the contrast of print
# A rim changes the level by less than a slit does, and is narrower than a hole.
SLIT_LEVEL, SLIT_AREA_PX = 0.3, 5
HOLE_LEVEL, HOLE_PX = 0.15, 5
TINT_LEVEL, TINT_PX = 0.12, 3
# The edge of a pale hole, on bare and smooth foil.
STEP_LEVEL, STEP_AREA_PX = 0.11, 30
# Strokes of this level are hidden where less than this share of it is left.
STROKE_LEVEL, HIDDEN_SHARE = 0.07, 0.3
# Creased foil is blank where the reference has steps of this level, and it has less than this share of them.
BUSY_LEVEL, BLANK_SHARE, BLANK_PX = 0.08, 0.3, 7
# What runs from edge to edge counts at a lower level, so that a clear band is seen.
LINE_LEVEL, LINE_STEP, LINE_TINT = 0.05, 0.05, 0.02
UNKNOWN_PX = 11  # a narrower strip beyond the reference's print can hide no pocket


@dataclass(frozen=True, slots=True, eq=False)
class Marks:
    """The masks are uint8, in the piece's view."""

    broad: Array  # as of a hole, a label or glare
    fine: Array  # as of a slit. A stamped lot number leaves such marks too
    dark: Array  # those of both that are darker than the foil
    printed: Array  # where the reference has print
    crossed: bool  # something runs across the piece from edge to edge
    creased: bool  # so its size and outline are less exact


def find_marks(sheet: FlatSheet, piece: FlatPiece) -> Marks | None:
    """None if the reference's print does not lie on the piece's, so that its scale cannot be trusted."""
    expected, covered = reference_on(sheet, piece)
    (seen, *seen_tints), (known, *known_tints) = cv2.split(level_and_tints(piece.view)), cv2.split(expected)
    inner: Array = cv2.erode(piece.foil, square(5))
    compared = inner & cv2.erode(covered, square(3))
    if cv2.countNonZero(cv2.erode(compared, square(13))) < LEAST_COMPARED_PX:
        return None
    strokes = [cv2.blur(each, (3, 3)) - cv2.blur(each, (11, 11)) for each in (seen, known)]
    if correlation(strokes[0], strokes[1], cv2.erode(compared, square(7))) < LEAST_CORRELATION:
        return None
    lit = lit_as(seen, known, compared, SHEEN_PX)
    widened = min(max(usual(np.abs(cv2.blur(lit - known, (2, 2))), compared) / SMOOTH_LEVEL, 1), MOST_WIDENED)
    creased, extra_px, leeway = widened > CREASED_WIDENED, round(widened) - 1, math.sqrt(widened)
    if creased:
        lit = lit_as(seen, known, compared, 3 * SHEEN_PX)
        inner = cv2.erode(inner, square(6 * extra_px + 1))  # a bent sheet's outline takes in its shadow
        compared &= inner

    reach = square(3 + 2 * extra_px)  # creases shift the print
    low, high = cv2.erode(known, reach), cv2.dilate(known, reach)
    contrast = high - low  # a sharper picture has more of it
    printed = (contrast > PRINTED_LEVEL).astype(np.uint8)
    tints = [stray_tint(ours, theirs, compared, reach) for ours, theirs in zip(seen_tints, known_tints, strict=True)]
    tinted = cv2.max(tints[0], tints[1]) * compared
    # Among dense print every level occurs. So the ground is compared too, from which a median has taken the strokes.
    ground, known_ground, inky = cv2.medianBlur(lit, 5), cv2.medianBlur(known, 5), 0.3 * printed * contrast / widened
    darker = (cv2.erode(known_ground, square(3)) - inky - ground) * compared / widened
    paler = (ground - np.minimum(high, cv2.dilate(known_ground, square(3)) + 2 * inky)) * compared / widened

    slits = larger_than((low - 0.4 * contrast - lit) * compared > SLIT_LEVEL * leeway, SLIT_AREA_PX * widened**2)
    holes, glare = (wider_than(each > HOLE_LEVEL, HOLE_PX + 2 * extra_px) for each in (darker, paler))
    broad = holes | glare | wider_than(inner > covered, UNKNOWN_PX)
    fine = slits | wider_than(tinted > TINT_LEVEL * leeway, TINT_PX)
    fine |= wider_than(_hidden_print(lit, known, compared), 3 + 3 * extra_px)
    has_edge = cv2.dilate(steps_of(ground), square(5)) > LINE_STEP  # sheen and soft shadows have none
    lines = [has_edge & (darker > LINE_LEVEL), has_edge & (paler > LINE_LEVEL), tinted > LINE_TINT * widened]
    if creased:
        broad |= _blank_places(lit, known, compared)
    else:
        bare = cv2.erode(compared & (1 - printed), square(3)) > 0
        fine |= larger_than(bare & (steps_of(ground) > STEP_LEVEL), STEP_AREA_PX)
        # The shadow of a sheet's edge is as thin as a score, and deeper than any of the reference's.
        depths = cv2.morphologyEx(lit, cv2.MORPH_BLACKHAT, square(7))
        lines.append((compared > printed) & (depths > LINE_LEVEL + 1.3 * sheet.score_depths.max()))
    found = [long_marks(each.astype(np.uint8), compared, 0 * printed if creased else printed) for each in lines]
    fine, crossed = fine | np.any([each.mask for each in found], axis=0), any(each.edge_to_edge for each in found)
    return Marks(broad, fine, slits | holes, printed, crossed, creased)


def _hidden_print(seen: Array, known: Array, where: Array) -> Array:
    inner = cv2.erode(where, square(5))
    ours, theirs = (cv2.blur(np.abs(each - cv2.blur(each, (5, 5))) * inner, (11, 11)) for each in (seen, known))
    kept = min(1.0, cv2.sumElems(ours)[0] / (cv2.sumElems(theirs)[0] + 1e-3))  # blur takes some of all print
    return np.asarray((theirs > STROKE_LEVEL) & (ours < HIDDEN_SHARE * kept * theirs))


def _blank_places(seen: Array, known: Array, where: Array) -> Array:
    """A band or a hole may be as bright as some crease, but it has neither creases nor print."""
    busy = cv2.erode(steps_of(known), square(3))
    blank, quiet = (steps_of(seen) < BLANK_SHARE * busy) & where, (busy < BUSY_LEVEL).astype(np.uint8)
    return long_marks(blank, where, quiet).mask | wider_than(blank > quiet, BLANK_PX)
