"""The packs that have had their verdict and may still be in view, so that none is reported twice.

Tracking cannot tell a nudged pack from a look-alike that a hand put in its place. So whatever was touched is recognised
again, and only here is it decided whether that is news.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from rightpack.camera.appearances import Appearance
from rightpack.checking.sightings import refer
from rightpack.domain.results import Pack, Verdict
from rightpack.station.watch.looks import Footprint, Look
from rightpack.station.watch.thumbnails import look_the_same
from rightpack.station.watch.tracked import TrackedPack
from rightpack.station.watch_events import PackSeen


@dataclass(slots=True, eq=False)
class _Known:
    event: PackSeen
    shown_by: int  # the newest appearance that showed it
    track_id: int  # of that appearance
    looks: set[int]  # it has left when none of these appearances is in view
    footprint: Footprint


class ReportedPacks:
    """Changed by one thread. The list is replaced, never altered, so that others may read it."""

    def __init__(self) -> None:
        self._known: list[_Known] = []

    def shown_by(self, appearance_id: int) -> list[PackSeen]:
        return [known.event for known in self._known if known.shown_by == appearance_id]

    def sort_out(self, appearance: Appearance, look: Look, packs: Sequence[TrackedPack]) -> list[TrackedPack]:
        """Those of the look's packs that are new. One that may have been reported says so, and gets no further view."""
        unclaimed = [
            known
            for known in self._known
            if known.looks & appearance.earlier.keys() or appearance.track_id in known.footprint.other_tracks
        ]
        fresh = list(packs)
        same_tests: list[Callable[[Pack, Pack], bool]] = [_same_confirmed, _same_referred]
        if appearance.riding:
            same_tests.append(_unproven_again)  # no hand has swapped it
        for is_same in same_tests:
            for pack in list(fresh):
                near = [known for known in unclaimed if _may_be(known, pack, appearance, look)]
                if match := next((known for known in near if is_same(known.event.pack, pack.pack)), None):
                    match.shown_by, match.track_id, match.looks = appearance.id, appearance.track_id, {appearance.id}
                    match.footprint = look.footprint(pack)
                    unclaimed.remove(match)
                    fresh.remove(pack)

        for each in fresh:
            if doubted := _in_doubt(each.pack, [known.event for known in unclaimed]):
                each.pack, each.viewing = doubted, None
        if not look.packs or any(not (each.pack.product_id or each.pack.differs) for each in fresh):
            for known in unclaimed:  # it may be this one, badly seen, and must not count again when it is seen well
                if appearance.riding or not known.footprint.is_vacated(look.view.blob):
                    known.looks.add(appearance.id)
        return fresh

    def add(self, event: PackSeen, appearance_id: int, track_id: int, footprint: Footprint) -> None:
        self._known = [*self._known, _Known(event, appearance_id, track_id, {appearance_id}, footprint)]

    def in_view_with(self, appearance: Appearance, look: Look) -> set[int]:
        """The sequence numbers of those that lie in this look's frame, with no hand on them."""
        lying = {track_id for track_id, blob in look.view.neighbours.items() if blob.whole}
        return {each.event.sequence for each in self._known if each.shown_by == appearance.id or each.track_id in lying}

    def holds(self, appearance_id: int) -> bool:
        return any(appearance_id in known.looks for known in self._known)

    def release(self, appearance_ids: Collection[int]) -> list[int]:
        """Those appearances are out of view. Returns the sequence numbers of the packs that left with them."""
        for known in self._known:
            known.looks.difference_update(appearance_ids)
        left = [known.event.sequence for known in self._known if not known.looks]
        self._known = [known for known in self._known if known.looks]
        return left


def _may_be(known: _Known, pack: TrackedPack, appearance: Appearance, look: Look) -> bool:
    """On a plate a hand may have swapped it, so both must match one product or, if they match none, each other."""
    if not _in_place(known, pack, appearance, look):
        return False
    if appearance.riding or appearance.track_id in known.footprint.other_tracks:
        return True
    before, now = _matched_product(known.event.pack), _matched_product(pack.pack)
    if before or now:
        return before == now
    return look_the_same(known.footprint.thumbnail, look.footprint(pack).thumbnail)


def _matched_product(pack: Pack) -> str | None:
    """A pack that matches nothing has candidates too, but was compared with none of them."""
    return pack.product_id or (pack.candidates[0].product_id if pack.candidates and pack.findings else None)


def _in_place(known: _Known, pack: TrackedPack, appearance: Appearance, look: Look) -> bool:
    """Whether the pack lies where the known one should. On a belt, that tells it from the next of the same product."""
    box = appearance.earlier.get(known.shown_by)
    if box is None or appearance.track_id in known.footprint.other_tracks:
        return True
    centre = pack.place.mean(axis=0) / look.view.scale
    return bool((box[:2] <= centre).all() and (centre <= box[2:]).all())


def _same_confirmed(before: Pack, now: Pack) -> bool:
    return now.verdict is Verdict.CONFIRMED and before.product_id == now.product_id and not _other_batch(before, now)


def _same_referred(before: Pack, now: Pack) -> bool:
    """Whether this is the pack that was referred before.

    A referral stands, however well the pack is seen afterwards.
    """
    if before.verdict is Verdict.CONFIRMED or _other_batch(before, now):
        return False
    return before.verdict is now.verdict is Verdict.UNKNOWN or (
        before.differs == now.differs and _resemble(before, now)
    )


def _unproven_again(before: Pack, now: Pack) -> bool:
    return (
        now.verdict is not Verdict.CONFIRMED and (before.differs or not now.differs) and not _other_batch(before, now)
    )


def _in_doubt(pack: Pack, missing: list[PackSeen]) -> Pack | None:
    """The new pack with a reason that says so, if it may be one that was reported before."""
    for earlier in missing:
        before = earlier.pack
        if not _resemble(before, pack) or _other_batch(before, pack):
            continue
        if pack.verdict is Verdict.CONFIRMED and before.differs:
            reason = f"may be pack {earlier.sequence} again, whose print differed: take it away and put it down anew"
            return refer(pack, reason)
        if pack.verdict is not Verdict.CONFIRMED:
            return replace(pack, reason=f"{pack.reason} (it may be pack {earlier.sequence}, moved)")
    return None


def _resemble(before: Pack, now: Pack) -> bool:
    if not before.candidates or not now.candidates:
        return False
    if now.verdict is Verdict.CONFIRMED:
        return now.product_id in {candidate.product_id for candidate in before.candidates[:2]}
    return before.candidates[0].product_id in {candidate.product_id for candidate in now.candidates[:2]}


def _other_batch(before: Pack, now: Pack) -> bool:
    """Whether they differ in serial, lot or expiry, the only things that tell two packs of one product apart."""
    for name in ("serial", "lot", "expiry"):
        first, second = ({getattr(code, name) for code in pack.codes} - {None} for pack in (before, now))
        if first and second and first.isdisjoint(second):
            return True
    days = {pack.printed_expiry and pack.printed_expiry.day for pack in (before, now)}
    return len(days - {None}) > 1
