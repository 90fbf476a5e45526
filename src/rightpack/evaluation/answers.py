"""Putting a query to a recogniser."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from rightpack.domain.errors import InputError
from rightpack.domain.results import Pack, Recogniser
from rightpack.evaluation.queries import Query
from rightpack.imaging.read import read_picture, views_in

READING = "read file"


@dataclass(frozen=True, slots=True)
class QueryResult:
    query: Query
    packs: tuple[Pack, ...] = ()
    elapsed_ms: float = 0.0  # from opening the file to the verdict
    stage_ms: Mapping[str, float] = field(default_factory=dict)
    error: str | None = None  # why the picture could not be read


def ask(recogniser: Recogniser, query: Query) -> QueryResult:
    """A folder holds views of one pack. A method that cannot add them up is shown the first."""
    start = time.perf_counter()
    try:
        pictures = [read_picture(each) for each in views_in(query.image)]
    except InputError as error:
        return QueryResult(query, error=str(error))
    reading_ms = (time.perf_counter() - start) * 1000
    weigh = getattr(recogniser, "recognise_views", None) if query.image.is_dir() else None
    recognition = weigh(pictures) if weigh else recogniser.recognise(pictures[0])
    elapsed_ms = (time.perf_counter() - start) * 1000
    return QueryResult(query, recognition.packs, elapsed_ms, {READING: reading_ms, **recognition.stage_ms})
