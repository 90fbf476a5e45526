import os
import time
from dataclasses import dataclass
from datetime import UTC, datetime

import pytest
import tzlocal

from rightpack.store.store import Store
from tests.empty_stores import ReusedPostgresqlStore, make_empty_store, postgresql_schema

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
    monkeypatch.setenv("RIGHTPACK_CACHE", str(tmp_path / "cache"))
    with postgresql_schema() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def unused_location(request, tmp_path):
    """A place with no store yet, on each database in turn."""
    return str(tmp_path / "store") if request.param == "sqlite" else request.getfixturevalue("postgresql_location")


@pytest.fixture(scope="session")
def reused_postgresql_store():
    with postgresql_schema() as url, Store(url, create=True) as opened:
        yield ReusedPostgresqlStore(opened, url)


@pytest.fixture(params=["sqlite", "postgresql"])
def store_location(request, monkeypatch, tmp_path):
    """Where an empty store is, on each database in turn."""
    if request.param == "sqlite":
        return str(make_empty_store(tmp_path / "store"))
    monkeypatch.setenv("RIGHTPACK_CACHE", str(tmp_path / "cache"))
    return request.getfixturevalue("reused_postgresql_store").emptied()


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
