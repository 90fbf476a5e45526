"""Faces laid on a surface and seen by a camera."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from rightpack.domain.catalogue import AreaRole
from rightpack.domain.picture import Array, Picture, Point, Quad
from rightpack.imaging.geometry import as_quad
from rightpack.simulator.face import FACE_PX_PER_MM, DrawnFace
from rightpack.simulator.surfaces import Surface, surface_picture

_CAMERA_HEIGHT_MM = 350.0
_SHADOW_ROOM_PX = 40
_NOISE_SLACK_PX = 64


@dataclass(frozen=True, slots=True)
class Camera:
    size_px: tuple[int, int] = (1280, 960)
    px_per_mm: float = 6.0
    surface: Surface = Surface.BELT
    blur_px: float = 0.5
    exposure: float = 0.96


@dataclass(frozen=True, slots=True)
class Placed:
    face: DrawnFace
    centre_mm: Point = (0.0, 0.0)  # from the middle of the view, right and down
    angle_deg: float = 0.0  # clockwise
    tilt_deg: float = 0.0  # about the face's short axis


@dataclass(frozen=True, slots=True, eq=False)
class Sprite:
    """A placed face with its shadow, ready to be laid on many frames."""

    colour: Picture  # already weighted by its opacity
    clearness: Picture  # 255 where the surface shows unchanged
    corner_px: tuple[int, int]

    def lay_on(self, picture: Picture, shift_px: Point = (0, 0)) -> None:
        left, top = self.corner_px[0] + round(shift_px[0]), self.corner_px[1] + round(shift_px[1])
        x0, y0 = max(left, 0), max(top, 0)
        x1, y1 = min(left + self.colour.shape[1], picture.shape[1]), min(top + self.colour.shape[0], picture.shape[0])
        if x0 < x1 and y0 < y1:
            part = np.s_[y0 - top : y1 - top, x0 - left : x1 - left]
            beneath = cv2.multiply(picture[y0:y1, x0:x1], self.clearness[part], scale=1 / 255)
            picture[y0:y1, x0:x1] = cv2.add(beneath, self.colour[part])


def project(placed: Placed, camera: Camera, points_mm: Sequence[Point]) -> Array:
    """Where points of the face fall in the picture: N x 2, float32."""
    x, y = (np.array(points_mm) - np.array(placed.face.size_mm) / 2).T
    tilt, angle = math.radians(placed.tilt_deg), math.radians(placed.angle_deg)
    nearness = _CAMERA_HEIGHT_MM / (_CAMERA_HEIGHT_MM + x * math.sin(tilt))
    seen = (x * math.cos(tilt) + 1j * y) * nearness * np.exp(1j * angle) + complex(*placed.centre_mm)
    points_px: Array = np.column_stack((seen.real, seen.imag)) * camera.px_per_mm + np.array(camera.size_px) / 2
    return points_px.astype(np.float32)


def outline(placed: Placed, camera: Camera) -> Array:
    """The face's corners in the picture, from its top left, clockwise: 4 x 2, float32."""
    width, height = placed.face.size_mm
    return project(placed, camera, [(0, 0), (width, 0), (width, height), (0, height)])


def line_corners(placed: Placed, camera: Camera, role: AreaRole, margin_mm: float = 0) -> Quad:
    """Where the first line of print of that role is in the picture."""
    left, top, right, bottom = np.add(placed.face.boxes(role)[0], (-margin_mm, -margin_mm, margin_mm, margin_mm))
    return as_quad(project(placed, camera, [(left, top), (right, top), (right, bottom), (left, bottom)]))


def sprite(placed: Placed, camera: Camera) -> Sprite:
    corners = outline(placed, camera)
    left, top, width, height = cv2.boundingRect(corners)
    left, top = left - _SHADOW_ROOM_PX, top - _SHADOW_ROOM_PX
    size = (width + 2 * _SHADOW_ROOM_PX, height + 2 * _SHADOW_ROOM_PX)
    # Warping alone would skip pixels of the finer face, and break thin strokes.
    shrink = min(1.0, 1.3 * camera.px_per_mm / FACE_PX_PER_MM)
    flat = cv2.resize(placed.face.pixels, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    flat = cv2.cvtColor(flat, cv2.COLOR_RGBA2mRGBA)
    rows, columns = flat.shape[:2]
    flat_corners = np.array([(0, 0), (columns, 0), (columns, rows), (0, rows)], np.float32)
    matrix = cv2.getPerspectiveTransform(flat_corners, corners - np.array((left, top), np.float32))
    warped = cv2.warpPerspective(flat, matrix, size)
    opacity = np.ascontiguousarray(warped[..., 3])
    reach_px = min(_SHADOW_ROOM_PX // 3, max(2, round(placed.face.thickness_mm * camera.px_per_mm / 12)))
    shadow = cv2.blur(np.roll(opacity, (reach_px, reach_px // 2), (0, 1)), (3 * reach_px, 3 * reach_px))
    clearness = cv2.multiply(255 - opacity, 255 - shadow // 5 * 2, scale=1 / 255)
    return Sprite(cv2.cvtColor(warped, cv2.COLOR_RGBA2RGB), cv2.cvtColor(clearness, cv2.COLOR_GRAY2RGB), (left, top))


def photograph(packs: Sequence[Placed], camera: Camera | None = None, seed: int = 0) -> Picture:
    """A picture of the packs, in which later ones lie on earlier ones. The seed sets only the sensor's noise."""
    camera = camera or Camera()
    return expose([(sprite(placed, camera), (0, 0)) for placed in packs], camera, seed)


def expose(sprites: Sequence[tuple[Sprite, Point]], camera: Camera, seed: int) -> Picture:
    """One frame of sprites, each shifted by so many pixels."""
    picture = surface_picture(camera.surface, camera.size_px).copy()
    for item, shift_px in sprites:
        item.lay_on(picture, shift_px)
    if camera.blur_px:
        picture = cv2.GaussianBlur(picture, (0, 0), camera.blur_px)
    width, height = camera.size_px
    x, y = np.random.default_rng(seed).integers(_NOISE_SLACK_PX, size=2)
    return cv2.addWeighted(picture, camera.exposure, _noise(camera.size_px)[y : y + height, x : x + width], 1, -3)


@lru_cache(maxsize=4)
def _noise(size_px: tuple[int, int]) -> Picture:
    """A field of noise from which frames take windows, since drawing it afresh would cost more than all the rest."""
    shape = (size_px[1] + _NOISE_SLACK_PX, size_px[0] + _NOISE_SLACK_PX, 3)
    return np.random.default_rng(0).integers(7, size=shape, dtype=np.uint8)
