from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa

from rightpack.domain.errors import StoreError
from rightpack.station.checks import Checks
from rightpack.store import schema
from rightpack.store.store import Store
from rightpack.store.tables.record import photos, state
from rightpack.store.upkeep import transfer
from rightpack.store.upkeep.verify import verify_chain
from tests.catalogues import add_product
from tests.scans import GTIN, OPERATOR, labels_in, open_order, scan


@pytest.fixture
def reference(store):
    """In a store with a finished order O1 and an open one, O2."""
    reference = add_product(store, "A", "Alpha 錠", gtin=GTIN)
    store.catalogue.save_derived("features", bytes(range(256)))
    for order_id, packs in (("O1", 1), ("O2", 100)):
        open_order(store, order_id, packs)
        scan(Checks(store), order_id, reference, f"{order_id}-0")
    Checks(store).finish("O1", OPERATOR)
    return reference


def contents(location):
    with Store(location) as store, store.read() as connection:
        rows = {table.name: set(map(tuple, connection.execute(table.select()))) for table in schema.all_tables()}
    return rows | {state.name: {row[1:] for row in rows[state.name]}}  # all but the identity


def test_a_restored_backup_is_the_same_store(rightpack, store, store_location, reference, tmp_path):
    file = tmp_path / "backups" / "monday.rightpack"
    assert rightpack("backup", file, "--store", store_location).status == 0
    written = file.read_bytes()
    assert rightpack("restore", file, "--store", tmp_path / "restored").status == 0
    assert contents(tmp_path / "restored") == contents(store_location)
    assert (list(file.parent.iterdir()), file.read_bytes()) == ([file], written)
    with Store(tmp_path / "restored") as restored:
        assert restored.catalogue.identity() != store.catalogue.identity()


@pytest.mark.parametrize("store_location", ["sqlite"], indirect=True)
def test_to_postgresql_and_back(rightpack, store_location, reference, postgresql_location, tmp_path):
    assert rightpack("store", "copy", store_location, postgresql_location).status == 0
    assert rightpack("store", "copy", postgresql_location, tmp_path / "back").status == 0
    assert contents(store_location) == contents(postgresql_location) == contents(tmp_path / "back")
    with Store(postgresql_location) as moved:
        assert add_product(moved, "B", "Beta").id == reference.id + 1
        scan(Checks(moved), "O2", reference, "O2-1")
        assert labels_in(moved, "O2") == ["O2-0", "O2-1"]


def test_a_backup_of_a_working_station_holds_one_moment(store, reference, tmp_path, monkeypatch):
    copy_table, checks = transfer._copy_table, Checks(store)

    def scan_between_tables(reading, writing, table, progress):
        rows = copy_table(reading, writing, table, progress)
        with ThreadPoolExecutor(1) as station:
            station.submit(scan, checks, "O2", reference, table.name[:20]).result()
        return rows

    before = contents(store.folder or store.database.engine.url.render_as_string(hide_password=False))
    with monkeypatch.context() as patch:
        patch.setattr(transfer, "_copy_table", scan_between_tables)
        assert transfer.back_up(store, tmp_path / "backup").chain.intact
    transfer.restore(tmp_path / "backup", tmp_path / "restored")
    assert contents(tmp_path / "restored") == before
    assert len(labels_in(store, "O2")) == len(schema.all_tables())  # the first, and one a table but the secrets


def test_nothing_is_overwritten(rightpack, store_location, reference, tmp_path):
    before, file = contents(store_location), tmp_path / "backup"
    rightpack("backup", file, "--store", store_location)
    for command, cause in (
        (("backup", file, "--store", store_location), "exists already"),
        (("restore", file, "--store", store_location), "is not empty"),
        (("store", "copy", store_location, store_location), "is not empty"),
    ):
        ran = rightpack(*command)
        assert (ran.status, cause in ran.err) == (2, True)
    assert contents(store_location) == before


@pytest.mark.parametrize("kept", [0, 50, 60_000])
def test_a_backup_that_is_cut_short_restores_nothing(rightpack, store, reference, tmp_path, kept):
    transfer.back_up(store, file := tmp_path / "backup")
    file.write_bytes(file.read_bytes()[:kept])
    ran = rightpack("restore", file, "--store", tmp_path / "restored")
    assert (ran.status, str(file) in ran.err, (tmp_path / "restored").exists()) == (2, True, False)


def test_a_copy_that_differs_is_not_kept(store, reference, tmp_path):
    with Store(tmp_path / "target", create=True) as target, target.write() as connection:
        connection.exec_driver_sql(
            "CREATE TRIGGER rot AFTER INSERT ON products BEGIN UPDATE products SET name = ''; END"
        )
    with pytest.raises(StoreError, match="products differs"):
        transfer.copy_store(store, tmp_path / "target")
    assert not contents(tmp_path / "target")["audit_entries"]


def test_a_broken_chain_is_backed_up_and_reported(rightpack, store, store_location, reference, tmp_path):
    with store.write() as connection:
        connection.execute(sa.text("UPDATE audit_entries SET actor = 'other' WHERE sequence = 2"))
    ran = rightpack("backup", tmp_path / "backup", "--store", store_location)
    assert (ran.status, "entry 2 was edited" in ran.err, (tmp_path / "backup").exists()) == (1, True, True)


def test_pruning_takes_only_old_photos_of_closed_orders(rightpack, store, store_location, reference):
    def stored():
        return {row[0] for row in contents(store_location)["photos"]}

    with store.write() as connection:
        connection.execute(photos.update().values(last_saved_at=datetime.now(UTC) - timedelta(days=31)))
    scan(Checks(store), None, reference, "today")
    before = stored()
    assert rightpack("store", "prune", "--store", store_location).status == 2
    assert "Erased 0" in rightpack("store", "prune", "--keep-days", 32, "--store", store_location).out
    assert "Would erase 1" in rightpack("store", "prune", "--keep-days", 30, "--dry-run", "--store", store_location).out
    assert stored() == before
    assert "Erased 1" in rightpack("store", "prune", "--keep-days", 30, "--store", store_location).out
    assert before - stored() == {Checks(store).view("O1").packs[0].photo_sha256}
    with store.read() as connection:
        assert verify_chain(connection).intact
