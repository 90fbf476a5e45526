"""Several methods on the same pictures, one after the other."""

import multiprocessing
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from rightpack.domain.errors import RightpackError
from rightpack.evaluation.measure import Measurement, measure
from rightpack.evaluation.methods import OURS
from rightpack.evaluation.queries import Query


def run_benchmark(
    methods: Sequence[str], location: str, queries: Sequence[Query], our_photos_per_s: float, growth: bool
) -> Iterator[Measurement]:
    """A measurement of each method. Ours does its work on a photo at enrolment, so its rate is the enrolment's."""
    for method in methods:
        with (
            TemporaryDirectory(prefix="rightpack-", ignore_cleanup_errors=True) as scratch,
            ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process,
        ):
            try:
                measurement = process.submit(measure, method, location, queries, Path(scratch), growth).result()
            except BrokenExecutor:
                raise RightpackError(f"the process that ran {method} died, perhaps for lack of memory") from None
        yield replace(measurement, photos_per_s=our_photos_per_s) if method == OURS else measurement
