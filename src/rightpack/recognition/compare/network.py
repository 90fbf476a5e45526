"""Runs the comparator: a small network that tells changed print from what light, wear and cameras do.

docs/comparator.md is its model card.
"""

import functools
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.recognition.threads import open_model

WEIGHTS = Path(__file__).with_name("comparator.onnx")
CELL_PX = 4
STRIDE_PX = 8  # the sides of a view are multiples of this


@dataclass(frozen=True, slots=True)
class Differences:
    """Logits for each cell of CELL_PX x CELL_PX pixels, as float32 planes. Above 0 is more likely than not."""

    changed: Array  # a glyph or shape is another, added or gone
    recoloured: Array  # the same print in another ink
    covered: Array  # a sticker, band, finger or glare hides the reference's print or ground
    pen: Array  # a stroke by hand
    illegible: Array  # print that one of the views shows too poorly for a change to be seen


OUTPUTS = tuple(each.name for each in fields(Differences))


def differences(known: Picture, seen: Picture) -> Differences:
    """Of two aligned views of one size."""
    inputs = {"known": planes(known).transpose(2, 0, 1)[None], "seen": planes(seen).transpose(2, 0, 1)[None]}
    return Differences(*load_model().run(None, inputs)[0][0])


def planes(view: Picture) -> Array:
    """Height x width x 6, float32: the strokes at one contrast everywhere, and the plain colours."""
    colours = view.astype(np.float32)
    strokes = cv2.subtract(colours, cv2.blur(colours, (17, 17)))
    contrast = cv2.blur(cv2.transform(np.abs(strokes), np.full((1, 3), 1 / 3)), (21, 21))
    strokes = cv2.multiply(strokes, cv2.cvtColor(1 / (contrast + 5), cv2.COLOR_GRAY2RGB))
    return cv2.merge([strokes, colours * (1 / 96) - 1.5])


@functools.cache
def load_model() -> Any:
    return open_model(WEIGHTS)
