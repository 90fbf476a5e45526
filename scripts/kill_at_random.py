"""Kills enrolments and checks at random moments, and examines the store after each: python -m scripts.kill_at_random

Everything is real except recognition, which would only make the moments at which the store is written rarer.
"""

import argparse
import itertools
import os
import random
import signal
import tempfile
import time
import traceback
from collections import Counter
from functools import partial
from pathlib import Path

from rightpack.station.checks import Checks
from rightpack.store.store import Store
from rightpack.store.upkeep.verify import database_faults, verify_chain
from tests.catalogues import add_product, noise_photo
from tests.scans import GTIN, labels_in, open_order, scan
from tests.stations import plain_station, write_list

PRODUCTS, FACES = 20, 3
LONGEST_DELAY_S = 0.05


def run_and_kill(work, rng):
    """Returns what the work acknowledged. It is killed a random time after a random number of acknowledgements."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            work(lambda text: os.write(writing, f"{text}\n".encode()))
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        lines = list(itertools.islice(pipe, rng.randrange(5)))
        time.sleep(rng.uniform(0, LONGEST_DELAY_S))
        os.kill(child, signal.SIGKILL)
        lines += pipe
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL), "the work failed by itself"
    return [line.strip() for line in lines], status != 0


def faces(product, edition):
    return [f"{product}-{edition}-{face}.jpg" for face in range(FACES)]


def enrol(location, catalogue_list, acknowledge):
    plain_station(Store(location, create=True)).enroll(
        catalogue_list, workers=1, progress=lambda done, _: acknowledge(done // FACES)
    )


def kill_an_enrolment(location, folder, edition, rng, tally):
    """Each round renames every product and gives it a set of new photos, so a product half done would show."""
    name = f"Edition 5 mg, pack of {edition}"  # a list may not rename a product as another medicine or strength
    rows = [(f"P{n:02}", name, file) for n in range(PRODUCTS) for file in faces(f"P{n:02}", edition)]
    acknowledged, killed = run_and_kill(partial(enrol, location, write_list(folder, rows)), rng)
    with Store(location, create=True) as store:
        products = plain_station(store).products("Edition")
        for product in products:
            wanted = {noise_photo(file).sha256 for file in faces(product.id, product.name.split()[-1])}
            newest = [each for each in product.active_references if each.photo_sha256 in wanted]
            assert (len(newest), len(product.active_references) % FACES) == (FACES, 0)
            assert len(store.catalogue.derived(list(wanted))) == FACES
            assert all(store.catalogue.survey(each.id).areas[0].text == product.name for each in newest)
        done = max(map(int, acknowledged), default=0)
        assert sum(product.name == name for product in products) - done in (0, 1)
    tally.update({"kills in enrolment": killed, "products acknowledged": done})


def check(location, order_id, reference, acknowledge):
    checks = Checks(Store(location))
    for number in itertools.count():
        scan(checks, order_id, reference, f"{order_id}-{number}")
        acknowledge(f"{order_id}-{number}")


def kill_a_check(location, order_id, rng, tally):
    with Store(location, create=True) as store:
        reference, *_ = store.catalogue.references_of("A") or [add_product(store, "A", "Alpha", gtin=GTIN)]
        open_order(store, order_id, 1000)
    acknowledged, killed = run_and_kill(partial(check, location, order_id, reference), rng)
    in_flight = f"{order_id}-{len(acknowledged)}"
    with Store(location) as store:
        with store.write():  # waits until the server has finished with the dead station's transaction
            pass
        kept = labels_in(store, order_id)
        assert kept in (acknowledged, [*acknowledged, in_flight])
        scan(Checks(store), order_id, reference, in_flight)  # as the restarted station would
        assert labels_in(store, order_id) == [*acknowledged, in_flight]
    tally.update({"kills in a check": killed, "scans acknowledged": len(acknowledged)})
    tally.update({"scans saved but not acknowledged, then retried": in_flight in kept})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--store", help="an empty store to fill; else a temporary SQLite one")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng, tally = random.Random(options.seed), Counter()
    with tempfile.TemporaryDirectory() as folder:
        location = options.store or Path(folder, "store")
        for number in range(options.kills * 2):  # an enrolment may end before its kill
            if tally["kills in enrolment"] + tally["kills in a check"] == options.kills:
                break
            if number % 2:
                kill_a_check(location, f"O{number}", rng, tally)
            else:
                kill_an_enrolment(location, Path(folder, "list"), number, rng, tally)
            with Store(location) as store:
                assert database_faults(store.database) == []
                with store.read() as connection:
                    assert verify_chain(connection).faults == ()
    for what, number in tally.items():
        print(f"{what}: {number}")
    print("Nothing was lost, doubled or half done.")


if __name__ == "__main__":
    main()
