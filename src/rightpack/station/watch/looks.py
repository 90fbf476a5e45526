"""From the frames of an appearance to the packs in it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from rightpack.camera.appearances import Appearance, Occasion, View
from rightpack.camera.blobs import find_blobs
from rightpack.checking.sightings import refer, screened
from rightpack.domain.picture import Array, Picture
from rightpack.domain.results import Outcome, Pack, Recogniser, Verdict

_BELONGS_SHARE = 0.5
_LEFT_OVER_SHARE = 0.4  # of a blob; its shadow and a carton's side faces are less
_SPECK = np.ones((5, 5), np.uint8)


@dataclass(frozen=True, slots=True, eq=False)
class Look:
    view: View
    packs: tuple[Pack, ...]

    @property
    def confirmed(self) -> int:
        return sum(pack.verdict is Verdict.CONFIRMED for pack in self.packs)

    @property
    def differs(self) -> bool:
        return any(pack.differs for pack in self.packs)

    def tracks_under(self, pack: Pack) -> set[int]:
        """Print in the belt's own colour can cut one pack into several tracks."""
        mask = self.view.mask_of(pack.outline)
        return {track for track, blob in self.view.neighbours.items() if _share(blob.mask, mask) > _BELONGS_SHARE}


class Looker:
    def __init__(self, recogniser: Recogniser) -> None:
        self._recogniser = recogniser
        self._last: tuple[Picture, tuple[Pack, ...]] | None = None  # packs that lie together share a frame

    def look(self, appearance: Appearance, has_time: Callable[[], bool]) -> Look:
        """Recognise the best frame, and others only while something is merely unseen."""
        best = self._look_at(appearance.views[0], appearance)
        for view in appearance.views[1:]:
            settled = best.differs or (best.packs and best.confirmed == len(best.packs))
            if settled or appearance.occasion is Occasion.OVERHANGING or not has_time():
                break
            other = self._look_at(view, appearance)
            better = len(other.packs) >= len(best.packs) and other.confirmed > best.confirmed
            if not (other.differs or better or not best.packs):
                best = _with_batch_print(best, other)
            elif len(other.packs) >= len(best.packs):
                best = _with_batch_print(other, best)
            else:
                best = _with_differing(best, other)
        return _complete(best, appearance.occasion)

    def _look_at(self, view: View, appearance: Appearance) -> Look:
        picture = view.tidied(appearance.empty_view)
        if self._last is None or self._last[0] is not picture:
            self._last = (picture, screened(self._recogniser.recognise(picture)).packs)
        packs = [pack for pack in self._last[1] if _belongs(view.mask_of(pack.outline), view.blob.mask)]
        if appearance.heading is not None:
            packs.sort(key=lambda pack: -float(np.mean(pack.outline, axis=0) @ appearance.heading))
        return Look(view, tuple(packs))


def unrecognised(view: View, reason: str, verdict: Verdict = Verdict.UNKNOWN) -> Pack:
    return Pack(verdict, None, reason, (), view.outline())


def _with_batch_print(kept: Look, dropped: Look) -> Look:
    """A lone pack keeps the lot and expiry that only another frame showed. Their place in this frame is not known."""
    if len(kept.packs) != 1 or len(dropped.packs) != 1:
        return kept
    (pack,), (other,) = kept.packs, dropped.packs
    expiry = pack.printed_expiry or (other.printed_expiry and replace(other.printed_expiry, seen_at=None))
    lot = pack.printed_lot or (other.printed_lot and replace(other.printed_lot, seen_at=None))
    return Look(kept.view, (replace(pack, printed_expiry=expiry, printed_lot=lot),))


def _with_differing(best: Look, other: Look) -> Look:
    """A frame that shows fewer packs must neither hide the others nor lose the difference that it saw."""
    failed = tuple(found for pack in other.packs for found in pack.findings if found.outcome is Outcome.FAILED)
    why = "another frame shows print that differs"
    packs = [
        replace(refer(pack, why), findings=(*pack.findings, *(replace(found, area=None) for found in failed)))
        if pack.verdict is not Verdict.UNKNOWN
        else pack
        for pack in best.packs
    ]
    return Look(best.view, tuple(packs))


def _complete(look: Look, occasion: Occasion) -> Look:
    """Drop what may be a hand, and give a verdict to what was presented but not recognised."""
    view, packs = look.view, look.packs
    if occasion in (Occasion.OVERHANGING, Occasion.GLIMPSED):
        return Look(view, tuple(pack for pack in packs if pack.verdict is not Verdict.UNKNOWN))
    if not packs and occasion is Occasion.PRESENTED:
        return Look(view, (unrecognised(view, "something is there, but no pack could be made out"),))
    if packs and (rest := _left_over(view, packs)):
        return Look(view, (*packs, unrecognised(rest, "something touches the pack, and could not be made out")))
    return look


def _left_over(view: View, packs: Sequence[Pack]) -> View | None:
    explained = np.any([view.mask_of(pack.outline) for pack in packs], axis=0)
    rest = cv2.morphologyEx((view.blob.mask & ~explained).view(np.uint8), cv2.MORPH_OPEN, _SPECK)
    largest = max(find_blobs(rest), key=lambda blob: blob.area, default=None)
    if largest is None or largest.area < _LEFT_OVER_SHARE * view.blob.area:
        return None
    return replace(view, blob=largest)


def _belongs(pack_mask: Array, blob_mask: Array) -> bool:
    return max(_share(pack_mask, blob_mask), _share(blob_mask, pack_mask)) > _BELONGS_SHARE


def _share(mask: Array, within: Array) -> float:
    return int(np.count_nonzero(mask & within)) / max(1, int(np.count_nonzero(mask)))
