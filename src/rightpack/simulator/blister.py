"""An invented blister sheet: endless print on knurled foil, out of register with the pockets."""

import math
import random
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image, ImageDraw

from rightpack.domain.catalogue import AreaRole
from rightpack.domain.picture import Array, Point
from rightpack.simulator.carton import Batch
from rightpack.simulator.designs import Colour, Design
from rightpack.simulator.face import BLACK, FACE_PX_PER_MM, Canvas, DrawnFace, text_width_mm, tint, to_px

_FOIL: Colour = (206, 209, 214)
_RUBBER: Colour = (186, 132, 70)
_POCKET_RADIUS_MM = 5.6
_TAB_MM = 9.0


@dataclass(frozen=True, slots=True)
class Sheet:
    """The state of one sheet. The default is whole, foil side up."""

    kept_columns: int | None = None  # pairs of pockets left after a cut
    from_far_end: bool = False  # those pairs are kept from the end that has no tab
    odd: bool = False  # one pocket is snapped from the last pair, which leaves an L
    emptied: int = 0
    shows_pockets: bool = True  # on many real strips, their rims do not show from the foil side
    banded: bool = False
    pill_side: bool = False
    stacked: bool = False  # a second sheet shows from under this one


def blister_face(design: Design, seed: int = 0, sheet: Sheet | None = None, batch: Batch | None = None) -> DrawnFace:
    """The design as a sheet. The seed sets the phase of the print and which pockets are emptied."""
    sheet = sheet or Sheet()
    rng = random.Random(seed)
    canvas = Canvas.blank(design.size_mm, _FOIL, design.typeface)
    pockets = _pocket_centres(design)
    if sheet.pill_side:
        for x, y in pockets:
            canvas.disc((x + 0.4, y + 0.5), 4.5, (150, 152, 158))
            canvas.disc((x, y), 4.3, tint(design.ink, 0.8))
            canvas.box((x - 3.2, y - 0.15, x + 3.2, y + 0.15), tint(design.ink, 0.55))
    else:
        _print_endlessly(canvas, design, rng)
    if batch:
        _stamp(canvas, batch)
    for pocket in rng.sample(pockets, sheet.emptied):
        _tear(canvas, pocket, rng)
    pixels = canvas.pixels()
    relief = _relief(pixels.shape[:2], pockets if sheet.shows_pockets else [], rng)
    pixels[..., :3] = np.clip(pixels[..., :3] * relief[..., None], 0, 255)
    pixels[..., 3] = _rounded_mask(pixels.shape[:2])
    pixels = _cut(pixels, design, sheet)
    if sheet.stacked:
        pixels = _stack(pixels, blister_face(design, seed + 1).pixels)
    if sheet.banded:
        pixels = _band(pixels, rng)
    return DrawnFace(pixels, tuple(canvas.lines), thickness_mm=5)


