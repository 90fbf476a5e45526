"""Measures each flat patch of colour against the pack's own white, so that the lamp cancels out."""

from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry, ranks
from rightpack.recognition.compare import cells
from rightpack.recognition.compare.networks import CELL_PX
from rightpack.recognition.describe.tint import HUE_AXES
from rightpack.recognition.settings import COLOUR

MIN_PATCH_CELLS = 14
INK_LINE_PX = 24
INK_DEPTH = 0.9
NEUTRAL = 0.1  # the chroma by which paper may differ from the white
WASHED = 0.05
FLAT = 0.16  # the most that a cell's neighbours may differ, as a share of the white
MAX_TINT = 0.72  # a lamp weakens a channel by no more; beyond it the paper itself is coloured


@dataclass(frozen=True, slots=True)
class Colours:
    """One view's colours in a patch's cells."""

    shade: Array  # the strongest channel, as a share of the white beside it
    chroma: Array  # complex: hue as the angle, and saturation as the length


@dataclass(frozen=True, slots=True)
class ColourPatch:
    cells: Array
    known: Colours
    seen: Colours
    burnt: Array  # for each of its cells, whether glare leaves no colour to measure
    washed: Array  # whether light was added to all its channels, as glare does
    beside_paper: Array  # and whether the light there is known from white close by
    is_enrolled: bool  # its outline is that of a patch on the reference


@dataclass(frozen=True, slots=True)
class LineInk:
    tint: complex  # the chroma of the step from the ground to the ink
    shade: float  # the light that the ink leaves in its palest channel, if it takes INK_DEPTH from its darkest
    contrast: float  # the size of that step, after blurring, as a share of the paler side
    on_paper: bool  # it is darker than its ground, which has no colour


@dataclass(frozen=True, slots=True)
class Palette:
    patches: list[ColourPatch]
    known_white: complex  # as chroma, before any balancing
    seen_white: complex


def palette(known: Picture, seen: Picture, usable: Array) -> Palette:
    """Patches are those of either view, so that one which only the pack has is measured too."""
    views: list[Array] = [
        cv2.resize(each, None, fx=1 / CELL_PX, fy=1 / CELL_PX, interpolation=cv2.INTER_AREA) for each in (known, seen)
    ]
    glared, burnt = (geometry.strongest_channel(~view) < 8 for view in views)
    if np.count_nonzero(glared & usable) < COLOUR.spot_share * np.count_nonzero(usable):
        usable = usable & ~cells.grown(glared, 1)
    colours = [view.astype(np.float32) + 4 for view in views]
    paleness = 255 - geometry.strongest_channel(~views[0])
    white = usable & (paleness >= 0.85 * ranks.quantile(paleness[usable], 0.93))
    lamps = [ranks.median_colour(each[white]) for each in colours]
    balanced = [
        each / np.maximum(lamp / lamp.max(), MAX_TINT) / lamp.max() for each, lamp in zip(colours, lamps, strict=True)
    ]
    flat = [usable & (_range_around(each) < FLAT) for each in balanced]
    shades = [geometry.strongest_channel(each) for each in balanced]
    chromas = [_chroma(each) for each in balanced]
    # Paper in a shadow is no longer white, but no edge of print parts it from the paper that is.
    neutral = (
        flat[0] & flat[1] & (np.abs(chromas[0] - _chroma(np.median(balanced[0][white], axis=0)[None, None])) < NEUTRAL)
    )
    parts = cv2.connectedComponents(neutral.astype(np.uint8), connectivity=4)[1]
    paper = neutral & np.isin(parts, parts[white & neutral]) & (np.abs(chromas[1] - chromas[0]) < NEUTRAL)
    shades[1] = shades[1] / _spread(shades[1] / shades[0], paper)
    washed = geometry.strongest_channel(balanced[0] - balanced[1]) < -WASHED
    beside_paper = cells.grown(paper, 5)
    patches = [
        ColourPatch(
            each,
            Colours(shades[0][each], chromas[0][each]),
            Colours(shades[1][each], chromas[1][each]),
            burnt[each],
            washed[each],
            beside_paper[each],
            side == 0,
        )
        for side in range(2)
        for each in _patches(shades[side], chromas[side], flat[side])
    ]
    return Palette(patches, *(complex(_chroma(lamp[None, None] / lamp.max())[0, 0]) for lamp in lamps))


