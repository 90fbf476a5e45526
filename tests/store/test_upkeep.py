"""The store is private, and the doctor finds tables that have parted from the chain."""

import json
import os
import stat

import pytest

from rightpack.orders.import_rules import RuleKind
from rightpack.store.store import DATABASE_FILE, Store
from rightpack.store.upkeep.table_faults import table_faults
from rightpack.store.upkeep.transfer import back_up, restore
from tests.orders.bench import OPERATOR, PHARMACIST, Bench, confirmed, enrol
from tests.stations import use_plain_stations

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")


def rights_of_others(folder):
    return {path.name: stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (folder, *folder.iterdir())}


@posix_only
def test_new_restored_and_older_stores_are_private(tmp_path):
    with Store(tmp_path / "new", create=True) as store:
        enrol(store)
        assert rights_of_others(tmp_path / "new") == {"new": 0} | {
            DATABASE_FILE + end: 0 for end in ("", "-wal", "-shm")
        }
        back_up(store, tmp_path / "backup")
    older = tmp_path / "restored"
    restore(tmp_path / "backup", older)
    assert not any(rights_of_others(older).values())

    older.chmod(0o755)
    (older / DATABASE_FILE).chmod(0o644)
    with Store(older):
        assert not any(rights_of_others(older).values())


@posix_only
def test_a_folder_that_holds_other_things_stays_open_around_a_private_database(tmp_path):
    tmp_path.chmod(0o755)
    (tmp_path / "notes.txt").touch()
    Store(tmp_path, create=True).close()
    rights = rights_of_others(tmp_path)
    assert (rights[tmp_path.name], rights[DATABASE_FILE]) == (0o055, 0)


@pytest.mark.parametrize(
    ("edit", "fault"),
    [
        ("DELETE FROM recalls", "recall 1 was deleted"),
        ("UPDATE recalls SET state = 'withdrawn'", "recall 1 differs"),
        ("INSERT INTO recalls VALUES (9, 'A20', 'X', '', 'open')", "recall 9 has no entry"),
        ("UPDATE orders SET json = replace(json, 'A20', 'A40')", "order O1 differs"),
        ("UPDATE orders SET json = 'x'", "cannot be read"),
        ("DELETE FROM orders", "order O1 was deleted"),
        ("DELETE FROM check_settings", "shelf life differs"),
        ("INSERT INTO import_rules VALUES ('ignore', 'unit')", "ignore unit has no entry"),
    ],
)
def test_the_doctor_compares_the_tables_with_the_chain(store, store_location, rightpack, monkeypatch, edit, fault):
    use_plain_stations(monkeypatch)
    enrol(store)
    bench = Bench(store)
    bench.order("A20,1")
    bench.photo(confirmed("A20"))
    bench.checks.finish("O1", OPERATOR)
    bench.order("A20,2")
    bench.recall("A40,L1")
    bench.recalls.close(1, PHARMACIST, "over")
    bench.orders.set_shelf_life_days(30, PHARMACIST)
    bench.orders.set_rules(RuleKind.IGNORE, ["bay"], PHARMACIST)
    with store.write() as connection:
        assert table_faults(connection) == []
        connection.exec_driver_sql(edit)
    ran = rightpack("doctor", "--json", "--store", store_location)
    (found,) = (each for each in map(json.loads, ran.out.splitlines()) if each["health"] == "fault")
    assert (ran.status, fault in found["detail"]) == (1, True)


def test_long_upkeep_tells_of_its_progress_on_standard_error(rightpack, tmp_path, monkeypatch):
    with Store(tmp_path, create=True) as store:
        Bench(store).orders.set_shelf_life_days(1, PHARMACIST)
    use_plain_stations(monkeypatch)
    assert rightpack("audit", "verify", "--store", tmp_path).err == ""
    monkeypatch.setattr("rightpack.cli.admin.progress._LINE_EVERY_S", 0)
    ran = rightpack("doctor", "--store", tmp_path, "--json")
    assert "Verifying the record: 1 of 1" in ran.err
    assert all(map(json.loads, ran.out.splitlines()))
