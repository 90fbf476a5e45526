"""What `evaluate` and `benchmark` share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from rightpack.cli.catalogue.enroll import enrolment_progress
from rightpack.cli.output import BAD_INPUT, counted, warn

if TYPE_CHECKING:
    from rightpack.evaluation.answers import QueryResult
    from rightpack.evaluation.queries import Query
    from rightpack.store.store import Store

SetArgument = Annotated[Path, typer.Argument(metavar="SET", help="A folder with catalog.csv and queries.csv.")]
LimitOption = Annotated[int | None, typer.Option(min=1, help="Use only this many of the first queries.")]
# RIGHTPACK_STORE is not read: it names the pharmacy's own store, which is not the test set's.
EnrolledStoreOption = Annotated[
    str | None, typer.Option("--store", metavar="STORE", help="Use this store, in which the set is enrolled already.")
]


class SetStore(NamedTuple):
    store: "Store"
    location: str
    photos_per_s: float | None  # if it was enrolled just now


@contextmanager
def store_for(folder: Path, queries: Sequence["Query"], location: str | None) -> Iterator[SetStore]:
    """The store at `location`, or else a scratch store with the set enrolled."""
    from rightpack.evaluation.enrolment import enrol_set, missing_products
    from rightpack.store.store import Store

    with TemporaryDirectory(prefix="rightpack-", ignore_cleanup_errors=True) as scratch:
        photos_per_s = None
        if location is None:
            with enrolment_progress() as progress:
                enrolment = enrol_set(folder, Path(scratch), progress)
            location, photos_per_s = scratch, enrolment.photos_per_s
            for fault in enrolment.report.refused:
                warn(f"Not enrolled: {fault}", "red")
            for fault in enrolment.report.unusable:
                warn(f"Confirms nothing: {fault}")
        with Store(location) as store:
            if missing := missing_products(store.catalogue, queries):
                warn(f"The store lacks {counted(len(missing), 'product')} that queries show, such as {missing[0]}")
            yield SetStore(store, location, photos_per_s)


def sample_rate(folder: Path, photos: int) -> float:
    from rightpack.evaluation.enrolment import enrol_sample

    with (
        TemporaryDirectory(prefix="rightpack-", ignore_cleanup_errors=True) as scratch,
        enrolment_progress() as progress,
    ):
        return enrol_sample(folder, Path(scratch) / "store", photos, progress).photos_per_s


def end_if_unreadable(answers: Sequence["QueryResult"]) -> None:
    errors = [answer.error for answer in answers if answer.error]
    for error in errors:
        warn(f"Counted as not recognised: {error}", "red")
    if errors:
        raise typer.Exit(BAD_INPUT)
