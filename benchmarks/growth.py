"""The CPU time of what a person waits for in a large store, and of refusing input that is too large.

    python benchmarks/growth.py FOLDER [--checks 100000] [--products 50000]

The folder keeps the store, since filling it takes about half an hour. A further run only measures again.
"""

import argparse
import io
import json
import time
import uuid
from collections.abc import Callable
from functools import partial
from pathlib import Path

from long_order import PERSON, gtin_of, stock
from PIL import Image

from rightpack import InputError, Station
from rightpack.imaging.read import decode_picture
from rightpack.station.checks import Checks
from rightpack.station.orders import Orders
from rightpack.station.orders.recalls import Recalls
from rightpack.station.reports.doctor import diagnose
from rightpack.station.reports.records import RecordSearch, find_checks

CHECKS_A_LOT, DISPENSED_PRODUCTS, ORDERS_A_FILE = 1000, 10, 1000


def report(what: str, work: Callable[[], object]) -> None:
    start_s, outcome = time.process_time(), ""
    try:
        work()
    except InputError as error:
        outcome = f" ({error})"
    print(f"{what}: {time.process_time() - start_s:.2f} s{outcome}", flush=True)


def fill(station: Station, count: int) -> None:
    """With finished checks of one pack each."""
    checks, done = (
        Checks(station.store, station.recogniser),
        len(find_checks(station.store, RecordSearch(), "finished")),
    )
    for first in range(done, count, ORDERS_A_FILE):
        numbers = range(first, min(count, first + ORDERS_A_FILE))
        rows = "".join(f"N{each},P{each % DISPENSED_PRODUCTS},1\n" for each in numbers)
        Orders(station.store).import_bytes(f"order_id,product_id,quantity\n{rows}".encode(), "orders", PERSON)
        for each in numbers:
            code = f"(01){gtin_of(each % DISPENSED_PRODUCTS)}(17)491231(10)K{each // CHECKS_A_LOT}X(21)S{each}"
            checks.add_code(f"N{each}", code, PERSON)
            checks.finish(f"N{each}", PERSON)


def time_the_store(station: Station) -> None:
    recalls, lot = Recalls(station.store), f"K{len(Recalls(station.store).list())}X"
    report("Adding a recall", lambda: recalls.add("P0", lot, PERSON, "a benchmark"))
    report("Tracing it", lambda: recalls.past_checks(recalls.list()[-1].id))
    for who, name in (("no check", "somebody else"), ("every check", PERSON.name)):
        report(f"A search for a person with {who}", partial(find_checks, station.store, RecordSearch(person=name)))
    report("A search for a product", lambda: station.products("Product 4999"))
    report("An edit", lambda: station.edit("P4999", name=f"Product 4999 {uuid.uuid4().hex[:4]}"))
    report("doctor", lambda: list(diagnose(station)))


def time_large_input(station: Station) -> None:
    def send(text: str) -> None:
        for result in Orders(station.store).import_bytes(text.encode(), "order", PERSON)[:1]:
            if result.cause:
                raise InputError(result.cause)

    number = uuid.uuid4().hex[:8]
    items = (f"ORC|NW|{number}-{each}\rRXE||P{each}^^L|1||TAB|||||30|TAB^tablet" for each in range(4900))
    message = "\r".join([r"MSH|^~\&|A|B|C|D|20270101||RDE^O11^RDE_O11|1|P|2.5.1", "PID|1||77", *items])
    report("An HL7 message of 4,900 items", partial(send, message))
    report("The same again", partial(send, message))
    report("An edit of a product in that order", lambda: station.edit("P4000", name=f"Product 4000 {number}"))
    report("A CSV of 1 MB", partial(send, "sku,qty\n" + "P10,1\n" * 166_000))
    request = {
        "resourceType": "MedicationRequest",
        "groupIdentifier": {"value": "G"},
        "status": "active",
        "intent": "order",
        "subject": {"reference": "Patient/1"},
        "medicationCodeableConcept": {"coding": [{"code": "P1"}]},
        "dispenseRequest": {"quantity": {"value": 30, "unit": "TAB"}},
    }
    entries = [{"resource": request | {"id": f"r{each}"}} for each in range(55_000)]
    bundle = json.dumps({"resourceType": "Bundle", "type": "collection", "entry": entries})
    report("55,000 FHIR requests", partial(send, bundle))
    for size in ((2_000_000, 1), (70_000, 100)):
        Image.new("RGB", size).save(file := io.BytesIO(), "PNG")
        report(f"A PNG of {size[0]:,} x {size[1]}", partial(decode_picture, file.getvalue(), "it"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--checks", type=int, default=100_000)
    parser.add_argument("--products", type=int, default=50_000, help="at least 5,000")
    options = parser.parse_args()
    is_new = not (options.folder / "store").exists()
    with Station(options.folder / "store") as station:
        if is_new:
            stock(station, options.folder, options.products)
        fill(station, options.checks)
        time_the_store(station)
        time_large_input(station)


if __name__ == "__main__":
    main()
