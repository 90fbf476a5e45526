"""Drawn medicines as a camera above sees them. A sprite is uint8 RGBA."""

import math
import random
from collections.abc import Sequence

import cv2
import numpy as np

from rightpack.domain.picture import Array
from rightpack.imaging import geometry
from training.finder import artwork, paint
from training.finder.paint import any_colour, as_plane, blank, greyish, lit, log_uniform, mixed, noise, plain, vivid

LENGTH_PX = 144


def sprite_of(canvas: Array, opacity: Array) -> Array:
    return cv2.convertScaleAbs(np.maximum(np.dstack([canvas, opacity]), 0).astype(np.float32), alpha=255)


def drawn_item(rng: random.Random, real_faces: Sequence[Array]) -> Array:
    """`real_faces` are canvases cut from photos, which some of the items wear."""
    kind = rng.choices((_carton, _strip, _lying_bottle, _standing_bottle, _sachet), (40, 36, 14, 4, 6))[0]
    return kind(rng, real_faces)


def _print(rng: random.Random, real_faces: Sequence[Array], width: int, height: int) -> Array:
    if real_faces and rng.random() < 0.25:
        canvas = cv2.resize(rng.choice(real_faces), (width, height), interpolation=cv2.INTER_AREA)
        return np.ascontiguousarray(canvas[..., rng.sample(range(3), 3)] * (rng.uniform(0.8, 1) / canvas.max()))
    canvas = artwork.face(rng, width, height)
    if rng.random() < 0.2:  # two panels that have nothing in common are still one face
        start = int(rng.uniform(0.35, 0.7) * width)
        canvas[:, start:] = _print(rng, real_faces, width - start, height) if width > 60 else any_colour(rng)
    return canvas


def _carton(rng: random.Random, real_faces: Sequence[Array]) -> Array:
    """A face, and up to two of the sides that a camera at a slant sees."""
    width, height = LENGTH_PX, int(LENGTH_PX / rng.choice((rng.uniform(1, 2.6), log_uniform(rng, 1.2, 5))))
    top = _print(rng, real_faces, width, height)
    deep_px, wide_px = (int(rng.choice((0, 0, 0.1, 0.2, 0.5)) * rng.random() * height) for _ in range(2))
    canvas, opacity = plain(top[-1, -1], width + wide_px, height + deep_px), blank(width + wide_px, height + deep_px)
    corners, away = geometry.rectangle(width, height), np.array([wide_px, deep_px], np.float32)
    for start, end, seen_px in ((corners[3], corners[2], deep_px), (corners[1], corners[2], wide_px)):
        if seen_px:
            taper = 0.04 * rng.random() * (end - start)
            quad = np.array([start, end, end + away - taper, start + away + taper])
            side = artwork.face(rng, 96, 32, rng.choice((top[2, 2], top[-2, -2], any_colour(rng))))
            matrix = geometry.onto(quad, 96, 32)
            cv2.warpPerspective(
                side * rng.uniform(0.45, 1.05), matrix, canvas.shape[1::-1], canvas, 1, cv2.BORDER_TRANSPARENT
            )
            cv2.fillConvexPoly(opacity, quad.astype(np.int32), (255,))
    canvas[:height, :width], opacity[:height, :width] = top, 255
    canvas[rng.choice((np.s_[0], np.s_[height - 1, :width]))] *= rng.uniform(0.7, 1.15)
    return sprite_of(lit(canvas, 1 + 0.06 * rng.random() * noise(rng, *opacity.shape[::-1], 120)), as_plane(opacity))


