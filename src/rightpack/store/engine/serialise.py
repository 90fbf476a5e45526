"""Dataclasses as JSON text."""

from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_json

_T = TypeVar("_T")
_reader = cache(TypeAdapter)


def as_json(value: object) -> str:
    return to_json(value, fallback=_plain_number).decode()


def from_json(shape: type[_T], text: str) -> _T:
    value: _T = _reader(shape).validate_json(text)  # type: ignore[arg-type]
    return value


def _plain_number(numpy_scalar: Any) -> object:
    return numpy_scalar.item()
