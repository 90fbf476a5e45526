"""Finding text in part and in any case. The databases fold only some letters, and differently, so Python does it."""

import json
import re
import unicodedata
from collections.abc import Collection
from typing import TypeVar

import sqlalchemy as sa
from sqlalchemy.sql.operators import custom_op

T = TypeVar("T")

# Accents, but not the marks that make other syllables in Japanese or Hindi.
_IGNORED = re.compile("[\u0300-\u036f\\s]")


def folded(text: str) -> str:
    """The text without case, accents, width and spaces."""
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text).replace("\u0131", "i")  # Turkish writes its capital as I
    return _IGNORED.sub("", text.casefold())


def unpunctuated(text: str) -> str:
    """The folded text, with only its letters and digits."""
    return re.sub(r"[\W_]", "", folded(text))


def is_among(
    connection: sa.Connection, column: sa.ColumnElement[str], values: Collection[str]
) -> sa.ColumnElement[bool]:
    """Like `in_`, for more values than a statement may have parameters."""
    listed = json.dumps(list(values), ensure_ascii=False)
    if connection.dialect.name == "sqlite":
        return column.in_(sa.select(sa.func.json_each(listed).table_valued("value")))
    return column.in_(sa.select(sa.func.json_array_elements_text(sa.cast(sa.literal(listed), sa.JSON))))


def without_index(connection: sa.Connection, column: sa.ColumnElement[T]) -> sa.ColumnElement[T]:
    """Keeps SQLite from going by that column's index. PostgreSQL knows its tables' sizes, and is left to choose."""
    if connection.dialect.name != "sqlite":
        return column
    return sa.UnaryExpression(column, operator=custom_op("+"), type_=column.type)
