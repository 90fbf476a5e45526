"""Whether each patch of colour has the reference's hue and shade."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from rightpack.domain.catalogue import Area
from rightpack.domain.picture import Array, Picture
from rightpack.domain.results import Finding, Outcome
from rightpack.imaging import geometry
from rightpack.recognition.align.overlay import Overlay
from rightpack.recognition.compare import cells
from rightpack.recognition.compare.colour import Patch, inks_of, palette
from rightpack.recognition.compare.pieces import Piece
from rightpack.recognition.verdict import limits

_HUES = "red orange yellow green green green turquoise blue blue violet pink pink".split()  # noqa: SIM905


def check_colours(overlay: Overlay, usable: Array, repeats: bool = False, mirrors: bool = False) -> Finding:
    """`usable` are the cells of the overlay's window that show the face itself.

    Where print `repeats`, colour in one place alone is a band or a sticker, and the other repeats show what it hides.
    Crumpled foil `mirrors` lamp and room in turn, so only its hues can be compared.
    """
    if np.count_nonzero(usable) < 50:
        return Finding("colour", Outcome.NOT_VISIBLE, "too little of the pack is in view to check its colours")
    if _is_grey(overlay.known) != _is_grey(overlay.seen):
        which = "picture" if _is_grey(overlay.seen) else "enrolled photo"
        return Finding("colour", Outcome.NOT_VISIBLE, f"the {which} is grey, so the colours cannot be checked")
    colours = palette(overlay.known, overlay.seen, usable)
    if abs(colours.known_white - colours.seen_white) > limits.WHITE_STEP:
        return Finding(
            "colour",
            Outcome.FAILED,
            f"the pack looks {_named(colours.seen_white)}, enrolled is {_named(colours.known_white)}",
        )
    for patch in colours.patches:
        if (patch.is_enrolled or not repeats) and (detail := _difference(patch, mirrors)):
            area = geometry.as_quad(geometry.project(overlay.to_photo, cells.bounds_px(patch.cells)))
            if patch.burnt.mean() > 0.7:
                return Finding("colour", Outcome.NOT_VISIBLE, "glare covers a coloured part of the pack", area)
            return Finding("colour", Outcome.FAILED, detail, area)
    return Finding("colour", Outcome.PASSED, "the colours agree")


def recoloured_lines(piece: Piece, lines: Sequence[Area]) -> list[Area]:
    """Those in another ink or shade. Of a line that repeats, most repeats must be."""
    verdicts: dict[str, list[tuple[bool, Area]]] = defaultdict(list)
    for area in lines:
        known, seen = inks_of(piece.overlay.known, piece.overlay.seen, piece.box(area))
        if min(known.contrast, seen.contrast) > limits.INK_CONTRAST:
            verdicts[area.text].append((abs(known.tint - seen.tint) > limits.INK_STEP, area))
    return [
        next(area for differs, area in each if differs)
        for each in verdicts.values()
        if np.mean([differs for differs, _ in each]) > 0.5
    ]


def _difference(patch: Patch, mirrors: bool) -> str | None:
    ours, theirs = patch.known, patch.seen
    weaker, stronger = np.sort(np.abs([ours.chroma, theirs.chroma]), axis=0)
    turned = np.abs(np.angle(theirs.chroma * ours.chroma.conj(), deg=True)) > limits.HUE_DEGREES
    other_hue = turned & (weaker > limits.COLOURED) & (np.abs(ours.chroma - theirs.chroma) > limits.CHROMA_STEP)
    other_hue |= (stronger > limits.VIVID) & (weaker < limits.FADED_SHARE * stronger)
    darker, paler = np.sort([ours.shade, theirs.shade], axis=0)
    other_shade = (paler > limits.SHADE_FACTOR * darker) & (paler - darker > limits.SHADE_STEP) & (not mirrors)
    # Glare has an outline of its own, and adds white. A printed pale shape has edges, which the comparator sees.
    lit = patch.washed & (not patch.is_enrolled)
    agrees = lit | (~other_hue & ~other_shade)
    if any(each.size > 8 and each.mean() >= limits.AGREEING_SHARE for each in (agrees, agrees[patch.beside_paper])):
        return None
    known, seen = _named(ours.chroma.mean()), _named(theirs.chroma.mean())
    if known != seen and other_hue.mean() > 0.5:
        return f"colour is {seen}, enrolled is {known}"
    which = "a darker" if theirs.shade.mean() < 0.8 * ours.shade.mean() else "another"
    return f"colour is {which} shade of {known} than enrolled"


def _named(chroma: complex) -> str:
    return "white or grey" if abs(chroma) < limits.COLOURED else _HUES[round(np.angle(chroma, deg=True) / 30) % 12]


def _is_grey(view: Picture) -> bool:
    sample = view[::4, ::4].astype(np.int16)
    return bool(np.abs(sample[..., 1:] - sample[..., :-1]).max() <= 2)
