"""Millimetres on a fixed rig."""

import math

from rightpack.domain.catalogue import Calibration
from rightpack.domain.errors import InputError
from rightpack.domain.picture import Array, Picture, Quad
from rightpack.imaging import geometry
from rightpack.recognition.locate.cutouts import Backdrop


def measure_calibration(picture: Picture, long_side_mm: float) -> Calibration:
    """From a picture of one pack or card of known length, alone on the rig's plain background."""
    if not math.isfinite(long_side_mm) or long_side_mm <= 0:
        raise InputError("the length must be a positive number of millimetres")
    cards = [cutout for cutout in Backdrop(picture).cutouts if cutout.is_rectangle and not cutout.cut_off]
    if len(cards) != 1:
        raise InputError(
            f"calibration needs one pack or card wholly in view on a plain background, but {len(cards)} were found"
        )
    return Calibration(geometry.sides(cards[0].corners)[0] / long_side_mm, picture.shape[1], picture.shape[0])


def size_mm(
    frame: tuple[int, int] | None, outline: Array | Quad, calibration: Calibration | None
) -> tuple[float, float] | None:
    """Long and short side. None unless the frame is that of the calibrated rig."""
    if calibration is None or frame != (calibration.width_px, calibration.height_px):
        return None
    short, long = sorted(round(side / calibration.px_per_mm, 1) for side in geometry.sides(outline))
    return long, short
