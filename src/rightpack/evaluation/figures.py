"""What a method's answers come to."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass

import numpy as np
from scipy.special import betaincinv

from rightpack.domain.results import Doubt, Verdict
from rightpack.evaluation.answers import QueryResult
from rightpack.evaluation.queries import SEVERAL

TOTAL = "file to verdict"


@dataclass(frozen=True, slots=True)
class Figures:
    pictures: int = 0
    packs: int = 0  # that may be confirmed
    wrong: int = 0  # confirmations beyond those packs
    wrong_pictures: int = 0
    confirmed: int = 0
    top_1: int = 0
    top_5: int = 0
    miscounted: int = 0  # pictures of one pack in which none, or more than one, was reported
    unreadable: int = 0
    differs: int = 0  # pictures in which a pack was said to differ from its first candidate

    @property
    def wrong_bound(self) -> float:
        """The one-sided 95% Clopper-Pearson bound on the share of pictures that get a wrong confirmation.

        A picture that could not be read tested nothing, and does not tighten it.
        """
        sound = self.pictures - self.unreadable - self.wrong_pictures
        return float(betaincinv(self.wrong_pictures + 1, sound, 0.95)) if sound else 1.0

    def share(self, count: int) -> str:
        """The count as a percentage of the packs that may be confirmed."""
        return f"{count / self.packs:.1%}" if self.packs else "-"


@dataclass(frozen=True, slots=True)
class Timing:
    median_ms: float
    p99_ms: float


def wrongly_confirmed(answer: QueryResult) -> list[str]:
    return list((_confirmed(answer) - Counter(answer.query.confirmable)).elements())


def _confirmed(answer: QueryResult) -> Counter[str]:
    return Counter(pack.product_id for pack in answer.packs if pack.verdict is Verdict.CONFIRMED and pack.product_id)


def _found_among(answer: QueryResult, ranks: int) -> int:
    """How many true packs are among the first candidates of a reported pack. Each report is used once."""
    missing = Counter(answer.query.confirmable)
    unused = list(answer.packs)
    for rank in range(ranks):
        for pack in [pack for pack in unused if len(pack.candidates) > rank]:
            if missing[pack.candidates[rank].product_id]:
                missing[pack.candidates[rank].product_id] -= 1
                unused.remove(pack)
    return len(answer.packs) - len(unused)


def _figures_of(answer: QueryResult) -> Figures:
    wrong = len(wrongly_confirmed(answer))
    return Figures(
        pictures=1,
        packs=len(answer.query.confirmable),
        wrong=wrong,
        wrong_pictures=int(wrong > 0),
        confirmed=_confirmed(answer).total() - wrong,
        top_1=_found_among(answer, 1),
        top_5=_found_among(answer, 5),
        miscounted=int(answer.query.case != SEVERAL and len(answer.packs) != 1),
        unreadable=int(answer.error is not None),
        differs=int(any(pack.doubt is Doubt.DIFFERS for pack in answer.packs)),
    )


def tally(answers: Iterable[QueryResult]) -> Figures:
    return Figures(*map(sum, zip(*(astuple(_figures_of(answer)) for answer in answers), strict=True)))


def tally_by_case(answers: Iterable[QueryResult]) -> dict[str, Figures]:
    cases: dict[str, list[QueryResult]] = defaultdict(list)
    for answer in answers:
        cases[answer.query.case].append(answer)
    return {case: tally(cases[case]) for case in sorted(cases)}


def timings(answers: Iterable[QueryResult]) -> dict[str, Timing]:
    """The median and 99th percentile of each stage, and last of TOTAL. A stage that was not needed counts as 0 ms."""
    spent = [{**answer.stage_ms, TOTAL: answer.elapsed_ms} for answer in answers if answer.error is None]
    stages = sorted(dict.fromkeys(stage for row in spent for stage in row), key=TOTAL.__eq__)
    return {
        stage: Timing(*map(float, np.percentile([row.get(stage, 0.0) for row in spent], [50, 99]))) for stage in stages
    }


def threshold_curve(answers: Sequence[QueryResult]) -> list[tuple[int, int]]:
    """Wrong and right confirmations if each first candidate above some score were confirmed, as that score falls."""
    right_by_score: dict[float, list[bool]] = defaultdict(list)
    for answer in answers:
        missing = Counter(answer.query.confirmable)
        for first in sorted((pack.candidates[0] for pack in answer.packs if pack.candidates), key=lambda c: -c.score):
            right_by_score[first.score].append(missing[first.product_id] > 0)
            missing[first.product_id] -= 1
    curve = [(0, 0)]
    for _, outcomes in sorted(right_by_score.items(), reverse=True):
        curve.append((curve[-1][0] + outcomes.count(False), curve[-1][1] + outcomes.count(True)))
    return curve
