"""What to draw over the live picture."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rightpack.camera.appearances import View
from rightpack.camera.track import Track
from rightpack.station.watch.reported import ReportedPacks
from rightpack.station.watch_events import LiveOutline, PackSeen


@dataclass(frozen=True, slots=True)
class Thing:
    """A track as it was in one frame, for other threads to read."""

    view: View
    answered_by: int | None  # None once it has been touched
    came_s: float | None  # set while it waits for a look

    @classmethod
    def of(cls, track: Track) -> "Thing":
        assert track.latest is not None
        return cls(track.latest, track.answered_by if track.as_answered else None, track.came_s)


def overlay(
    things: Sequence[Thing], reported: ReportedPacks, unclear: Collection[int]
) -> tuple[tuple[LiveOutline, ...], PackSeen | None]:
    """Outlines, and the verdict to show: none while a pack lies there that has no verdict of its own yet.

    `unclear` holds the appearances with a pack that waits for a further view. A good pack must not hide that.
    """
    outlines, answers, waiting = [], [], False
    for thing in things:
        event = most_urgent(reported.shown_by(thing.answered_by)) if thing.answered_by else None
        whole = thing.view.blob.whole
        if event and thing.answered_by not in unclear:
            answers.append(event)
            outlines.append(LiveOutline(thing.view.outline(), event.sequence, event.pack.verdict, whole))
        else:
            waiting |= whole and thing.answered_by not in unclear
            outlines.append(LiveOutline(thing.view.outline(), None, None, whole))
    current = None if waiting else most_urgent(answers)
    return tuple(outlines), None if unclear and current and current.is_sound else current


def most_urgent(events: Sequence[PackSeen]) -> PackSeen | None:
    """The latest doubtful pack, or else the latest: a good pack must not hide a doubtful one that lies beside it."""
    return max(events, key=lambda event: (not event.is_sound, event.sequence), default=None)
