"""HL7 v2 RDE^O11, the pharmacy's encoded order. Segments about the patient are never parsed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from hl7apy.exceptions import HL7apyException
from hl7apy.parser import get_message_info

from rightpack.domain.errors import InputError
from rightpack.orders.grouping import Filed, group_requests
from rightpack.orders.model import Identifier, Naming, Request, RequestedOrder, Source
from rightpack.orders.periods import validity
from rightpack.orders.quantities import agreed_unit, known_unit, whole_quantity

# ORC-1 is table 0119 and ORC-5 is table 0038.
_ACTIVE_CONTROLS = ("NW", "OK", "XO", "XX", "XR", "RO", "RL", "OE", "OR", "SC", "RF")
_CANCELLING_CONTROLS = ("CA", "OC", "CR", "DC", "OD", "DR", "RP", "RQ", "RU")
_ACTIVE_STATUSES = ("", "IP", "SC")
_CANCELLED_STATUSES = ("CA", "DC", "RP")
_NAMINGS = {"GTIN": Naming.GTIN, "SCT": Naming.CONCEPT, "SNM": Naming.CONCEPT, "RXNORM": Naming.CONCEPT}
_CLASS_SYSTEMS = ("WC", "ATC")
_ESCAPES = {"F": "FIELD", "S": "COMPONENT", "T": "SUBCOMPONENT", "R": "REPETITION", "E": "ESCAPE"}


@dataclass(frozen=True, slots=True)
class _Segment:
    fields: Sequence[str]
    marks: Mapping[str, str]

    def text(self, field: int, component: int = 1) -> str:
        """Of the field's first repetition. Positions are the same in every version, from 2.3 on."""
        value = self.fields[field] if field < len(self.fields) else ""
        components = value.split(self.marks["REPETITION"])[0].split(self.marks["COMPONENT"])
        value = components[component - 1].split(self.marks["SUBCOMPONENT"])[0] if component <= len(components) else ""
        escape = re.escape(self.marks["ESCAPE"])
        value = re.sub(f"{escape}([FSTRE]){escape}", lambda found: self.marks[_ESCAPES[found[1]]], value).strip()
        return "" if value == '""' else value


def read_hl7(data: bytes, name: str) -> list[RequestedOrder]:
    """One message or several, in the order given: a later one about the same request changes it."""
    # Only codes and numbers are read, so names in another character set do no harm.
    lines = [line.strip("\x0b\x1c \t") for line in re.split(r"[\r\n]+", data.decode("utf-8-sig", "replace"))]
    messages: list[list[str]] = []
    for line in lines:
        if line.startswith("MSH"):
            messages.append([])
        if messages:
            messages[-1].append(line)
    if not messages:
        raise InputError(f"{name} holds no HL7 message")
    return [order for message in messages for order in group_requests(_read_message(message, name))]


def _read_message(lines: list[str], name: str) -> Iterator[Filed]:
    try:
        marks, _, _ = get_message_info(lines[0])
    except (HL7apyException, IndexError):
        raise InputError(f"{name}: the MSH segment is not valid HL7 v2") from None
    header = _Segment(["", *lines[0].split(marks["FIELD"])], marks)  # MSH-1 is the separator itself
    if (header.text(9), header.text(9, 2)) not in (("RDE", "O11"), ("RDE", "O01")):
        raise InputError(f"{name} holds a message of type {header.text(9)[:3]}^{header.text(9, 2)[:3]}, not RDE^O11")
    if sum(line.startswith("PID") for line in lines) > 1:
        raise InputError(f"{name}: a message is about several patients")

    groups: list[list[_Segment]] = []
    for line in lines:
        if line.startswith("ORC"):
            groups.append([])
        if line[:3] in ("ORC", "RXO", "RXE", "RXC", "TQ1"):
            if not groups:
                raise InputError(f"{name}: no ORC segment comes before the {line[:3]}")
            groups[-1].append(_Segment(line.split(marks["FIELD"]), marks))
    if not groups:
        raise InputError(f"{name}: a message has no ORC segment")
    for position, segments in enumerate(groups, start=1):
        orc = segments[0]
        numbered = 2 if orc.text(2) else 3
        request = Request(f"ORC {position}", orc.text(numbered))
        try:
            request = _request(request, segments)
        except InputError as error:
            cancelled = orc.text(1) in _CANCELLING_CONTROLS or orc.text(5) in _CANCELLED_STATUSES
            request = replace(request, refusal=str(error), cancelled=cancelled, fulfilled=orc.text(5) == "CM")
        issuer = orc.text(4 if orc.text(4) else numbered, 2)
        yield Filed(request, Source.HL7, orc.text(4) or None, "the message's patient", issuer or None)


