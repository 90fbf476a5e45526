"""One method's part of the benchmark. It runs in a process of its own, so that the memory measured is its own."""

import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

from rightpack.allocator import keep_freed_memory
from rightpack.domain.catalogue import Catalogue
from rightpack.evaluation.answers import QueryResult, ask
from rightpack.evaluation.methods import OURS, build_method
from rightpack.evaluation.queries import Query
from rightpack.evaluation.withheld import WithheldCatalogue, enrolled_products
from rightpack.store.store import Store

GROWTH_QUERIES = 30
GROWTH_DIVISORS = (10, 3)  # besides the whole catalogue, a tenth and a third of it are timed


@dataclass(frozen=True, slots=True)
class Measurement:
    method: str
    answers: Sequence[QueryResult]
    photos_per_s: float
    memory_mb: float  # the most that was resident after any query
    growth: Sequence[tuple[int, float]]  # products, and the median time in ms with that many


def measure(method: str, location: str, queries: Sequence[Query], scratch: Path, growth: bool) -> Measurement:
    """The method's answers, speed and memory.

    `photos_per_s` is the rate of building the method from the stored photos, with `scratch` as its empty cache.
    """
    keep_freed_memory()
    process = psutil.Process()
    with Store(location) as store:
        catalogue = store.catalogue
        photos = sum(reference.active and bool(reference.photo_sha256) for reference in catalogue.references())
        start = time.perf_counter()
        recogniser = build_method(method, catalogue, store.cache_dir if method == OURS else scratch)
        photos_per_s = photos / (time.perf_counter() - start)
        answers, most_bytes = [], 0
        for query in queries:
            answers.append(ask(recogniser, query))
            most_bytes = max(most_bytes, process.memory_info().rss)
        del recogniser
        sample = [answer for answer in answers if answer.error is None][:GROWTH_QUERIES]
        times = []
        if growth and sample:
            times = _with_fewer_products(method, catalogue, [answer.query for answer in sample], scratch)
            times.append((len(enrolled_products(catalogue)), _median_ms(sample)))
    return Measurement(method, answers, photos_per_s, most_bytes / 1e6, times)


def _with_fewer_products(
    method: str, catalogue: Catalogue, sample: Sequence[Query], scratch: Path
) -> list[tuple[int, float]]:
    """The median time in ms for each smaller catalogue. The sample's own products stay, so each does the same job."""
    shown = {product_id for query in sample for product_id in query.product_ids}
    products = sorted(enrolled_products(catalogue), key=lambda product_id: product_id not in shown)
    times = []
    for divisor in GROWTH_DIVISORS:
        size = len(products) // divisor
        if size >= max(1, len(shown)):
            view = WithheldCatalogue(catalogue)
            view.withhold(set(products[size:]))
            cache_dir = scratch / str(size) if method == OURS else scratch
            recogniser = build_method(method, view, cache_dir)
            times.append((size, _median_ms([ask(recogniser, query) for query in sample])))
    return times


def _median_ms(answers: Sequence[QueryResult]) -> float:
    return statistics.median(answer.elapsed_ms for answer in answers)
