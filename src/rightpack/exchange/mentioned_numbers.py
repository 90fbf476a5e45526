"""The order numbers in a file that was refused. It may be damaged, so they are searched for and not parsed."""

import json
import re

from rightpack.exchange.lists.json_list import numbers_in_json
from rightpack.exchange.lists.pick_list import numbers_in_list
from rightpack.exchange.notes import halting_word
from rightpack.exchange.read import Format, format_of
from rightpack.orders.model import OrderFormat
from rightpack.tabular import is_workbook

_FHIR_SOURCES = (OrderFormat.PRESCRIPTION, OrderFormat.SUPPLY)
# In JSON and XML alike: an identifier's value, or a request that a transaction deletes or patches.
_FHIR_NUMBER = re.compile(
    r"""(?:"value"\s*:\s*"|[<:]value\s+value\s*=\s*["'](?![^>]*>\s*<(?:\w+:)?(?:unit|system|code)\b)"""
    r"""|(?:MedicationRequest|SupplyRequest)(?:/|\?identifier=(?:[^"'|]{0,200}\|)?)"""
    r"""|(?:MedicationRequest|SupplyRequest)(?:"\s*,\s*"id"\s*:\s*"|[^<>]{0,200}>\s*<id\s+value\s*=\s*["']))"""
    r"""([^"'<>]{1,100})["']"""
)
_NOT_LIVE = re.compile(r"[TD]")  # MSH-11: training or debugging


def mentioned_numbers(data: bytes, name: str) -> tuple[tuple[OrderFormat, ...], set[str]]:
    """The kinds of order that such a file can change, and all in it that may be the number of one."""
    kind = format_of(data)
    if kind is Format.LIST:
        # A quotation mark that is not closed hides all the rows after it.
        versions = {data, data if is_workbook(data) else data.replace(b'"', b" ")}
        return (OrderFormat.PICK_LIST,), {number for each in versions for number in numbers_in_list(each, name)}
    text = data.decode(json.detect_encoding(data), "replace")
    if kind is Format.HL7:
        return (OrderFormat.HL7,), _hl7_numbers(text)
    numbers = {number.strip() for number in _FHIR_NUMBER.findall(text)}
    if kind is Format.JSON_LIST:  # or FHIR that was cut short before its resourceType
        return (OrderFormat.PICK_LIST, *_FHIR_SOURCES), numbers | numbers_in_json(text)
    return _FHIR_SOURCES, numbers


def may_be_a_slip(data: bytes, cause: str) -> bool:
    """Whether it is a list whose refusal speaks of no stop. The order's earlier list may then be sent again."""
    return format_of(data) is Format.LIST and not halting_word(cause)


def _hl7_numbers(text: str) -> set[str]:
    """ORC-2 to ORC-4 of each live message, whatever its type."""
    numbers, is_live = set[str](), True
    for name, mark, rest in re.findall(r"\b(MSH|ORC)([^\w\s])([^\r\n]*)", text):
        fields = [re.split(r"[\^~&]", field)[0].strip() for field in rest.split(mark)]
        if name == "MSH":
            is_live = not any(map(_NOT_LIVE.fullmatch, fields[9:10]))
        elif is_live:
            numbers.update(filter(None, fields[1:4]))
    return numbers
