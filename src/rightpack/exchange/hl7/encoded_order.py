"""HL7 v2 RDE^O11, the pharmacy's encoded order. Of the patient only the id is read, to tell two patients apart."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import takewhile

from rightpack.domain.errors import InputError
from rightpack.exchange.grouping import Filed
from rightpack.exchange.hl7.charsets import is_japanese
from rightpack.exchange.hl7.message import Segment, read_messages
from rightpack.exchange.hl7.prescriptions import OrderGroup, group_items
from rightpack.exchange.notes import refuse_unread_notes
from rightpack.exchange.periods import moment, validity
from rightpack.orders.coding_systems import coded
from rightpack.orders.import_rules import HOW_TO_IGNORE, ImportRules, UnreadError, UnreadPart, unread_parts
from rightpack.orders.model import Identifier, Naming, OrderFormat, Request, RequestedOrder, Stage, VersionStamp
from rightpack.orders.quantities import agreed_unit, amounts_agree, stated_amount, stated_pack_size
from rightpack.orders.revise import MOST_LINES

# ORC-1 is table 0119 and ORC-5 is table 0038.
_STAGES = {"NW": Stage.FIRST, "OK": Stage.FIRST, "RL": Stage.RELEASE, "OE": Stage.RELEASE, "OR": Stage.RELEASE}
_ACTIVE_CONTROLS = (*_STAGES, "XO", "XX", "XR", "RO", "SC", "RF")
_CANCELLING_CONTROLS = ("CA", "OC", "CR", "DC", "OD", "DR", "RP", "RQ", "RU")
_ACTIVE_STATUSES = ("", "IP", "SC")
_CANCELLED_STATUSES = ("CA", "DC", "RP")
# What RXE-9 says was substituted (table 0167), and what RXO-9 must then allow (table 0161).
_SUBSTITUTIONS = {"G": ("G", "T"), "T": ("T",)}
_SUBSTITUTION_BANS = ("1", "7")  # in RXE-9
_PRESCRIPTION_CLASSES = "MR9P"  # Japanese codes in RXE-21, such as "for an outpatient"
_SEGMENTS_NAMED = 20
_ORDER_SEGMENTS = ("ORC", "RXO", "RXE", "RXC", "TQ1")
# The other segments of an RDE^O11, which are about the patient, the dosing, the people and the bill.
_OTHER_SEGMENTS = "MSH SFT UAC NTE PID PD1 NK1 PRT ROL ARV PV1 PV2 IN1 IN2 IN3 GT1 AL1 DG1 TQ2 RXR CDO OBX FT1 BLG CTI"


def read_hl7(data: bytes, name: str, rules: ImportRules) -> list[RequestedOrder]:
    """One message or several. A later version of a request changes it."""
    return [order for message in read_messages(data, name) for order in _read_message(message, name, rules)]


def is_encoded_order(header: Segment) -> bool:
    return header.text(9) == "RDE" and header.text(9, 2) in ("O11", "O01")


def _read_message(message: Sequence[Segment], name: str, rules: ImportRules) -> list[RequestedOrder]:
    header = message[0]
    if not is_encoded_order(header):
        raise InputError(f"{name} holds a message of type {header.text(9)[:3]}^{header.text(9, 2)[:3]}, not RDE^O11")
    patients = [segment for segment in message if segment.name == "PID"]
    if len(patients) > 1:
        raise InputError(f"{name}: a message is about several patients")

    groups: list[list[Segment]] = []
    for segment in message:
        if segment.name == "ORC":
            groups.append([])
        if segment.name in _ORDER_SEGMENTS and not groups:
            raise InputError(f"{name}: no ORC segment comes before the {segment.name}")
        if groups:
            groups[-1].append(segment)
    if not groups:
        raise InputError(f"{name}: a message has no ORC segment")
    if len(groups) > MOST_LINES:
        raise InputError(f"{name}: a message has more than {MOST_LINES:,} lines")
    patient, items = _patient_ids(patients[0]) if patients else (), []
    patient_name = f"{patients[0].text(5)} {patients[0].text(5, 2)}" if patients else ""
    unread = _unread(message, patient_name, rules)
    stamp = VersionStamp(None, (moment(header.text(7)),), header.text(10)[:200])
    for position, segments in enumerate(groups, start=1):
        request = _request(_numbered(segments[0], stamp, position), segments, unread, patient_name, rules)
        group = segments[0].text(4) or None
        filed = Filed(request, OrderFormat.HL7, group, _namespace(segments[0], 4), "the message's patient", patient)
        items.append(OrderGroup(filed, next((each.text(2) for each in segments if each.name == "RXE"), "")))
    orders = group_items(items, is_japanese(header.texts(18)) or header.text(17) == "JPN")
    if header.text(11) not in ("P", "") or header.text(11, 2) not in ("T", ""):
        fault = "it is not a live order: MSH-11 marks it as training, debugging, an archive or a reload"
        return [replace(order, fault=fault, is_live=False) for order in orders]
    return orders


def _patient_ids(pid: Segment) -> tuple[str, ...]:
    ids = [(pid.text(3, 1, each), pid.text(3, 4, each)) for each in range(pid.repetitions(3))]
    found = [f"{authority}|{number}" for number, authority in ids if number]
    return tuple(found or filter(None, [pid.text(2) or f"{pid.text(5)}{pid.text(5, 2)}{pid.text(7)}"]))


def _namespace(orc: Segment, field: int) -> str | None:
    return orc.text(field, 2) or orc.text(field, 3) or None


def _numbered(orc: Segment, of_message: VersionStamp, position: int) -> Request:
    """An empty request with the ORC's numbers.

    The placer's names it, but a later message may give only the filler's.
    """
    field, filler = 2 if orc.text(2) else 3, f"filler {_namespace(orc, 3) or ''}|{orc.text(3)}"
    times = (moment(orc.text(9)), *of_message.times)
    return Request(
        f"ORC {position}",
        orc.text(field),
        issuer=_namespace(orc, field),
        key=filler if field == 3 else "",
        aliases=(filler,) if orc.text(2) and orc.text(3) else (),
        stamp=VersionStamp(None, times, of_message.message_id, _STAGES.get(orc.text(1), Stage.CHANGE)),
    )


def _request(
    request: Request, segments: Sequence[Segment], unread: InputError | None, patient_name: str, rules: ImportRules
) -> Request:
    control, status = segments[0].text(1), segments[0].text(5)
    cancelled = control in _CANCELLING_CONTROLS or status in _CANCELLED_STATUSES
    stopped = replace(request, stops=True, cancelled=cancelled, fulfilled=status == "CM")
    if control not in _ACTIVE_CONTROLS:
        return replace(stopped, refusal=f"its order control (ORC-1) is {control[:8] or 'missing'}, not an active order")
    if status not in _ACTIVE_STATUSES:
        return replace(stopped, refusal=f"its status (ORC-5) is {status[:8]}, not active")
    if unread:
        return replace(request, refusal=str(unread), unread=unread_parts(unread))
    try:
        _refuse_unread_fields(segments)
        encoded = _encoded(request, segments, rules)
        _refuse_unread_notes(segments, patient_name, rules)
        return encoded
    except InputError as error:
        return replace(request, refusal=str(error), unread=unread_parts(error))


def _unread(message: Sequence[Segment], patient_name: str, rules: ImportRules) -> InputError | None:
    """What was not read and could change any of the message's requests."""
    names = dict.fromkeys(segment.name for segment in message)
    if names.keys() & {"DSC", "ADD"} or message[0].text(14):
        return InputError("it is one part of a message that was split")
    known = (*_ORDER_SEGMENTS, *_OTHER_SEGMENTS.split())
    if unread := [name for name in names if name not in known and not rules.ignores(name)][:_SEGMENTS_NAMED]:
        cause = (
            f"its message has a {', a '.join(unread)} segment, which is not read: {HOW_TO_IGNORE} {' '.join(unread)}"
        )
        return UnreadError(cause, tuple(UnreadPart(name, f"the {name} segment") for name in unread))
    try:
        _refuse_unread_notes(list(takewhile(lambda each: each.name != "ORC", message)), patient_name, rules)
    except InputError as error:
        return error
    return None


