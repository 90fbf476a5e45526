"""Damaged input for each parser that we wrote: it is read or refused, and never crashes.

RIGHTPACK_TEST_FUZZ_ROUNDS sets how many of each are tried.
"""

import json
import os
import random
from collections import Counter
from datetime import UTC, datetime

import pytest

from rightpack.checking.batch import Said, batch_of
from rightpack.codes.parse import parse_scan, parse_symbol
from rightpack.codes.scanner import TEST_TEXT, learn_scanner
from rightpack.domain.errors import InputError
from rightpack.exchange.lists.recall_list import read_recall_list
from rightpack.exchange.read import read_orders
from rightpack.orders.products import Products
from rightpack.orders.revise import revise
from rightpack.store.engine.serialise import as_json
from rightpack.store.orders.orders import read_order
from tests.orders.bench import GTIN_A20, REFERENCES
from tests.orders.messages import as_xml, bundle, concept, e_rezept, japanese, prescription, rde

ROUNDS = int(os.environ.get("RIGHTPACK_TEST_FUZZ_ROUNDS", "1500"))
PRODUCTS, NOW = Products(REFERENCES.values()), datetime(2025, 6, 15, tzinfo=UTC)
PIECES = [*'0123456789Az|^~&\\,;"()[]{}<>-./%# \t\r\n\x00\x1d\x1e\xdf\u0663\uff11', "17", "10", "21", "7003", "9" * 30]
JSON_VALUES = [
    None,
    True,
    0,
    -1,
    1.5,
    1e300,
    "",
    "x",
    "\0",
    "#m",
    "0000-00",
    [],
    [None],
    [[]],
    ["x"],
    {},
    [{}],
    {"x": 1},
]
PRESCRIPTION = prescription(
    medicationCodeableConcept=None,
    medicationReference={"reference": "Medication/m", "display": "Alpha 20 mg"},
    groupIdentifier={"system": "urn:a", "value": "G"},
    meta={"versionId": "1", "lastUpdated": "2025-01-01T10:00:00.5+01:00", "tag": [{"code": "x"}]},
    substitution={"allowedCodeableConcept": concept("G")},
    dispense={"validityPeriod": {"end": "2030"}, "initialFill": {"quantity": {"value": 30, "unit": "TAB"}}},
)
MEDICATION = {"resourceType": "Medication", "id": "m", "code": concept("A20"), "amount": {"numerator": {"value": 30}}}


def damaged(rng, text):
    for _ in range(rng.randint(1, 3)):
        at, length = rng.randrange(len(text) + 1), rng.choice([0, 0, 1, 1, 2, 8])
        text = text[:at] + rng.choice([*PIECES, "", "", text[at - 6 : at]]) + text[at + length :]
    return text


def damaged_json(rng, text):
    document = json.loads(text)
    places, queue = [], [document]
    for each in queue:
        names = list(each) if isinstance(each, dict) else range(len(each)) if isinstance(each, list) else ()
        places += [(each, name) for name in names]
        queue += [each[name] for name in names]
    holder, name = rng.choice(places)
    holder[name] = rng.choice([*JSON_VALUES, damaged(rng, str(holder[name]))])
    return json.dumps(document)


def read_scan(text):
    for code in filter(None, (parse_symbol(text, "QRCode", is_gs1=True), parse_scan(text))):
        assert bool(batch_of([code], Said()).doubts) == bool(code.problem)


def read_scanner_test(text):
    assert learn_scanner(text).restore(f"01{GTIN_A20}") != ""


def read_order_file(text):
    for requested in read_orders(text.encode(), "order"):
        order = revise(None, "O", requested, PRODUCTS, NOW).order
        assert order.lines or order.refusals
        assert revise(read_order(as_json(order)), "O", requested, PRODUCTS, NOW).order == order


def read_recalls(text):
    read = read_recall_list(text.encode(), "recalls", PRODUCTS)
    assert read.notices or read.refused


SAMPLES = {
    "GS1": (read_scan, damaged, f"]d201{GTIN_A20}1749123110AB7\x1d21X9\x1d70033001011200"),
    "GS1 run together": (read_scan, damaged, f"01{GTIN_A20}10A2130179121100917491231"),
    "GS1 in brackets": (read_scan, damaged, f"(01){GTIN_A20}(17)491231(30)12(3103)000250"),
    "Digital Link": (read_scan, damaged, f"https://example.org/01/{GTIN_A20}/10/A%2F7?17=491231&x=1"),
    "PPN": (read_scan, damaged, "[)>\x1e06\x1d9N111234567842\x1d1TAB7\x1dD491200\x1dSX9\x1dQ1\x1e\x04"),
    "scanner test": (read_scanner_test, damaged, f"]d2{TEST_TEXT}"),
    "pick list": (read_order_file, damaged, f"Picks\ngtin,qty,unit,name,notes\n{GTIN_A20},2,packs,Alpha 20 mg,ok\n"),
    "HL7": (
        read_order_file,
        damaged,
        rde("RXO|A20^^L", orc="ORC|NW|H1^W|F1|G|||||202401011200+0100") + "\rTQ1|1|||||||2030",
    ),
    "FHIR": (read_order_file, damaged_json, json.dumps(bundle(PRESCRIPTION, MEDICATION) | {"total": 1, "link": []})),
    "FHIR as XML": (read_order_file, damaged, as_xml(e_rezept(period={"start": "2025-06-02"}))),
    "e-prescription": (read_order_file, damaged_json, json.dumps(e_rezept(period={"start": "2025-06-02"}))),
    "Japanese HL7": (
        read_order_file,
        damaged,
        japanese(("NW", "01", "A20", 9), ("NW", "02", "A40", 5)) + "\rNTE|1||ok",
    ),
    "totals": (read_order_file, damaged, "order_id,product_id,qty\n1,A20,2\n1,A40,1\n1 Total,,3\nTotal: 2 lines,,3\n"),
    "recalls": (read_recalls, damaged, 'product_id,lot,reason\nA20,"AB7, AB8",impurity\nA40,*,\n'),
}


@pytest.mark.slow
@pytest.mark.parametrize(("read", "damage", "sample"), SAMPLES.values(), ids=SAMPLES)
def test_it_is_read_or_refused(read, damage, sample):
    rng, outcomes = random.Random(0), Counter()
    read(sample)
    for _ in range(ROUNDS):
        text = damage(rng, sample)
        try:
            read(text)
            outcomes["read"] += 1
        except InputError:
            outcomes["refused"] += 1
        except Exception as error:
            error.add_note(f"for {text!r}")
            raise
    assert len(outcomes) == 2
