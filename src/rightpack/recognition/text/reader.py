"""Finds and reads lines of print with PP-OCR's models. docs/contributing/reader.md is their model card.

The models are run directly, because verdicts need the certainty of each character and RapidOCR gives only a mean.
"""

import functools
import importlib.metadata
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from rightpack.domain.catalogue import Area
from rightpack.domain.picture import Array, Picture, Quad
from rightpack.imaging import geometry
from rightpack.recognition.model import Model

WEIGHTS = Path(__file__).with_name("reader.onnx")
LINE_HEIGHT_PX = 48  # fixed by the model
MAX_LINE_WIDTH_PX = 1200
SURE = 0.85  # the certainty from which a character counts as read


@dataclass(frozen=True, slots=True)
class Reading:
    text: str
    certainties: tuple[float, ...]  # for each character
    places: tuple[float, ...]  # of each character, from 0 at the left to 1 at the right

    @classmethod
    def of(cls, area: Area) -> "Reading":
        """What a survey keeps of a reading."""
        positions = range(len(area.text))
        certainties = tuple(SURE / 1.5 if position in area.unsure else 1.0 for position in positions)
        return cls(area.text, certainties, tuple((position + 0.5) / len(positions) for position in positions))

    @property
    def certainty(self) -> float:
        marks = [value for char, value in zip(self.text, self.certainties, strict=True) if char != " "]
        return sum(marks) / len(marks) if marks else 0.0

    @property
    def least_certainty(self) -> float:
        return min(
            (value for char, value in zip(self.text, self.certainties, strict=True) if char.isalnum()), default=0.0
        )

    @property
    def unsure(self) -> tuple[int, ...]:
        return tuple(position for position, value in enumerate(self.certainties) if value < SURE)

    @property
    def weight(self) -> float:
        """How much legible print there is. A line read upside down has little."""
        return sum(value**4 for char, value in zip(self.text, self.certainties, strict=True) if char.isalnum())


def published_model(name: str) -> Path:
    """`name` is "det" for the model that finds lines, or "rec" for the one that WEIGHTS were rounded from."""
    wheel = importlib.metadata.distribution("rapidocr")
    return Path(str(wheel.locate_file(f"rapidocr/models/PP-OCRv6_{name}_small.onnx")))


@functools.cache
def _line_finder() -> Model:
    return Model(published_model("det"))


@functools.cache
def _reader() -> Model:
    return Model(WEIGHTS)


@functools.cache
def _alphabet() -> list[str]:
    return ["", *_reader().metadata["character"].splitlines(), " "]


def as_input(picture: Picture) -> Array:
    """A batch of one, blue first, from -1 to 1."""
    return np.asarray(picture[..., ::-1].transpose(2, 0, 1)[None].astype(np.float32) / 127.5 - 1)


def load_models() -> None:
    _line_finder()
    _alphabet()


def find_lines(picture: Picture, long_side_px: float) -> list[Array]:
    """Boxes around lines of print: clockwise, starting with a long side. Which way up they read is not known."""
    height, width = picture.shape[:2]
    scale = long_side_px / max(height, width)
    size = max(32, round(width * scale / 32) * 32), max(32, round(height * scale / 32) * 32)
    small = cv2.resize(picture, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    likelihood = _line_finder().run(x=as_input(small))[0, 0]
    to_picture = geometry.zoom(width / size[0], height / size[1])
    boxes = []
    for contour in cv2.findContours((likelihood > 0.3).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, span_x, span_y = cv2.boundingRect(contour)
        patch = likelihood[top : top + span_y, left : left + span_x]
        core = geometry.project(to_picture, contour)
        centre, (long, short), degrees = cv2.minAreaRect(core)
        if min(long, short) * scale < 2 or patch[patch > 0.3].mean() < 0.55:
            continue
        long, short = long + 1 / scale, short + 1 / scale
        # The model marks a shrunken core of each line; this is the growth that it was trained for.
        margin = 1.5 * long * short / (long + short)
        boxes.append(geometry.clockwise(cv2.boxPoints((centre, (long + margin, short + margin), degrees))))
    return boxes


def read_patch(patch: Picture, ink_only: bool = False) -> Reading:
    """Reads one upright line."""
    patch = _ink_only(patch) if ink_only else patch
    width = round(patch.shape[1] * LINE_HEIGHT_PX / patch.shape[0] / 8) * 8
    line = cv2.resize(patch, (min(max(width, 24), MAX_LINE_WIDTH_PX), LINE_HEIGHT_PX), interpolation=cv2.INTER_CUBIC)
    return spelt(_reader().run(x=as_input(line))[0])


def spelt(steps: Array) -> Reading:
    """From the likelihood of each symbol at each step along a line."""
    best = steps.argmax(axis=1)
    text = ""
    certainties: list[float] = []
    places: list[float] = []
    for step, symbol in enumerate(best):
        if symbol == 0:
            continue
        if step and symbol == best[step - 1]:
            certainties[-1] = max(certainties[-1], float(steps[step, symbol]))
            continue
        text += _alphabet()[symbol][0]
        certainties.append(float(steps[step, symbol]))
        places.append((step + 0.5) / len(best))
    # The model takes the O of a suffix such as OD for a zero, and the I of IU and the l of ml for a one.
    text = re.sub(r"(?<![\d.,\s])0(?=[A-Z]{1,2}\b)|(?<=[^\d.,]\s)0(?=[A-Z]{1,2}\b)", "O", text)
    text = re.sub(r"(?<=[\d ])[1l]U\b", "IU", text)
    text = re.sub(r"(?<=\dm)1\b|(?<=\d m)1\b", "l", text)
    # A currency sign excuses its line as a price, so a guess at one is not passed on.
    text = "".join(
        "?" if unicodedata.category(char) == "Sc" and certainty < SURE else char
        for char, certainty in zip(text, certainties, strict=True)
    )
    return Reading(text, tuple(certainties), tuple(places))


def read_line(picture: Picture, corners: Array | Quad, ink_only: bool = False) -> Reading:
    scale = LINE_HEIGHT_PX / max(geometry.sides(corners)[1], 1)
    return read_patch(geometry.straighten(picture, corners, scale)[0], ink_only)


def _ink_only(patch: Picture) -> Picture:
    """Grey at full contrast. The model is poor at faint print, and at blue on red."""
    colours = patch.astype(np.float32)
    ink = cv2.GaussianBlur(colours @ ink_direction(colours), (0, 0), patch.shape[0] / 60)
    ink = cv2.subtract(ink, cv2.blur(ink, (3 * patch.shape[0], 3 * patch.shape[0])))
    low, high = np.quantile(ink, [0.02, 0.98])
    stretched = np.asarray(np.clip((ink - low) * 255 / max(high - low, 1), 0, 255), np.uint8)
    return cv2.cvtColor(stretched, cv2.COLOR_GRAY2RGB)


def ink_direction(colours: Array) -> Array:
    """The mix of red, green and blue in which a float32 patch's print stands out most."""
    strokes = cv2.subtract(colours[:, 2:], colours[:, :-2]).reshape(-1, 3)
    direction: Array = cv2.eigen(strokes.T @ strokes)[2][0]
    return direction if direction.sum() > 0 else -direction
