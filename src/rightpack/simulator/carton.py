"""The printed face of an invented carton."""

import math
import random
from dataclasses import dataclass
from datetime import date

import numpy as np
import zxingcpp
from PIL import Image

from rightpack.domain.catalogue import AreaRole
from rightpack.simulator.designs import INKS, Design, Symbol
from rightpack.simulator.face import BLACK, WHITE, Canvas, DrawnFace, text_width_mm, tint, to_px

_MARGIN_MM = 7.0
_SIDE_PANEL_MM = 34.0


@dataclass(frozen=True, slots=True)
class Batch:
    """What changes from one pack of a product to the next."""

    lot: str = "A4172"
    expiry: date = date(2039, 8, 31)
    serial: str | None = None


def carton_face(design: Design, batch: Batch | None = None) -> DrawnFace:
    """The design as a carton. A batch's lot and expiry are printed, and go into its DataMatrix if it has one."""
    rng = random.Random(design.artwork)
    width, height = design.size_mm
    canvas = Canvas.blank(design.size_mm, WHITE, design.typeface)
    _draw_ornament(canvas, design, rng)
    _print_identity(canvas, design, rng)
    panel_left = width - _SIDE_PANEL_MM
    if batch:
        for rise, text in ((17.5, f"LOT {batch.lot}"), (13.5, f"EXP {batch.expiry:%m/%Y}")):
            canvas.text((panel_left + 7, height - rise), text, 3.0, BLACK, AreaRole.VARIABLE)
    if design.symbol:
        _print_symbol(canvas, design, batch)
    return DrawnFace(
        canvas.pixels(), tuple(canvas.lines), spare_mm=(width - 24, height - 10.5, width - 4, height - 1.5)
    )


def _draw_ornament(canvas: Canvas, design: Design, rng: random.Random) -> None:
    width, height = design.size_mm
    style, phase, wavelength_mm = rng.randrange(3), rng.uniform(0, math.tau), rng.uniform(60, 130)
    if style == 0:
        for radius, whiteness in ((27, 0.86), (20, 0.6), (13, 0.25), (6, 0.9)):
            canvas.disc((width - 6 - phase, 1 + phase), radius, tint(design.ink, whiteness))
    elif style == 1:
        for step, whiteness in enumerate((0.8, 0.5, 0.0)):
            left = width - 36 + step * (8 + phase / 3)
            stripe = [(left, 0), (left + 6, 0), (width, width - left - 6), (width, width - left)]
            canvas.polygon(stripe, tint(design.ink, whiteness))
    else:
        for column in range(5):
            for row in range(4):
                whiteness = rng.choice((0.0, 0.35, 0.6, 0.85))
                centre = (width - 5 - column * 5.4, 5 + row * 5.4)
                canvas.disc(centre, rng.uniform(1.0, 2.3), tint(design.ink, whiteness))
    for rise, colour, shift in ((11.0, tint(design.ink, 0.65), 1.1), (9.4, design.ink, 0.0)):
        xs = np.linspace(0, width, 80)
        ys = height - rise + np.sin(xs * math.tau / wavelength_mm + phase + shift)
        canvas.polygon([*zip(xs, ys, strict=True), (width, height), (0, height)], colour)


def _print_identity(canvas: Canvas, design: Design, rng: random.Random) -> None:
    width, height = design.size_mm
    row_mm = (height - 12) / 44
    # Room for a suffix is always left, so that adding one moves nothing else.
    room_mm = width - _SIDE_PANEL_MM - _MARGIN_MM
    name_mm = min(rng.uniform(9, 11), 10 * room_mm / text_width_mm(f"{design.brand} XR", 10, design.typeface))
    name_ink, on_badge = rng.choice((BLACK, design.ink)), rng.random() < 0.6
    canvas.text((_MARGIN_MM, 13.5 * row_mm), design.title, name_mm, name_ink, AreaRole.NAME, bold=True)
    canvas.text((_MARGIN_MM, 19.5 * row_mm), design.ingredient, 3.7, BLACK, AreaRole.OTHER)
    baseline = 31.5 * row_mm
    if design.strength and on_badge:
        canvas.box((_MARGIN_MM, baseline - 7.4, _MARGIN_MM + 36, baseline + 2.9), design.ink, 2.4)
        left = _MARGIN_MM + 18 - text_width_mm(design.strength, 7, design.typeface) / 2
        canvas.text((left, baseline), design.strength, 7, WHITE, AreaRole.STRENGTH, bold=True)
    else:
        canvas.text((_MARGIN_MM, baseline), design.strength, 8, design.ink, AreaRole.STRENGTH, bold=True)
    canvas.text((_MARGIN_MM, 41 * row_mm), design.contents, 4.6, BLACK, AreaRole.DETAIL)
    canvas.text((_MARGIN_MM + 33, 41 * row_mm), design.note, 3.0, BLACK, AreaRole.OTHER)
    canvas.text((_MARGIN_MM + 41, baseline), design.badge, 5, BLACK, AreaRole.OTHER, bold=True)
    canvas.sign(design.sign, (_MARGIN_MM + 52, 20 * row_mm), 2.8, design.ink, WHITE)
    canvas.disc((_MARGIN_MM + 2, height - 4.4), 2.1, WHITE)
    canvas.disc((_MARGIN_MM + 2.6, height - 4.9), 1.1, INKS[len(design.maker) % len(INKS)])
    canvas.text((_MARGIN_MM + 6.5, height - 3.1), design.maker, 3.7, WHITE, AreaRole.DETAIL)


def gs1_text(design: Design, batch: Batch | None = None) -> str:
    """The content of the carton's DataMatrix, with application identifiers in brackets."""
    text = f"(01){design.gtin}"
    if batch:
        text += f"(17){batch.expiry:%y%m%d}(10){batch.lot}" + (f"(21){batch.serial}" if batch.serial else "")
    return text


def _print_symbol(canvas: Canvas, design: Design, batch: Batch | None) -> None:
    width, height = design.size_mm
    if design.symbol is Symbol.EAN13:
        barcode = zxingcpp.create_barcode(design.gtin[1:], zxingcpp.BarcodeFormat.EAN13)
        size_mm = (40.0, 10.0)
    else:
        barcode = zxingcpp.create_barcode(
            gs1_text(design, batch), zxingcpp.BarcodeFormat.DataMatrix, gs1=True, force_square=True
        )
        size_mm = (15.0, 15.0)
    modules = np.array(zxingcpp.write_barcode_to_image(barcode, scale=8, add_quiet_zones=False))
    if design.symbol is Symbol.EAN13:
        modules = modules[:8]
    left, top = width - 5 - size_mm[0], height - 23 - size_mm[1]
    canvas.box((left - 4, top - 1.5, width - 1.5, height - 21.5), WHITE, 1)
    columns, rows, x, y = to_px((*size_mm, left, top))
    canvas.image.paste(Image.fromarray(modules).resize((columns, rows), Image.Resampling.BOX), (x, y))
