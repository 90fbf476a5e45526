"""What a lens, a sensor and a rough alignment do to one view."""

import math
import random
from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.recognition.describe.strokes import bend, moved, strokes
from rightpack.recognition.settings import BENDING
from training.comparator.artwork import log_uniform
from training.comparator.pair import SIDE_PX
from training.comparator.wear import XS, YS, blotches

_NOISE = np.random.default_rng(0).standard_normal((4 * SIDE_PX, 4 * SIDE_PX, 3), np.float32)
_NOISE = 0.5 * _NOISE + 0.85 * _NOISE[..., :1]


@dataclass(frozen=True, slots=True)
class Shot:
    picture: Picture
    blur_px: float  # the deviation of all its blurs together
    noise: float  # as a share of the full scale, before the exposure


def photographed(rng: random.Random, scene: Array, bend_px: float, softness: float) -> Shot:
    """`scene` is float32 RGB. `softness` is 1 for a usual camera."""
    cells = rng.randint(2, 6)
    moves = [rng.gauss(0, 0.5 * bend_px) + bend_px * rng.random() * blotches(rng, cells) for _ in range(2)]
    view = cv2.remap(scene, XS + moves[0], YS + moves[1], cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
    lens_px = softness * log_uniform(rng, 0.35, 1.2)
    view, variance = cv2.GaussianBlur(view, (0, 0), lens_px), lens_px**2 + 0.2
    if rng.random() < 0.2:
        length_px, turn = rng.uniform(2, 4 + 2 * softness), rng.uniform(0, math.pi)
        streak = np.zeros((11, 11), np.float32)
        steps = np.linspace(-0.5, 0.5, 25) * min(length_px, 10)
        np.add.at(streak, (np.int32(5.5 + steps * math.sin(turn)), np.int32(5.5 + steps * math.cos(turn))), 1 / 25)
        view, variance = cv2.filter2D(view, -1, streak), variance + length_px**2 / 20
    side_px = SIDE_PX if rng.random() < 0.4 else round(SIDE_PX / rng.uniform(1, 1.2 + 0.5 * softness))
    view = cv2.resize(view, (side_px, side_px), interpolation=cv2.INTER_AREA)
    variance += 0.25 * ((SIDE_PX / side_px) ** 2 - 1)
    exposure, noise = rng.choice((rng.uniform(0.75, 1.1), rng.uniform(0.35, 1.2))), log_uniform(rng, 0.002, 0.018)
    view = cv2.transform(np.maximum(view, 0), _colouring(rng, exposure))
    view = cv2.pow(np.maximum(view, 1e-4), math.exp(rng.gauss(0, 0.2)))
    if rng.random() < 0.35:  # a phone's punchy tone curve, or a flat one
        view = np.minimum(view, 1)
        view += rng.uniform(-0.5, 1.1) * view * (1 - view) * (2 * view - 1)
    x, y = rng.randrange(3 * SIDE_PX), rng.randrange(3 * SIDE_PX)
    view += noise * _NOISE[y : y + side_px, x : x + side_px]
    if (chance := rng.random()) < 0.15:  # noise reduction smears faint strokes
        view = cv2.bilateralFilter(view, 5, rng.uniform(0.05, 0.3), 2)
    elif chance < 0.4:  # colour is kept far more coarsely than brightness, and lies a little aside
        coarse = np.roll(cv2.GaussianBlur(view, (0, 0), rng.uniform(0.8, 2.5)), rng.choice((0, 0, 1, -1)), 1)
        view = coarse + cv2.cvtColor(cv2.cvtColor(view - coarse, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    if rng.random() < 0.4:
        amount = rng.uniform(0.3, 1.8)
        view = cv2.addWeighted(view, 1 + amount, cv2.GaussianBlur(view, (0, 0), rng.uniform(0.8, 2.5)), -amount, 0)
    picture = cv2.convertScaleAbs(np.maximum(view, 0), alpha=255)
    if (chance := rng.random()) < 0.33:  # as a frame of video: flat ground, and thin strokes that drop out
        picture = compressed(picture, ".webp", cv2.IMWRITE_WEBP_QUALITY, rng.randint(5, 60))
        variance, noise = variance + 0.25, noise + 0.01
    elif chance < 0.92:
        picture = compressed(picture, ".jpg", cv2.IMWRITE_JPEG_QUALITY, rng.randint(45, 95))
    picture = cv2.resize(picture, (SIDE_PX, SIDE_PX), interpolation=rng.choice((cv2.INTER_LINEAR, cv2.INTER_CUBIC)))
    return Shot(picture, math.sqrt(variance), (noise + 0.004) / exposure)


def compressed(picture: Picture, suffix: str, setting: int, quality: int) -> Picture:
    saved = cv2.imencode(suffix, cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), [setting, quality])[1]
    return cv2.cvtColor(cv2.imdecode(saved, cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB)


def bent_onto(known: Picture, seen: Picture) -> Picture:
    """As recognition bends a pack onto its reference, which makes a changed letter look a little less changed."""
    ours, theirs = (
        strokes(cv2.resize(each, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)) for each in (known, seen)
    )
    span_px, reach_px = BENDING.card_span_px, BENDING.card_reach_px
    moves = bend(ours, theirs, np.ones(ours.shape, np.uint8), span_px / 2, reach_px / 2)
    return moved(seen, 2 * cv2.resize(moves, (SIDE_PX, SIDE_PX)), cv2.INTER_CUBIC)


def _colouring(rng: random.Random, exposure: float) -> Array:
    """A 3 x 4 matrix: saturation, the lamp's tint, exposure and haze."""
    saturation, haze = rng.uniform(0.6, 1.35), rng.choice((0, 0.08, 0.3)) * rng.random()
    warmth = rng.gauss(0.01, 0.07)
    tint = np.array([1 + warmth, rng.gauss(1, 0.04), 1 - warmth])[:, None] * exposure
    mixing = saturation * np.eye(3) + (1 - saturation) * np.array([0.3, 0.55, 0.15])
    return np.hstack([(1 - haze) * tint * mixing, haze * tint])
