"""What gets between the print and the camera."""

import random
from dataclasses import replace

import cv2
import numpy as np
import zxingcpp
from PIL import Image

from rightpack.domain.catalogue import AreaRole
from rightpack.domain.errors import InputError
from rightpack.domain.picture import Array, Point
from rightpack.simulator.designs import Colour
from rightpack.simulator.face import BLACK, FACE_PX_PER_MM, Canvas, DrawnFace, to_px


def with_price_sticker(face: DrawnFace, price: str = "$ 7.95") -> DrawnFace:
    """The face with a price sticker, which lies clear of the identifying print."""
    if face.spare_mm is None:
        raise InputError("this face has no room for a price sticker")
    canvas = Canvas(Image.fromarray(face.pixels))
    left, _, _, bottom = face.spare_mm
    canvas.box(face.spare_mm, (255, 226, 92), 1.2)
    canvas.text((left + 3, bottom - 2.8), price, 4.6, BLACK, AreaRole.VARIABLE)
    return replace(face, pixels=canvas.pixels(), lines=(*face.lines, *canvas.lines))


def with_stock_label(face: DrawnFace, name: str, corner_mm: Point, paper: Colour = (255, 255, 255)) -> DrawnFace:
    """The face with a pharmacy's own label of 36 x 15 mm, which has a QR code, the name and a price."""
    canvas, (left, top) = Canvas(Image.fromarray(face.pixels)), corner_mm
    canvas.box((left, top, left + 36, top + 15), paper, 1)
    code = zxingcpp.create_barcode(f"STOCK-{len(name)}", zxingcpp.BarcodeFormat.QRCode)
    ink = ~np.array(zxingcpp.write_barcode_to_image(code, scale=6, add_quiet_zones=False))
    x, y = to_px((left + 2, top + 2))
    canvas.image.paste(BLACK, (x, y), Image.fromarray(ink))
    canvas.text((left + 14.5, top + 5.5), name, 2.5, BLACK, AreaRole.VARIABLE)
    canvas.text((left + 14.5, top + 11.5), "$ 12.40", 3.6, BLACK, AreaRole.VARIABLE)
    return replace(face, pixels=canvas.pixels())


def with_cover(face: DrawnFace, role: AreaRole = AreaRole.STRENGTH) -> DrawnFace:
    """The face with blank tape over every line of that role."""
    canvas = Canvas(Image.fromarray(face.pixels))
    for left, top, right, bottom in face.boxes(role):
        canvas.box((left - 1.2, top - 0.7, right + 1.2, bottom + 0.4), (228, 218, 190), 0.4)
    pixels = canvas.pixels()
    pixels[..., 3] = face.pixels[..., 3]
    return replace(face, pixels=pixels)


def with_glare(face: DrawnFace, centre_mm: Point, radius_mm: float = 10) -> DrawnFace:
    """A lamp's reflection, burnt out within the radius and fading beyond it."""
    rows, columns = face.pixels.shape[:2]
    across = np.arange(columns, dtype=np.float32) / FACE_PX_PER_MM - centre_mm[0]
    down = np.arange(rows, dtype=np.float32)[:, None] / FACE_PX_PER_MM - centre_mm[1]
    burn = np.minimum(1, np.exp(1.5 * (1 - (across**2 + (1.5 * down) ** 2) / radius_mm**2)))[..., None]
    pixels = face.pixels.copy()
    pixels[..., :3] = np.rint(pixels[..., :3] * (1 - burn) + 255 * burn)
    return replace(face, pixels=pixels)


def with_pen_tick(face: DrawnFace) -> DrawnFace:
    """The face with a blue tick, right of the print."""
    (width, height), pixels = face.size_mm, face.pixels.copy()
    tick = [to_px((width - 30 + x, 0.62 * height + y)) for x, y in ((0, 0), (2.5, 3.5), (9, -6))]
    cv2.polylines(pixels, [np.array(tick)], False, (36, 56, 150, 255), 5, cv2.LINE_AA)
    return replace(face, pixels=pixels)


def with_braille(face: DrawnFace, seed: int = 0) -> DrawnFace:
    """The face with braille embossed across the name."""
    rng, height = random.Random(seed), np.zeros(face.pixels.shape[:2], np.float32)
    for _ in range(30):
        cv2.circle(height, to_px((9 + 2.5 * rng.randrange(24), 8 + 2.5 * rng.randrange(6))), 8, (1,), -1)
    return _shaded(face, 1 + 0.16 * np.clip(cv2.Sobel(cv2.GaussianBlur(height, (0, 0), 3), -1, 0, 1), -1, 0.2))


def with_crease(face: DrawnFace, seed: int = 0) -> DrawnFace:
    rng, (rows, columns) = random.Random(seed), face.pixels.shape[:2]
    light = np.ones((rows, columns), np.float32)
    cv2.line(
        light, (round(rng.uniform(0.2, 0.7) * columns), 0), (round(rng.uniform(0.2, 0.7) * columns), rows), (0.78,), 4
    )
    return _shaded(face, cv2.GaussianBlur(light, (0, 0), 2))


def with_shadow(face: DrawnFace, seed: int = 0) -> DrawnFace:
    """The face with a soft shadow over its left part."""
    across = np.linspace(0, 1, face.pixels.shape[1])[None] - random.Random(seed).uniform(0.25, 0.65)
    return _shaded(face, 0.85 + 0.15 * np.tanh(30 * across))


def _shaded(face: DrawnFace, light: Array) -> DrawnFace:
    pixels = face.pixels.copy()
    pixels[..., :3] = np.clip(pixels[..., :3] * light[..., None], 0, 255)
    return replace(face, pixels=pixels)
