"""A PostgreSQL that is frozen, and one behind PgBouncer."""

from contextlib import ExitStack, nullcontext

import psycopg
import pytest
from starlette.testclient import TestClient

from rightpack.domain.errors import StoreError
from rightpack.store.engine import database
from rightpack.store.engine.database import allow_long_statements, postgresql_database
from rightpack.store.engine.limited_connection import PING_WAIT_S
from rightpack.store.record import audit
from rightpack.store.store import Store
from rightpack.store.upkeep.transfer import back_up
from rightpack.web.app import create_app
from tests.catalogues import PHARMACIST
from tests.postgresql import own_server
from tests.scans import scan
from tests.stations import plain_station
from tests.store.test_faults import assert_goes_on, in_mid_order
from tests.web.rig import services_for, wait_until


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setenv("RIGHTPACK_CACHE", str(tmp_path / "cache"))
    with own_server() as started:
        yield started


@pytest.mark.slow
@pytest.mark.parametrize("pooled", [False, True], ids=["direct", "behind PgBouncer"])
def test_a_frozen_server_is_an_error_and_work_goes_on_when_it_thaws(server, pooled):
    with server.behind_pgbouncer() if pooled else nullcontext(server.url) as url, Store(url, create=True) as store:
        checks, reference = in_mid_order(store)
        with TestClient(create_app(services_for(plain_station(store))), base_url="http://127.0.0.1") as client:
            with server.frozen():
                health = client.get("/api/health")
                assert (health.status_code, health.json()["store"]) == (503, False)
                with pytest.raises(StoreError, match=r"timeout|has not answered"):
                    scan(checks, "O1", reference, "second")
            wait_until(lambda: client.get("/api/health").status_code == 200)
        assert_goes_on(store, checks, reference)


def test_a_server_that_freezes_in_mid_step_keeps_none_of_it(server):
    with Store(server.url, create=True) as store:
        with ExitStack() as freezer, pytest.raises(StoreError, match="has not answered"), store.write() as connection:
            audit.append(connection, audit.Event("half done", PHARMACIST))
            freezer.enter_context(server.frozen())
            audit.append(connection, audit.Event("never done", PHARMACIST))
        with store.write() as connection:
            assert list(audit.search(connection, audit.EntryFilter())) == []


def test_only_upkeep_may_take_long(postgresql_location, monkeypatch):
    opened = postgresql_database(postgresql_location)
    wait, limits_s = psycopg.Connection.wait, []
    monkeypatch.setattr(psycopg.Connection, "wait", lambda *call: limits_s.append(call[-1]) or wait(*call))
    with opened.connect() as connection:
        allow_long_statements(connection)
        connection.exec_driver_sql("SELECT 1")
        assert limits_s[-1] == database.UPKEEP_WAIT_S
    limits_s.clear()
    with opened.connect() as connection:
        connection.exec_driver_sql("SELECT 1")
        assert (limits_s[0], limits_s[-1]) == (PING_WAIT_S, database.ANSWER_WAIT_S)
    opened.close()


def test_one_command_after_another_behind_pgbouncer(server, tmp_path):
    with server.behind_pgbouncer() as url:
        with Store(url, create=True) as store:
            checks, reference = in_mid_order(store)
            assert_goes_on(store, checks, reference)
        for number in range(3):
            with Store(url) as store:
                assert {store.catalogue.revision() for _ in range(12)} == {1}  # psycopg would prepare it at the fifth
                assert back_up(store, tmp_path / f"{number}.db").chain.intact
