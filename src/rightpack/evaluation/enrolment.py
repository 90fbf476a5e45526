"""Getting a test set's catalogue into a store."""

import csv
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rightpack.domain.catalogue import Catalogue
from rightpack.domain.errors import InputError
from rightpack.evaluation.queries import CATALOGUE_LIST, Query
from rightpack.evaluation.withheld import enrolled_products
from rightpack.station.catalogue.catalogue_list import read_catalogue_list
from rightpack.station.catalogue.enrol import EnrolmentReport, Progress
from rightpack.station.station import Station


@dataclass(frozen=True, slots=True)
class TimedEnrolment:
    report: EnrolmentReport
    photos_per_s: float


def enrol_set(folder: Path, store_dir: Path, progress: Progress | None = None) -> TimedEnrolment:
    return _enrol(folder / CATALOGUE_LIST, store_dir, progress)


def enrol_sample(folder: Path, store_dir: Path, photos: int, progress: Progress | None = None) -> TimedEnrolment:
    """The first photos of the set, to time an enrolment when the whole set is in a store already."""
    listed = [
        (row.product_id, row.name, row.image.resolve(), row.kind)
        for rows in read_catalogue_list(folder / CATALOGUE_LIST).products
        for row in rows
        if isinstance(row.image, Path)
    ]
    store_dir.mkdir(parents=True)
    with (store_dir / CATALOGUE_LIST).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("product_id", "name", "image", "kind"), *listed[:photos]])
    return _enrol(store_dir / CATALOGUE_LIST, store_dir, progress)


def _enrol(catalogue_list: Path, store_dir: Path, progress: Progress | None) -> TimedEnrolment:
    with Station(store_dir) as station:
        start = time.perf_counter()
        report = station.enroll(catalogue_list, progress=progress)
        return TimedEnrolment(report, report.added / (time.perf_counter() - start))


def missing_products(catalogue: Catalogue, queries: Sequence[Query]) -> list[str]:
    """Those that queries show and the catalogue lacks. If it lacks all, it is another set's, and is refused."""
    shown = {product_id for query in queries for product_id in query.product_ids}
    missing = sorted(shown.difference(enrolled_products(catalogue)))
    if shown and len(missing) == len(shown):
        raise InputError(f"the store holds none of the products that the queries show, such as {missing[0]}")
    return missing
