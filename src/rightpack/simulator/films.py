"""Packs riding a belt, or put on a plate by hand, as frames and as video files."""

import math
import random
from collections.abc import Iterable, Iterator
from itertools import count, pairwise
from pathlib import Path

import cv2
import numpy as np

from rightpack.domain.errors import InputError
from rightpack.domain.picture import Picture, Point
from rightpack.simulator.designs import Design
from rightpack.simulator.face import FACE_PX_PER_MM, DrawnFace, to_px
from rightpack.simulator.scene import Camera, Placed, Sprite, expose, outline, sprite
from rightpack.simulator.shots import face_of

FILM_FPS = 25
FILM_CAMERA = Camera(size_px=(1280, 720))
_MJPG = cv2.VideoWriter.fourcc(*"MJPG")
_EMPTY_S = 0.6  # of bare surface, before the first pack and after the last
_BELT_LENGTH = 4  # in views, from where it enters the camera's


class Belt:
    """A belt on which packs ride from left to right, in the order given, which may be endless."""

    def __init__(
        self,
        packs: Iterable[Design | DrawnFace],
        seed: int = 0,
        speed_mm_s: float = 200,
        gap_mm: float = 90,
        camera: Camera = FILM_CAMERA,
        first_number: int = 0,
    ) -> None:
        self._rng, self._camera, self._gap_mm = random.Random(seed), camera, gap_mm
        self._waiting = (_face(pack, seed + place) for place, pack in enumerate(packs))
        self._step_px = speed_mm_s * camera.px_per_mm / FILM_FPS
        self._riding: list[tuple[Sprite, float]] = []  # each with the travel at which it comes into view
        self._ends_px: dict[int, tuple[float, float]] = {}  # the travel at which its front and its rear do
        self._travel_px, self._next_entry_px = 0.0, _EMPTY_S * FILM_FPS * self._step_px
        self._frames = self._empty_frames = 0
        self.next_number = first_number
        self.is_over = False  # no further pack has come, and the view has been empty for a moment

    def spans(self) -> dict[int, tuple[float, float]]:
        """The front and rear of each pack that is on the belt, by its number, as shares of the view's width."""
        travel, width = self._travel_px, self._camera.size_px[0]
        return {n: ((travel - front) / width, (travel - rear) / width) for n, (front, rear) in self._ends_px.items()}

    def fronts(self) -> dict[int, float]:
        return {number: front for number, (front, _) in self.spans().items()}

    def picture(self) -> Picture:
        while self._travel_px >= self._next_entry_px and (face := next(self._waiting, None)):
            self._load(face)
        lefts = [(item, self._travel_px - entry_px - item.colour.shape[1]) for item, entry_px in self._riding]
        picture = expose([(item, (left - item.corner_px[0], 0)) for item, left in lefts], self._camera, self._frames)
        if lefts and lefts[0][1] > self._camera.size_px[0]:
            del self._riding[0]
        self._frames += 1
        self._empty_frames = 0 if self._riding else self._empty_frames + 1
        self.is_over = self._travel_px >= self._next_entry_px and self._empty_frames > _EMPTY_S * FILM_FPS
        return picture

    def advance(self) -> None:
        """Moves the belt on by one frame's time."""
        self._travel_px += self._step_px
        self._ends_px = {n: self._ends_px[n] for n, front in self.fronts().items() if front < _BELT_LENGTH}

    def _load(self, face: DrawnFace) -> None:
        placed = Placed(face, (0, self._rng.uniform(-6, 6)), self._rng.choice((0, 180)) + self._rng.uniform(-14, 14))
        item, across = sprite(placed, self._camera), outline(placed, self._camera)[:, 0]
        right_px = self._next_entry_px + item.corner_px[0] + item.colour.shape[1]
        self._riding.append((item, self._next_entry_px))
        self._ends_px[self.next_number] = (right_px - float(across.max()), right_px - float(across.min()))
        self.next_number += 1
        self._next_entry_px += (face.size_mm[0] + self._gap_mm) * self._camera.px_per_mm


