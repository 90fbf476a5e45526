"""The CPU time of one scan as an order grows, and with many recalled lots on its product.

    python benchmarks/long_order.py [--packs 5000] [--lines 1] [--recalls 200]

Each scan is a serialised GS1 code. It is recorded in a scratch store, and answered as the HTTP API does with a limit.
"""

import argparse
import statistics
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from rightpack import Station
from rightpack.codes.numbers import from_gtin
from rightpack.domain.people import Person, Role
from rightpack.station.checks import Checks
from rightpack.station.orders import Orders
from rightpack.station.orders.recalls import Recalls
from rightpack.station.reports.check_json import ScanJson

PERSON = Person("benchmark", Role.PHARMACIST)
ANSWER_LIMIT = 10
COMPARED_SCANS = 300


def gtin_of(product: int) -> str:
    return next(gtin for digit in range(10) if from_gtin(gtin := f"0500000{product:06}{digit}"))


def stock(station: Station, folder: Path, products: int) -> None:
    rows = (f"P{each},Product {each},{gtin_of(each)},30\n" for each in range(products))
    (folder / "catalog.csv").write_text("product_id,name,gtin,units_per_pack\n" + "".join(rows), encoding="utf-8")
    station.enroll(folder / "catalog.csv")


def scans_ms(station: Station, order_id: str, products: range, packs: int) -> Iterator[float]:
    """Places an order, and gives the CPU time of each scan into it."""
    rows = (f"{order_id},P{each},{packs // len(products)}\n" for each in products)
    Orders(station.store).import_bytes(f"order_id,product_id,quantity\n{''.join(rows)}".encode(), "order", PERSON)
    checks = Checks(station.store, station.recogniser)
    for place in range(packs):
        text = f"(01){gtin_of(products[place % len(products)])}(17)491231(10)GOOD1(21){order_id}X{place}"
        start_s = time.process_time()
        result = checks.add_code(order_id, text, PERSON)
        ScanJson.of(result, ANSWER_LIMIT).model_dump_json()
        yield (time.process_time() - start_s) * 1000
        if not result.packs[0].counted:
            raise SystemExit(f"pack {place + 1} was not counted: {result.packs[0].problems}")


def mean_in_turn_ms(first: Iterator[float], second: Iterator[float]) -> list[float]:
    """They take turns, so that whatever else the machine does falls on both alike."""
    pairs = list(zip(first, second, strict=True))[1:]
    return [statistics.fmean(each) for each in zip(*pairs, strict=True)]


def time_a_long_order(station: Station, lines: int, packs: int) -> None:
    products = range(2, lines + 2)
    long, new = (scans_ms(station, order_id, products, packs) for order_id in ("LONG", "NEW"))
    earlier_ms = statistics.fmean(islice(long, packs - COMPARED_SCANS))
    first_ms, last_ms = mean_in_turn_ms(islice(new, COMPARED_SCANS), long)
    print(f"first {COMPARED_SCANS} packs: {first_ms:.1f} ms a scan; last of {packs}: {last_ms:.1f} ms")
    print(f"all before those: {earlier_ms:.1f} ms a scan")
    start_s = time.process_time()
    Checks(station.store).finish("LONG", PERSON)
    print(f"finishing it in a new program: {time.process_time() - start_s:.1f} s")


def time_recalls(station: Station, lots: int) -> None:
    rows = "".join(f"P1,BAD{each}X\n" for each in range(lots))
    Recalls(station.store).import_bytes(f"product_id,lot\n{rows}".encode(), "recalls", PERSON)
    without, recalled = (scans_ms(station, f"R{each}", range(each, each + 1), COMPARED_SCANS) for each in (0, 1))
    without_ms, with_ms = mean_in_turn_ms(without, recalled)
    print(f"no recall: {without_ms:.1f} ms a scan; {lots} recalled lots: {with_ms:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--packs", type=int, default=5000)
    parser.add_argument("--lines", type=int, default=1, help="it must divide the number of packs")
    parser.add_argument("--recalls", type=int, default=200)
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder, Station(Path(folder) / "store") as station:
        stock(station, Path(folder), arguments.lines + 2)
        time_recalls(station, arguments.recalls)
        time_a_long_order(station, arguments.lines, arguments.packs)


if __name__ == "__main__":
    main()
