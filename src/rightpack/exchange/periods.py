"""Times in messages, which may stop at the day, month or year and may lack a time zone."""

import re
from calendar import monthrange
from datetime import date, datetime, timedelta, timezone

from rightpack.domain.errors import InputError
from rightpack.orders.model import Validity

# FHIR's dateTime and HL7's DTM differ only in their punctuation.
_TIME = re.compile(
    r"(\d{4})(?:-?(\d\d)(?:-?(\d\d)(?:T?(\d\d)(?::?(\d\d)(?::?(\d\d)(?:\.(\d+))?)?)?)?)?)?(Z|[+-]\d\d:?\d\d)?", re.ASCII
)
_EARLIEST_YEAR, _LATEST_YEAR = 1971, 2999  # some systems cannot place other years in local time


def validity(start: str | None, end: str | None) -> Validity:
    """The period between two times, both included: an end of 2026-03 lasts until April begins.

    Without a zone, times are the station's.
    """
    period = Validity(_span(start)[0] if start else None, _span(end)[1] if end else None)
    if period.start and period.end and period.start >= period.end:
        raise InputError("it contradicts itself: its validity ends before it starts")
    return period


def overlap(first: Validity, second: Validity) -> Validity:
    starts, ends = filter(None, (first.start, second.start)), filter(None, (first.end, second.end))
    return Validity(max(starts, default=None), min(ends, default=None))


def months_later(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def moment(text: object) -> Validity:
    """The time at which a message was written, as the span that its precision leaves open. Empty if it is no time."""
    if not isinstance(text, str) or not (found := _TIME.fullmatch(text)):
        return Validity()
    try:
        first, after = _span(text)
    except InputError:
        return Validity()
    if fraction := (found[7] or "")[:6]:
        first += timedelta(microseconds=int(fraction.ljust(6, "0")))
        after = first + timedelta(microseconds=10 ** (6 - len(fraction)))
    return Validity(first, after)


def _span(text: str) -> tuple[datetime, datetime]:
    """The first moment that the text covers, and the first that it does not."""
    try:
        if not (found := _TIME.fullmatch(text)):
            raise ValueError
        given = [int(part) for part in found.groups()[:6] if part]
        year, month, day, hour, minute, second = given + [0, 1, 1, 0, 0, 0][len(given) :]
        first = datetime(year, month, day, hour, minute, second, tzinfo=_zone(found[8]))
    except ValueError:
        raise InputError(f"{text[:40]!r} is not a date") from None
    if not _EARLIEST_YEAR <= year <= _LATEST_YEAR:
        first = datetime(min(max(year, _EARLIEST_YEAR), _LATEST_YEAR), 1, 1)
    if len(given) == 1:
        after = first.replace(year=first.year + 1)
    elif len(given) == 2:
        after = (first + timedelta(days=31)).replace(day=1)
    else:
        after = first + timedelta(seconds=(86_400, 3_600, 60, 1)[len(given) - 3])
    return (first, after) if first.tzinfo else (first.astimezone(), after.astimezone())


def _zone(text: str | None) -> timezone | None:
    if text is None:
        return None
    offset = timedelta() if text == "Z" else timedelta(hours=int(text[1:3]), minutes=int(text[-2:]))
    return timezone(-offset if text[0] == "-" else offset)
