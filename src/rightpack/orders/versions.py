"""Which of two versions of a request is the newer. Messages come late, twice and in any order."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from enum import Enum, auto

from rightpack.orders.model import Effect, History, Request, Stage, Version, VersionStamp


class Age(Enum):
    NEWER = auto()
    SAME = auto()
    OLDER = auto()
    UNKNOWN = auto()


def version_of(requests: Sequence[Request], saved_at: datetime | None = None) -> Version:
    """The version that all the requests of one number, or all the rows of a list, make together."""
    content = sorted(map(_content, requests))
    refused = [request for request in requests if request.refusal]
    effect = Effect.STOPS if any(each.stops for each in refused) else Effect.FAULTY if refused else Effect.ASKS
    return Version(_digest(content), requests[0].stamp, effect, saved_at)


def age(new: Version, history: History, by_arrival: bool) -> Age:
    """Whether a version is older or newer than the latest.

    With `by_arrival` it is newer, unless it was saved earlier.
    """
    latest, stages = history.latest, (history.latest.stamp.stage, new.stamp.stage)
    if stages in ((Stage.CHANGE, Stage.FIRST), (Stage.RELEASE, Stage.FIRST)):
        return Age.OLDER
    if by_clock := _by_clock(new.stamp, latest.stamp):
        return by_clock
    if new.content == latest.content:
        return Age.UNKNOWN if latest.effect is Effect.DISPUTED else Age.SAME
    # Two holds without a time cannot be told apart, and it is safe to take the second for a new one.
    if _fingerprint(new) in history.earlier and (new.effect is Effect.ASKS or new.stamp != VersionStamp()):
        return Age.OLDER
    if by_arrival and new.effect is Effect.ASKS and _was_saved_before(new, latest):
        return Age.UNKNOWN
    follows = stages[0] is Stage.FIRST and stages[1] is not Stage.FIRST
    releases = latest.effect is Effect.STOPS and stages[1] is Stage.RELEASE
    if by_arrival or follows or releases or new.effect is not Effect.ASKS or latest.effect is Effect.FAULTY:
        return Age.NEWER
    return Age.UNKNOWN


def followed_by(history: History, new: Version) -> History:
    earlier = {*history.earlier, _fingerprint(history.latest)} - {_fingerprint(new)}
    if _was_saved_before(new, history.latest) and new.effect is not Effect.ASKS:
        new = replace(new, saved_at=history.latest.saved_at)
    return replace(history, latest=new, earlier=tuple(sorted(earlier)))


def _was_saved_before(new: Version, old: Version) -> bool:
    return new.saved_at is not None and old.saved_at is not None and new.saved_at < old.saved_at


def _content(request: Request) -> str:
    codes = [(each.value, each.system) for each in request.identifiers]
    period = [each and each.timestamp() for each in (request.validity.start, request.validity.end)]
    stated = (request.lot, request.sscc, request.repeats)
    more = stated if stated != (None, None, None) else ()  # digests that are stored must stay as they are
    return ascii((codes, request.quantity, request.unit, request.pack_size, period, request.refusal, *more))


def _by_clock(new: VersionStamp, old: VersionStamp) -> Age | None:
    if new.number is not None and old.number is not None and new.number != old.number:
        return Age.NEWER if new.number > old.number else Age.OLDER
    for ours, theirs in zip(new.times, old.times, strict=False):
        if ours.start and ours.end and theirs.start and theirs.end:
            if ours.start >= theirs.end:
                return Age.NEWER
            if ours.end <= theirs.start:
                return Age.OLDER
    return None


def _fingerprint(version: Version) -> str:
    stamp = version.stamp
    times = [each.start and each.start.timestamp() for each in stamp.times]
    return _digest([version.content, stamp.number, times, stamp.message_id, stamp.stage.value])


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:20]
