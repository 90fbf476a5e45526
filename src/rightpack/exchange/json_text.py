"""JSON as order files have it: one document, an array of them, or one on each line."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from rightpack.domain.errors import InputError

_SPACE = re.compile(r"[ \t\r\n]*")


def json_documents(data: bytes, name: str) -> Iterator[Any]:
    """Each document in the file. Numbers with a fraction come as Decimal."""
    decoder, position = json.JSONDecoder(parse_float=Decimal, object_pairs_hook=_sound_object), 0
    try:
        text = data.decode(json.detect_encoding(data)).strip()
        while position < len(text):
            document, position = decoder.raw_decode(text, position)
            position = next(_SPACE.finditer(text, position)).end()
            yield from document if isinstance(document, list) else [document]
    except json.JSONDecodeError as error:
        raise InputError(f"{name} is not valid JSON: {error.msg} at line {error.lineno}") from None
    except (ValueError, RecursionError, ArithmeticError):
        raise InputError(f"{name} is not JSON in UTF-8, or is nested too deeply") from None


def _sound_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(element := dict(pairs)) < len(pairs):
        raise InputError("the JSON contradicts itself: one object gives a name twice")
    for value in element.values():
        if isinstance(value, str):
            value.encode()  # raises on half a surrogate pair, which JSON can spell and no store can keep
    return element
