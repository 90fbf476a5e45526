"""Where each tracked thing is along a belt."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rightpack.camera.track import Track

_LEAST_JOURNEY_SHARE = 0.06  # of the view, before a thing shows which way the belt runs
_LEAST_GAP_SHARE = 0.01


@dataclass(frozen=True, slots=True)
class PlaceOnBelt:
    track_id: int
    front: float  # its leading edge: 0 where the belt enters the view, and 1 where it leaves
    crowded: bool  # something else rides beside it, or too close for a light barrier to part them
    awaits_look: bool  # it is wholly in view, and has not been looked at since it was last touched


class BeltAxis:
    """Learns which way the belt runs from what rides on it."""

    def __init__(self) -> None:
        self._axis, self._forward = 0, True
        self._known = False

    def places(self, tracks: Sequence[Track]) -> list[PlaceOnBelt]:
        """Each track's place along the belt. Empty until something has ridden, which shows the belt's direction."""
        ridden = [each for each in tracks if each.journey.is_straight(_LEAST_JOURNEY_SHARE * max(each.blob.mask.shape))]
        if ridden:
            travel = max(ridden, key=lambda track: track.journey.length).journey.travel
            self._axis = int(np.abs(travel).argmax())
            self._forward, self._known = bool(travel[self._axis] > 0), True
        if not self._known:
            return []
        spans = {track.id: self._span(track) for track in tracks}
        places = []
        for track in tracks:
            rear, front = spans[track.id]
            others = (spans[other.id] for other in tracks if other is not track and other.journey.steps)
            crowded = any(max(rear, start) - min(front, end) < _LEAST_GAP_SHARE for start, end in others)
            places.append(PlaceOnBelt(track.id, front, crowded, track.blob.whole and track.answered_by is None))
        return places

    def _span(self, track: Track) -> tuple[float, float]:
        length = track.blob.mask.shape[1 - self._axis]
        start, end = (float(side) / length for side in track.blob.box[self._axis :: 2])
        return (start, end) if self._forward else (1 - end, 1 - start)
