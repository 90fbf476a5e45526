"""The HL7 v2 general acknowledgements (ACK) of a message, in the original and the enhanced mode."""

import re
import secrets
from contextlib import suppress
from datetime import datetime
from enum import Enum

import hl7

from rightpack.domain.errors import InputError
from rightpack.exchange.hl7.message import Segment, read_messages

_LONGEST_TEXT, _LONGEST_USER_MESSAGE = 80, 250  # of MSA-3 and ERR-8
_ECHOED = {3: 3, 4: 3, 5: 3, 6: 3, 9: 2, 10: 1, 11: 1, 12: 1}  # MSH's fields, and how many components of each
_DEFAULTS = {5: "rightpack", 11: "P", 12: "2.5.1"}
_ERROR_TABLE = "HL70357"
_UNSUPPORTED_TYPE = "200", "Unsupported message type"
_OTHER_ERROR = "207", "Application internal error"  # the table's code for all that has no other


class AcknowledgementCode(Enum):
    """MSA-1 as an application acknowledgement, and as a commit acknowledgement that is the only answer."""

    ACCEPTED = "AA", "CA"
    REFUSED = "AE", "CE"
    UNSUPPORTED = "AR", "CR"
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


def acknowledgements(header: Segment | None, answer: AcknowledgementCode, cause: str = "") -> list[bytes]:
    """The ACK messages to send: none, one or two, as MSH-15 and MSH-16 ask.

    They are in ASCII, which the sender's character set includes.
    """
    codes = _codes(answer, header.text(15), header.text(16)) if header else [answer.value[0]]
    return [
        _acknowledgement(header, answer, code, "" if code in AcknowledgementCode.ACCEPTED.value else cause)
        for code in codes
    ]


def _codes(answer: AcknowledgementCode, commit_condition: str, application_condition: str) -> list[str]:
    application, commit = answer.value
    met = ("AL", "SU" if answer is AcknowledgementCode.ACCEPTED else "ER")
    # A refusal is committed too. But where no application acknowledgement follows, only CE can tell of it.
    if application_condition in met and answer in (AcknowledgementCode.ACCEPTED, AcknowledgementCode.REFUSED):
        return ["CA", application] if commit_condition in ("AL", "SU") else [application]
    if commit_condition in met:
        return [commit]
    return [application] if application_condition in (*met, "") else []


def _acknowledgement(header: Segment | None, answer: AcknowledgementCode, code: str, cause: str) -> bytes:
    original = hl7.parse("MSH|^~\\&|")

    def escaped(text: str) -> str:
        plain = "".join(each if each.isprintable() else " " for each in text).encode("ascii", "replace").decode()
        return str(original.escape(plain))

    for field, components in _ECHOED.items():
        texts = [header.text(field, each + 1)[:200] if header else "" for each in range(components)]
        texts[0] = texts[0] or _DEFAULTS.get(field, "")
        while field != 9 and len(texts) > 1 and not texts[-1]:
            texts.pop()
        for component, text in enumerate(texts, start=1):
            original.assign_field(escaped(text), "MSH", 1, field, 1, component)
    ack = original.create_ack(code, secrets.token_hex(10))
    ack["MSH.7"] = f"{datetime.now().astimezone():%Y%m%d%H%M%S%z}"
    if header and (header.text(15) or header.text(16)):
        ack["MSH.15"] = ack["MSH.16"] = "NE"
    if cause:
        ack["MSA.3"] = escaped(cause[:_LONGEST_TEXT])
    segments = [str(segment) for segment in ack]
    if code not in AcknowledgementCode.ACCEPTED.value:
        number, meaning = _UNSUPPORTED_TYPE if answer is AcknowledgementCode.UNSUPPORTED else _OTHER_ERROR
        text = escaped(cause[:_LONGEST_USER_MESSAGE])
        is_old = re.match(r"2\.[1-4](\.|$)", ack["MSH.12"])  # ERR had only its first field then
        old, new = f"ERR|^^^{number}&{text}&{_ERROR_TABLE}", f"ERR|||{number}^{meaning}^{_ERROR_TABLE}|E||||{text}"
        segments.append(old if is_old else new)
    return "".join(f"{segment}\r" for segment in segments).encode()