def _refuse_unread_notes(segments: Sequence[Segment], patient_name: str, rules: ImportRules) -> None:
    """Comments, and what is addressed to the pharmacy. Directions for taking the medicine are neither."""
    for place, name, field, codes in (
        ("NTE", "NTE", 3, ""),
        ("RXO-6", "RXO", 6, ""),
        ("RXE-21", "RXE", 21, _PRESCRIPTION_CLASSES),
    ):
        notes = [each.free_text(field, but_system=codes) for each in segments if each.name == name]
        refuse_unread_notes([" ".join(notes)], place, patient_name, rules)


def _refuse_unread_fields(segments: Sequence[Segment]) -> None:
    names = [segment.name for segment in segments]
    if names.count("RXE") != 1 or names.count("RXO") > 1:
        raise InputError(
            f"it has {names.count('RXE')} RXE and {names.count('RXO')} RXO segments, and must have one RXE"
        )
    orc, rxe = segments[0], segments[names.index("RXE")]
    for segment, field, is_plain in (
        (orc, 1, True),
        (orc, 5, True),
        (rxe, 2, False),
        (rxe, 10, True),
        (rxe, 11, False),
    ):
        segment.require_single(field, is_plain=is_plain)
    if orc.text(25) or orc.text(25, 2):
        raise InputError("it has a status modifier (ORC-25), which may change its meaning")
    if rxe.text(20) == "Y":
        raise InputError("it is marked as needing human review (RXE-20)")


