"""Scores each patch of colour, and each line's ink, against the reference's hue and shade."""

import cmath
import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rightpack.domain.catalogue import Area
from rightpack.domain.picture import Array, Picture
from rightpack.imaging import ranks
from rightpack.recognition.compare import cells
from rightpack.recognition.compare.colour import ColourPatch, LineInk, inks_of, palette
from rightpack.recognition.settings import COLOUR, MARGINS

_HUES = "red orange yellow green green green turquoise blue blue violet pink pink".split()  # noqa: SIM905


@dataclass(frozen=True, slots=True, eq=False)
class ColourScores:
    margins: Array  # for each cell; NaN where glare leaves no colour to measure
    worst: str | None = None  # what the place with the highest margin looks like, if it is in doubt
    obstacle: str | None = None  # why no colour at all could be measured


def score_colours(
    known: Picture, seen: Picture, usable: Array, on_foil: bool = False, repeats: bool = False
) -> ColourScores:
    """`usable` are the cells that show the face itself.

    Where print `repeats`, colour in one place alone is a band or a sticker, and the other repeats show what it hides.
    """
    margins = np.where(usable, np.float32(COLOUR.unmeasured), np.float32(MARGINS.clear))
    if np.count_nonzero(usable) < COLOUR.least_cells:
        return ColourScores(margins, obstacle="too little of the pack is in view to check its colours")
    if (is_grey := _is_grey(seen)) != _is_grey(known):
        which = "picture" if is_grey else "enrolled photo"
        return ColourScores(margins, obstacle=f"the {which} is grey, so the colours cannot be checked")
    colours = palette(known, seen, usable)
    if (margin := _margin(_whites_apart(colours.seen_white - colours.known_white))) >= 0:
        detail = f"the pack looks {_named(colours.seen_white)}, enrolled is {_named(colours.known_white)}"
        return ColourScores(np.where(usable, np.float32(margin), margins), detail)
    worst = None
    patches = [each for each in colours.patches if each.is_enrolled or not repeats]
    scored = [
        (_patch_margin(each, on_foil), each) for each in patches if len(each.burnt) > on_foil * COLOUR.least_foil_cells
    ]
    for margin, patch in sorted(scored, key=lambda each: each[0]):
        # Around the spot that it burns out, glare washes the colour out.
        glared = patch.burnt | (patch.washed & (patch.burnt.mean() > COLOUR.spot_share))
        if margin >= 0 and glared.mean() > COLOUR.burnt_share:
            margins[patch.cells] = np.nan
        else:
            margins[patch.cells if margin >= 0 else cells.grown(patch.cells, 1)] = margin
            worst = _described(patch) if margin >= 0 else None
    return ColourScores(margins, worst)