def _cut(pixels: Array, design: Design, sheet: Sheet) -> Array:
    def score_px(column: int) -> int:
        return round((_TAB_MM + column * _column_mm(design)) * FACE_PX_PER_MM)

    columns = math.ceil(design.count / 2)
    kept = sheet.kept_columns or columns
    piece: slice
    last_pair: slice
    if sheet.from_far_end:
        piece, last_pair = slice(score_px(columns - kept), None), slice(0, score_px(columns - kept + 1))
    else:
        piece, last_pair = slice(0, score_px(kept) if kept < columns else None), slice(score_px(kept - 1), None)
    if sheet.odd:
        pixels[len(pixels) // 2 :, last_pair, 3] = 0
    return pixels[:, piece].copy()


def _column_mm(design: Design) -> float:
    return (design.size_mm[0] - _TAB_MM - 2) / math.ceil(design.count / 2)


def _pocket_centres(design: Design) -> list[Point]:
    return [
        (_TAB_MM + (place // 2 + 0.5) * _column_mm(design), design.size_mm[1] * (0.73 if place % 2 else 0.27))
        for place in range(design.count)
    ]


def _print_endlessly(canvas: Canvas, design: Design, rng: random.Random) -> None:
    artwork = random.Random(design.artwork)
    name_mm, pitch_y = artwork.uniform(4.2, 4.8), artwork.uniform(16, 18)
    pitch_x = max(text_width_mm(f"{design.brand} XR", name_mm, design.typeface), 30) + artwork.uniform(5, 8)
    stagger = artwork.choice((0, 0.5))
    name_ink = artwork.choice((BLACK, design.ink))
    start_x, start_y = rng.uniform(0, pitch_x), rng.uniform(0, pitch_y)
    width, height = design.size_mm
    for row in range(-1, math.ceil(height / pitch_y) + 1):
        for column in range(-2, math.ceil(width / pitch_x)):
            x, y = start_x + (column + stagger * (row % 2)) * pitch_x, start_y + row * pitch_y
            canvas.text((x, y), design.title, name_mm, name_ink, AreaRole.NAME, bold=True)
            canvas.text((x, y + 5.4), design.strength, 4.6, design.ink, AreaRole.STRENGTH, bold=True)
            canvas.text((x, y + 9.6), design.maker, 2.8, BLACK, AreaRole.OTHER)
            canvas.text((x, y + 12.4), design.note, 2.6, BLACK, AreaRole.OTHER)
            canvas.text((x + 23.5, y + 10.4), design.badge, 3.4, BLACK, AreaRole.OTHER, bold=True)
            canvas.sign(design.sign, (x + 30.5, y + 4.4), 1.8, design.ink, _FOIL)
            corners = 3 + design.artwork % 3
            turns = [math.tau * corner / corners for corner in range(corners)]
            emblem = [(x + 25 + 2.1 * math.sin(turn), y + 4.2 - 2.1 * math.cos(turn)) for turn in turns]
            canvas.polygon(emblem, design.ink)


def _stamp(canvas: Canvas, batch: Batch) -> None:
    tab = Canvas.blank((canvas.image.height / FACE_PX_PER_MM, 5.5), _FOIL)
    tab.text((4, 4), f"LOT {batch.lot}  EXP {batch.expiry:%m/%Y}", 3, (84, 86, 92), AreaRole.VARIABLE)
    canvas.image.paste(tab.image.transpose(Image.Transpose.ROTATE_90), (0, 0))


def _tear(canvas: Canvas, pocket: Point, rng: random.Random) -> None:
    x, y = pocket
    turns = np.linspace(0, math.tau, 14, endpoint=False) + rng.uniform(0, math.tau)
    radii = [rng.uniform(0.7, 1.0) * _POCKET_RADIUS_MM for _ in turns]
    rim = [
        (x + radius * math.cos(turn), y + radius * math.sin(turn)) for turn, radius in zip(turns, radii, strict=True)
    ]
    canvas.polygon(rim, (70, 72, 78))
    canvas.polygon([*rim[:5], pocket], (238, 240, 243))
    canvas.polygon(rim[7:11], (160, 163, 170))


def _relief(shape: tuple[int, ...], pockets: list[Point], rng: random.Random) -> Array:
    """Brightness factors: knurling between the pockets, a lit and a shaded rim on each, and the foil's sheen."""
    rows, columns = shape
    smooth = np.zeros(shape, np.float32)
    for pocket in pockets:
        cv2.circle(smooth, to_px(pocket), round(_POCKET_RADIUS_MM * FACE_PX_PER_MM), 1.0, -1)
    dome = cv2.GaussianBlur(smooth, (0, 0), 3)
    rims = cv2.Sobel(dome, cv2.CV_32F, 1, 0) + cv2.Sobel(dome, cv2.CV_32F, 0, 1)
    step = math.tau / (0.9 * FACE_PX_PER_MM)
    knurling = np.outer(np.sin(np.arange(rows) * step), np.sin(np.arange(columns) * step)).astype(np.float32)
    coarse = np.array([[rng.uniform(0.92, 1.08) for _ in range(5)] for _ in range(3)], np.float32)
    sheen = cv2.resize(coarse, (columns, rows), interpolation=cv2.INTER_CUBIC)
    relief: Array = sheen + 0.08 * knurling * (1 - dome) + 0.04 * dome - 0.13 * rims
    return relief


def _rounded_mask(shape: tuple[int, ...]) -> Array:
    mask = Image.new("L", (shape[1], shape[0]))
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, shape[1] - 1, shape[0] - 1), 4 * FACE_PX_PER_MM, fill=255)
    return np.array(mask)


def _stack(upper: Array, lower: Array) -> Array:
    shift_x, shift_y = to_px((9, 7))
    both = Image.new("RGBA", (lower.shape[1] + shift_x, lower.shape[0] + shift_y), (*_FOIL, 0))
    both.alpha_composite(Image.fromarray((lower * (0.85, 0.85, 0.85, 1)).astype(np.uint8)), (shift_x, shift_y))
    both.alpha_composite(Image.fromarray((upper * (0, 0, 0, 0.45)).astype(np.uint8)), (6, 6))
    both.alpha_composite(Image.fromarray(upper))
    return np.array(both)


def _band(pixels: Array, rng: random.Random) -> Array:
    rows, columns = pixels.shape[:2]
    banded = pixels.copy()
    top = round(columns * rng.uniform(0.35, 0.65))
    bottom = top + round(rows * rng.uniform(-0.15, 0.15))
    for colour, thickness_px in (((120, 84, 44), 26), (_RUBBER, 20)):
        cv2.line(banded, (top, 0), (bottom, rows), colour, thickness_px, cv2.LINE_AA)
    banded[..., 3] = pixels[..., 3]
    return banded
