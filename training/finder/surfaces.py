"""Tables, trays and belts, and all that may be seen on them and is no item."""

import math
import random

import cv2
import numpy as np

from rightpack.domain.picture import Array
from rightpack.imaging import geometry
from training.finder import paint
from training.finder.items import sprite_of
from training.finder.paint import any_colour, as_plane, blank, greyish, lit, log_uniform, mixed, noise, plain, vivid

SIDE_PX = 320


def drawn_surface(rng: random.Random) -> Array:
    """A uint8 picture, SIDE_PX square."""
    canvas = _material(rng)
    if rng.random() < 0.4:
        canvas = _bordered(rng, canvas)
    for add, chance in ((_seams, 0.3), (_scribbles, 0.25), (_spots, 0.25), (_reflections, 0.3)):
        if rng.random() < chance:
            canvas = add(rng, canvas)
    return cv2.convertScaleAbs(np.maximum(canvas, 0), alpha=255)


def drawn_hand(rng: random.Random) -> Array:
    """A sprite, with the fingers up and the arm running out at the bottom."""
    mask, spread = blank(144, 288), rng.uniform(0, 1)
    cv2.line(mask, (74, 125), (74 + rng.randint(-15, 15), 288), (255,), rng.randint(40, 52))
    cv2.ellipse(mask, (72, 100), (32, 38), 0, 0, 360, (255,), -1)
    cv2.line(mask, (52, 118), (rng.randint(10, 35), rng.randint(65, 95)), (255,), 18)
    creases, curl = blank(144, 288), rng.choice((0, 0, 30)) * rng.random()
    for finger, tip in enumerate((22, 10, 16, 34)):
        knuckle = 48 + 16 * finger, 76
        end = int(knuckle[0] + (finger - 1.5) * 12 * spread), int(tip + curl + rng.uniform(0, 8))
        cv2.line(mask, knuckle, end, (255,), rng.randint(13, 16))
        cv2.line(creases, (knuckle[0] + 8, 70), (end[0] + 8, end[1]), (255,), 1)
    tone = rng.uniform(0.25, 0.95) * np.array([1, rng.uniform(0.62, 0.8), rng.uniform(0.48, 0.65)], np.float32)
    glove = rng.choice(((0.3, 0.5, 0.85), (0.45, 0.4, 0.8), (0.85, 0.85, 0.8)))
    canvas = plain(tone if rng.random() < 0.85 else np.array(glove), 144, 288)
    shade = 1 - rng.uniform(0.2, 1) * (1 - as_plane(mask, 4)) - 0.7 * as_plane(creases, 1.2)
    return sprite_of(lit(canvas, shade + 0.1 * rng.random() * noise(rng, 144, 288, 22)), as_plane(mask, 0.8))


def _noise(rng: random.Random, grain_px: float, tall_px: float | None = None) -> Array:
    return noise(rng, SIDE_PX, SIDE_PX, grain_px, tall_px)


def _filled(colour: Array) -> Array:
    return plain(colour, SIDE_PX, SIDE_PX)


