"""Drawn examples, in which every difference is known."""

import math
import random

import cv2
import numpy as np

from rightpack.domain.picture import Array
from rightpack.imaging import geometry
from training.comparator import wear
from training.comparator.artwork import Layer, any_colour, draw_artwork, hsv, log_uniform
from training.comparator.camera import Shot, bent_onto, photographed
from training.comparator.pair import (
    CELLS,
    CHANGED,
    COVERED,
    ILLEGIBLE,
    MOST_CHANGES,
    PEN,
    RECOLOURED,
    UNKNOWN,
    YES,
    Pair,
    blank_labels,
    cell_peaks,
    grown,
    mark,
)

_INNER = np.pad(np.ones((CELLS - 4, CELLS - 4), bool), 2)  # nearer the rim, a change lacks its context
ILLEGIBLE_BLUR = 0.15  # of the font's size; about here a 3 and an 8 run together


def drawn_pair(rng: random.Random) -> Pair:
    on_foil = rng.random() < 0.3
    crumple = rng.choice((0, rng.random(), rng.random())) * on_foil
    pale = hsv(
        rng.uniform(0.05, 0.6), rng.uniform(0, 0.12), rng.uniform(0.65, 0.85) if on_foil else rng.uniform(0.88, 1)
    )
    ground = pale if rng.random() < (0.7 if on_foil else 0.55) else any_colour(rng)
    layers = draw_artwork(rng, ground, dense=rng.random() < 0.15 + 0.6 * crumple)
    labels, changes = blank_labels()
    scenes = [_printed(rng, ground, layers, side) for side in range(2)]
    pitch_px = log_uniform(rng, 3, 11)
    for side in range(2):
        factor, sheen = wear.foil_shading(rng, pitch_px, crumple) if on_foil else wear.card_shading(rng)
        scenes[side] = scenes[side] * factor[..., None] + sheen[..., None]
    hidden, unknown = _obstruct(rng, scenes, layers, ground, labels, on_foil)
    softness = rng.choice((1, 1, 1, log_uniform(rng, 1, 3)))
    bend_px = rng.choice((0.15, 0.3, 0.5)) + 0.9 * crumple
    shots = [photographed(rng, scene, bend_px, softness * rng.choice((1, 1, 1, 1, 1, 1.8))) for scene in scenes]
    if rng.random() < 0.04 and not hidden.any() and not any(each.is_changed or each.is_recoloured for each in layers):
        shots[1] = shots[0]  # a reference is compared with itself, to find its poor print
    _label_print(layers, ground, shots, labels, changes, hidden, crumple)
    labels[:, unknown], changes[unknown] = UNKNOWN, 0
    known, seen = (each.picture for each in shots)
    return Pair(known, bent_onto(known, seen) if rng.random() < 0.4 else seen, labels, changes)


def _printed(rng: random.Random, ground: Array, layers: list[Layer], side: int) -> Array:
    """Inks spread, and lie a little out of register, in another way at each printing."""
    scene = wear.flat(ground)
    spread, register_px = math.exp(rng.gauss(0, 0.22)), rng.choice((0, 0, 0.25, 0.5))
    for layer in layers:
        cover = layer.covers[side]
        if register_px:
            moved = register_px * (1 if layer.font_px else 1.6)
            shift = np.float32([[1, 0, rng.gauss(0, moved)], [0, 1, rng.gauss(0, moved)]])
            cover = cv2.warpAffine(cover, shift, cover.shape, borderMode=cv2.BORDER_REPLICATE)
        if 0 < layer.font_px < 20 and rng.random() < 0.25:  # ink takes unevenly
            cover = cover * np.clip(1 + 0.16 * wear.blotches(rng, rng.choice((12, 24, 40))), 0.4, 1)
        if layer.screen_cells:  # a photo's fine grain beats with each camera's pixels in its own way
            cover = cover * np.clip(0.7 + 0.15 * wear.blotches(rng, layer.screen_cells), 0, 1)
        scene = wear.laid(scene, cv2.pow(cover, spread) * rng.uniform(0.88, 1), layer.colours[side])
    return scene


