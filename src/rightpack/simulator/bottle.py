"""The label of an invented bottle, and that bottle as a camera above it sees it."""

import math
import random
from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.catalogue import AreaRole
from rightpack.domain.picture import Array
from rightpack.simulator.carton import Batch
from rightpack.simulator.designs import Design
from rightpack.simulator.face import BLACK, FACE_PX_PER_MM, WHITE, Canvas, DrawnFace, text_width_mm, tint

_LABEL_RADIANS = math.radians(110)
_CAMERA_HEIGHT_MM = 350.0
_BARE_MM, _CAP_MM, _CAP_SHARE = 6.0, 15.0, 0.7


@dataclass(frozen=True, slots=True)
class Pose:
    roll_deg: float = 0.0  # the label moves to the right
    lean_deg: float = 0.0  # the cap comes toward the camera, as a standing bottle's does
    glare_deg: float = 25.0  # where the lamp's streak lies
    lengthwise: bool = False  # the print runs along the axis, as on an ampoule


def label_face(design: Design, batch: Batch | None = None) -> DrawnFace:
    rng, (width, height) = random.Random(design.artwork), design.size_mm
    canvas = Canvas.blank(design.size_mm, WHITE, design.typeface)
    canvas.box((0, 0, width, rng.uniform(4, 7)), tint(design.ink, 0.5))
    canvas.box((0, height - 9, width, height), design.ink)

    def line(baseline: float, text: str, size_mm: float, role: AreaRole, bold: bool = False) -> None:
        ink = WHITE if baseline > height - 9 else design.ink if role is AreaRole.STRENGTH else BLACK
        canvas.text((7, baseline), text, size_mm, ink, role, bold=bold)

    line(17, design.title, min(8, 10 * (width - 14) / text_width_mm(f"{design.brand} XR", 10)), AreaRole.NAME, True)
    line(23, design.ingredient, 3.6, AreaRole.OTHER)
    line(33, design.strength, 7, AreaRole.STRENGTH, True)
    line(40, design.contents, 4.2, AreaRole.DETAIL)
    line(46, design.note, 3.2, AreaRole.OTHER)
    line(height - 3, design.maker, 3.6, AreaRole.DETAIL)
    canvas.text((width - 17, 33), design.badge, 4, BLACK, AreaRole.OTHER, bold=True)
    canvas.sign(design.sign, (width - 10, 39), 2.6, design.ink, WHITE)
    if batch:
        line(52, f"LOT {batch.lot}  EXP {batch.expiry:%m/%Y}", 3.2, AreaRole.VARIABLE)
    return DrawnFace(canvas.pixels(), tuple(canvas.lines))


def on_bottle(label: DrawnFace, pose: Pose) -> DrawnFace:
    pixels = np.ascontiguousarray(np.rot90(label.pixels)) if pose.lengthwise else label.pixels
    width, height = (side / FACE_PX_PER_MM for side in pixels.shape[1::-1])
    radius, top = width / _LABEL_RADIANS, -height / 2 - _BARE_MM
    across, down = (
        np.arange(-each, each, 1 / FACE_PX_PER_MM, dtype=np.float32) for each in (radius + 3, _CAP_MM + 14 - top)
    )
    lean = math.radians(pose.lean_deg)
    # In the bottle's own frame: x across, y from cap to base, and z toward the camera.
    eye = np.array([0, -math.sin(lean), math.cos(lean)], np.float32) * _CAMERA_HEIGHT_MM
    rays = np.dstack(np.broadcast_arrays(across, down[:, None] * math.cos(lean), down[:, None] * math.sin(lean))) - eye
    seen = np.zeros((len(down), len(across), 4), np.uint8)
    for part_radius, first, last in ((radius, top, -top), (_CAP_SHARE * radius, top - _CAP_MM, top)):
        radians, along, on_side, on_end = _hits(eye, rays, part_radius, first, last)
        xs, ys = (radians - math.radians(pose.roll_deg)) * radius + width / 2, along + height / 2
        paper = cv2.remap(pixels, xs * FACE_PX_PER_MM, ys * FACE_PX_PER_MM, cv2.INTER_LINEAR, borderValue=(244,) * 4)
        glare = 60 * np.exp(-(((radians - math.radians(pose.glare_deg)) / 0.07) ** 2))
        lit = paper[..., :3] * (0.55 + 0.4 * np.cos(radians))[..., None] + glare[..., None]
        seen[on_side, :3], seen[on_end, :3] = np.clip(lit[on_side], 0, 255), 215
        seen[on_side | on_end, 3] = 255
    left, upper, columns, rows = cv2.boundingRect(seen[..., 3])
    return DrawnFace(seen[upper : upper + rows, left : left + columns], thickness_mm=2 * radius)


def _hits(eye: Array, rays: Array, radius: float, first: float, last: float) -> tuple[Array, Array, Array, Array]:
    """Where each ray meets a cylinder, as an angle and a length; and whether on its side, or on its first end."""
    xs, ys, zs = np.moveaxis(rays, 2, 0)
    square, half = xs**2 + zs**2, eye[2] * zs
    root = half**2 - square * (eye[2] ** 2 - radius**2)
    reach = (-half - np.sqrt(np.maximum(root, 0))) / square
    along = eye[1] + reach * ys
    to_end = (first - eye[1]) / np.where(ys == 0, 1e-6, ys)
    on_end = (eye[1] < first) & (np.hypot(to_end * xs, eye[2] + to_end * zs) < radius)
    radians = np.arctan2(reach * xs, eye[2] + reach * zs)
    return radians.astype(np.float32), along.astype(np.float32), (root > 0) & (first < along) & (along < last), on_end
