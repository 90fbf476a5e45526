"""Sets and reads a USB camera's exposure, focus and white balance through OpenCV."""

import math
import sys

import cv2

from rightpack.camera.settings import CameraSettings

_V4L2_MANUAL_EXPOSURE = 1
_V4L2_EXPOSURE_STEP_MS = 0.1
_UNSUPPORTED = -1  # what OpenCV reads for a control that the camera lacks
_IS_V4L2 = sys.platform == "linux"  # elsewhere an exposure is the binary logarithm of its seconds


def hold_controls(capture: cv2.VideoCapture, settings: CameraSettings) -> None:
    """Each control that has a value is taken off automatic first, or the camera would ignore that value."""
    if (exposure_ms := settings.exposure_ms) is not None:
        capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, _V4L2_MANUAL_EXPOSURE if _IS_V4L2 else 0)
        steps = exposure_ms / _V4L2_EXPOSURE_STEP_MS if _IS_V4L2 else math.log2(exposure_ms / 1000)
        capture.set(cv2.CAP_PROP_EXPOSURE, round(steps))
    if settings.focus is not None:
        capture.set(cv2.CAP_PROP_AUTOFOCUS, 0)
        capture.set(cv2.CAP_PROP_FOCUS, settings.focus)
    if settings.white_balance_k is not None:
        capture.set(cv2.CAP_PROP_AUTO_WB, 0)
        capture.set(cv2.CAP_PROP_WB_TEMPERATURE, settings.white_balance_k)


def held_controls(capture: cv2.VideoCapture) -> CameraSettings:
    """The controls that the camera says it holds fixed."""

    def held(control: int, automatic: int) -> float | None:
        value = capture.get(control)
        return None if value == _UNSUPPORTED or capture.get(automatic) > 0 else value

    steps = capture.get(cv2.CAP_PROP_EXPOSURE)
    if _IS_V4L2:
        is_manual = capture.get(cv2.CAP_PROP_AUTO_EXPOSURE) == _V4L2_MANUAL_EXPOSURE
        exposure_ms = steps * _V4L2_EXPOSURE_STEP_MS if is_manual and steps > 0 else None
    else:
        exposure_ms = 1000 * 2**steps if steps < _UNSUPPORTED else None
    return CameraSettings(
        exposure_ms=exposure_ms,
        focus=held(cv2.CAP_PROP_FOCUS, cv2.CAP_PROP_AUTOFOCUS),
        white_balance_k=held(cv2.CAP_PROP_WB_TEMPERATURE, cv2.CAP_PROP_AUTO_WB),
    )
