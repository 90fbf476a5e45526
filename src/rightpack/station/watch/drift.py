"""Notices when a rig's focus, light, colour or share of referrals has moved away from its own baseline."""

import math
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from rightpack.camera.appearances import View
from rightpack.camera.blur import MOST_BLUR_PX, blur_px
from rightpack.domain.errors import StoreError
from rightpack.domain.picture import Picture
from rightpack.station.watch_events import NoticeKind, RigReadings
from rightpack.store.rigs.baselines import Baseline

BASELINE_PACKS = 3  # confirmed ones, which show that the rig is in order
REFERRAL_BASELINE_PACKS = 50
_RECENT_BLURS, _RECENT_SURFACES, _RECENT_VERDICTS = 3, 3, 10
_BLUR_RATIO, _BLUR_STEP_PX = 1.4, 0.5  # it must grow by both
_LEAST_BLUR_PX = 0.5  # below it, the measure depends on the print
_LIGHT_RANGE = (0.8, 1.25)
_COLOUR_RATIO = 1.15  # between the gains of two channels
_NOISE_FLOOR = 5.0  # grey levels, added to both sides of a ratio
_LEAST_REFERRAL_SHARE = 0.1  # that is taken for usual
_CHANCE = 0.002  # of so many referrals on a rig that is in order
_MEASURED_PX = 720
_MARGIN_PX = 16
_Rgb = tuple[float, float, float]


def surface_rgb(view: Picture) -> _Rgb:
    red, green, blue = np.median(view[::4, ::4].reshape(-1, 3), axis=0)
    return float(red), float(green), float(blue)


def picture_drift(baseline: Baseline | None, blur: float | None, surface: _Rgb | None) -> dict[NoticeKind, str]:
    """What is wrong with a picture that has this blur in pixels, and this bare surface."""
    found = {}
    usual = None if baseline is None or baseline.blur_px is None else max(baseline.blur_px, _LEAST_BLUR_PX)
    if blur is not None and blur > (MOST_BLUR_PX if usual is None else max(_BLUR_RATIO * usual, usual + _BLUR_STEP_PX)):
        was = "" if usual is None else f", and was {usual:.1f}"
        found[NoticeKind.BLURRED] = f"The picture's blur is {blur:.1f} pixels{was}: clean and focus the lens"
    if baseline and surface:
        gains = _gains(baseline, surface)
        if not _LIGHT_RANGE[0] < (light := sum(gains) / 3) < _LIGHT_RANGE[1]:
            found[NoticeKind.LIGHT] = f"The light is {light:.0%} of the rig's usual: check the lamps and the exposure"
        if max(gains) > _COLOUR_RATIO * min(gains):
            cast = ("red", "green", "blue")[gains.index(max(gains))]
            found[NoticeKind.COLOUR] = f"The picture has turned {cast}: check the lamps and the white balance"
    return found


@dataclass(frozen=True, slots=True)
class _Sample:
    blur_px: float | None
    surface_rgb: _Rgb


class DriftMonitor:
    """Without a `baseline` it takes one from the first confirmed packs, and hands that to `keep`. Thread-safe."""

    def __init__(self, baseline: Baseline | None = None, keep: Callable[[Baseline], None] | None = None) -> None:
        self.troubles: dict[NoticeKind, str] = {}  # replaced, and never altered
        self.readings = RigReadings()
        self._baseline = self._kept = baseline
        self._keep = keep
        self._good: list[_Sample] = []
        self._blurs: deque[float] = deque(maxlen=_RECENT_BLURS)
        self._surfaces: deque[_Rgb] = deque(maxlen=_RECENT_SURFACES)
        self._referred: deque[bool] = deque(maxlen=_RECENT_VERDICTS)
        self._referred_in_order: list[bool] = []  # while the picture was as it should be
        self._lock = threading.Lock()

    def see_surface(self, empty_view: Picture) -> None:
        with self._lock:
            self._surfaces.append(surface_rgb(empty_view))
            self._assess()

    def see_packs(self, view: View, empty_view: Picture, confirmed: Sequence[bool]) -> None:
        """Takes in a view's blur, light and verdicts.

        `confirmed` has an entry for each pack that was reported from it.
        """
        blur = blur_px(_around(view))
        with self._lock:
            if blur is not None:
                self._blurs.append(blur)
            self._referred += [not each for each in confirmed]
            self._learn(_Sample(blur, surface_rgb(empty_view)), confirmed)
            self._assess()
        if self._keep and self._baseline and self._baseline != self._kept:
            with suppress(StoreError):  # it is tried again after the next pack
                self._keep(self._baseline)
                self._kept = self._baseline

    def _learn(self, sample: _Sample, confirmed: Sequence[bool]) -> None:
        if self._baseline is None:
            self._good += [sample] * all(confirmed)
            if len(self._good) == BASELINE_PACKS:
                blurs = [each.blur_px for each in self._good if each.blur_px is not None]
                surface = _median_rgb([each.surface_rgb for each in self._good])
                self._baseline = Baseline(median(blurs) if blurs else None, surface)
        elif self._baseline.referral_share is None and not self.troubles:
            self._referred_in_order += [not each for each in confirmed]
            if len(referred := self._referred_in_order) >= REFERRAL_BASELINE_PACKS:
                self._baseline = replace(self._baseline, referral_share=sum(referred) / len(referred))

    def _assess(self) -> None:
        baseline = self._baseline
        blur = median(self._blurs) if len(self._blurs) == _RECENT_BLURS else None
        surface = _median_rgb(self._surfaces) if len(self._surfaces) == _RECENT_SURFACES else None
        self.troubles = picture_drift(baseline, blur, surface) | dict(self._referral_drift())
        gains = _gains(baseline, surface) if baseline and surface else None
        self.readings = RigReadings(
            blur,
            sum(gains) / 3 if gains else None,
            max(gains) / min(gains) if gains else None,
            sum(self._referred) / len(self._referred) if self._referred else None,
        )

    def _referral_drift(self) -> Iterator[tuple[NoticeKind, str]]:
        usual = max(_LEAST_REFERRAL_SHARE, (self._baseline and self._baseline.referral_share) or 0)
        packs, referred = len(self._referred), sum(self._referred)
        chance = sum(math.comb(packs, n) * usual**n * (1 - usual) ** (packs - n) for n in range(referred, packs + 1))
        if chance < _CHANCE:
            message = f"{referred} of the last {packs} packs were not confirmed: check the rig and the catalogue"
            yield NoticeKind.REFERRALS, message


def _gains(baseline: Baseline, surface: _Rgb) -> list[float]:
    pairs = zip(surface, baseline.surface_rgb, strict=True)
    return [(now + _NOISE_FLOOR) / (usual + _NOISE_FLOOR) for now, usual in pairs]


def _median_rgb(colours: Sequence[_Rgb]) -> _Rgb:
    red, green, blue = map(median, zip(*colours, strict=True))
    return red, green, blue


def _around(view: View) -> Picture:
    """The thing with its outline, or of a large one its top left part."""
    left, top = (max(0, round(side * view.scale) - _MARGIN_PX) for side in view.blob.box[:2])
    right, bottom = (round(side * view.scale) + _MARGIN_PX for side in view.blob.box[2:])
    return view.frame.picture[top : min(bottom, top + _MEASURED_PX), left : min(right, left + _MEASURED_PX)]
