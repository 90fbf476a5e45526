"""A day's work in numbers."""

from collections import Counter
from dataclasses import dataclass
from datetime import date

from rightpack.checking.referral_causes import machine_outcome
from rightpack.checking.steps import Origin
from rightpack.domain.results import Verdict
from rightpack.orders.model import Direction
from rightpack.station.reports.local_time import local_day, zone_name
from rightpack.store.history import past_checks
from rightpack.store.orders import steps
from rightpack.store.store import Store


@dataclass(frozen=True, slots=True)
class DayCounts:
    """One day's packs and finished checks, on every station of the store."""

    day: date
    packs: int
    confirmed: int  # by the camera, by a code, or on a person's word
    review: int
    unknown: int
    referral_rate: float  # review and unknown, as a share of all; 0 on a day without packs
    causes: tuple[tuple[str, int], ...]  # most frequent first
    orders_finished: int  # and not reopened since
    orders_short: int  # those among them that were closed with items owed
    deliveries_finished: int
    deliveries_amiss: int  # those among them that were closed although they differed from their note
    by_camera: int
    by_scanner: int
    by_hand: int
    time_zone: str


def day_counts(store: Store, day: date | None = None) -> DayCounts:
    day = day or date.today()
    since, until = local_day(day)
    verdicts, causes, origins = Counter[Verdict](), Counter[str](), Counter[Origin]()
    with store.read() as connection:
        counted = [(Origin.CAMERA, *row) for row in steps.count_verdicts(connection, since, until)]
        counted += [
            (item.scan.origin, verdict, cause or "", 1)
            for item in past_checks.packs_without_camera(connection, since, until)
            for verdict, cause in [machine_outcome(item)]
        ]
        finished = Counter(
            (check.order.direction, bool(check.finish and check.finish.short))
            for check in past_checks.finished_checks(connection, since, until)
        )
    for origin, verdict, cause, packs in counted:
        origins[origin] += packs
        verdicts[verdict] += packs
        if cause:
            causes[cause] += packs
    total, review, unknown = verdicts.total(), verdicts[Verdict.REVIEW], verdicts[Verdict.UNKNOWN]
    return DayCounts(
        day=day,
        packs=total,
        confirmed=verdicts[Verdict.CONFIRMED],
        review=review,
        unknown=unknown,
        referral_rate=(review + unknown) / total if total else 0.0,
        causes=tuple(causes.most_common()),
        orders_finished=finished[Direction.OUT, False] + finished[Direction.OUT, True],
        orders_short=finished[Direction.OUT, True],
        deliveries_finished=finished[Direction.IN, False] + finished[Direction.IN, True],
        deliveries_amiss=finished[Direction.IN, True],
        by_camera=origins[Origin.CAMERA],
        by_scanner=origins[Origin.SCANNER],
        by_hand=origins[Origin.HAND],
        time_zone=zone_name(),
    )
