"""The look of the bare plate or belt, estimated from a frame that may have packs in it."""

from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.domain.picture import Array

LEAST_CONTRAST = 16.0  # grey levels; well above the noise of a shrunk frame
_ROUGH_CONTRAST = 30.0  # first guess, before shading is known
_TEXTURE_SPREADS = 4.0  # in median deviations of the largest channel
_SAMPLES_ACROSS = 48
_LEAST_BORDER_SHARE = 0.2


@dataclass(frozen=True, slots=True)
class BareSurface:
    colour: Array  # float32, of the frame's shape: smooth, as lamp and lens shade it
    tolerance: float  # how far its texture, moving or not, strays from that colour


def contrast(first: Array, second: Array) -> Array:
    """For each pixel of two float32 pictures, the largest difference in a channel."""
    red, green, blue = cv2.split(cv2.absdiff(first, second))
    return cv2.max(cv2.max(red, green), blue)


def find_surface(small: Array) -> BareSurface:
    """The bare surface: the commonest colour among those that make up a fair part of the frame's border."""
    samples = _sample(small)
    border = np.ones(samples.shape[:2], bool)
    border[1:-1, 1:-1] = False
    guesses = np.vstack((samples[border][::4], np.median(samples[border], axis=0)))
    alike = np.abs(samples[None] - guesses[:, None, None]).max(axis=3) < _ROUGH_CONTRAST
    on_border = alike[:, border].mean(axis=1)
    # The border counts for more, since one large pack can fill most of the rest.
    merit = alike.mean(axis=(1, 2)) + 0.7 * on_border + (on_border >= _LEAST_BORDER_SHARE)
    return _fit(small, alike[merit.argmax()], rounds=5)


def refit_surface(small: Array, surface: BareSurface, free: Array) -> BareSurface:
    """Follow a change of light, on the pixels that `free` marks. With too few of them, nothing changes."""
    bare = _sample(free & (contrast(small, surface.colour) < surface.tolerance))
    return _fit(small, bare, rounds=2) if bare.mean() > 0.3 else surface


def _sample(small: Array) -> Array:
    stride = max(1, max(small.shape[:2]) // _SAMPLES_ACROSS)
    return small[stride // 2 :: stride, stride // 2 :: stride]


def _fit(small: Array, bare: Array, rounds: int) -> BareSurface:
    height, width = small.shape[:2]
    x, y = np.meshgrid(np.linspace(-1, 1, width, dtype=np.float32), np.linspace(-1, 1, height, dtype=np.float32))
    terms = np.dstack((np.ones_like(x), x, y, x * x, x * y, y * y))
    sampled_terms, samples = _sample(terms), _sample(small)
    for _ in range(rounds):
        weights = np.linalg.lstsq(sampled_terms[bare], samples[bare], rcond=1e-3)[0]
        strays = np.abs(sampled_terms @ weights - samples).max(axis=2)
        tolerance = max(LEAST_CONTRAST, _TEXTURE_SPREADS * float(np.median(strays[bare])))
        bare = strays < tolerance
    return BareSurface((terms.reshape(-1, 6) @ weights).reshape(small.shape).astype(np.float32), tolerance)
