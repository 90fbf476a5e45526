"""Follows whatever is on the plate or belt, and says when each thing should be looked at.

There is no plate mode and no belt mode. A thing is looked at when it lies still or when it has ridden past the middle
of the view, whichever comes first, and again only if something may have changed it.
"""

from dataclasses import dataclass
from itertools import count

import numpy as np

from rightpack.camera.appearances import Appearance, Occasion, View, merit_of
from rightpack.camera.background import Background, is_black, shrink
from rightpack.camera.blobs import Blob, find_blobs
from rightpack.camera.frames import Frame
from rightpack.camera.matching import link
from rightpack.camera.track import SETTLE_S, Track
from rightpack.camera.trails import Trails
from rightpack.domain.picture import Array, Picture

_FLICKER_S = 0.15  # a thing may vanish for this long without having left
_FIXTURE_S = 3.0  # what lies still for this long, and is no pack, becomes background


@dataclass(slots=True)
class _Whereabouts:
    """Where the packs of an appearance should be: where they lay, plus what the belt has moved since."""

    blob: Blob
    shift: Array
    riding: bool

    def covers(self, blob: Blob) -> bool:
        return self.blob.overlap(blob, self.shift) > 0.4 * min(self.blob.area, blob.area)

    def box(self) -> Array | None:
        return self.blob.box + np.tile(self.shift, 2) if self.riding else None


