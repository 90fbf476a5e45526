"""What a camera is asked for, and whether it gave that."""

import math
import re
from dataclasses import dataclass

from rightpack.domain.errors import InputError

USUAL_SIZE_PX = (1920, 1080)  # a USB camera's own default of 640 x 480 cannot show small print
_LARGEST_SIDE_PX = 8192
_LEAST_RATE_SHARE = 0.8
# Each control's name, unit, and the share by which a camera may round it.
_CONTROLS = {
    "exposure_ms": ("an exposure", " ms", 0.3),
    "focus": ("a focus", "", 0.05),
    "white_balance_k": ("a white balance", " K", 0.05),
}


@dataclass(frozen=True, slots=True)
class CameraSettings:
    """Settings that are asked of a camera, or that it gives.

    In a request, None is left to the camera. In an answer, None is not held fixed, or not known.
    """

    size_px: tuple[int, int] | None = None
    fps: float | None = None
    exposure_ms: float | None = None
    focus: float | None = None  # in the camera's own steps
    white_balance_k: float | None = None

    @property
    def has_controls(self) -> bool:
        return any(getattr(self, name) is not None for name in _CONTROLS)

    def shortfalls(self, given: "CameraSettings", usual_size_px: tuple[int, int] | None = None) -> tuple[str, ...]:
        """Each way in which the camera differs from these settings. With no size asked, it must reach the usual one."""
        found = []
        if given.size_px and (asked_px := self.size_px or usual_size_px):
            too_small = max(given.size_px) < max(asked_px)
            if too_small or (self.size_px and sorted(given.size_px) != sorted(asked_px)):  # a phone may be upright
                found.append("gives {} x {} pixels, not {} x {}".format(*given.size_px, *asked_px))
        if self.fps and given.fps is not None and given.fps < _LEAST_RATE_SHARE * self.fps:
            found.append(f"gives {given.fps:.0f} frames a second, not {self.fps:g}")
        for name, (what, unit, share) in _CONTROLS.items():
            asked, held = getattr(self, name), getattr(given, name)
            if asked is not None and held is None:
                found.append(f"does not hold {what} of {asked:g}{unit}")
            elif asked is not None and not math.isclose(asked, held, rel_tol=share):
                found.append(f"has {what} of {held:g}{unit}, not {asked:g}{unit}")
        return tuple(found)


def parse_size(text: str) -> tuple[int, int]:
    sides = re.fullmatch(r"\s*([0-9]{2,5})\s*[x\xd7*]\s*([0-9]{2,5})\s*", text, re.IGNORECASE)
    if sides is None or not all(0 < int(side) <= _LARGEST_SIDE_PX for side in sides.groups()):
        raise InputError(f"a size is written as 3840x2160, with at most {_LARGEST_SIDE_PX} pixels a side, not {text}")
    return int(sides[1]), int(sides[2])
