"""Dataclasses as JSON text."""

from typing import Any

from pydantic_core import to_json


def as_json(value: object) -> str:
    return to_json(value, fallback=_plain_number).decode()


def _plain_number(numpy_scalar: Any) -> object:
    return numpy_scalar.item()
