"""Drawn examples, in which every difference is known."""

import math
import random
from collections.abc import Sequence

import cv2
import numpy as np

from rightpack.domain.picture import Array
from rightpack.imaging import geometry
from training.comparator import foil, grounds, wear
from training.comparator.artwork import Layer, any_colour, draw_artwork, hsv, log_uniform, random_shape
from training.comparator.camera import Shot, bent_onto, photographed
from training.comparator.pair import (
    CHANGED,
    COVERED,
    ILLEGIBLE,
    INNER,
    MOST_CHANGES,
    PEN,
    RECOLOURED,
    UNKNOWN,
    YES,
    Pair,
    alike,
    blank_labels,
    cell_peaks,
    grown,
    mark,
)
from training.comparator.real import Album, any_patch
from training.comparator.visibility import LEAST_CLARITY, clarity

ILLEGIBLE_BLUR = 0.15  # of the font's size; about here a 3 and an 8 run together


def drawn_pair(albums: Sequence[Album], rng: random.Random) -> Pair:
    tooling = foil.any_tooling(rng) if rng.random() < 0.33 else None
    crumple = tooling.crumple if tooling else 0
    ground, layers = _artwork(rng, albums, tooling)
    labels, changes = blank_labels()
    differs = any(each.is_changed or each.is_recoloured for each in layers)
    sides, clutter = _lit(rng, ground, layers, tooling, differs)
    hidden, unknown = _obstruct(rng, sides, ground, layers, labels, on_foil=bool(tooling))
    softness = rng.choice((1, 1, 0.7, log_uniform(rng, 1, 2.6))) * (1 - 0.6 * crumple)
    bend_px = rng.choice((0.15, 0.3, 0.3, 0.6)) + 0.7 * crumple
    (known,), (seen, *unchanged) = (
        alike(rng, photographed, scenes, bend_px, softness * rng.choice((1, 1, 1, 1, 1, 1.8))) for scenes in sides
    )
    if rng.random() < 0.08 and not hidden.any() and not differs:
        seen, clutter[1] = known, clutter[0]  # a reference is compared with itself, to find its poor print
    _label_legibility(ground, layers, [known, seen], max(clutter), labels)
    labels[ILLEGIBLE][grown(hidden, 1)] = UNKNOWN
    if differs:
        clear = clarity(known.picture, unchanged[0].picture, seen.picture) * ~grown(hidden, 1)
        _label_changes(ground, layers, clear, labels, changes)
    labels[:, unknown], changes[unknown] = UNKNOWN, 0
    bent = rng.random() < 0.25 + 0.5 * crumple
    return Pair(known.picture, bent_onto(known.picture, seen.picture) if bent else seen.picture, labels, changes)


def _artwork(rng: random.Random, albums: Sequence[Album], tooling: foil.Tooling | None) -> tuple[Array, list[Layer]]:
    """The ground, as a picture, and the inks on it."""
    shade = rng.uniform(0.65, 0.95) if tooling else rng.uniform(0.88, 1)
    colour = (
        hsv(rng.uniform(0.05, 0.6), rng.uniform(0, 0.12), shade)
        if rng.random() < (0.75 if tooling else 0.6)
        else any_colour(rng)
    )
    if tooling or (chance := rng.random()) < 0.68:
        dense = rng.random() < (0.15 + 0.6 * tooling.crumple if tooling else 0.35)
        return wear.flat(colour), draw_artwork(rng, colour, dense, on_foil=bool(tooling))
    if chance < 0.74:
        ground = grounds.gradient(rng, colour)
        return ground, draw_artwork(rng, ground.mean(axis=(0, 1)), dense=False)
    ground = any_patch(albums, rng) if chance < 0.82 else grounds.photograph(rng)
    layers = draw_artwork(rng, ground.mean(axis=(0, 1)), dense=False) if rng.random() < 0.55 else []
    if rng.random() < 0.12:  # a part of the photograph shows something else
        other, part = grounds.photograph(rng), random_shape(rng, kind=rng.choice(("sign", "panel")))
        layers.insert(0, Layer(tuple(rng.sample([part, 0 * part], 2)), (other, other)))
    return ground, layers