def _strip(rng: random.Random, _: Sequence[Array]) -> Array:
    """A blister, with its pills or its print up."""
    width, height = LENGTH_PX, int(LENGTH_PX / rng.uniform(1.05, 3.2))
    foil = rng.choice(
        (greyish(rng, 0.5, 0.85), greyish(rng, 0.5, 0.95), greyish(rng, 0.2, 0.9), vivid(rng), 0.45 + 0.45 * vivid(rng))
    )
    pills_up = rng.random() < 0.6
    pockets = _pockets(rng, width, height)
    domes = np.sqrt(np.minimum(cv2.distanceTransform(pockets, cv2.DIST_L2, 3), rng.uniform(2, 9)))
    relief = cv2.GaussianBlur(domes, (0, 0), 0.8) * (
        rng.uniform(1, 2.5) if pills_up else -rng.choice((0, 0.4, 1)) * rng.random()
    )
    for grain_px in (5, 14, 50):
        relief += rng.random() ** 2 * 0.07 * grain_px * noise(rng, width, height, grain_px)
    canvas = (
        plain(foil, width, height) if pills_up and rng.random() < 0.85 else artwork.foil_print(rng, width, height, foil)
    )
    if pills_up and rng.random() < 0.75:
        pills = cv2.erode(pockets, np.ones((rng.randint(1, 5),) * 2, np.uint8))
        pills[: rng.randrange(height), : rng.choice((0, 0, rng.randrange(width)))] = 0  # some were taken
        colour = rng.choice((greyish(rng, 0.8, 1), any_colour(rng), 0.3 + 0.7 * vivid(rng)))
        canvas = mixed(canvas, colour, as_plane(pills, 0.6) * rng.uniform(0.6, 1))
    if rng.random() < 0.4:  # perforations
        fade = rng.uniform(0.6, 1.3)
        canvas[height // 2] *= fade
        canvas[:, :: rng.choice((width, width // 2, width // 5))] *= fade
    opacity = paint.rounded(width, height, rng.uniform(2, 12))
    if rng.random() < 0.1:  # a dose was cut off
        opacity[: height // 2, : rng.randint(20, 50)] = 0
    return sprite_of(_shining(rng, canvas, relief, rng.uniform(0.1, 1)), opacity)


def _pockets(rng: random.Random, width: int, height: int) -> Array:
    mask, rows = blank(width, height), rng.choice((1, 2, 2, 2, 2, 3, 3, 4, 5))
    left_px, top_px = rng.uniform(3, 10), rng.uniform(2, 6)
    tall_px, oblong = (height - 2 * top_px) / rows, rng.random() < 0.4
    columns = min(10, max(2, round(width / tall_px * (rng.uniform(1.2, 2.4) if oblong else rng.uniform(0.8, 1.1)))))
    wide_px = (width - 2 * left_px - rng.choice((0, 0, 14))) / columns
    radius_px = rng.uniform(0.28, 0.44) * min(wide_px, tall_px)
    reach = max(0.0, 0.42 * tall_px - radius_px) * oblong * np.array([rng.choice((0, 0, 0.5)), 1])
    for row, column in np.ndindex(rows, columns):
        centre = np.array([left_px + (column + 0.5) * wide_px, top_px + (row + 0.5) * tall_px])
        ends = [np.round(centre + sign * reach).astype(int).tolist() for sign in (-1, 1)]
        cv2.line(mask, ends[0], ends[1], (255,), max(2, round(2 * radius_px)))
    return mask


def _shining(rng: random.Random, canvas: Array, relief: Array, gloss: float) -> Array:
    """Shades a relief, whose heights are in pixels, and lets each slope mirror its part of a random room."""
    slope_x, slope_y = (cv2.Sobel(relief, cv2.CV_32F, x, 1 - x, scale=1 / 8) for x in (1, 0))
    room = noise(rng, 64, 64, rng.uniform(5, 16))
    mirrored = cv2.remap(room, 32 + 28 * np.tanh(slope_x), 32 + 28 * np.tanh(slope_y), cv2.INTER_LINEAR)
    shade = 1 + rng.uniform(0.1, 0.4) * np.tanh(slope_y + rng.uniform(-1, 1) * slope_x) + 0.25 * gloss * mirrored
    return mixed(lit(canvas, shade), np.ones(3, np.float32), np.clip(gloss * (mirrored - 0.9), 0, 1))


def _lying_bottle(rng: random.Random, real_faces: Sequence[Array]) -> Array:
    """A bottle, vial, ampoule or tube, with its cap to the right."""
    width, is_tube = LENGTH_PX, rng.random() < 0.3
    height = int(width / (rng.uniform(3, 5.5) if is_tube else log_uniform(rng, 1.4, 5.5)))
    cap, neck = rng.uniform(0.74, 0.9), rng.uniform(0.3, 0.95)
    shoulder = cap - rng.uniform(0.04, 0.1 if is_tube else 0.22)
    girths = [1, 1, 0.7, 0.35, 0.5, 0.45] if is_tube else [0.85, 1, 1, 0.85 * neck, neck, neck * rng.uniform(0.4, 1.05)]
    radii = height / 2 * np.interp(np.linspace(0, 1, width), [0, 0.03, shoulder, cap - 0.02, cap, 1], girths)
    across = ((np.arange(height)[:, None] - (height - 1) / 2) / radii).astype(np.float32)
    opacity = np.clip((1 - np.abs(across)) * radii + 0.5, 0, 1).astype(np.float32)
    amber = np.array([0.4, 0.17, 0.04], np.float32) * rng.uniform(0.25, 1.3)
    canvas = plain(
        rng.choice((amber, amber, greyish(rng, 0.75, 0.97), greyish(rng, 0.6, 0.95), any_colour(rng))), width, height
    )
    start, end = (
        (0, int(shoulder * width)) if is_tube else (rng.randint(4, 20), int(shoulder * width) - rng.randint(0, 20))
    )
    if rng.random() < 0.9:
        canvas[:, start:end] = _print(rng, real_faces, end - start, height)
    if not is_tube and rng.random() < 0.25:  # clear glass
        clear = np.r_[:start, end : int(cap * width)]
        opacity[:, clear] *= 0.35 + 0.65 * np.minimum(np.abs(across[:, clear]), 1) ** 3
    canvas[:, int(cap * width) :] = rng.choice((greyish(rng, 0.7, 0.97), any_colour(rng)))
    canvas[:: rng.randint(2, 4), int(cap * width) :] *= rng.uniform(0.75, 1)
    depth = np.sqrt(np.maximum(1 - across**2, 0))
    canvas = lit(canvas, 1 - rng.uniform(0.2, 0.7) * (1 - depth) + rng.uniform(0, 0.2) * across)
    streak = np.exp(-(((across - rng.uniform(-0.6, 0.6)) / rng.uniform(0.04, 0.2)) ** 2)) * rng.random()
    return sprite_of(mixed(canvas, np.ones(3, np.float32), streak), opacity)


def _standing_bottle(rng: random.Random, real_faces: Sequence[Array]) -> Array:
    """Its cap, and below that as much of its body as the slant shows."""
    side_px, slant_px = 80, rng.choice((0, rng.randint(0, 64)))
    width = side_px + slant_px
    body = rng.choice((_print(rng, real_faces, width, side_px), plain(any_colour(rng), width, side_px)))
    opacity = paint.rounded(width, side_px, side_px)
    relief = 6 * np.sqrt(cv2.distanceTransform(np.pad(opacity > 0.5, 1).astype(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1])
    cap, radius_px = blank(width, side_px), rng.randint(20, 38)
    cv2.circle(cap, (side_px // 2, side_px // 2), radius_px, (255,), -1, cv2.LINE_AA)
    colour = rng.choice((greyish(rng, 0.75, 0.97), any_colour(rng)))
    lid = artwork.face(rng, width, side_px, colour) if rng.random() < 0.3 else plain(colour, width, side_px)
    cv2.circle(
        lid, (side_px // 2, side_px // 2), radius_px - rng.randint(2, 8), (colour * rng.uniform(0.6, 1.4)).tolist(), 2
    )
    body = lit(_shining(rng, body, cv2.GaussianBlur(relief, (0, 0), 2), rng.random()), 1 - 0.5 * as_plane(cap, 3))
    return sprite_of(mixed(body, lit(lid, 1 + 0.08 * noise(rng, width, side_px, 50)), as_plane(cap)), opacity)


def _sachet(rng: random.Random, real_faces: Sequence[Array]) -> Array:
    width, height = LENGTH_PX, int(LENGTH_PX / log_uniform(rng, 1, 4.5))
    canvas = (
        _print(rng, real_faces, width, height) if rng.random() < 0.8 else plain(greyish(rng, 0.5, 0.9), width, height)
    )
    seal_px, pillow = rng.randint(4, 9), blank(width, height)
    pillow[seal_px:-seal_px, seal_px:-seal_px] = 255
    crimp = 0.5 * np.sin(np.arange(width, dtype=np.float32) * math.tau / rng.uniform(3, 5)) * (pillow == 0)
    relief = 8 * as_plane(pillow, 4) + crimp + 1.5 * rng.random() * noise(rng, width, height, 14, 30)
    return sprite_of(_shining(rng, canvas, relief, rng.random()), paint.rounded(width, height, rng.uniform(1, 5)))