def _encoded(request: Request, segments: Sequence[Segment], rules: ImportRules) -> Request:
    orc, names = segments[0], [segment.name for segment in segments]
    rxe, *encoded = segments[names.index("RXE") :]
    identifiers = _identifiers(rxe, 2, rules)
    if not rxe.text(10):
        raise InputError("the quantity to dispense (RXE-10) is missing")
    quantity, unit = stated_amount(_number(rxe.text(10)), _unit(rxe, 11))
    descriptions = [rxe.text(2, 2), rxe.text(2, 5), f"{rxe.text(25)} {rxe.text(26)}"]
    no_substitute = rxe.text(9) in _SUBSTITUTION_BANS
    substitute_for: tuple[Identifier, ...] = ()
    if "RXO" in names:
        rxo = segments[names.index("RXO")]
        no_substitute |= rxo.text(9) == "N"
        is_substituted = rxo.text(9) in _SUBSTITUTIONS.get(rxe.text(9), ())
        if not is_substituted:
            identifiers = _agree_on_product(_identifiers(rxo, 1, rules), identifiers)
        elif rxe.text(9) == "G":  # a generic has the strength that was asked for
            substitute_for = _identifiers(rxo, 1, rules)
        if not (is_substituted and rxe.text(9) == "T"):
            descriptions += [rxo.text(1, 2), f"{rxo.text(18)} {rxo.text(19)}"]
        _agree_on_amount(rxo, rxe, (quantity, unit))
    codes = {identifier.value for identifier in identifiers}
    if any(segment.name == "RXC" and segment.text(2) not in codes for segment in encoded):
        raise InputError("it is a mixture of components (RXC), not a pack")

    pack_size, pack_measure = stated_pack_size(_number(rxe.text(28)), _unit(rxe, 29)) if rxe.text(28) else (None, None)
    return replace(
        request,
        identifiers=identifiers,
        quantity=quantity,
        unit=unit,
        validity=validity(
            orc.text(15), _end(encoded, rxe.text(1, 5)) or _end(segments[: names.index("RXE")], orc.text(7, 5))
        ),
        descriptions=tuple(descriptions),
        no_substitute=no_substitute,
        repeats=_repeats(rxe),
        pack_size=pack_size,
        pack_measure=pack_measure,
        substitute_for=substitute_for,
    )


def _end(segments: Sequence[Segment], in_older_versions: str) -> str:
    """When the last dose is given. Packs are prepared before the timing starts, but never after it ends."""
    ends = [each.text(8) for each in segments if each.name == "TQ1"]
    return max(ends) if ends and all(ends) else in_older_versions


def _repeats(rxe: Segment) -> int | None:
    """RXE-12 gives the refills in all, and RXE-16 those that remain."""
    counts = [re.fullmatch(r"([0-9]{1,9})(\.0*)?", rxe.text(field)) for field in (12, 16) if rxe.text(field)]
    if not all(counts):
        raise InputError("its number of refills (RXE-12 or RXE-16) is not a whole number")
    return min((int(count[1]) for count in counts if count), default=None)


def _agree_on_product(asked: tuple[Identifier, ...], encoded: tuple[Identifier, ...]) -> tuple[Identifier, ...]:
    """The product's identifiers. Where the prescriber's (RXO) differ from the pharmacy's, both must fit one product."""
    if not asked or not encoded or {(a.value, a.naming) for a in asked} & {(e.value, e.naming) for e in encoded}:
        return encoded
    if asked[0].system == encoded[0].system and asked[0].naming is not Naming.CONCEPT:
        raise InputError(f"it contradicts itself: RXO-1 names {asked[0].value} and RXE-2 names {encoded[0].value}")
    return replace(encoded[0], optional=False), *encoded[1:], replace(asked[0], optional=False)


def _agree_on_amount(rxo: Segment, rxe: Segment, encoded: tuple[int, str]) -> None:
    if rxo.text(11):
        asked = stated_amount(_number(rxo.text(11)), _unit(rxo, 12) or _unit(rxe, 11))
        if amounts_agree(asked, encoded) is False:
            raise InputError(f"it contradicts itself: RXO-11 asks for {rxo.text(11)} and RXE-10 for {rxe.text(10)}")


def _identifiers(segment: Segment, field: int, rules: ImportRules) -> tuple[Identifier, ...]:
    """The identifiers in a coded element: a code and up to two translations, each followed by its text and system."""
    codes = ((segment.text(field, first), segment.text(field, first + 2).upper()) for first in (1, 4, 10))
    return tuple(filter(None, (coded(code, system, rules) for code, system in codes if code)))


def _unit(segment: Segment, field: int) -> str:
    return agreed_unit(segment.text(field), segment.text(field, 2))


def _number(text: str) -> Decimal:
    if not re.fullmatch(r"[+-]?([0-9]{1,16}(\.[0-9]{0,16})?|\.[0-9]{1,16})", text):
        raise InputError(f"the quantity {text[:20]!r} is not a number")
    return Decimal(text)
