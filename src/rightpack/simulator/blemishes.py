"""What gets between the print and the camera."""

from dataclasses import replace

import numpy as np
from PIL import Image

from rightpack.domain.catalogue import AreaRole
from rightpack.domain.errors import InputError
from rightpack.domain.picture import Point
from rightpack.simulator.face import BLACK, FACE_PX_PER_MM, Canvas, Face


def with_price_sticker(face: Face, price: str = "$ 7.95") -> Face:
    """The sticker lies clear of the identifying print."""
    if face.spare_mm is None:
        raise InputError("this face has no room for a price sticker")
    canvas = Canvas(Image.fromarray(face.pixels))
    left, _, _, bottom = face.spare_mm
    canvas.box(face.spare_mm, (255, 226, 92), 1.2)
    canvas.text((left + 3, bottom - 2.8), price, 4.6, BLACK, AreaRole.VARIABLE)
    return replace(face, pixels=canvas.pixels(), lines=(*face.lines, *canvas.lines))


def with_cover(face: Face, role: AreaRole = AreaRole.STRENGTH) -> Face:
    """Blank tape over every line of that role."""
    canvas = Canvas(Image.fromarray(face.pixels))
    for left, top, right, bottom in face.boxes(role):
        canvas.box((left - 1.2, top - 0.7, right + 1.2, bottom + 0.4), (228, 218, 190), 0.4)
    pixels = canvas.pixels()
    pixels[..., 3] = face.pixels[..., 3]
    return replace(face, pixels=pixels)


def with_glare(face: Face, centre_mm: Point, radius_mm: float = 10) -> Face:
    """A lamp's reflection, burnt out within the radius and fading beyond it."""
    rows, columns = face.pixels.shape[:2]
    across = np.arange(columns, dtype=np.float32) / FACE_PX_PER_MM - centre_mm[0]
    down = np.arange(rows, dtype=np.float32)[:, None] / FACE_PX_PER_MM - centre_mm[1]
    burn = np.minimum(1, np.exp(1.5 * (1 - (across**2 + (1.5 * down) ** 2) / radius_mm**2)))[..., None]
    pixels = face.pixels.copy()
    pixels[..., :3] = np.rint(pixels[..., :3] * (1 - burn) + 255 * burn)
    return replace(face, pixels=pixels)
