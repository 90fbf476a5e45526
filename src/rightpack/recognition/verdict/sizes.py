"""Whether a pack has its reference's size."""

from rightpack.domain.catalogue import Calibration, Survey
from rightpack.domain.picture import Array
from rightpack.domain.results import Finding, Outcome
from rightpack.recognition.locate.calibration import size_mm
from rightpack.recognition.settings import OUTLINE


def check_size(
    survey: Survey, frame_px: tuple[int, int], outline: Array, calibration: Calibration | None
) -> list[Finding]:
    """No finding where either size is unknown. A reference from before the calibration is measured by it now."""
    seen = size_mm(frame_px, outline, calibration)
    known = survey.size_mm or size_mm(survey.frame_px, survey.outline, calibration)
    if seen is None or known is None:
        return []
    same = all(abs(a - b) <= OUTLINE.size_share * b + OUTLINE.size_mm for a, b in zip(seen, known, strict=True))
    detail = f"size is {seen[0]:.0f} x {seen[1]:.0f} mm, enrolled is {known[0]:.0f} x {known[1]:.0f} mm"
    return [Finding("size", Outcome.PASSED if same else Outcome.FAILED, detail, survey.outline)]