def _material(rng: random.Random) -> Array:
    colour = rng.choice((greyish(rng, 0.6, 0.95), greyish(rng, 0.3, 0.8), greyish(rng, 0.05, 0.3), any_colour(rng)))
    strength = log_uniform(rng, 0.015, 0.14)
    match rng.choices(("plain", "steel", "wood", "stone", "marble", "weave", "pattern"), (6, 4, 3, 2, 1, 2, 2))[0]:
        case "steel":
            colour = greyish(rng, 0.35, 0.8)
            shade = 0.5 * strength * _noise(rng, 60, 1) + rng.uniform(0.05, 0.25) * _noise(
                rng, rng.uniform(25, 120), 400
            )
        case "wood":
            colour = rng.uniform(0.3, 0.85) * np.array([1, rng.uniform(0.65, 0.88), rng.uniform(0.4, 0.65)])
            rings = np.sin(rng.uniform(3, 12) * _noise(rng, 300, rng.uniform(25, 70)))
            shade = strength * (_noise(rng, 50, 1.5) + _noise(rng, 200, 12) + rings)
        case "stone":
            shade = strength * (1.5 * _noise(rng, rng.uniform(1, 4)) + 0.6 * _noise(rng, rng.uniform(5, 25)))
        case "marble":
            veins = np.abs(_noise(rng, 70) + 0.3 * _noise(rng, 18) + 0.1 * _noise(rng, 5))
            shade = rng.uniform(-0.4, 0.2) * np.exp(-8 * veins) + 0.03 * _noise(rng, 30)
        case "weave":
            wave = np.sin(np.arange(SIDE_PX) * math.tau / log_uniform(rng, 3, 70)) - rng.choice((0, 0.9))
            wave = np.tanh(wave * rng.uniform(1, 12))
            stripes = wave + rng.choice((0, 1)) * wave[:, None] if rng.random() < 0.7 else wave * wave[:, None]
            shade = strength * (stripes + 0.4 * _noise(rng, 1.5))
        case "pattern":
            return _patterned(rng, _filled(colour))
        case _:
            shade = 0.015 * rng.random() * _noise(rng, rng.uniform(1, 6))
    return lit(_filled(colour), 1 + shade + 0.04 * rng.random() * _noise(rng, 130))


