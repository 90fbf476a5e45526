import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import sqlalchemy as sa

from rightpack.domain.errors import StoreError
from rightpack.station.checks import Checks
from rightpack.station.orders.recalls import Recalls
from rightpack.store.record import audit
from rightpack.store.store import Store
from rightpack.store.upkeep.verify import database_faults, verify_chain
from tests.catalogues import PHARMACIST, add_product
from tests.postgresql import own_server
from tests.scans import GTIN, labels_in, open_order, scan
from tests.stations import plain_station, write_list

CHECKOUT = Path(__file__).parents[2]
NOBODY = 65534
sqlite_only = pytest.mark.parametrize("store_location", ["sqlite"], indirect=True)


def in_mid_order(store):
    reference, checks = add_product(store, "A", "Alpha", gtin=GTIN), Checks(store)
    open_order(store, "O1", 2)
    scan(checks, "O1", reference, "first")
    return checks, reference


def assert_goes_on(store, checks, reference, **options):
    assert labels_in(store, "O1") == ["first"]
    assert scan(checks, "O1", reference, "second", **options).check.status == "complete"
    assert database_faults(store.database) == []
    with store.read() as connection:
        assert verify_chain(connection).intact


def python(*arguments):
    ran = subprocess.run([sys.executable, *map(str, arguments)], cwd=CHECKOUT, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


@contextmanager
def full_disk(store):
    def forbid_growth(connection, _record):
        connection.execute("PRAGMA max_page_count = 1")  # SQLite raises this to the present size

    store.close()
    sa.event.listen(store.database.engine, "connect", forbid_growth)
    yield
    sa.event.remove(store.database.engine, "connect", forbid_growth)
    store.close()


@contextmanager
def read_only(folder):
    paths = [folder, *folder.iterdir()]
    for path in paths:
        path.chmod(0o555)
    if is_root := os.geteuid() == 0:  # root may write anywhere
        os.seteuid(NOBODY)
    try:
        yield
    finally:
        if is_root:
            os.seteuid(0)
        for path in paths:
            path.chmod(0o755)


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs fork")
def test_killed_at_random_moments(store_location):
    assert "Nothing was lost" in python("-m", "scripts.kill_at_random", "--kills", 6, "--store", store_location)


@sqlite_only
def test_a_full_disk(store, tmp_path):
    checks, reference = in_mid_order(store)
    frame = np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8)
    catalogue_list = write_list(tmp_path, [("B", "Beta", f"{face}.jpg") for face in range(30)])
    with full_disk(store):
        with pytest.raises(StoreError, match="the disk is full"):
            scan(checks, "O1", reference, "second", picture=frame)
        with pytest.raises(StoreError, match="the disk is full"):
            plain_station(store).enroll(catalogue_list, workers=1)
        assert store.catalogue.references() == [reference]
    assert_goes_on(store, checks, reference, picture=frame)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_a_read_only_folder():
    with tempfile.TemporaryDirectory() as folder, Store(folder, create=True) as store:
        checks, reference = in_mid_order(store)
        store.close()
        with read_only(Path(folder)):
            with pytest.raises(StoreError, match="read-only"):
                scan(checks, "O1", reference, "second")
            with pytest.raises(StoreError, match="Permission denied"):
                Store(Path(folder, "new"), create=True)
        assert_goes_on(store, checks, reference)


def test_a_database_crash_in_mid_order():
    with own_server() as server, Store(server.url.replace("rightpack@", "rightpack:secret@"), create=True) as store:
        checks, reference = in_mid_order(store)
        with pytest.raises(StoreError, match="cannot write"), store.write() as connection:
            audit.append(connection, audit.Event("never committed", PHARMACIST))
            server.crash()
        for step in (store.catalogue.revision, lambda: scan(checks, "O1", reference, "second")):
            with pytest.raises(StoreError, match="cannot read the store") as lost:
                step()
            assert "secret" not in str(lost.value)
        server.start()
        assert_goes_on(store, checks, reference)
        with store.read() as connection:
            assert not list(audit.search(connection, audit.EntryFilter(action="never committed")))
        server.crash()
        server.start()
        assert store.catalogue.revision() == 1  # a restart between two steps is not even noticed


@pytest.mark.slow
def test_the_command_line_and_a_running_station_share_a_store(store, store_location):
    checks, reference = in_mid_order(store)
    add_product(store, "B", "Beta")
    open_order(store, "O2", 1000)
    with ThreadPoolExecutor(1) as pool:
        command = pool.submit(python, "-m", "rightpack", "products", "retire", "B", "--store", store_location)
        sent = []
        while not sent or (not command.done() and len(sent) < 1000):
            sent.append(f"S{len(sent)}")
            scan(checks, "O2", reference, sent[-1])
        command.result()
    assert (labels_in(store, "O2"), store.catalogue.references_of("B")[0].active) == (sent, False)
    assert_goes_on(store, checks, reference)


def test_a_recall_on_one_station_stops_the_next_scan_on_another(store, store_location):
    checks, reference = in_mid_order(store)
    with Store(store_location) as other:
        Recalls(other).import_bytes(b"product_id,lot\nA,L1\n", "recalls.csv", PHARMACIST)
    assert "recalled" in scan(checks, "O1", reference, "second").packs[0].problems


@pytest.mark.slow
def test_the_load_script(postgresql_location):
    output = python("-m", "scripts.load_stations", postgresql_location, "--stations", 2, "--scans", 20)
    assert "20 scans from 2 stations: none lost" in output
