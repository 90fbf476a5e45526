from pathlib import Path

import pytest
from scipy.stats import binom

from rightpack.domain.results import Candidate, Pack, Verdict
from rightpack.evaluation.answers import QueryResult
from rightpack.evaluation.figures import TOTAL, Figures, tally, tally_by_case, threshold_curve, timings
from rightpack.evaluation.queries import Query


def confirmed(product_id, score=1.0):
    return Pack(Verdict.CONFIRMED, product_id, "", (Candidate(product_id, score),), ())


def referred(ranked):
    return Pack(Verdict.REVIEW, None, "", tuple(Candidate(product_id, 0.5) for product_id in ranked), ())


def answer(shown, *packs, case="photo", **rest):
    """Each letter of `shown` is a product."""
    return QueryResult(Query(Path("q.jpg"), tuple(shown), case), packs, **rest)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (answer("A", confirmed("A")), Figures(1, packs=1, confirmed=1, top_1=1, top_5=1)),
        (answer("A", confirmed("B")), Figures(1, packs=1, wrong=1, wrong_pictures=1)),
        (answer("", confirmed("B")), Figures(1, wrong=1, wrong_pictures=1)),
        (answer("A", confirmed("A"), case="hidden"), Figures(1, wrong=1, wrong_pictures=1)),
        (answer("A", referred("BCDEA")), Figures(1, packs=1, top_5=1)),
        (answer("A", referred("BCDEFA")), Figures(1, packs=1)),
        (answer("A"), Figures(1, packs=1, miscounted=1)),
        (answer("A", error="cut short"), Figures(1, packs=1, miscounted=1, unreadable=1)),
        (
            answer("A", confirmed("A"), confirmed("A"), confirmed("B")),
            Figures(1, packs=1, wrong=2, wrong_pictures=1, confirmed=1, top_1=1, top_5=1, miscounted=1),
        ),
        (
            answer("AAB", confirmed("A"), referred("AB"), case="several"),
            Figures(1, packs=3, confirmed=1, top_1=2, top_5=2),
        ),
    ],
)
def test_what_one_answer_counts_for(given, expected):
    assert tally([given]) == expected


def test_cases_are_counted_apart():
    answers = [answer("A", confirmed("A"), case="clean"), *[answer("A", referred("A"), case="glare")] * 2]
    counts = {case: (figures.pictures, figures.confirmed) for case, figures in tally_by_case(answers).items()}
    assert counts == {"clean": (1, 1), "glare": (2, 0)}


@pytest.mark.parametrize("wrong", [0, 1, 40])
def test_the_bound_is_the_rate_at_which_so_few_wrong_would_be_seen_one_time_in_twenty(wrong):
    assert binom.cdf(wrong, 600, Figures(600, wrong_pictures=wrong).wrong_bound) == pytest.approx(0.05)


def test_unreadable_pictures_prove_nothing():
    assert Figures(600, unreadable=300).wrong_bound == Figures(300).wrong_bound
    assert Figures(5, unreadable=5).wrong_bound == Figures(5, wrong_pictures=5).wrong_bound == 1


def test_a_stage_that_few_pictures_need_shows_in_the_99th_percentile_only():
    answers = [answer("A", elapsed_ms=10, stage_ms={"locate": 10})] * 9
    answers += [answer("A", elapsed_ms=110, stage_ms={"locate": 10, "read": 100}), answer("A", error="empty")]
    times = timings(answers)
    assert list(times) == ["locate", "read", TOTAL]
    assert (times["read"].median_ms, times[TOTAL].median_ms) == (0, 10)
    assert times["read"].p99_ms > 90


def test_no_threshold_separates_equal_scores():
    answers = [answer(shown, confirmed("A", score)) for shown, score in [("A", 0.9), ("A", 0.7), ("", 0.7), ("A", 0.2)]]
    assert threshold_curve(answers) == [(0, 0), (0, 1), (1, 2), (1, 3)]