def _request(request: Request, segments: Sequence[_Segment]) -> Request:
    orc = segments[0]
    if orc.text(1) not in _ACTIVE_CONTROLS:
        raise InputError(f"its order control (ORC-1) is {orc.text(1) or 'missing'}, not an active order")
    if orc.text(5) not in _ACTIVE_STATUSES:
        raise InputError(f"its status (ORC-5) is {orc.text(5)}, not active")
    names = [segment.fields[0] for segment in segments]
    if names.count("RXE") != 1:
        raise InputError(f"it has {names.count('RXE')} RXE segments, and must have one")
    rxe, *encoded = segments[names.index("RXE") :]

    identifiers = _identifiers(rxe, 2)
    if not rxe.text(10):
        raise InputError("the quantity to dispense (RXE-10) is missing")
    quantity, unit = _amount(rxe.text(10)), agreed_unit(rxe.text(11), rxe.text(11, 2))
    if "RXO" in names:
        identifiers = _agree_with_request(segments[names.index("RXO")], identifiers, quantity, unit)
    codes = {identifier.value for identifier in identifiers}
    if any(segment.fields[0] == "RXC" and segment.text(2) not in codes for segment in encoded):
        raise InputError("it is a mixture of components (RXC), not a pack")

    # The timing says when doses are given. Packs are prepared before it starts, but never after it ends.
    ends = [each.text(8) for each in encoded if each.fields[0] == "TQ1"] or [rxe.text(1, 5) or orc.text(7, 5)]
    end = max(ends) if all(ends) else None
    return replace(request, identifiers=identifiers, quantity=quantity, unit=unit, validity=validity(orc.text(15), end))


def _agree_with_request(
    rxo: _Segment, encoded: tuple[Identifier, ...], quantity: int, unit: str
) -> tuple[Identifier, ...]:
    """RXO is what the prescriber asked for. Where its code differs from the pharmacy's, both must fit one product."""
    asked = _identifiers(rxo, 1)
    if asked and encoded and not {each.value for each in asked} & {each.value for each in encoded}:
        if asked[0].system == encoded[0].system and asked[0].naming is not Naming.CONCEPT:
            raise InputError(f"it contradicts itself: RXO-1 names {asked[0].value} and RXE-2 names {encoded[0].value}")
        encoded = (replace(encoded[0], optional=False), *encoded[1:], replace(asked[0], optional=False))
    same_unit = known_unit(agreed_unit(rxo.text(12), rxo.text(12, 2))) == known_unit(unit) or not rxo.text(12)
    if rxo.text(11) and same_unit and _amount(rxo.text(11)) != quantity:
        raise InputError(f"it contradicts itself: RXO-11 asks for {rxo.text(11)} and RXE-10 for {quantity}")
    return encoded


def _identifiers(segment: _Segment, field: int) -> tuple[Identifier, ...]:
    """A coded element holds a code and perhaps its translation, each followed by its text and its system."""
    return tuple(
        Identifier(_NAMINGS.get(system, Naming.CODE), code, system, optional=system not in ("GTIN", "NDC"))
        for first in (1, 4)
        if (code := segment.text(field, first))
        and (system := segment.text(field, first + 2).upper()) not in _CLASS_SYSTEMS
    )


def _amount(text: str) -> int:
    if not re.fullmatch(r"[+-]?[0-9]{1,16}(\.[0-9]{0,16})?", text):
        raise InputError(f"the quantity {text[:20]!r} is not a number")
    return whole_quantity(Decimal(text))