class Tracker:
    def __init__(self, at_middle: bool = False) -> None:
        """`at_middle` lets a pack on a halted belt wait until it gets there, where other cameras see it too."""
        self._at_middle = at_middle
        self.tracks: list[Track] = []
        self.covered = False
        self._background: Background | None = None
        self._shape: tuple[int, ...] = ()
        self._whereabouts: dict[int, _Whereabouts] = {}
        self._trails = Trails()
        self._belt_step = np.zeros(2)
        self._ids = count(1)
        self._due: list[Appearance] = []

    def update(self, frame: Frame) -> list[Appearance]:
        """The appearances that this frame makes due, in the order in which their packs came."""
        small = shrink(frame.picture)
        if frame.picture.shape != self._shape:
            self._lose_sight(frame.arrived_s)
            self._background, self._shape, self.tracks = None, frame.picture.shape, []
        first = self._background is None
        if first and not is_black(small):
            self._background = Background(small, frame.time_s)
        foreground = self._background.foreground(small, frame.time_s) if self._background else None
        self.covered = foreground is None
        if foreground is None:
            return self.interrupt(frame.arrived_s)
        self._trails.follow(frame)
        for track in self.tracks:
            track.wants_view = track.answered_by in self._trails.of_looks
        self._follow(find_blobs(foreground), frame, first)
        for track in sorted(self.tracks, key=lambda track: -self._lead(track)):
            if track.seen_s == frame.time_s and (occasion := track.ready(self._at_middle)):
                self._sight(track, occasion, frame.arrived_s)
        return self._take_due()

    def interrupt(self, now_s: float) -> list[Appearance]:
        """Frames are missing. Whatever is there afterwards is looked at again, but not taken for new."""
        self._trails.keep(set())
        self._lose_sight(now_s)
        for track in self.tracks:
            track.disturb(now_s)
        return self._take_due()

    def finish(self, now_s: float) -> list[Appearance]:
        for track in self.tracks:
            self._end(track, now_s)
        self.tracks = []
        return self._take_due()

    def empty_view(self) -> Picture | None:
        """The rig with nothing on it, shrunk, in the present light. None while the view is covered."""
        return self._background.empty_view() if self._background and not self.covered else None

    def looks_in_view(self) -> set[int]:
        """The appearances whose packs may still be there."""
        return set().union(*(track.looks for track in self.tracks))

    def settle(self, appearance_id: int) -> None:
        """None of that appearance's packs wants a further view."""
        self._trails.keep(self._trails.of_looks.keys() - {appearance_id})

    def dismiss(self, appearance_id: int) -> None:
        """Forgets an appearance that showed no pack."""
        self._whereabouts.pop(appearance_id, None)
        for track in self.tracks:
            track.looks.discard(appearance_id)
            track.dismissed |= track.last_look == appearance_id

    def accept(self, appearance_id: int) -> None:
        """Marks an appearance that gave a verdict as answered, even if its thing reaches over an edge."""
        for track in self.tracks:
            if track.last_look == appearance_id and track.overhang_seen:
                track.answered_by, track.came_s = appearance_id, None

    def _follow(self, blobs: list[Blob], frame: Frame, first: bool) -> None:
        assert self._background is not None
        before = self.tracks
        links = link(before, blobs, frame.time_s, self._belt_step)
        linked = links > 0
        for row, track in enumerate(before):
            meets = (linked[:, linked[row]].sum(axis=0) > 1).any()
            if meets and track.riding and track.moving:
                self._end(track, frame.arrived_s)
        inheritance = [(set(track.looks), track.came_s) for track in before]

        self.tracks = []
        for column, blob in enumerate(blobs):
            rows = [int(row) for row in np.flatnonzero(linked[:, column])]
            heirs_of = [row for row in rows if links[row].argmax() == column]
            if heirs_of:
                track = before[max(heirs_of, key=lambda row: links[row, column])]
            else:
                track = Track(next(self._ids), blob, frame.time_s, frame.arrived_s, blob.sides, from_start=first)
            if len(rows) == 1 and linked[rows[0]].sum() == 1:
                track.move_to(blob, frame.time_s, frame.arrived_s)
            elif rows:
                track.looks = set().union(*(inheritance[row][0] for row in rows))
                track.came_s = min((came for row in rows if (came := inheritance[row][1]) is not None), default=None)
                track.touched, track.from_start = True, False
                track.disturb(frame.arrived_s)
            self.tracks.append(track)

        in_frame = {track.id: blob for track, blob in zip(self.tracks, blobs, strict=True)}
        for track, blob in zip(self.tracks, blobs, strict=True):
            neighbours = {other: its_blob for other, its_blob in in_frame.items() if other != track.id}
            merit = merit_of(frame, blob) if track.answered_by is None else 0.0
            track.observe(View(frame, blob, neighbours, merit), self._background.levelled)
            if track.riding and track.blob.whole and track.moving:
                self._belt_step = track.step
            stays = track.from_start or track.still_s >= _FIXTURE_S
            if track.dismissed and stays and not (track.looks or track.carried):
                self._background.absorb(blob.mask)
        self._place_looks()

        for row, track in enumerate(before):
            if linked[row].any():
                continue
            if track.blob.whole and frame.time_s - track.seen_s <= _FLICKER_S:
                self.tracks.append(track)
            else:
                self._end(track, frame.arrived_s)
        held = self.looks_in_view()
        self._trails.keep(held)
        self._whereabouts = {look: where for look, where in self._whereabouts.items() if look in held}

    def _place_looks(self) -> None:
        """After things part, each may hold any of the packs. Narrow that down wherever a pack's place is known."""
        for look, where in self._whereabouts.items():
            holders = [track for track in self.tracks if look in track.looks]
            if not holders:
                continue
            if len(holders) == 1 and holders[0].answered_by == look and holders[0].blob.whole:
                track = holders[0]
                where.blob, where.shift = track.blob, np.zeros(2)
                where.riding = track.riding and track.still_s < SETTLE_S
                continue
            # Once it has stopped and been touched, nothing says how far it has gone since.
            where.riding &= any(track.moving or track.answered_by == look for track in holders)
            if where.riding:
                where.shift = where.shift + max((track.step for track in holders), key=lambda step: np.hypot(*step))
                keepers = [track for track in holders if where.covers(track.blob)]
                keepers = keepers or [track for track in holders if track.answered_by == look or not track.blob.whole]
            else:
                keepers = [track for track in holders if track.blob.coincides(where.blob)] or holders
            for track in holders:
                if track not in keepers:
                    track.looks.discard(look)

    def _lose_sight(self, now_s: float) -> None:
        for track in self.tracks:
            if track.riding:
                self._end(track, now_s)

    def _end(self, track: Track, now_s: float) -> None:
        if occasion := track.last_chance():
            self._sight(track, occasion, now_s)

    def _sight(self, track: Track, occasion: Occasion, now_s: float) -> None:
        assert self._background is not None
        for ahead in sorted(self.tracks, key=self._lead, reverse=True) if track.riding else ():
            waits = ahead.answered_by is None and ahead.riding and ahead.blob.whole and ahead.views
            if waits and self._lead(ahead) > self._lead(track):
                self._sight(ahead, Occasion.PRESENTED, now_s)  # verdicts keep the order of the belt
        views = track.best_views()
        rests = track.still_s >= SETTLE_S and views[0].frame.arrived_s == now_s
        appearance = Appearance(
            id=next(self._ids),
            track_id=track.id,
            occasion=occasion,
            views=views,
            empty_view=self._background.empty_view(),
            earlier={look: self._whereabouts[look].box() if views == (track.latest,) else None for look in track.looks},
            trails=self._trails.of_looks if rests else {},
            came_s=track.came_s or now_s,
            due_s=now_s,
            riding=track.riding or track.carried or track.crossed,
            heading=self._belt_step if track.riding or track.carried else None,
            too_long=track.spanned and track.crossed,
        )
        self._due.append(appearance)
        if rests and (track.wants_view or not appearance.riding):
            self._trails.begin(appearance.id, views[0])
        self._whereabouts[appearance.id] = _Whereabouts(track.blob, np.zeros(2), track.riding)
        track.note_look(appearance.id, final=occasion is not Occasion.OVERHANGING)

    def _lead(self, track: Track) -> float:
        return float(track.blob.centre @ self._belt_step)

    def _take_due(self) -> list[Appearance]:
        due, self._due = self._due, []
        return due
