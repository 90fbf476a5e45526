"""The pictures of a test set, and what each one shows."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path

from rightpack.domain.errors import InputError
from rightpack.tabular import Row, read_table

CATALOGUE_LIST = "catalog.csv"
QUERY_LIST = "queries.csv"

HIDDEN = "hidden"  # the strength is covered, so any confirmation is a guess
SEVERAL = "several"  # the picture shows more than one pack

_COLUMNS = ("image", "product_id", "case")


@dataclass(frozen=True, slots=True)
class Query:
    image: Path
    product_ids: tuple[str, ...]  # one for each enrolled pack in view
    case: str

    @property
    def confirmable(self) -> tuple[str, ...]:
        return () if self.case == HIDDEN else self.product_ids


def read_queries(folder: Path, limit: int | None = None) -> list[Query]:
    """The first `limit` queries. A bad row stops the reading: figures from part of a set would mislead."""
    path = folder / QUERY_LIST
    queries = []
    for row in read_table(path, dict.fromkeys(_COLUMNS, ()), _COLUMNS)[:limit]:
        try:
            queries.append(_query(row, folder))
        except InputError as error:
            raise InputError(f"{path}, row {row.number}: {error}") from None
    if not queries:
        raise InputError(f"{path} lists no pictures")
    return queries


def _query(row: Row, folder: Path) -> Query:
    for column in ("image", "case"):
        if not row.text(column):
            raise InputError(f"{column} is empty")
    product_ids = tuple(filter(None, (part.strip() for part in row.text("product_id").split("|"))))
    case = unicodedata.normalize("NFKC", row.text("case")).casefold().rstrip(".")
    return Query(folder / row.text("image").replace("\\", "/"), product_ids, case)
