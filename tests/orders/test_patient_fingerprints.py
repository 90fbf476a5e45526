"""An order's patient can be told from another, and cannot be found from a backup."""

import hashlib
from dataclasses import replace

import pytest

from rightpack.checking.check import Check
from rightpack.exchange.read import read_orders
from rightpack.station.checks.settling import record_order
from rightpack.store.orders import orders
from rightpack.store.record import audit
from rightpack.store.record.patient_secret import patient_secret
from rightpack.store.store import Store
from rightpack.store.upkeep.transfer import back_up, copy_store, restore
from tests.orders.bench import OPERATOR, PHARMACIST, Bench, enrol
from tests.orders.messages import rde

MORE = "RXE||A20^Alpha^L|1||TAB|||||60|TAB^tablet"


@pytest.fixture
def bench(store):
    enrol(store)
    bench = Bench(store)
    assert bench.send(rde()) == ["added"]
    return bench


@pytest.fixture
def restored(bench, tmp_path):
    back_up(bench.store, tmp_path / "backup")
    restore(tmp_path / "backup", tmp_path / "restored")
    with Store(tmp_path / "restored") as store:
        yield Bench(store)


def change(at="20240102", **changes):
    return rde(orc="ORC|XO|H1", rxe=MORE, at=at, **changes)


def stored(bench):
    with bench.store.read() as connection:
        return orders.find_order(connection, "H1")


def test_the_secret_is_in_a_copy_and_not_in_a_backup(bench, tmp_path):
    secret = patient_secret(bench.store.database)
    back_up(bench.store, tmp_path / "backup")
    assert secret.encode() not in (tmp_path / "backup").read_bytes()
    copy_store(bench.store, tmp_path / "copy")
    with Store(tmp_path / "copy") as copy:
        assert Bench(copy).send(change()) == ["changed"]


def test_two_stores_give_one_patient_different_fingerprints(bench, tmp_path):
    with Store(tmp_path / "other", create=True) as store:
        enrol(store)
        Bench(store).send(rde())
        assert stored(Bench(store)).patient != stored(bench).patient


def test_after_a_restore_a_change_waits_for_a_pharmacist(restored):
    assert restored.send(rde()) == ["unchanged"]
    (result,) = restored.orders.import_bytes(change().encode(), "message", OPERATOR)
    assert result.disputed
    assert "another patient" in result.cause
    assert [line.quantity for line in stored(restored).lines] != [60]
    restored.send(change(), PHARMACIST, as_latest=True)
    assert [line.ordered for line in restored.checks.view("H1").lines] == [60]
    assert restored.checks.view("H1").state == "open"
    assert restored.send(change("20240103", patient="78")) == ["refused"]


def test_after_a_restore_a_cancellation_still_stops_the_order(restored):
    assert restored.send(rde(orc="ORC|CA|H1", at="20240102")) == ["stopped"]


def test_a_secret_that_is_kept_elsewhere_outlasts_a_restore(restored, bench, monkeypatch):
    monkeypatch.setenv("RIGHTPACK_PATIENT_SECRET", patient_secret(bench.store.database))
    assert restored.send(change()) == ["changed"]


def test_an_unkeyed_fingerprint_of_an_older_store_still_works_and_is_never_shown(bench):
    (requested,) = read_orders(rde().encode(), "message", bench.orders.rules())
    unkeyed = tuple(hashlib.sha256(ascii(("H1", each)).encode()).hexdigest()[:8] for each in requested.patient)
    older = replace(stored(bench), patient=unkeyed)
    with bench.store.write() as connection:
        record_order(connection, older, Check(), "order_changed", OPERATOR)
        assert not [entry for entry in audit.search(connection, audit.EntryFilter()) if unkeyed[0] in entry.details]
    assert bench.send(change(patient="78")) == ["refused"]
    assert bench.send(change()) == ["changed"]
