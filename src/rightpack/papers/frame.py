"""What both papers leave to their rigs: the frame's size, and telling the pack from a plain background."""

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture, Quad

BACKGROUND_TOLERANCE = 24  # grey levels in any channel: above sensor noise and uneven light on a belt


def fit_within(picture: Picture, frame_px: tuple[int, int]) -> tuple[Picture, float]:
    """The picture, reduced if need be to fit that width and height with its shape kept, and the factor used."""
    height, width = picture.shape[:2]
    scale = min(frame_px[0] / width, frame_px[1] / height)
    if scale >= 1:
        return picture, 1.0
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA), scale


def foreground(picture: Picture) -> Array:
    """A uint8 mask: 1 where the colour is not that of the picture's rim."""
    background = np.median(rim(picture), axis=0).astype(np.uint8)
    red, green, blue = cv2.split(cv2.absdiff(picture, np.full_like(picture, background)))
    mask = cv2.threshold(cv2.max(cv2.max(red, green), blue), BACKGROUND_TOLERANCE, 1, cv2.THRESH_BINARY)[1]
    return cv2.medianBlur(mask, 3)


def rim(image: Array) -> Array:
    """The outermost pixels, in one row."""
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])


def as_quad(corners: Array) -> Quad:
    first, second, third, fourth = ((float(x), float(y)) for x, y in corners)
    return first, second, third, fourth