def ink_margins(known: Picture, seen: Picture, lines: Sequence[tuple[Area, Array]]) -> list[tuple[Area, float]]:
    """For lines and their boxes: that the ink is another. A line that repeats has the middle margin of its repeats."""
    measured = ((area, inks_of(known, seen, box)) for area, box in lines)
    inks = [(area, ours, theirs) for area, (ours, theirs) in measured if ours.contrast > COLOUR.ink_contrast]
    # Blur and haze take contrast from all print, and the black shows how much.
    black = [theirs.contrast / ours.contrast for _, ours, theirs in inks if abs(ours.tint) < COLOUR.black_tint]
    repeats: dict[str, list[tuple[float, Area]]] = defaultdict(list)
    for area, ours, theirs in inks:
        apart = [abs(ours.tint - theirs.tint) / COLOUR.ink_step] if theirs.contrast > COLOUR.ink_contrast else []
        # Compression greys small print, and a coloured ground is a patch, with a shade of its own.
        if area.role.identifying and ours.on_paper and abs(ours.tint) >= COLOUR.black_tint:
            apart.append(_ink_shades_apart(ours, theirs, statistics.median(black or [1])))
        if apart:
            repeats[area.text].append((_margin(max(apart)), area))
    middles = (sorted(each, key=lambda pair: pair[0])[(len(each) - 1) // 2] for each in repeats.values())
    return [(area, margin) for margin, area in middles]


def _whites_apart(step: complex) -> float:
    """As a share of the limit."""
    turned, (warmer, across) = step * cmath.rect(1, -math.radians(COLOUR.warm_degrees)), COLOUR.lamp_steps
    unlike_a_lamp = math.hypot(turned.real / warmer, turned.imag / across)
    return max(abs(step) / COLOUR.white_step, min(unlike_a_lamp, COLOUR.light_may_explain))


def _ink_shades_apart(ours: LineInk, theirs: LineInk, kept_by_black: float) -> float:
    """As a share of the limit: the ink is darker, or it is a tint of the other."""
    depth = abs(math.log(theirs.contrast / ours.contrast / kept_by_black)) / math.log(COLOUR.ink_depth_factor)
    return min(max(float(_shades_apart(ours.shade, theirs.shade)), depth), COLOUR.light_may_explain)


def _margin(share_of_limit: float) -> float:
    return max(MARGINS.clear, COLOUR.margin_per_limit * (share_of_limit - 1))


def _patch_margin(patch: ColourPatch, on_foil: bool) -> float:
    turned, faded, shade = _hue_and_shade_apart(patch)
    # Bare foil mirrors lamp and room in turn, so it has no shade of its own.
    grey = np.minimum(np.abs(patch.known.chroma), np.abs(patch.seen.chroma)) < COLOUR.coloured
    # Gloss makes any colour paler, so one view cannot show a paler shade plainly.
    shade = np.where(patch.washed, np.minimum(shade, COLOUR.light_may_explain), shade)
    shade = np.where(grey, np.minimum(shade, 0 if on_foil else COLOUR.light_may_explain), shade)
    # Glare has an outline of its own, and adds white. A printed pale shape has edges, which the comparator sees.
    counts = ~(patch.washed & (not patch.is_enrolled))
    apart = np.maximum.reduce([turned, faded, shade]) * counts
    parts = (each for each in (apart, apart[patch.beside_paper]) if each.size > 8)
    in_best_light = min(ranks.quantile(each, COLOUR.agreeing_share) for each in parts)
    return _margin(max(in_best_light, ranks.quantile(turned * counts, COLOUR.agreeing_share)))  # no shadow turns a hue


def _hue_and_shade_apart(patch: ColourPatch) -> tuple[Array, Array, Array]:
    """For each of its cells, as shares of their limits: the hue is turned, is gone or new, or has another shade."""
    ours, theirs = patch.known, patch.seen
    chromas = np.abs(ours.chroma), np.abs(theirs.chroma)
    weaker, stronger = np.minimum(*chromas), np.maximum(*chromas)
    angle, step = np.abs(np.angle(theirs.chroma * ours.chroma.conj())), np.abs(ours.chroma - theirs.chroma)
    turned = np.minimum.reduce(
        [np.degrees(angle) / COLOUR.hue_degrees, weaker / COLOUR.coloured, step / COLOUR.chroma_step]
    )
    kept = weaker * np.cos(angle).clip(0)  # of the stronger side's hue
    faded = np.minimum(stronger / COLOUR.vivid, COLOUR.faded_share * stronger / (kept + 1e-3))
    depth = np.log((stronger + 0.01) / (weaker + 0.01)) / np.log(COLOUR.depth_factor)
    depth = np.minimum(np.minimum(depth, (stronger - weaker) / COLOUR.depth_step), COLOUR.light_may_explain)
    return turned, faded, np.maximum(_shades_apart(ours.shade, theirs.shade), depth)


def _shades_apart(ours: Array | float, theirs: Array | float) -> Array:
    darker, paler = np.minimum(ours, theirs), np.maximum(ours, theirs)
    return np.asarray(
        np.minimum(np.log(paler / darker) / np.log(COLOUR.shade_factor), (paler - darker) / COLOUR.shade_step)
    )


def _described(patch: ColourPatch) -> str:
    ours, theirs = patch.known, patch.seen
    known, seen = _named(ours.chroma.mean()), _named(theirs.chroma.mean())
    turned, faded, _ = _hue_and_shade_apart(patch)
    if known != seen and np.median(np.maximum(turned, faded)) > 1:
        return f"colour is {seen}, enrolled is {known}"
    which = "a darker" if theirs.shade.mean() < 0.8 * ours.shade.mean() else "another"
    return f"colour is {which} shade of {known} than enrolled"


def _named(chroma: complex) -> str:
    return "white or grey" if abs(chroma) < COLOUR.coloured else _HUES[round(np.angle(chroma, deg=True) / 30) % 12]


def _is_grey(view: Picture) -> bool:
    sample = view[::8, ::8].astype(np.int16)
    return bool(np.abs(sample[..., 1:] - sample[..., :-1]).max() <= 2)
