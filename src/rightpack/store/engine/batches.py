"""Long lists of values, in parts that one query can take."""

from collections.abc import Collection, Iterator
from typing import TypeVar

_Value = TypeVar("_Value", str, int)
_VALUES_PER_QUERY = 500


def in_batches(values: Collection[_Value]) -> Iterator[list[_Value]]:
    ordered = sorted(values)
    return (ordered[start : start + _VALUES_PER_QUERY] for start in range(0, len(ordered), _VALUES_PER_QUERY))
