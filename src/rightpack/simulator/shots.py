"""Ready-made pictures of designs: references, one pack in a named case, and piles."""

import random
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from enum import StrEnum

import cv2

from rightpack.domain.catalogue import AreaRole, Kind
from rightpack.domain.errors import InputError
from rightpack.domain.picture import Picture, Point
from rightpack.simulator.blemishes import (
    with_braille,
    with_cover,
    with_crease,
    with_glare,
    with_pen_tick,
    with_price_sticker,
    with_shadow,
)
from rightpack.simulator.blister import Sheet, blister_face
from rightpack.simulator.bottle import Pose, label_face, on_bottle
from rightpack.simulator.carton import Batch, carton_face
from rightpack.simulator.designs import Design
from rightpack.simulator.face import DrawnFace
from rightpack.simulator.scene import Camera, Placed, photograph
from rightpack.simulator.surfaces import Surface


class Case(StrEnum):
    CLEAN = "clean"
    DESK = "desk"  # another surface and scale
    TILTED = "tilted"
    GLARE = "glare"  # clear of a carton's identifying print
    BLURRED = "blurred"
    BATCH = "batch"  # lot and expiry that the reference lacks
    HIDDEN = "hidden"  # tape on the strength
    STICKER = "sticker"
    PEN = "pen"
    BRAILLE = "braille"
    CREASED = "creased"
    SHADOW = "shadow"
    DAZZLED = "dazzled"  # glare on the strength
    CUT_OFF = "cut_off"  # the strength is outside the frame
    CUT = "cut"
    BANDED = "banded"
    EMPTIED = "emptied"
    PILL_SIDE = "pill_side"
    STACKED = "stacked"
    ROLLED = "rolled"
    STANDING = "standing"
    TURNED_AWAY = "turned_away"  # so far that the start of each line is out of view

    def applies_to(self, design: Design) -> bool:
        if self in _SHEETS:
            return design.kind is Kind.BLISTER
        if self in _POSES and design.kind is not Kind.BOTTLE:
            return False
        if self.hides_strength and not design.strength:
            return False
        if design.kind is Kind.BOTTLE:
            return self in (*_POSES, Case.CLEAN, Case.DESK, Case.BLURRED, Case.BATCH, Case.HIDDEN)
        return design.kind is Kind.CARTON or self not in (
            Case.STICKER,
            Case.PEN,
            Case.BRAILLE,
            Case.DAZZLED,
            Case.CUT_OFF,
        )

    @property
    def hides_strength(self) -> bool:
        return self in (Case.HIDDEN, Case.DAZZLED, Case.CUT_OFF, Case.PILL_SIDE, Case.TURNED_AWAY)


class Spacing(StrEnum):
    APART = "apart"
    TOUCHING = "touching"
    OVERLAPPING = "overlapping"


_SHEETS = {
    Case.CUT: Sheet(kept_columns=3),
    Case.BANDED: Sheet(banded=True),
    Case.EMPTIED: Sheet(emptied=3),
    Case.PILL_SIDE: Sheet(pill_side=True),
    Case.STACKED: Sheet(stacked=True, banded=True),
}
_POSES = {
    Case.ROLLED: Pose(roll_deg=-14, glare_deg=-20),
    Case.STANDING: Pose(roll_deg=6, lean_deg=25, glare_deg=5),
    Case.TURNED_AWAY: Pose(roll_deg=-50),
}
_GAP_MM = {Spacing.APART: 16.0, Spacing.TOUCHING: 0.0, Spacing.OVERLAPPING: -6.0}


def face_of(design: Design, seed: int = 0, batch: Batch | None = None, sheet: Sheet | None = None) -> DrawnFace:
    if design.kind is Kind.BOTTLE:
        return on_bottle(label_face(design, batch), Pose())
    return carton_face(design, batch) if design.kind is Kind.CARTON else blister_face(design, seed, sheet, batch)


def artwork(design: Design) -> Picture:
    """The flat print, edge to edge, as a maker would supply it."""
    flat = label_face(design) if design.kind is Kind.BOTTLE else face_of(design)
    return cv2.cvtColor(flat.pixels, cv2.COLOR_RGBA2RGB)