def belt_film(
    packs: Iterable[Design | DrawnFace],
    seed: int = 0,
    *,
    speed_mm_s: float = 200,
    gap_mm: float = 90,
    halt_s: tuple[float, float] | None = None,
    camera: Camera = FILM_CAMERA,
) -> Iterator[Picture]:
    """The frames of a `Belt`. `halt_s` is when it stops and when it starts again."""
    belt = Belt(packs, seed, speed_mm_s, gap_mm, camera)
    for number in count():
        yield belt.picture()
        if belt.is_over:
            return
        if not (halt_s and halt_s[0] <= number / FILM_FPS < halt_s[1]):
            belt.advance()


def plate_film(
    packs: Iterable[Design | DrawnFace],
    seed: int = 0,
    *,
    rest_s: float = 1.2,
    nudge: bool = False,
    camera: Camera = FILM_CAMERA,
) -> Iterator[Picture]:
    """A hand brings each pack, leaves it to rest, perhaps nudges it, and takes it away."""
    rng = random.Random(seed)
    reaching = sprite(Placed(hand(), (20, 75)), camera)
    away: Point = (0, camera.size_px[1])
    frame_numbers = count()

    def move(seconds: float, *paths: tuple[Sprite, Point, Point]) -> Iterator[Picture]:
        for progress in np.linspace(0, 1, round(seconds * FILM_FPS)):
            eased = (1 - math.cos(math.pi * progress)) / 2
            shifted = [(item, (x0 + (x1 - x0) * eased, y0 + (y1 - y0) * eased)) for item, (x0, y0), (x1, y1) in paths]
            yield expose(shifted, camera, next(frame_numbers))

    yield from move(_EMPTY_S)
    for place, pack in enumerate(packs):
        item = sprite(Placed(_face(pack, seed + place), (rng.uniform(-15, 15), 0), rng.uniform(-20, 20)), camera)
        spots: list[Point] = [away, (0, 0), *([(9 * camera.px_per_mm, -2 * camera.px_per_mm)] if nudge else []), away]
        for start, end in pairwise(spots):
            if start != away:
                yield from move(0.3, (item, start, start), (reaching, away, start))
            yield from move(0.4, (item, start, end), (reaching, start, end))
            if end != away:
                yield from move(0.3, (item, end, end), (reaching, end, away))
                yield from move(rest_s, (item, end, end))
        yield from move(_EMPTY_S)


def write_film(path: Path, frames: Iterable[Picture]) -> Path:
    """Motion JPEG, as a USB camera sends it, in an .avi file."""
    writer = cv2.VideoWriter()
    try:
        for frame in frames:
            size_px = (frame.shape[1], frame.shape[0])
            if not (writer.isOpened() or writer.open(str(path), cv2.CAP_OPENCV_MJPEG, _MJPG, FILM_FPS, size_px)):
                raise InputError(f"{path} cannot be written: it must be an .avi file in a folder that exists")
            writer.write(cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))
    finally:
        writer.release()
    return path


def hand_photo(camera: Camera | None = None) -> Picture:
    """A hand over the surface, and no pack."""
    camera = camera or Camera()
    return expose([(sprite(Placed(hand(), (10, 45), -12), camera), (0, 0))], camera, 0)


def _face(pack: Design | DrawnFace, seed: int) -> DrawnFace:
    return pack if isinstance(pack, DrawnFace) else face_of(pack, seed)


def hand() -> DrawnFace:
    """Fingers up, to be placed like a pack."""
    width, height = to_px((110, 170))
    mask = np.zeros((height, width), np.uint8)
    fingers = [((36 + 14 * n, 85), (28 + 19 * n, tip), 15) for n, tip in enumerate((22, 10, 16, 34))]
    for start, end, thickness_mm in (*fingers, ((40, 115), (10, 76), 18), ((57, 96), (60, 170), 62)):
        cv2.line(mask, to_px(start), to_px(end), 255, thickness_mm * FACE_PX_PER_MM)
    roundness = 0.7 + 0.3 * cv2.blur(mask, (90, 90)).astype(np.float32) / 255
    skin = (roundness[..., None] * np.array((222, 170, 140), np.float32)).astype(np.uint8)
    return DrawnFace(np.dstack((skin, mask)), thickness_mm=25)