def _obstruct(
    rng: random.Random, scenes: list[Array], layers: list[Layer], ground: Array, labels: Array, on_foil: bool
) -> tuple[Array, Array]:
    """Adds what lies between print and lens. Gives the cells that it touches, and those that are off the pack."""
    hidden, unknown = np.zeros(labels.shape[1:], bool), np.zeros(labels.shape[1:], bool)
    chance = rng.random()
    if chance < (0.2 if on_foil else 0.07):
        scenes[1], cover = wear.with_cover(rng, scenes[1], on_foil)
        hidden = cell_peaks(cover) > 0.5
        mark(labels, COVERED, hidden & grown(~hidden, 7), hidden)
        labels[COVERED][hidden & (labels[COVERED] == 0)] = UNKNOWN
        labels[RECOLOURED][grown(hidden, 2)] = UNKNOWN
    elif chance > 0.94:
        side = rng.random() < 0.8
        scenes[side], cover = wear.with_pen_mark(rng, scenes[side])
        mark(labels, PEN, cell_peaks(cover) > 0.5, cell_peaks(cover) > 0.1)
    elif chance > 0.82:
        light, side = wear.glare(rng), rng.random() < 0.75
        scenes[side] = scenes[side] + light[..., None]
        for layer in layers:
            left = np.abs(np.minimum(layer.colours[0] + light[..., None], 1) - np.minimum(ground + light[..., None], 1))
            left = np.where((layer.covers[0] > 0.3) & (light > 0.15), geometry.strongest_channel(left), 1).astype(
                np.float32
            )
            faint = cell_peaks(-left) > -0.2
            mark(labels, COVERED, (cell_peaks(-left) > -0.08) & side & bool(layer.font_px), faint)
            hidden |= faint
        labels[RECOLOURED][cell_peaks(light) > 0.35] = UNKNOWN
    elif chance > 0.72:  # the pack's own edge, with another table beyond it in each view
        beyond = wear.from_line(rng) - 15
        for side in range(2):
            table = np.clip(beyond + rng.uniform(-2, 2), 0, 1)
            scenes[side] = wear.laid(scenes[side], table, any_colour(rng) * rng.uniform(0.3, 1))
        unknown = cell_peaks(beyond) > -3
    return hidden, unknown


def _label_print(
    layers: list[Layer], ground: Array, shots: list[Shot], labels: Array, changes: Array, hidden: Array, crumple: float
) -> None:
    blur_px, noise = max(each.blur_px for each in shots), max(each.noise for each in shots) + 0.03 * crumple
    plain = _plain(ground, layers, None)
    for at, layer in enumerate(layers):
        contrast = max(float(np.abs(layer.colours[0] - ground).max()), 0.25)
        poorness = blur_px / layer.font_px * (1 + 2.5 * noise / contrast) / ILLEGIBLE_BLUR if layer.font_px else 0.1
        if layer.font_px:
            inked = cell_peaks(np.minimum(*layer.covers)) > 0.3
            share = round(YES / (1 + poorness**-9))
            labels[ILLEGIBLE][
                grown(cell_peaks(np.maximum(*layer.covers)) > 0.1, 1) & (labels[ILLEGIBLE] == 0) & (share > 2)
            ] = UNKNOWN
            labels[ILLEGIBLE][inked] = share
        if not (layer.is_changed or layer.is_recoloured):
            continue
        step = _plain(ground, layers, at) - plain
        touched = cell_peaks(geometry.strongest_channel(np.abs(step))) > 0.04
        seen = cell_peaks(geometry.strongest_channel(np.abs(cv2.GaussianBlur(step, (0, 0), blur_px))))
        sure = (seen > max(0.45 * seen.max(), 0.09, 5 * noise)) & ~grown(hidden, 1)
        sure &= grown(~touched, 6) & _INNER  # the middle of a large shape shows nothing
        if layer.is_recoloured:
            mark(labels, RECOLOURED, sure & (poorness < 0.8) & (seen > 0.16), touched)
            labels[CHANGED][grown(touched, 2) & (labels[CHANGED] == 0)] = UNKNOWN
            continue
        # A sliver along a shape is a fault of register. A thin shape by itself is print.
        may_be_thin = layer.font_px or not all(each.any() for each in layer.covers)
        shift_px = 1.0 if may_be_thin else 2.5
        whole = [cv2.GaussianBlur(each, (0, 0), max(blur_px, shift_px)) for each in layer.covers]
        visible = np.abs(whole[0] - whole[1]).max() > (0.19 if layer.font_px else 0.35 if may_be_thin else 0.5)
        sure &= visible and (poorness < 1.1 or np.abs(whole[0] - whole[1]).max() > 0.35)
        mark(labels, CHANGED, sure, touched)
        labels[RECOLOURED][grown(touched, 2) & (labels[RECOLOURED] == 0)] = UNKNOWN
        changes[sure] = min(changes.max() + 1, MOST_CHANGES)
    labels[ILLEGIBLE][grown(hidden, 1)] = UNKNOWN


def _plain(ground: Array, layers: list[Layer], changed: int | None) -> Array:
    """The reference's artwork, with at most one layer as the other printing has it."""
    scene = wear.flat(ground)
    for at, layer in enumerate(layers):
        scene = wear.laid(scene, layer.covers[at == changed], layer.colours[at == changed])
    return scene
