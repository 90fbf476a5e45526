"""A remote PostgreSQL's certificate is checked unless the user says otherwise."""

import os
import shutil

import pytest
import sqlalchemy as sa

from rightpack.domain.errors import StoreError
from rightpack.store.engine.tls import certificate_check
from rightpack.store.store import Store
from tests.postgresql import own_server


@pytest.fixture(autouse=True)
def no_libpq_settings(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("PG")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))


@pytest.mark.parametrize(
    ("place", "environment", "is_checked"),
    [
        ("db.example.org/r", {}, True),
        ("192.0.2.1/r", {}, True),
        ("localhost/r?hostaddr=192.0.2.1", {}, True),
        ("/r?host=localhost,db.example.org", {}, True),
        ("/r?service=pharmacy", {}, True),
        ("/r", {"PGHOST": "db.example.org"}, True),
        ("db.example.org/r?sslmode=disable", {}, False),
        ("db.example.org/r", {"PGSSLMODE": "require"}, False),
        ("localhost/r", {"PGHOST": "db.example.org"}, False),
        ("[::1]/r", {}, False),
        ("/r?host=/run/postgresql", {}, False),
        ("/r", {}, False),
    ],
)
def test_which_servers_are_checked(monkeypatch, place, environment, is_checked):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert certificate_check(sa.make_url(f"postgresql://{place}")).get("sslmode") == (
        "verify-full" if is_checked else None
    )


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs the openssl command, to make a certificate")
def test_a_server_must_have_a_trusted_certificate_for_its_name():
    with own_server() as server:

        def open_as(name, more=""):
            """The name is never looked up: `hostaddr` leads to the test's own server."""
            Store(server.url.replace("127.0.0.1", name) + "?hostaddr=127.0.0.1" + more, create=True).close()

        with pytest.raises(StoreError, match=r"does not support SSL.*sslmode=disable"):
            open_as("db.test")
        trusting = f"&sslrootcert={server.restart_with_certificate('db.test')}"
        with pytest.raises(StoreError, match=r"certificate.*sslrootcert=FILE"):
            open_as("db.test")
        with pytest.raises(StoreError, match="does not match host name"):
            open_as("other.test", trusting)
        open_as("db.test", trusting)
