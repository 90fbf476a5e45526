"""The HL7 v2 general acknowledgement (ACK) of a message."""

import re
import secrets
from contextlib import suppress
from datetime import datetime
from enum import Enum

from rightpack.domain.errors import InputError
from rightpack.exchange.hl7.message import Segment, read_messages

_ESCAPES = {ord(mark): f"\\{letter}\\" for mark, letter in zip("|^&~\\", "FSTRE", strict=True)}
_LONGEST_TEXT, _LONGEST_USER_MESSAGE = 80, 250  # of MSA-3 and ERR-8
_ERROR_CODE = ("207", "Application internal error", "HL70357")  # the table's code for all that has no other


class Answer(Enum):
    """MSA-1 as an application acknowledgement, and as a commit acknowledgement."""

    ACCEPTED = "AA", "CA"
    REFUSED = "AE", "CE"
    NOT_STORED = "AR", "CE"


def header_of(message: bytes) -> Segment | None:
    """Its MSH segment, if it begins with one that can be read."""
    if line := re.match(rb"MSH([^\r\n])[^\r\n]{0,4000}", message):
        # A message in a character set that cannot be read still needs an answer under its own control id.
        before_character_set = line[1].join(line[0].split(line[1])[:17])
        for header in (line[0], before_character_set):
            with suppress(InputError):
                return read_messages(header, "the message")[0][0]
    return None


def acknowledgement(header: Segment | None, answer: Answer, cause: str = "") -> bytes | None:
    """In ASCII, which the sender's character set includes. None if MSH-15 and MSH-16 ask for no answer."""

    def echoed(field: int, components: int = 1) -> str:
        texts = [header.text(field, each + 1)[:200] for each in range(components)] if header else []
        return "^".join(map(_escaped, texts)).rstrip("^")

    code = _code(answer, echoed(15), echoed(16))
    if code is None:
        return None
    version = echoed(12) or "2.5.1"
    route = [echoed(5, 3) or "rightpack", echoed(6, 3), echoed(3, 3), echoed(4, 3)]
    event, now = _escaped(header.text(9, 2)[:3]) if header else "", f"{datetime.now().astimezone():%Y%m%d%H%M%S%z}"
    segments = [
        ["MSH", "^~\\&", *route, now, "", f"ACK^{event}^ACK", secrets.token_hex(10), echoed(11) or "P", version],
        ["MSA", code, echoed(10), *([_escaped(cause[:_LONGEST_TEXT])] if cause else [])],
    ]
    if answer is not Answer.ACCEPTED:
        number, _, table = _ERROR_CODE
        text = _escaped(cause[:_LONGEST_USER_MESSAGE])
        if re.match(r"2\.[1-4](\.|$)", version):  # ERR had only its first field then
            segments.append(["ERR", f"^^^{number}&{text}&{table}"])
        else:
            segments.append(["ERR", "", "", "^".join(_ERROR_CODE), "E", "", "", "", text])
    return "".join("|".join(fields) + "\r" for fields in segments).encode("ascii", "replace")


def _code(answer: Answer, commit_condition: str, application_condition: str) -> str | None:
    application, commit = answer.value
    met = ("AL", "SU" if answer is Answer.ACCEPTED else "ER")
    if commit_condition in met:
        return commit
    return application if application_condition in (*met, "") else None


def _escaped(text: str) -> str:
    return "".join(each if each.isprintable() else " " for each in text).translate(_ESCAPES)
