"""What the history says of single packs: in a past check, in the day's figures, and when one is scanned."""

import csv
import json

import pytest

from rightpack.station.reports import records
from rightpack.station.reports.day_counts import day_counts
from tests.orders.bench import COLLEAGUE, GTIN_A20, GTIN_A40, PHARMACIST, SSCC, Bench, confirmed, enrol, gs1

LOST_SEPARATOR = f"01{GTIN_A20}10AB1217491231"


@pytest.fixture
def bench(store):
    enrol(store)
    bench = Bench(store)
    bench.order("A20,5,")
    return bench


def test_the_export_has_every_pack_with_its_lot_serial_and_people(bench, rightpack, store_location, tmp_path):
    for serial in ("S1", "S2", "=S3"):
        bench.type(gs1(serial=serial))
    bench.checks.undo("O1", PHARMACIST, "a slip")
    bench.checks.take_out("O1", 2, COLLEAGUE, "crushed")
    assert (
        rightpack("audit", "search", "--packs", "--csv", tmp_path / "packs.csv", "--store", store_location).status == 0
    )
    rows = csv.DictReader((tmp_path / "packs.csv").read_text("utf-8-sig").splitlines())
    assert [[row[name] for name in ("lot", "serial", "outcome", "checked_by", "decided_by")] for row in rows] == [
        ["L1", "S1", "counted", "operator", ""],
        ["L1", "S2", "taken out", "operator", "colleague"],
        ["L1", "'=S3", "undone", "operator", "pharmacist"],
    ]
    printed = rightpack("audit", "search", "--packs", "--json", "--store", store_location).out
    assert json.loads(printed.splitlines()[0])["expiry"] == "2049-12-31"


@pytest.mark.parametrize("order_id", ["O1", None])
@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.usefixtures("midday")
def test_a_pack_with_two_symbols_counts_once_as_confirmed(bench, order_id, way):
    for symbol in [GTIN_A20, "(17)491231(10)L1"][::way]:
        bench.type(symbol, order_id)
    day = day_counts(bench.store)
    assert (day.packs, day.confirmed, day.causes) == (1, 1, ())


@pytest.mark.usefixtures("midday")
def test_a_code_in_doubt_counts_as_referred(bench):
    assert "code_doubt" in bench.type(LOST_SEPARATOR).packs[0].problems
    bench.photo(confirmed("A20", LOST_SEPARATOR))
    day = day_counts(bench.store)
    assert (day.packs, day.confirmed, day.causes) == (2, 0, (("code in doubt", 2),))


@pytest.mark.parametrize(
    ("scanned", "found"),
    [
        (gs1(serial="S1"), ["O1"]),
        (gs1(serial="S9"), []),
        (gs1(GTIN_A40, lot="O1"), []),
        ("(17)491231(10)L1", ["O1"]),
        (f"]E0{GTIN_A40[1:]}", ["D1"]),
        (f"01{GTIN_A40}", ["D1"]),
        (GTIN_A40[1:], ["D1"]),
        (f"]C100{SSCC}", ["D1"]),
        (f"01{GTIN_A20}21XY7710L8", ["O1"]),
    ],
)
def test_a_scan_in_the_search_finds_its_pack_lot_product_or_delivery(bench, scanned, found):
    bench.type(gs1(serial="S1"))
    bench.type(f"01{GTIN_A20}21XY7710L8")
    bench.delivery(f"A40,1,{SSCC}", columns="product_id,quantity,sscc")
    assert records.find_checks(bench.store, records.RecordSearch(scanned)) == found
