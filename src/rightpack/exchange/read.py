"""Tells the formats of order files apart by their content."""

import re

from rightpack.domain.errors import InputError
from rightpack.exchange.lists.pick_list import read_pick_list
from rightpack.orders.import_rules import NO_RULES, ImportRules
from rightpack.orders.model import RequestedOrder

MAX_FILE_MB = 20


def read_orders(data: bytes, name: str, rules: ImportRules = NO_RULES) -> list[RequestedOrder]:
    if len(data) > MAX_FILE_MB * 1_000_000:
        raise InputError(f"{name} is too large: the limit is {MAX_FILE_MB} MB")
    start = data[:1000].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe\x0b \t\r\n")
    is_xml = bool(re.match(rb"<(\?xml|!|[\w:]+[^>]*xmlns|Bundle|MedicationRequest|SupplyRequest|RDE_)", start))
    # These two libraries are slow to load, and a pick list needs neither.
    if is_xml or re.match(rb"(\[\s*)?\{", start):
        from rightpack.exchange.fhir.requests import read_fhir

        return read_fhir(data, name, rules, is_xml=is_xml)
    if re.match(rb"(MSH|FHS|BHS)[^\w\s]{4}", start):
        from rightpack.exchange.hl7.encoded_order import read_hl7

        return read_hl7(data, name, rules)
    return read_pick_list(data, name, rules)
