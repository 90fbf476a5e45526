"""Several stations scan into shared orders on one PostgreSQL, as fast as they can: python -m scripts.load_stations URL

The database must be empty, and on this machine. Each scan stores its own rendered frame. Recognition is left out:
it runs on the stations, and asks the database only for the catalogue's revision.
"""

import argparse
import multiprocessing
import statistics
import sys
import time
from contextlib import contextmanager

import numpy as np
import sqlalchemy as sa

from rightpack import simulator
from rightpack.station.checks import Checks
from rightpack.store.store import Store
from rightpack.store.tables.record import photos
from rightpack.store.upkeep.verify import size_bytes, verify_chain
from tests.catalogues import add_product
from tests.scans import GTIN, open_order, scan

SCANS_PER_STATION_AND_ORDER = 5
RETRY_EVERY = 100
LONGEST_RUN_S = 1800


class TimedStore(Store):
    """Notes how long each write keeps the other stations waiting."""

    def __init__(self, location):
        super().__init__(location)
        self.turns_s = []

    @contextmanager
    def write(self):
        with super().write() as connection:
            started = time.perf_counter()
            yield connection
        self.turns_s.append(time.perf_counter() - started)


def order_of(number):
    return f"O{number // SCANS_PER_STATION_AND_ORDER}"


def run_station(url, station, scans, reference):
    frame = simulator.shoot(simulator.invent(1, seed=station)[0], simulator.Case.CLEAN, station)
    rng = np.random.default_rng(station)
    with TimedStore(url) as store:
        checks = Checks(store)
        for number in range(scans):
            frame[:8, :8] = rng.integers(0, 256, (8, 8, 3))  # no two photos are the same
            store.catalogue.revision()
            for _ in range(1 if number % RETRY_EVERY else 2):
                scan(checks, order_of(number), reference, f"S{station}-{number}", picture=frame)
        return store.turns_s


def verify(store, stations, scans):
    checks = Checks(store)
    for first in range(0, scans, SCANS_PER_STATION_AND_ORDER):
        view = checks.view(order_of(first))
        sent = [f"S{station}-{first + n}" for station in range(stations) for n in range(SCANS_PER_STATION_AND_ORDER)]
        assert sorted(seen.pack.reason for seen in view.packs) == sorted(sent), (
            f"{view.order_id} lost or doubled a scan"
        )
        assert view.status == "complete", view.problems
    with store.read() as connection:
        assert verify_chain(connection).faults == ()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("--stations", type=int, default=4)
    parser.add_argument("--scans", type=int, default=10_000, help="in all; rounded down to whole orders")
    options = parser.parse_args()
    if sa.make_url(options.url).host not in ("127.0.0.1", "localhost", "::1"):
        sys.exit("The database must be on loopback.")
    per_order = options.stations * SCANS_PER_STATION_AND_ORDER
    orders = max(1, options.scans // per_order)
    total, each = orders * per_order, orders * SCANS_PER_STATION_AND_ORDER

    with Store(options.url, create=True) as store:
        if store.catalogue.revision():
            sys.exit("The database must be empty.")
        reference = add_product(store, "A", "Alpha", gtin=GTIN)
        size_before = size_bytes(store.database)
        for number in range(orders):
            open_order(store, f"O{number}", per_order)
        with multiprocessing.get_context("spawn").Pool(options.stations) as pool:
            started = time.perf_counter()
            work = [(options.url, station, each, reference) for station in range(options.stations)]
            turns_ms = [
                turn * 1000 for turns in pool.starmap_async(run_station, work).get(LONGEST_RUN_S) for turn in turns
            ]
            elapsed_s = time.perf_counter() - started
        grown = size_bytes(store.database) - size_before
        with store.read() as connection:
            photo_bytes = connection.scalar(sa.select(sa.func.sum(sa.func.length(photos.c.data))))
        verify(store, options.stations, each)

    print(f"{total:,} scans from {options.stations} stations: none lost or doubled, and the chain is intact.")
    print(f"{elapsed_s:.0f} s, {total / elapsed_s:.1f} scans a second")
    median, worst = statistics.median(turns_ms), statistics.quantiles(turns_ms, n=100)[-1]
    print(
        f"Write turn: median {median:.1f} ms, mean {statistics.mean(turns_ms):.1f} ms, 99th percentile {worst:.1f} ms"
    )
    print(f"Disk: {grown / total / 1000:.1f} kB a scan, of which the photo is {photo_bytes / total / 1000:.1f} kB")


if __name__ == "__main__":
    main()
