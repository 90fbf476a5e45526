"""HL7 v2 messages as segments and fields. Positions are the same in every version, from 2.3 on."""

import json
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import hl7

from rightpack.domain.errors import InputError
from rightpack.exchange.hl7.charsets import decode_message

_MESSAGE_START = re.compile(rb"(?:\A|[\r\n\x0b])(?:[\x1c\x1a \t]|\xef\xbb\xbf){0,100}MSH")
_MARKS = re.compile(r"MSH(\S)(?!\S{0,3}\1)(\S{4})\S??(?:\1|$)")  # a fifth marks truncation, from version 2.7 on
_BATCH_SEGMENTS = ("FHS", "BHS", "BTS", "FTS")


class Segment:
    """One line of a message. It is parsed only when a field is read, as most segments are about the patient."""

    def __init__(self, line: str, marks: str) -> None:
        self.name, self._line, self._marks = line[:3], line, marks

    def text(self, field: int, component: int = 1, repetition: int = 0) -> str:
        components = _parts(self._repetitions(field)[repetition])
        value = self._unescaped(_parts(components[component - 1])[0]).strip() if component <= len(components) else ""
        return "" if value == '""' else value

    def texts(self, field: int) -> list[str]:
        """Its first component, in each repetition."""
        return [self.text(field, 1, each) for each in range(self.repetitions(field))]

    def free_text(self, field: int, but_system: str = "") -> str:
        """All that the field holds, but for the repetitions that are codes of that system."""
        values = ([str(part) for part in _parts(each)] for each in self._repetitions(field))
        text = " ".join(part for parts in values if not but_system or parts[2:] != [but_system] for part in parts)
        return text.replace(self._parsed.escape("\r"), " ")

    def repetitions(self, field: int) -> int:
        return len(self._repetitions(field))

    def require_single(self, field: int, *, is_plain: bool = False) -> None:
        """Refuses a field with several values, or a plain one with components, since only the first would be read."""
        first, *others = self._repetitions(field)
        values = [value for component in _parts(first) for value in _parts(component)]
        if any(map(str, others)) or (is_plain and any(values[1:])):
            raise InputError(f"{self.name}-{field} holds several values")

    @cached_property
    def _parsed(self) -> Any:
        """The segment, parsed as the end of a message. The library would take a truncation mark for a separator."""
        header = f"MSH{self._marks}{self._marks[0]}"
        if self.name == "MSH":
            return hl7.parse(header + self._line[4:].partition(self._marks[0])[2])
        return hl7.parse(f"{header}\r{self._line}")

    def _repetitions(self, field: int) -> list[Any]:
        fields = self._parsed[-1]
        return _parts(fields[field]) if field < len(fields) else [""]

    def _unescaped(self, value: str) -> str:
        """The value with its sound escapes resolved. The library would drop any other, and log the field."""
        if (escape := self._marks[3]) not in value:
            return value
        sequence = f"{re.escape(escape)}(?:[FSTRE]|X(?:[2-7][0-9A-F]){{1,100}}){re.escape(escape)}"
        return re.sub(sequence, lambda found: str(self._parsed.unescape(found[0])), value)


def _parts(element: Any) -> list[Any]:
    """An element's parts, at least one. The library stops dividing where no mark is left."""
    return [element] if isinstance(element, str) else list(element) or [""]


def read_messages(data: bytes, name: str) -> list[list[Segment]]:
    lines = [line.strip("\x0b\x1c\x1a\ufeff \t") for line in re.split(r"[\r\n]+", _text(data, name))]
    messages: list[list[Segment]] = []
    marks = ""
    for line in filter(None, lines):
        if line.startswith("MSH"):
            marks = _marks(line, name)
            messages.append([Segment(line, marks)])
        elif messages and not line.startswith(_BATCH_SEGMENTS):
            if not re.fullmatch("[A-Z][A-Z0-9]{2}", line.partition(marks[0])[0]):
                raise InputError(f"{name} has a line that is no HL7 segment: it may be a part of the one before it")
            messages[-1].append(Segment(line, marks))
    if not messages:
        raise InputError(f"{name} holds no HL7 message")
    _check_batch_counts(lines, name)
    return messages


def _check_batch_counts(lines: Sequence[str], name: str) -> None:
    """Refuses a batch whose BTS counts other messages than it has. A lost one may be a prescription's item or hold."""
    messages = 0
    for line in lines:
        stated = re.match(r"BTS.([0-9]{1,9})", line)
        if stated and int(stated[1]) != messages:
            raise InputError(f"{name}: its BTS segment counts {stated[1]} messages, and the batch has {messages}")
        messages = 0 if line.startswith(("BHS", "BTS")) else messages + line.startswith("MSH")


def _text(data: bytes, name: str) -> str:
    """The file as text. Each message names its own character set, unless the whole file is marked as Unicode."""
    encoding = json.detect_encoding(data)  # by a byte order mark or zero bytes, as for any text that begins in ASCII
    if is_unicode := encoding != "utf-8":
        data = data.decode(encoding, "replace").encode()
    messages = _MESSAGE_START.split(data)[1:]
    return "\r".join(decode_message(b"MSH" + message, name, is_unicode=is_unicode) for message in messages)


def _marks(header: str, name: str) -> str:
    """MSH-1 and MSH-2."""
    found = _MARKS.match(header)
    if not found or len(set(marks := found[1] + found[2])) < len(marks) or any(map(str.isalnum, marks)):
        raise InputError(f"{name}: the MSH segment is not valid HL7 v2")
    return marks
