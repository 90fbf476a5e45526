"""Foil as a mirror: its knurling, pockets and creases show whichever part of the room they happen to face."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.picture import Array
from training.comparator.artwork import log_uniform
from training.comparator.wear import XS, YS, blotches


@dataclass(frozen=True, slots=True)
class Tooling:
    """What all sheets of one product share."""

    pitch_px: float  # of the knurling
    radians: float
    depth: float  # the slope of the knurling's flanks
    crumple: float  # 0 for a flat sheet, 1 for one that has been carried in a pocket
    polish: float  # 0 for matt lacquer, 1 for a mirror
    knurl: Callable[[Array, Array], Array]  # its height, from two waves at right angles


@dataclass(frozen=True, slots=True)
class Surface:
    """Of one sheet."""

    slopes: Array  # as complex numbers
    hollows: Array  # from 0 to 1: the knurling's grooves, which little light reaches


def any_tooling(rng: random.Random) -> Tooling:
    crumple = rng.choice((0, rng.random(), rng.uniform(0.4, 1)))
    return Tooling(
        pitch_px=log_uniform(rng, 4, 15),
        radians=rng.choice((math.pi / 4, math.pi / 4, 0, rng.random())) + rng.gauss(0, 0.03),
        depth=rng.uniform(0.05 + 0.1 * crumple, 0.3 + 0.6 * crumple),
        crumple=crumple,
        polish=rng.uniform(0.15 + 0.15 * crumple, 0.5 + 0.45 * crumple),
        knurl=rng.choice((np.add, lambda a, b: 2 * a * b, lambda a, b: 2 * np.maximum(a, b), _pyramids, _pyramids)),
    )


def _pyramids(along: Array, across: Array) -> Array:
    return 1.5 * np.arcsin(np.minimum(along, across))


def any_surface(rng: random.Random, tooling: Tooling) -> Surface:
    stretch = rng.choice((1, 1, 0.6))
    beyond_px = np.hypot((XS - rng.uniform(-50, 146)) * stretch, YS - rng.uniform(-50, 146)) - rng.uniform(22, 95)
    sealed = np.clip(beyond_px / 2, 0, 1)
    step, (cos, sin) = math.tau / tooling.pitch_px, (math.cos(tooling.radians), math.sin(tooling.radians))
    along, across = (np.sin(each * step + rng.uniform(0, 7)) for each in (XS * cos + YS * sin, YS * cos - XS * sin))
    pattern = tooling.knurl(along, across)
    height = sealed * pattern * (0.6 * tooling.depth / step)
    rim_px = rng.uniform(1.2, 6)
    height += np.tanh(beyond_px / rim_px) * rim_px * rng.uniform(-1, 1) * (0.3 + 0.6 * tooling.crumple)
    for cells, size in ((rng.randint(3, 5), 5.0), (rng.randint(6, 14), 1.8)):
        folds = np.abs(blotches(rng, cells)) * (1 - rng.uniform(0.2, 0.9) * sealed)
        height += folds * size * tooling.crumple * rng.random()
    hollows = sealed * np.clip(1 - (pattern - pattern.min()) / (rng.uniform(0.2, 0.5) * np.ptp(pattern)), 0, 1)
    return Surface((cv2.Sobel(height, -1, 1, 0) + 1j * cv2.Sobel(height, -1, 0, 1)) / 8, hollows)


def shading(rng: random.Random, tooling: Tooling, surface: Surface) -> tuple[Array, Array]:
    """The factor by which the room lights the foil, and the sheen of its lacquer."""
    slopes = surface.slopes + (0.03 + 0.2 * tooling.crumple) * (blotches(rng, 3) + 1j * blotches(rng, 3))
    from_lamp, from_shade = (np.abs(slopes - complex(rng.gauss(0, each), rng.gauss(0, each))) for each in (0.35, 0.6))
    mirrored = np.exp(-((from_lamp / rng.uniform(0.2, 0.7)) ** 2))
    room = np.tanh((slopes * complex(rng.gauss(0, 1.2), rng.gauss(0, 1.2))).real)
    light = 1 + tooling.polish * (rng.uniform(0.4, 1.3) * (mirrored - mirrored.mean()) + 0.55 * room)
    light *= 1 - rng.choice((0, 1, 1)) * rng.uniform(0.3, 1) * min(0.65, 1.1 * tooling.depth) * surface.hollows
    gloss = tooling.polish * tooling.crumple
    if rng.random() < 0.4:  # something dark in the room, with an edge
        light *= 1 - min(0.8, 1.3 * gloss) * np.clip((rng.uniform(0.15, 0.5) - from_shade) * 12, 0, 1)
    sheen = gloss * rng.uniform(0, 0.6) * mirrored**5
    if rng.random() < 0.3:  # the lamp itself, as thin gleams along creases
        sheen += 1.5 * gloss * np.exp(-((from_lamp / rng.uniform(0.04, 0.14)) ** 2))
    factor = np.maximum(light, 0.15) * rng.uniform(1 - 0.3 * tooling.crumple, 1 + 0.25 * tooling.crumple)
    return factor.astype(np.float32), sheen.astype(np.float32)
