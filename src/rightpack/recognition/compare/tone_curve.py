"""Takes another camera's and lamp's look out of a picture. Only a photograph on the pack shows that look."""

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from rightpack.recognition.compare.networks import CELL_PX
from rightpack.recognition.settings import CAMERA, LEGIBILITY

_LEVELS_PER_BIN, _LEAST_CELLS, _GRADED_LEVELS, _FLAT_LEVELS = 26, 6, 10, 30
_MOST_SAMPLES, _ROUNDS, _USUAL_ERROR = 1200, 5, 0.03
_GREY = np.array([0.3, 0.55, 0.15], np.float32)
# The columns of `_terms`.
_GAINS, _HAZES, _SATURATION, _SHADING, _SHEEN = np.s_[0:3], np.s_[3:6], 6, np.s_[7:12], np.s_[12:17]


def toned_like(known: Picture, seen: Picture, usable: Array) -> Picture | None:
    """The seen view in the look of the known one. None for flat inks or one hue, where that could hide another ink.

    The look is a tone curve, a saturation, a gain and a haze for each channel, and colourless shading and sheen that
    change slowly over the face. Colours that it fits badly lose their vote, so glare and a recoloured panel pull it
    little. If no camera gives such a look, the view comes back as it is.
    """
    ours, theirs = (
        cv2.resize(each, None, fx=1 / CELL_PX, fy=1 / CELL_PX, interpolation=cv2.INTER_AREA) for each in (known, seen)
    )
    steps = geometry.strongest_channel(cv2.morphologyEx(ours, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)))
    flat = usable & (steps < _FLAT_LEVELS) & (np.maximum(ours, theirs).min(axis=2) < LEGIBILITY.burnt_level)
    _, bins, counts = np.unique(
        ours[flat] // _LEVELS_PER_BIN @ np.array([1, 16, 256]), return_inverse=True, return_counts=True
    )
    colours, graded = np.count_nonzero(counts >= _LEAST_CELLS), np.count_nonzero(steps[flat] > _GRADED_LEVELS)
    if colours < CAMERA.photo_colours or graded < CAMERA.photo_graded_share * len(bins):
        return None
    some = np.s_[:: 1 + len(bins) // _MOST_SAMPLES]
    source, target, places = theirs[flat][some] / 255, ours[flat][some] / 255, _slow_changes(flat.shape)
    votes = counts[bins][some] ** -0.5  # or a large panel would outvote all other colours
    if _has_one_hue(target, votes):
        return None
    fits = [(*_fitted(_terms(source**gamma, places[flat][some]), target, votes), gamma) for gamma in CAMERA.gammas]
    if not (fits := [each for each in fits if _is_a_camera(each[1])]):
        return seen
    _, look, gamma = min(fits, key=lambda each: each[0])
    look, curved = look.astype(np.float32), ((np.arange(256, dtype=np.float32) / 255) ** gamma)[seen]
    shading, sheen = (cv2.resize(places @ look[each], known.shape[1::-1])[..., None] for each in (_SHADING, _SHEEN))
    toned = curved * (look[_GAINS] + shading) + look[_SATURATION] * _colourfulness(curved) + look[_HAZES] + sheen
    toned[geometry.strongest_channel(~seen) < 255 - LEGIBILITY.burnt_level] = 1  # glare stays glare
    return np.asarray(np.clip(255 * toned, 0, 255), np.uint8)


def _has_one_hue(colours: Array, votes: Array) -> bool:
    """Gains and hazes together could then turn that hue into any other, and leave the white as it is."""
    _, across, along = np.linalg.eigvalsh(np.cov(colours.T - colours.mean(axis=1), aweights=votes))
    return bool(across <= CAMERA.photo_second_hue_share**2 * along)


def _slow_changes(shape: tuple[int, ...]) -> Array:
    """For each cell, the five terms of a slope and a bulge over the face."""
    x, y = np.meshgrid(*(np.linspace(-1, 1, side, dtype=np.float32) for side in shape[::-1]))
    return np.dstack([x, y, x * y, x * x - 1 / 3, y * y - 1 / 3])


def _colourfulness(colours: Array) -> Array:
    return np.asarray(colours - (colours @ _GREY)[..., None])


def _terms(colours: Array, places: Array) -> Array:
    """Samples x channels x the parts of a look."""
    channel, own, where = np.eye(3), colours[..., None], places[:, None]
    parts = [own * channel, channel, _colourfulness(colours)[..., None], own * where, where]
    return np.concatenate([np.broadcast_to(each, (len(colours), 3, each.shape[-1])) for each in parts], axis=2)


def _fitted(terms: Array, target: Array, votes: Array) -> tuple[float, Array]:
    """The error that the best look leaves, and that look."""
    rows, weights = terms.reshape(-1, terms.shape[2]), votes
    for _ in range(_ROUNDS):
        weighted = rows.T * weights.repeat(3)
        look = np.linalg.solve(
            weighted @ rows + 1e-4 * weights.sum() * np.eye(len(weighted)), weighted @ target.ravel()
        )
        errors = 1 + ((terms @ look - target) ** 2).mean(axis=1) / _USUAL_ERROR**2
        weights = votes / errors
    return float(votes @ np.log(errors)), look


def _is_a_camera(look: Array) -> bool:
    gain = look[_GAINS].mean()
    return bool(
        look[_GAINS].min() > CAMERA.least_gain_share * look[_GAINS].max() > 0
        and CAMERA.saturations[0] < 1 + look[_SATURATION] / gain < CAMERA.saturations[1]
        and np.ptp(look[_HAZES]) < CAMERA.haze_tint
    )