def inks_of(known: Picture, seen: Picture, line: Array) -> list[LineInk]:
    """The ink of one line, in each view.

    Strokes are too thin to be patches. The mix of light that they take away is the same however blurred they are.
    """
    scale = min(1.0, INK_LINE_PX / geometry.sides(line)[1])
    views = [
        cv2.GaussianBlur(geometry.straighten(each, line, scale)[0].astype(np.float32), (0, 0), 1.2)
        for each in (known, seen)
    ]
    steps = [(each - cv2.blur(each, (13, 1))).reshape(-1, 3) for each in views]
    strokes = steps[0] @ np.ones(3, np.float32)
    ground = (strokes >= 0).astype(np.float32)
    inks = []
    for view, step in zip(views, steps, strict=True):
        palest = ground @ view.reshape(-1, 3) / max(ground.sum(), 1) + 12
        mix = strokes @ step / np.maximum(palest, MAX_TINT * palest.max())
        strongest = max(float(np.abs(mix).max()), 1e-6)
        shade = 1 - INK_DEPTH * float(np.clip(mix.min() / strongest, 0, 1))
        contrast = strongest / max(float(np.abs(strokes).sum()), 1e-6)
        usual = ranks.median_colour(view[::2, ::2].reshape(-1, 3))
        on_paper = usual.sum() > sum(cv2.mean(view)) and usual.min() > MAX_TINT * usual.max()
        inks.append(LineInk(complex(mix @ HUE_AXES / strongest), shade, contrast, bool(on_paper)))
    return inks


def _range_around(colours: Array) -> Array:
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    return geometry.strongest_channel(cv2.morphologyEx(colours, cv2.MORPH_GRADIENT, cross))


def _spread(light: Array, paper: Array) -> Array:
    """The light at each cell: a slope over the whole face, and the shadows that the paper nearby shows."""
    logs, weights = np.log(np.clip(light, 0.35, 2.8)), paper.astype(np.float32)
    terms = np.dstack([np.ones(paper.shape), *(np.indices(paper.shape) / max(paper.shape))])
    terms[..., 1:] -= terms[paper][:, 1:].sum(axis=0) / max(paper.sum(), 1)
    known = terms[paper]
    slope = terms @ np.linalg.solve(known.T @ known + np.diag([1e-3, 3, 3]), known.T @ logs[paper])
    sums = cv2.merge([((logs - slope) * weights).astype(np.float32), weights])
    sums = cv2.blur(sums, (9, 9)) + 0.1 * cv2.blur(sums, (41, 41))
    return np.asarray(np.exp(slope + sums[..., 0] / (sums[..., 1] + 0.003)))


def _chroma(colours: Array) -> Array:
    return np.asarray((colours @ HUE_AXES) / (geometry.strongest_channel(colours) + 0.06))


def _patches(shade: Array, chroma: Array, flat: Array) -> list[Array]:
    """Connected cells of about one colour."""
    sectors = np.round(np.angle(chroma) / (np.pi / 3)).astype(int) % 6
    kinds = np.where(np.abs(chroma) > 0.13, 3 + sectors, np.digitize(shade, (0.35, 0.7)))
    return [
        patch
        for kind in np.flatnonzero(np.bincount(kinds[flat], minlength=1) >= MIN_PATCH_CELLS)
        for patch in cells.clusters(cells.holding(flat & (kinds == kind), 2, 4), 1, MIN_PATCH_CELLS)
    ]