def reference_photo(design: Design, batch: Batch | None = None, camera: Camera | None = None) -> Picture:
    """A careful photo for enrolment."""
    return photograph([Placed(face_of(design, batch=batch), angle_deg=1.5)], camera)


def shoot(
    design: Design, case: Case = Case.CLEAN, seed: int = 0, angle_deg: float | None = None, batch: Batch | None = None
) -> Picture:
    """One pack, at a seeded place and, unless one is given, a seeded angle."""
    if not case.applies_to(design):
        raise InputError(f"the case {case} does not apply to {design.name}")
    rng = random.Random(seed)
    seeded_angle_deg = rng.uniform(0, 360)
    if case is Case.BATCH and batch is None:
        batch = Batch(f"{rng.choice('BKMT')}{rng.randrange(10000, 99999)}", date(2040, rng.randint(1, 12), 28))
    if design.kind is Kind.BOTTLE:
        face = on_bottle(_blemished(label_face(design, batch), case, seed), _POSES.get(case, Pose()))
    else:
        face = _blemished(face_of(design, seed + 1, batch, _SHEETS.get(case)), case, seed)
    centre_mm = (rng.uniform(-25, 25), rng.uniform(-6, 6))
    placed = Placed(face, centre_mm, seeded_angle_deg if angle_deg is None else angle_deg)
    camera = Camera(exposure=rng.uniform(0.88, 1.0))
    if case is Case.DESK:
        camera = replace(camera, surface=Surface.DESK, px_per_mm=rng.uniform(4.8, 6.4))
    elif case is Case.TILTED:
        placed = replace(placed, tilt_deg=rng.choice((-1, 1)) * rng.uniform(15, 28))
    elif case is Case.BLURRED:
        camera = replace(camera, blur_px=rng.uniform(1.2, 1.6))
    elif case in (Case.GLARE, Case.DAZZLED):
        camera = replace(camera, exposure=1.02)
    elif case is Case.CUT_OFF:
        left, _, right, _ = face.boxes(AreaRole.STRENGTH)[0]
        from_edge_mm = face.size_mm[0] / 2 - (left + right) / 2
        placed = Placed(face, (from_edge_mm - camera.size_px[0] / camera.px_per_mm / 2, centre_mm[1]))
    return photograph([placed], camera, seed)


def _blemished(face: DrawnFace, case: Case, seed: int) -> DrawnFace:
    if wear := {Case.BRAILLE: with_braille, Case.CREASED: with_crease, Case.SHADOW: with_shadow}.get(case):
        return wear(face, seed)
    if case is Case.PEN:
        return with_pen_tick(face)
    if case is Case.HIDDEN:
        return with_cover(face)
    if case is Case.STICKER:
        return with_price_sticker(face)
    if case is Case.GLARE:
        return with_glare(face, (face.size_mm[0] - 16, face.size_mm[1] / 2), 8)
    if case is Case.DAZZLED:
        left, top, right, bottom = face.boxes(AreaRole.STRENGTH)[0]
        return with_glare(face, (left + (right - left) / 4, (top + bottom) / 2), 10)
    return face


def pile(designs: Sequence[Design], spacing: Spacing = Spacing.APART, seed: int = 0) -> Picture:
    """Packs in columns of two, in a frame that grows to hold them. An overlap hides a pack's lower edge."""
    rng = random.Random(seed)
    faces = [face_of(design, seed + place) for place, design in enumerate(designs)]
    column_mm = max((face.size_mm[0] for face in faces), default=0) + 30
    columns = (len(faces) + 1) // 2
    packs = []
    for place, face in enumerate(faces):
        side = 1 if place % 2 else -1
        centre_mm: Point = (
            (place // 2 - (columns - 1) / 2) * column_mm + rng.uniform(-7, 7),
            side * (face.size_mm[1] + _GAP_MM[spacing]) / 2,
        )
        packs.append(Placed(face, centre_mm, 0 if spacing is Spacing.TOUCHING else rng.uniform(-6, 6)))
    camera = Camera()
    height_px = max([1080, *(round((2 * face.size_mm[1] + 40) * camera.px_per_mm) for face in faces)])
    width_px = max(camera.size_px[0], round((columns * column_mm + 20) * camera.px_per_mm))
    return photograph(packs, replace(camera, size_px=(width_px, height_px)), seed)
