"""Whether a pack has its reference's size."""

from rightpack.domain.catalogue import Calibration, Survey
from rightpack.domain.picture import Array, Picture
from rightpack.domain.results import Finding, Outcome
from rightpack.imaging import geometry
from rightpack.recognition.locate.calibration import size_mm
from rightpack.recognition.verdict import limits


def check_size(survey: Survey, picture: Picture, outline: Array, calibration: Calibration | None) -> list[Finding]:
    """No finding where either size is unknown. A reference from before the calibration is measured by it now."""
    seen = size_mm(geometry.sides_px(picture), outline, calibration)
    known = survey.size_mm or size_mm(survey.frame_px, survey.outline, calibration)
    if seen is None or known is None:
        return []
    same = all(abs(a - b) <= limits.SIZE_SHARE * b + limits.SIZE_MM for a, b in zip(seen, known, strict=True))
    detail = f"size is {seen[0]:.0f} x {seen[1]:.0f} mm, enrolled is {known[0]:.0f} x {known[1]:.0f} mm"
    return [Finding("size", Outcome.PASSED if same else Outcome.FAILED, detail, survey.outline)]
