"""A day's work in numbers."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from rightpack.domain.errors import InputError
from rightpack.domain.results import Verdict
from rightpack.store import audit, steps
from rightpack.store.store import Store


@dataclass(frozen=True, slots=True)
class DayCounts:
    """Of the packs that a camera judged, with or without an order, on every station of the store."""

    day: date
    packs: int
    confirmed: int
    review: int
    unknown: int
    referral_rate: float  # review and unknown, as a share of all; 0 on a day without packs
    causes: tuple[tuple[str, int], ...]  # most frequent first
    orders_finished: int


def local_day(day: date) -> tuple[datetime, datetime]:
    """When the day begins, and when the next one does, in the station's time zone."""
    if not 1971 <= day.year <= 2999:
        raise InputError(f"{day} is not a date of any record")
    return datetime.combine(day, time()).astimezone(), datetime.combine(day + timedelta(days=1), time()).astimezone()


def day_counts(store: Store, day: date | None = None) -> DayCounts:
    day = day or date.today()
    since, until = local_day(day)
    with store.read() as connection:
        counted = steps.count_verdicts(connection, since, until)
        finishes = audit.search(connection, audit.Query(action="finish", since=since, until=until))
        orders_finished = len({entry.order_id for entry in finishes})
    verdicts, causes = Counter[Verdict](), Counter[str]()
    for verdict, cause, packs in counted:
        verdicts[verdict] += packs
        if cause:
            causes[cause] += packs
    total, review, unknown = verdicts.total(), verdicts[Verdict.REVIEW], verdicts[Verdict.UNKNOWN]
    rate = (review + unknown) / total if total else 0.0
    return DayCounts(
        day, total, verdicts[Verdict.CONFIRMED], review, unknown, rate, tuple(causes.most_common()), orders_finished
    )