def _lit(
    rng: random.Random, ground: Array, layers: list[Layer], tooling: foil.Tooling | None, differs: bool
) -> tuple[list[list[Array]], list[float]]:
    """Two printings under two lights, and for each how far its surface clutters the print.

    If the second `differs`, it is followed by the same scene with the first one's artwork.
    """
    metal = rng.randrange(-1, len(layers)) if not tooling and rng.random() < 0.12 else None
    surface = tooling and foil.any_surface(rng, tooling)
    sides, clutter = [], []
    for side in range(2):
        scenes = alike(rng, _printed, [1, 0] if side and differs else [0], ground, layers, metal)
        if tooling and side and rng.random() < 0.7:  # another sheet, and not the same one again
            surface = foil.any_surface(rng, tooling)
        factor, sheen = foil.shading(rng, tooling, surface) if tooling else wear.card_shading(rng)
        if rng.random() < 0.12:
            scenes = alike(rng, wear.with_dirt, scenes, _near_print(layers))
        sides.append([each * factor[..., None] + sheen[..., None] for each in scenes])
        relief = cv2.GaussianBlur(factor + sheen, (0, 0), 1)
        clutter.append(0.35 * float(np.std(relief - cv2.blur(relief, (9, 9)))))
    return sides, clutter


def _near_print(layers: list[Layer]) -> Array:
    near = np.zeros(wear.XS.shape, bool)
    for layer in layers:
        if layer.font_px:
            reach = np.ones((round(0.9 * layer.font_px) | 1, round(2 * layer.font_px) | 1), np.uint8)
            near |= cv2.dilate((np.maximum(*layer.covers) > 0.2).view(np.uint8), reach) > 0
    return near


def _printed(rng: random.Random, side: int, ground: Array, layers: list[Layer], metal: int | None) -> Array:
    """Inks spread, and lie a little out of register, in another way at each printing.

    `metal` is the position of a metallic layer, or -1 for metallic card.
    """
    scene = ground * wear.metallic(rng)[..., None] if metal == -1 else ground
    spread, register_px = math.exp(rng.gauss(0, 0.25)), rng.choice((0, 0, 0.25, 0.5))
    for at, layer in enumerate(layers):
        cover, colour = layer.covers[side], layer.colours[side]
        if register_px:
            moved = register_px * (1 if layer.font_px else 1.6)
            shift = np.float32([[1, 0, rng.gauss(0, moved)], [0, 1, rng.gauss(0, moved)]])
            cover = cv2.warpAffine(cover, shift, cover.shape, borderMode=cv2.BORDER_REPLICATE)
        if 0 < layer.font_px < 20 and rng.random() < 0.25:  # ink takes unevenly
            cover = cover * np.clip(1 + 0.16 * wear.blotches(rng, rng.choice((12, 24, 40))), 0.4, 1)
        if layer.screen_cells:  # a photo's fine grain beats with each camera's pixels in its own way
            cover = cover * np.clip(0.7 + 0.15 * wear.blotches(rng, layer.screen_cells), 0, 1)
        if at == metal:
            colour = colour * wear.metallic(rng)[..., None]
        scene = wear.laid(scene, cv2.pow(cover, spread) * rng.uniform(0.88, 1), colour)
    return scene


def _obstruct(
    rng: random.Random, sides: list[list[Array]], ground: Array, layers: list[Layer], labels: Array, on_foil: bool
) -> tuple[Array, Array]:
    """Adds what lies between print and lens. Gives the cells that it touches, and those that are off the pack."""
    hidden, unknown = np.zeros(labels.shape[1:], bool), np.zeros(labels.shape[1:], bool)
    chance = rng.random()
    if chance < (0.14 if on_foil else 0.07):
        sides[1], (cover, *_) = zip(*alike(rng, wear.with_cover, sides[1], on_foil), strict=True)
        hidden = cell_peaks(cover) > 0.5
        mark(labels, COVERED, hidden & grown(~hidden, 7), hidden)
        labels[COVERED][hidden & (labels[COVERED] == 0)] = UNKNOWN
        labels[RECOLOURED][grown(hidden, 2)] = UNKNOWN
    elif chance > 0.95:
        side = rng.random() < 0.8
        sides[side], (cover, *_) = zip(*alike(rng, wear.with_pen_mark, sides[side]), strict=True)
        mark(labels, PEN, cell_peaks(cover) > 0.5, cell_peaks(cover) > 0.1)
    elif chance > (0.85 if on_foil else 0.68):
        for side in rng.choice(((0,), (1,), (1,), (1,), (0, 1))):
            light = wear.glare(rng).astype(np.float32)
            sides[side] = [each + light[..., None] for each in sides[side]]
            hidden |= _label_glare(light, ground, layers, labels, on_pack=side == 1)
    elif 0.2 < chance < 0.28:  # the pack's own edge, with another table beyond it in each view
        beyond = wear.from_line(rng) - 15
        for side in range(2):
            table, colour = np.clip(beyond + rng.uniform(-2, 2), 0, 1), any_colour(rng) * rng.uniform(0.3, 1)
            sides[side] = [wear.laid(each, table, colour) for each in sides[side]]
        unknown = cell_peaks(beyond) > -3
    return hidden, unknown


