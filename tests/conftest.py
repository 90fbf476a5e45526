import os
import time
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime

import pytest
import sqlalchemy as sa
import tzlocal

from rightpack.store.engine.database import postgresql_database
from rightpack.store.store import Store

os.environ["RIGHTPACK_LEARN"] = "no"  # a station learns whenever it is idle, and no test may depend on time


@pytest.fixture(autouse=True)
def own_settings(monkeypatch):
    """The developer's own store and name stay out of the tests."""
    for name in [name for name in os.environ if name.startswith("RIGHTPACK_") and "_TEST_" not in name]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("RIGHTPACK_LEARN", "no")


@pytest.fixture
def set_zone():
    """Moves this process to the time zone of that name, until the test ends."""
    with pytest.MonkeyPatch.context() as patch:

        def move(name):
            patch.setenv("TZ", name)
            time.tzset()
            tzlocal.reload_localzone()

        yield move
    time.tzset()
    tzlocal.reload_localzone()


@pytest.fixture
def midday(set_zone):
    """A time zone in which it is about noon, so that "today" cannot end under a test."""
    set_zone(f"Etc/GMT{datetime.now(UTC).hour - 12:+d}")


@pytest.fixture
def postgresql_location(monkeypatch, tmp_path):
    """An empty schema of its own, on the server that RIGHTPACK_TEST_POSTGRESQL names."""
    url = os.environ.get("RIGHTPACK_TEST_POSTGRESQL")
    if not url:
        pytest.skip("needs PostgreSQL: set RIGHTPACK_TEST_POSTGRESQL to its URL")
    monkeypatch.setenv("RIGHTPACK_CACHE", str(tmp_path / "cache"))
    schema = f"test_{uuid.uuid4().hex}"
    server = postgresql_database(url)
    with server.connect() as connection:
        connection.exec_driver_sql(f"CREATE SCHEMA {schema}")
    yield sa.make_url(url).update_query_dict({"options": f"-csearch_path={schema}"}).render_as_string(False)
    with server.connect() as connection:
        connection.exec_driver_sql(f"DROP SCHEMA {schema} CASCADE")
    server.close()


@pytest.fixture(params=["sqlite", "postgresql"])
def store_location(request, tmp_path):
    return str(tmp_path / "store") if request.param == "sqlite" else request.getfixturevalue("postgresql_location")


@pytest.fixture
def store(store_location):
    with Store(store_location, create=True) as opened:
        yield opened


@dataclass(frozen=True)
class Ran:
    status: int
    out: str
    err: str


@pytest.fixture
def rightpack(capsys):
    """Runs the command line in this process."""
    from rightpack.cli.app import main

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Ran(ended.value.code or 0, *capsys.readouterr())

    return run


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if not {"chromium", "browser"}.isdisjoint(item.fixturenames):
            item.add_marker(pytest.mark.browser)


def pytest_sessionfinish(session):
    """CI sets RIGHTPACK_TEST_NO_SKIPS, so that a missing database or browser cannot pass unnoticed."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("RIGHTPACK_TEST_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nTests were skipped, and RIGHTPACK_TEST_NO_SKIPS forbids that.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