def _patterned(rng: random.Random, canvas: Array) -> Array:
    """A printed or embossed cloth."""
    repeat_px = rng.choice((16, 32, 64, 160, SIDE_PX))
    where = np.clip(rng.uniform(0, 3) + 3 * _noise(rng, 90), 0, 1)
    for _ in range(rng.randint(1, 3)):
        motif = np.clip(4 * noise(rng, repeat_px, repeat_px, rng.uniform(3, 14)) - rng.uniform(1, 5), 0, 1)
        opacity = np.tile(motif, (SIDE_PX // repeat_px,) * 2) * where * rng.uniform(0.15, 1)
        canvas = mixed(canvas, rng.choice((any_colour(rng), canvas[0, 0] * 0.7)), opacity)
    return canvas


def _jumble(rng: random.Random) -> Array:
    """A floor or a rug, in the shade and out of focus."""
    canvas = _filled(greyish(rng, 0.02, 0.25))
    for _ in range(rng.randint(0, 4)):
        blots = rng.uniform(1, 5) * (_noise(rng, log_uniform(rng, 8, 70)) + 0.4 * _noise(rng, 6) - rng.random())
        canvas = mixed(canvas, any_colour(rng) * rng.uniform(0.25, 0.8), np.clip(blots, 0, 1))
    return canvas


def _bordered(rng: random.Random, canvas: Array) -> Array:
    """The rim of a table, tray or sheet of paper, and what lies beyond."""
    left, top, right, bottom = (rng.choice((-30, rng.randint(10, 90))) for _ in range(4))
    corners = geometry.rectangle(SIDE_PX - left - right, SIDE_PX - top - bottom, left, top)
    corners = (corners + np.reshape([rng.gauss(0, 5) for _ in range(8)], (4, 2))).astype(np.int32)
    within = cv2.fillPoly(blank(SIDE_PX, SIDE_PX), [corners], (255,), cv2.LINE_AA)
    beyond = rng.choice((_material, _material, _jumble, _jumble, lambda _: canvas * rng.uniform(0.4, 1.2)))(rng)
    canvas = mixed(beyond, canvas, as_plane(within))
    for _ in range(rng.randint(0, 3)):
        rim = cv2.polylines(blank(SIDE_PX, SIDE_PX), [corners], True, (255,), rng.randint(1, 12), cv2.LINE_AA)
        canvas = lit(canvas, 1 + as_plane(rim, rng.uniform(0.5, 3)) * (rng.uniform(-0.6, 0.5) + 0.2 * _noise(rng, 60)))
    return canvas


def _seams(rng: random.Random, canvas: Array) -> Array:
    """Joints, scratches and cables."""
    mask, along = blank(SIDE_PX, SIDE_PX), np.linspace(0, SIDE_PX, 40)
    for _ in range(rng.randint(1, 4)):
        across = rng.uniform(0, SIDE_PX) + rng.choice((0, 0, 40)) * np.sin(along / rng.uniform(50, 200) + rng.random())
        points = np.column_stack((along, across)[:: rng.choice((1, -1))]).astype(np.int32)
        for step in range(rng.choice((1, 1, 2, 3))):
            cv2.polylines(mask, [points + 7 * step], False, (rng.randint(80, 255),), rng.randint(1, 4), cv2.LINE_AA)
    return mixed(
        canvas, rng.choice((greyish(rng, 0, 0.3), greyish(rng, 0.2, 1))), as_plane(mask, rng.uniform(0.4, 1.5))
    )


def _scribbles(rng: random.Random, canvas: Array) -> Array:
    mask = blank(SIDE_PX, SIDE_PX)
    for _ in range(rng.randint(1, 4)):
        start, size_px = np.array([rng.uniform(0, 280), rng.uniform(0, 320)]), log_uniform(rng, 2, 14)
        if rng.random() < 0.2:
            paint.write(rng, mask, paint.words(rng, rng.randint(2, 10)), start[0], start[1], size_px + 3)
            continue
        for line in range(rng.randint(1, 3)):
            path = size_px * noise(rng, 120, 2, rng.uniform(4, 14), 0.5).T
            path += start + np.outer(np.linspace(0, rng.uniform(20, 90), 120), (1, 0)) + (0, 3 * line * size_px)
            cv2.polylines(mask, [path.astype(np.int32)], False, (255,), rng.choice((1, 1, 2)), cv2.LINE_AA)
    return mixed(canvas, paint.ink_on(rng, canvas[160, 160]), as_plane(mask, 0.5) * rng.uniform(0.5, 1))


def _spots(rng: random.Random, canvas: Array) -> Array:
    """Stains, rings, screws and holes: all flat, and of one colour."""
    mask = blank(SIDE_PX, SIDE_PX)
    for _ in range(rng.randint(1, 4)):
        centre, radius_px = (rng.randrange(SIDE_PX), rng.randrange(SIDE_PX)), int(log_uniform(rng, 1.5, 16))
        cv2.circle(mask, centre, radius_px, (255,), rng.choice((-1, -1, -1, 1)), cv2.LINE_AA)
    stain = np.clip(3 * (_noise(rng, 40) + 0.3 * _noise(rng, 8)) - 4, 0, 1) * rng.uniform(0, 0.4)
    colour = rng.choice((greyish(rng, 0.03, 0.35), 0.5 * vivid(rng)))
    return mixed(canvas, colour, np.maximum(as_plane(mask) * rng.uniform(0.4, 1), stain))


def _reflections(rng: random.Random, canvas: Array) -> Array:
    """Lamps in a glossy surface: a glow, or a panel that is burnt out."""
    mask, degrees = blank(SIDE_PX, SIDE_PX), rng.uniform(0, 180)
    size, is_panel = (rng.uniform(30, 170), rng.uniform(6, 50)), rng.random() < 0.6
    for _ in range(rng.randint(1, 3)):
        box = (rng.randrange(SIDE_PX), rng.randrange(SIDE_PX)), size, degrees + rng.gauss(0, 4)
        if is_panel:
            cv2.fillPoly(mask, [cv2.boxPoints(box).astype(np.int32)], (255,), cv2.LINE_AA)
        else:
            cv2.ellipse(mask, box, (255,), -1)
    halo = cv2.resize(as_plane(mask[::4, ::4], rng.uniform(1, 5)), mask.shape)
    sharp = is_panel and rng.random() < 0.6
    glow = (
        2 * as_plane(mask, rng.uniform(0.6, 2)) + 0.2 * rng.random() * halo
        if sharp
        else log_uniform(rng, 0.15, 1.6) * halo
    )
    return canvas + lit(_filled(greyish(rng, 0.9, 1)), glow)