def _label_glare(light: Array, ground: Array, layers: list[Layer], labels: Array, on_pack: bool) -> Array:
    """Marks the lines that the light wipes out, and gives the cells in which it leaves print faint."""
    faint = np.zeros(labels.shape[1:], bool)
    broad = cv2.GaussianBlur(np.minimum(light, 1), (0, 0), 1.5)  # a thin streak leaves a glyph legible
    lit_ground = np.minimum(ground + broad[..., None], 1)
    for layer in layers:
        left = geometry.strongest_channel(np.abs(np.minimum(layer.colours[0] + broad[..., None], 1) - lit_ground))
        least = -cell_peaks(-np.where((np.maximum(*layer.covers) > 0.3) & (broad > 0.2), left, 1).astype(np.float32))
        if layer.font_px:
            mark(labels, COVERED, (least < 0.08) & on_pack, least < 0.16)
        faint |= least < 0.16
    labels[RECOLOURED][cell_peaks(light) > 0.35] = UNKNOWN
    return faint


def _label_legibility(ground: Array, layers: list[Layer], shots: list[Shot], clutter: float, labels: Array) -> None:
    blur_px, noise = max(each.blur_px for each in shots), max(each.noise for each in shots) + clutter
    for layer in layers:
        if layer.font_px and (inks := np.maximum(*layer.covers)).any():
            # Cameras keep brightness more finely than colour.
            step = np.abs(layer.colours[0] - ground)
            contrast = float(np.vdot(geometry.strongest_channel(step) + geometry.grey(step), inks) / (2 * inks.sum()))
            poorness = blur_px / layer.font_px * (1 + 2.5 * noise / max(contrast, 0.02)) / ILLEGIBLE_BLUR
            share = round(YES / (1 + poorness**-9))
            around = grown(cell_peaks(inks) > 0.1, 1) & (labels[ILLEGIBLE] == 0)
            labels[ILLEGIBLE][around & (share > 2)] = UNKNOWN
            labels[ILLEGIBLE][cell_peaks(np.minimum(*layer.covers)) > 0.3] = share
        ground = wear.laid(ground, layer.covers[0], layer.colours[0])


def _label_changes(ground: Array, layers: list[Layer], clear: Array, labels: Array, changes: Array) -> None:
    """`clear` is the clarity of each cell."""
    plain = _plain(ground, layers, None)
    for at, layer in enumerate(layers):
        if not (layer.is_changed or layer.is_recoloured):
            continue
        step = geometry.strongest_channel(np.abs(_plain(ground, layers, at) - plain))
        touched, strong = cell_peaks(step) > 0.03, cell_peaks(cv2.GaussianBlur(step, (0, 0), 1))
        sure = (strong > max(0.4 * strong.max(), 0.06)) & INNER
        if layer.is_recoloured:
            mark(labels, RECOLOURED, sure & (strong > 0.2) & (clear > 1) & (labels[ILLEGIBLE] < 10), touched)
            labels[CHANGED][grown(touched, 2) & (labels[CHANGED] == 0)] = UNKNOWN
            continue
        # A sliver along a shape is a fault of register. A thin shape by itself is print.
        may_be_thin = layer.font_px or not all(each.any() for each in layer.covers)
        apart = np.abs(cv2.GaussianBlur(layer.covers[0] - layer.covers[1], (0, 0), 1.0 if may_be_thin else 2.5)).max()
        sure &= (clear > LEAST_CLARITY) & (apart > (0.2 if layer.font_px else 0.35 if may_be_thin else 0.5))
        mark(labels, CHANGED, sure, touched)
        labels[RECOLOURED][grown(touched, 2) & (labels[RECOLOURED] == 0)] = UNKNOWN
        changes[sure] = min(changes.max() + 1, MOST_CHANGES)


def _plain(ground: Array, layers: list[Layer], changed: int | None) -> Array:
    """The reference's artwork, with at most one layer as the other printing has it."""
    for at, layer in enumerate(layers):
        ground = wear.laid(ground, layer.covers[at == changed], layer.colours[at == changed])
    return ground
