"""HL7 v2 messages as segments and fields. Positions are the same in every version, from 2.3 on."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hl7apy.exceptions import HL7apyException
from hl7apy.parser import get_message_info

from rightpack.domain.errors import InputError
from rightpack.exchange.hl7.charsets import decode_message

_ESCAPES = {"F": "FIELD", "S": "COMPONENT", "T": "SUBCOMPONENT", "R": "REPETITION", "E": "ESCAPE"}
_MESSAGE_START = re.compile(rb"(?:\A|[\r\n\x0b])(?:[\x1c\x1a \t]|\xef\xbb\xbf){0,100}MSH")
_BATCH_SEGMENTS = ("FHS", "BHS", "BTS", "FTS")


@dataclass(frozen=True, slots=True)
class Segment:
    name: str
    fields: Sequence[str]
    marks: Mapping[str, str]

    def text(self, field: int, component: int = 1, repetition: int = 0) -> str:
        components = self._repetitions(field)[repetition].split(self.marks["COMPONENT"])
        value = components[component - 1].split(self.marks["SUBCOMPONENT"])[0] if component <= len(components) else ""
        escape = re.escape(self.marks["ESCAPE"])
        value = re.sub(f"{escape}([FSTRE]){escape}", lambda found: self.marks[_ESCAPES[found[1]]], value).strip()
        return "" if value == '""' else value

    def texts(self, field: int) -> list[str]:
        """Its first component, in each repetition."""
        return [each.split(self.marks["COMPONENT"])[0] for each in self._repetitions(field)]

    def free_text(self, field: int, but_system: str = "") -> str:
        """All that the field holds, but for the repetitions that are codes of that system."""
        values = (each.split(self.marks["COMPONENT"]) for each in self._repetitions(field))
        text = " ".join(part for parts in values if not but_system or parts[2:] != [but_system] for part in parts)
        return text.replace(f"{self.marks['ESCAPE']}.br{self.marks['ESCAPE']}", " ")

    def repetitions(self, field: int) -> int:
        return len(self._repetitions(field))

    def require_single(self, field: int, *, is_plain: bool = False) -> None:
        """Reading only the first of several values would pass over the others. A plain field has no components."""
        first, *others = self._repetitions(field)
        marks = self.marks["COMPONENT"] + self.marks["SUBCOMPONENT"]
        if any(others) or (is_plain and any(mark in first.rstrip(marks) for mark in marks)):
            raise InputError(f"{self.name}-{field} holds several values")

    def _repetitions(self, field: int) -> list[str]:
        return (self.fields[field] if field < len(self.fields) else "").split(self.marks["REPETITION"])


def read_messages(data: bytes, name: str) -> list[list[Segment]]:
    lines = [line.strip("\x0b\x1c\x1a\ufeff \t") for line in re.split(r"[\r\n]+", _text(data, name))]
    messages: list[list[Segment]] = []
    for line in filter(None, lines):
        if line.startswith("MSH"):
            marks = _marks(line, name)
            messages.append([Segment("MSH", ["", *line.split(marks["FIELD"])], marks)])  # MSH-1 is the separator itself
        elif messages and not line.startswith(_BATCH_SEGMENTS):
            fields = line.split(messages[-1][0].marks["FIELD"])
            if not re.fullmatch("[A-Z][A-Z0-9]{2}", fields[0]):
                raise InputError(f"{name} has a line that is no HL7 segment: it may be a part of the one before it")
            messages[-1].append(Segment(fields[0], fields, messages[-1][0].marks))
    if not messages:
        raise InputError(f"{name} holds no HL7 message")
    _check_batch_counts(lines, name)
    return messages


def _check_batch_counts(lines: Sequence[str], name: str) -> None:
    """A message that was lost may be an item of a prescription, or its hold."""
    messages = 0
    for line in lines:
        stated = re.match(r"BTS.([0-9]{1,9})", line)
        if stated and int(stated[1]) != messages:
            raise InputError(f"{name}: its BTS segment counts {stated[1]} messages, and the batch has {messages}")
        messages = 0 if line.startswith(("BHS", "BTS")) else messages + line.startswith("MSH")


def _text(data: bytes, name: str) -> str:
    """Each message names its own character set, unless the whole file is marked as Unicode."""
    encoding = json.detect_encoding(data)  # by a byte order mark or zero bytes, as for any text that begins in ASCII
    if is_unicode := encoding != "utf-8":
        data = data.decode(encoding, "replace").encode()
    messages = _MESSAGE_START.split(data)[1:]
    return "\r".join(decode_message(b"MSH" + message, name, is_unicode=is_unicode) for message in messages)


def _marks(header: str, name: str) -> Mapping[str, str]:
    try:
        marks: Mapping[str, str] = get_message_info(header)[0]
    except (HL7apyException, IndexError):
        raise InputError(f"{name}: the MSH segment is not valid HL7 v2") from None
    return marks
