"""Signs for pass, doubt and fault that differ in shape as well as in colour."""

from enum import Enum

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture, Point
from rightpack.imaging.lettering import Colour, Pen


class StatusSign(Enum):
    TICK = "tick"  # in a disc
    WARNING = "warning"  # an exclamation mark in a triangle
    CROSS = "cross"  # in a square
    QUESTION = "question"  # in a diamond


def draw_sign(
    picture: Picture, sign: StatusSign, centre: tuple[int, int], radius_px: int, fill: Colour, ink: Colour
) -> None:
    def place(*points: Point) -> list[Array]:
        return [np.rint(np.array(points) * radius_px + centre).astype(np.int32)]

    def stroke(*points: Point) -> None:
        cv2.polylines(picture, place(*points), False, ink, max(2, radius_px // 5), cv2.LINE_AA)

    if sign is StatusSign.TICK:
        cv2.circle(picture, centre, radius_px, fill, -1, cv2.LINE_AA)
        stroke((-0.45, 0.02), (-0.12, 0.36), (0.46, -0.32))
    elif sign is StatusSign.WARNING:
        cv2.fillPoly(picture, place((0, -1), (1.1, 0.9), (-1.1, 0.9)), fill, cv2.LINE_AA)
        stroke((0, -0.32), (0, 0.2))
        stroke((0, 0.58), (0, 0.59))
    elif sign is StatusSign.CROSS:
        cv2.fillPoly(picture, place((-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)), fill, cv2.LINE_AA)
        stroke((-0.4, -0.4), (0.4, 0.4))
        stroke((-0.4, 0.4), (0.4, -0.4))
    else:
        cv2.fillPoly(picture, place((0, -1.1), (1.1, 0), (0, 1.1), (-1.1, 0)), fill, cv2.LINE_AA)
        pen = Pen(round(radius_px * 1.2), ink, 700)
        pen.write(picture, "?", centre[0] - pen.width_px("?") // 2, centre[1] - round(radius_px * 0.75), 2 * radius_px)
