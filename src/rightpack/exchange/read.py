"""Tells the formats of order files apart by their content."""

import hashlib
import re
from dataclasses import replace
from datetime import datetime
from enum import Enum, auto

from rightpack.domain.errors import InputError
from rightpack.exchange.lists.json_list import read_json_list
from rightpack.exchange.lists.pick_list import read_pick_list
from rightpack.orders.import_rules import NO_RULES, ImportRules
from rightpack.orders.model import RequestedOrder

MAX_FILE_MB = 20


class Format(Enum):
    LIST = auto()
    JSON_LIST = auto()
    FHIR_JSON = auto()
    FHIR_XML = auto()
    HL7 = auto()


def format_of(data: bytes) -> Format:
    start = data[:1000].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe\x0b \t\r\n")
    if re.match(rb"<(\?xml|!|[\w:]+[^>]*xmlns|Bundle|MedicationRequest|SupplyRequest|RDE_)", start):
        return Format.FHIR_XML
    if re.match(rb"(\[\s*)?\{", start):
        return Format.FHIR_JSON if b'"resourceType"' in data.replace(b"\0", b"") else Format.JSON_LIST
    return Format.HL7 if re.match(rb"(MSH|FHS|BHS)[^\w\s]{4}", start) else Format.LIST


def read_orders(
    data: bytes, name: str, rules: ImportRules = NO_RULES, saved_at: datetime | None = None
) -> list[RequestedOrder]:
    """The orders in a file of any format. `saved_at` is when it was last written, if that is known."""
    if len(data) > MAX_FILE_MB * 1_000_000:
        raise InputError(f"{name} is too large: the limit is {MAX_FILE_MB} MB")
    digest = hashlib.sha256(data).hexdigest()
    return [replace(each, saved_at=saved_at, file_sha256=digest) for each in _read(data, name, rules)]


def _read(data: bytes, name: str, rules: ImportRules) -> list[RequestedOrder]:
    kind = format_of(data)
    if kind is Format.LIST:
        return read_pick_list(data, name, rules)
    if kind is Format.JSON_LIST:
        return read_json_list(data, name, rules)
    # These two libraries are slow to load, and a pick list needs neither.
    if kind is Format.HL7:
        from rightpack.exchange.hl7.encoded_order import read_hl7

        return read_hl7(data, name, rules)
    from rightpack.exchange.fhir.requests import read_fhir

    return read_fhir(data, name, rules, is_xml=kind is Format.FHIR_XML)
