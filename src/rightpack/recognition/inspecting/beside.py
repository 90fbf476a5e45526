"""Compares the space on either side of a line, where a suffix or one more digit would stand."""

from dataclasses import dataclass

import cv2
import numpy as np

from rightpack.recognition.inspecting.compare import Comparison
from rightpack.recognition.inspecting.pattern import BAND, NEAR, Pattern


@dataclass(frozen=True, slots=True)
class Beside:
    """Ink next to a line that only one of the two pictures has, as a share of the line's contrast."""

    before: float  # added where a leading digit would stand
    after: float  # added where a suffix would begin
    added: float  # anywhere beside it
    ahead: float  # as `before`, also where an outline that cannot be trusted has ended
    beyond: float  # the same, anywhere after it
    missing: float
    changed: float  # any difference after it; on knurled or patterned ground, added ink does not show as more ink
    changed_before: float


def compare_beside(pattern: Pattern, comparison: Comparison) -> Beside:
    known, seen = pattern.marks, pattern.marks_of(comparison.patch)
    spread = np.ones((5, 7), np.uint8)
    anywhere = (seen - 1.8 * cv2.dilate(known, spread))[2:-2].max(axis=0)
    added = anywhere * pattern.on_pack
    missing = (known - 1.8 * cv2.dilate(seen, spread))[2:-2].max(axis=0) * pattern.on_pack
    start, end = pattern.ink_span
    ours, theirs = pattern.ink[BAND], comparison.ink[BAND]
    gain = cv2.norm(theirs[:, start:end]) / max(cv2.norm(ours[:, start:end]), 1e-3)
    change = cv2.blur(np.abs(theirs / max(gain, 1e-3) - ours), (4, 4)).max(axis=0) * pattern.on_pack
    change /= pattern.contrast.max()
    doubtful = added if pattern.exact else anywhere
    return Beside(
        before=float(added[start - NEAR : start - 1].max()),
        after=float(added[end + 2 : end + NEAR + 2].max()),
        added=float(max(added[: start - 1].max(), added[end + 2 :].max())),
        ahead=float(doubtful[start - NEAR : start - 1].max()),
        beyond=float(doubtful[end + 2 :].max()),
        changed=float(change[end + 2 : end + NEAR + 8].max()),
        changed_before=float(change[start - NEAR : start + 1].max()),
        missing=float(max(missing[8 : start - 1].max(), missing[end + 2 : -8].max())),
    )


def likeness_beside(pattern: Pattern, comparison: Comparison) -> tuple[float, float]:
    """How well the print before the line, and after it, correlates with the reference's."""
    (start, end), seen = pattern.ink_span, comparison.ink[BAND.start - 2 : BAND.stop + 2]
    before, after = (
        cv2.matchTemplate(seen[:, left - 2 : right + 2], pattern.ink[BAND, left:right], cv2.TM_CCOEFF_NORMED).max()
        for left, right in ((2, start - 3), (end + 4, pattern.width - 2))
    )
    return float(before), float(after)
