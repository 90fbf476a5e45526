"""Section 3.2: shape, colour and look-alike area of the query against one template."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.papers.saitoh.align import FreakFeatures, correspond, local_ransac

T_SHAPE = 0.80
T_COLOUR = 0.70
T_LOCAL = 0.90

HSV_BINS = (12, 4, 2)
LEAST_SATURATION = 48  # of 255; the hue of greyer pixels, such as bare foil, is noise


@dataclass(frozen=True, slots=True)
class Template:
    image: Picture
    features: FreakFeatures  # in the template's pixels


@dataclass(frozen=True, slots=True)
class Inspection:
    shape: float = 0.0
    colour: float = 0.0
    local: float | None = None  # only if condition (4) holds and similar references are known

    @property
    def alike(self) -> bool:
        """Condition (4)."""
        return self.shape > T_SHAPE and self.colour > T_COLOUR

    @property
    def passed(self) -> bool:
        return self.alike and (self.local is None or self.local > T_LOCAL)

    def __str__(self) -> str:
        local = "" if self.local is None else f", look-alike area {self.local:.2f}"
        return f"shape {self.shape:.2f}, colour {self.colour:.2f}{local}"


def inspect(
    picture: Picture,
    features: FreakFeatures,
    template: Template,
    telling_areas: Sequence[tuple[slice, slice]],
    rng: np.random.Generator,
) -> Inspection:
    height, width = template.image.shape[:2]
    to_template = local_ransac(*correspond(features, template.features), float(np.hypot(width, height)), rng)
    if to_template is None:
        return Inspection()
    trimmed = cv2.warpAffine(picture, to_template, (width, height))
    whole = Inspection(ncc(trimmed, template.image), colour_similarity(trimmed, template.image))
    if not (whole.alike and telling_areas):
        return whole
    return Inspection(whole.shape, whole.colour, min(ncc(trimmed[at], template.image[at]) for at in telling_areas))


def ncc(first: Picture, second: Picture) -> float:
    """Normalised cross correlation of the grey levels about their means; 0 if either picture is flat."""
    one, other = (cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).ravel().astype(np.float32) for image in (first, second))
    one, other = one - one.mean(), other - other.mean()
    return float(one @ other / max(float(np.linalg.norm(one) * np.linalg.norm(other)), 1e-6))


def colour_similarity(first: Picture, second: Picture) -> float:
    """The Bhattacharyya coefficient of the HSV histograms: 1 if they are equal, 0 if they share no bin."""
    return float(np.sqrt(_hsv_histogram(first) * _hsv_histogram(second)).sum())


def _hsv_histogram(picture: Picture) -> Array:
    hsv = cv2.cvtColor(picture, cv2.COLOR_RGB2HSV)
    hsv[..., 0] *= hsv[..., 1] >= LEAST_SATURATION
    counts = cv2.calcHist([hsv], [0, 1, 2], None, HSV_BINS, [0, 180, 0, 256, 0, 256])
    shares: Array = counts / counts.sum()
    return shares
