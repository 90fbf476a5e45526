"""Changes the print of an upright line in a photo, in the photo's own ink, blur and grain."""

import itertools
import random

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture

MIN_CHANGE = 0.45  # of the line's own contrast


def glyph_spans(line: Picture) -> list[tuple[int, int]]:
    """From gap to gap, in columns. A span holds a letter, or a few that touch."""
    ink = cv2.GaussianBlur(_ink(line).mean(axis=0, keepdims=True), (0, 0), len(line) / 24)[0]
    lowest = cv2.erode(ink[None], np.ones((1, round(0.4 * len(line)) | 1), np.uint8))[0]
    gaps = np.flatnonzero(ink <= lowest).tolist()
    return [
        (left, right)
        for left, right in itertools.pairwise(gaps)
        if 0.2 * len(line) < right - left < 1.2 * len(line) and ink[left:right].max() > 0.4 * ink.max()
    ]


def with_letters_moved(line: Picture, rng: random.Random, count: int = 1) -> Picture | None:
    """`count` letters are copied over others. None if the line has no letters that differ enough."""
    spans = glyph_spans(line)
    for _ in range(8 if len(spans) > 2 * count else 0):
        first, second = rng.sample(range(len(spans) - count + 1), 2)
        (left, right), (start, end) = ((spans[at][0], spans[at + count - 1][1]) for at in (first, second))
        if 0.7 < (end - start) / (right - left) < 1.4:
            changed = _pasted(
                line, cv2.resize(line[:, start:end], (right - left, len(line)), interpolation=cv2.INTER_CUBIC), left
            )
            if _is_plain_change(line, changed):
                return changed
    return None


def with_letters_erased(line: Picture, rng: random.Random, count: int = 1) -> Picture | None:
    spans = glyph_spans(line)
    if len(spans) <= count:
        return None
    first = rng.randrange(len(spans) - count + 1)
    left, right = spans[first][0], spans[first + count - 1][1]
    changed = _pasted(line, _ground(line)[:, left:right], left)
    return changed if _is_plain_change(line, changed) else None


def with_print_of(blank: Picture, line: Picture) -> Picture:
    """The line's letters, printed on a blank place of the same size."""
    cover = np.clip(_ink(line) / max(np.quantile(_ink(line), 0.97), 1), 0, 1)[..., None]
    ink = np.full(3, 35.0 if blank.mean() > 110 else 235.0)
    return np.asarray(blank * (1 - cover) + ink * cover, np.uint8)


def _ground(line: Picture) -> Picture:
    rims = np.concatenate([line[:2], line[-2:]]).astype(np.float32)
    return np.broadcast_to(np.median(rims.reshape(-1, 3), axis=0), line.shape).astype(np.uint8)


def _ink(line: Picture) -> Array:
    return np.asarray(cv2.absdiff(line, _ground(line)).max(axis=2), np.float32)


def _pasted(line: Picture, piece: Picture, left: int) -> Picture:
    changed = line.copy()
    changed[:, left : left + piece.shape[1]] = piece
    weight: Array = np.zeros(line.shape[:2], np.float32)
    weight[1:-1, left : left + piece.shape[1]] = 1
    weight = cv2.blur(weight, (1, 3), borderType=cv2.BORDER_CONSTANT)
    return cv2.blendLinear(changed, line, weight, 1 - weight)


def _is_plain_change(line: Picture, changed: Picture) -> bool:
    """False where a letter was copied over its like, even a little aside."""
    ours, theirs = (cv2.GaussianBlur(_ink(each), (0, 0), len(line) / 30) for each in (line, changed))
    reach = np.ones((3, round(len(line) / 8) | 1), np.uint8)
    apart = np.maximum(ours - cv2.dilate(theirs, reach), theirs - cv2.dilate(ours, reach))
    return bool(apart.max() > MIN_CHANGE * np.quantile(ours, 0.97))
