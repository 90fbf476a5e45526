"""Foil as a mirror: its knurling, pockets and creases show whichever part of the room they happen to face."""

import math
import random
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


def any_tooling(rng: random.Random) -> Tooling:
    crumple = rng.choice((0, rng.random(), rng.uniform(0.4, 1)))
    return Tooling(
        pitch_px=log_uniform(rng, 4, 13),
        radians=rng.choice((math.pi / 4, math.pi / 4, 0, rng.random())) + rng.gauss(0, 0.03),
        depth=rng.uniform(0.05 + 0.1 * crumple, 0.3 + 0.6 * crumple),
        crumple=crumple,
        polish=rng.uniform(0.15 + 0.15 * crumple, 0.5 + 0.45 * crumple),
    )


def slopes(rng: random.Random, tooling: Tooling) -> Array:
    """Of one sheet's surface, as complex numbers."""
    stretch = rng.choice((1, 1, 0.6))
    beyond_px = np.hypot((XS - rng.uniform(-50, 146)) * stretch, YS - rng.uniform(-50, 146)) - rng.uniform(22, 70)
    sealed = np.clip(beyond_px / 2, 0, 1)
    step, (cos, sin) = math.tau / tooling.pitch_px, (math.cos(tooling.radians), math.sin(tooling.radians))
    along, across = (np.sin(each * step + rng.uniform(0, 7)) for each in (XS * cos + YS * sin, YS * cos - XS * sin))
    pattern = rng.choice((along + across, 2 * along * across, 2 * np.maximum(along, across)))
    height = sealed * pattern * (0.6 * tooling.depth / step)
    rim_px = rng.uniform(1.2, 6)
    height += np.tanh(beyond_px / rim_px) * rim_px * rng.uniform(-1, 1) * (0.3 + 0.6 * tooling.crumple)
    for cells, size in ((rng.randint(3, 5), 5.0), (rng.randint(6, 14), 1.8)):
        folds = np.abs(blotches(rng, cells)) * (1 - rng.uniform(0.2, 0.9) * sealed)
        height += folds * size * tooling.crumple * rng.random()
    return (cv2.Sobel(height, -1, 1, 0) + 1j * cv2.Sobel(height, -1, 0, 1)) / 8


def shading(rng: random.Random, tooling: Tooling, surface: Array) -> tuple[Array, Array]:
    """The factor by which the room lights the foil, and the sheen of its lacquer."""
    surface = surface + (0.03 + 0.2 * tooling.crumple) * (blotches(rng, 3) + 1j * blotches(rng, 3))
    lamp = complex(rng.gauss(0, 0.35), rng.gauss(0, 0.35))
    mirrored = np.exp(-((np.abs(surface - lamp) / rng.uniform(0.2, 0.7)) ** 2))
    room = np.tanh((surface * complex(rng.gauss(0, 1.2), rng.gauss(0, 1.2))).real)
    light = 1 + tooling.polish * (rng.uniform(0.4, 1.3) * (mirrored - mirrored.mean()) + 0.55 * room)
    sheen = tooling.polish * tooling.crumple * rng.uniform(0, 0.6) * mirrored**5
    return (np.maximum(light, 0.2) * rng.uniform(1 - 0.45 * tooling.crumple, 1)).astype(np.float32), sheen.astype(
        np.float32
    )
