"""Changes the print of an upright line in a photo, in the photo's own ink, blur and grain."""

import itertools
import random

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture, Point

MIN_CHANGE = 0.45  # of the line's own contrast


def glyph_spans(line: Picture) -> list[tuple[int, int]]:
    """The columns at which each letter begins and ends. Letters that touch share a span."""
    ink = cv2.GaussianBlur(_ink(line).mean(axis=0, keepdims=True), (0, 0), len(line) / 24)[0]
    lowest = cv2.erode(ink[None], np.ones((1, round(0.4 * len(line)) | 1), np.uint8))[0]
    gaps = np.flatnonzero(ink <= lowest).tolist()
    return [
        (left, right)
        for left, right in itertools.pairwise(gaps)
        if 0.2 * len(line) < right - left < 1.2 * len(line) and ink[left:right].max() > 0.4 * ink.max()
    ]


def with_letters_moved(line: Picture, rng: random.Random) -> Picture | None:
    """The line with one to three letters copied over others. Like every edit, None if it made no plain change."""
    spans, count = glyph_spans(line), rng.choice((1, 1, 2, 2, 3))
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


def with_letters_mirrored(line: Picture, rng: random.Random) -> Picture | None:
    if not (spans := glyph_spans(line)):
        return None
    left, right = rng.choice(spans)
    changed = _pasted(line, line[:, left:right][:, ::-1], left)
    return changed if _is_plain_change(line, changed) else None


def with_letters_erased(line: Picture, rng: random.Random) -> Picture | None:
    spans, count = glyph_spans(line), rng.choice((1, 1, 2))
    if len(spans) <= count:
        return None
    first = rng.randrange(len(spans) - count + 1)
    left, right = spans[first][0], spans[first + count - 1][1]
    changed = _pasted(line, _ground(line)[:, left:right], left)
    return changed if _is_plain_change(line, changed) else None


def with_letter_dropped(line: Picture, rng: random.Random) -> Picture | None:
    """The line without the narrowest of a few letters, and closed up from both sides as a centred line is."""
    if len(spans := glyph_spans(line)[1:-1]) < 2:
        return None
    left, right = min(rng.choices(spans, k=4), key=lambda span: span[1] - span[0])
    if right - left > 0.35 * len(line):
        return None
    before = (right - left) // 2
    return np.pad(np.delete(line, np.s_[left:right], axis=1), ((0, 0), (before, right - left - before), (0, 0)), "edge")


def with_point(line: Picture, rng: random.Random) -> Picture | None:
    """The line with a point on its baseline, in the clearest of a few gaps."""
    spans, (top, baseline) = glyph_spans(line), _letter_rows(line)
    radius = max(0.9, rng.uniform(0.09, 0.14) * (baseline - top))
    gaps = [rng.choice(rng.choice(spans)) for _ in range(4 if spans else 0)]
    foot = cv2.blur(_ink(line)[max(0, round(baseline - 2 * radius)) : baseline].mean(axis=0)[None], (3, 1))[0]
    spot = (min(gaps, key=lambda gap: foot[gap], default=0), baseline - radius)
    return _stroked(line, spot, spot, 2 * radius) if gaps else None


def with_accent(line: Picture, rng: random.Random) -> Picture | None:
    if not (spans := glyph_spans(line)):
        return None
    (left, right), (top, baseline) = rng.choice(spans), _letter_rows(line)
    size, middle = baseline - top, (left + right) / 2
    row = _letter_rows(line[:, left:right])[0] - 0.17 * size
    lean = rng.choice((-0.12, 0.12)) * size
    return _stroked(line, (middle - lean, row), (middle + lean, row - 0.14 * size), max(1.4, 0.13 * size))


def with_rule(line: Picture, rng: random.Random) -> Picture | None:
    """The line with a few letters struck out or underlined."""
    spans, (top, baseline) = glyph_spans(line), _letter_rows(line)
    if len(spans) < 2:
        return None
    first = rng.randrange(len(spans) - 1)
    row = top + rng.choice((rng.uniform(0.4, 0.65), rng.uniform(1.1, 1.25))) * (baseline - top)
    end = spans[min(first + rng.randint(1, 4), len(spans) - 1)][1]
    return _stroked(line, (spans[first][0], row), (end, row), max(1.0, rng.uniform(0.06, 0.13) * (baseline - top)))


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


def _letter_rows(line: Picture) -> tuple[int, int]:
    """The first row of the letters' bodies, and the one after their last."""
    rows = _ink(line).mean(axis=1)
    inked = np.flatnonzero(rows - rows.min() >= 0.4 * np.ptp(rows))
    return int(inked[0]), int(inked[-1]) + 1


def _stroked(line: Picture, start: Point, end: Point, width_px: float) -> Picture | None:
    """With a stroke in the line's own ink. None if it would hardly show."""
    fine: Array = np.zeros((4 * len(line), 4 * line.shape[1]), np.float32)
    ends = [(round(4 * x + 1.5), round(4 * y + 1.5)) for x, y in (start, end)]
    cv2.line(fine, ends[0], ends[1], (1.0,), round(4 * width_px))
    cover = cv2.GaussianBlur(cv2.resize(fine, line.shape[1::-1], interpolation=cv2.INTER_AREA), (0, 0), 0.7)
    ink = _ink(line)
    colour = line[ink >= np.quantile(ink, 0.98)].mean(axis=0)
    changed = np.asarray(line + (colour - line) * cover[..., None], np.uint8)
    return changed if cv2.absdiff(line, changed).max() > MIN_CHANGE * np.quantile(ink, 0.97) + 4 else None


def _pasted(line: Picture, piece: Picture, left: int) -> Picture:
    changed = line.copy()
    changed[:, left : left + piece.shape[1]] = piece
    weight: Array = np.zeros(line.shape[:2], np.float32)
    weight[1:-1, left : left + piece.shape[1]] = 1
    weight = cv2.blur(weight, (1, 3), borderType=cv2.BORDER_CONSTANT)
    return cv2.blendLinear(changed, line, weight, 1 - weight)


def _is_plain_change(line: Picture, changed: Picture) -> bool:
    """Whether the change shows. It does not where a letter was copied over its like, even a little aside."""
    ours, theirs = (cv2.GaussianBlur(_ink(each), (0, 0), len(line) / 30) for each in (line, changed))
    reach = np.ones((3, round(len(line) / 8) | 1), np.uint8)
    apart = np.maximum(ours - cv2.dilate(theirs, reach), theirs - cv2.dilate(ours, reach))
    return bool(apart.max() > MIN_CHANGE * np.quantile(ours, 0.97))
