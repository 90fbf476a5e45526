"""Empty stores of the present format. The migrations cost more than most tests, so each process runs them only once."""

import os
import uuid
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import sqlalchemy as sa

from rightpack.store.engine.database import postgresql_database, sqlite_database
from rightpack.store.schema import all_tables
from rightpack.store.store import DATABASE_FILE, Store
from rightpack.store.tables.record import state


@cache
def _empty_file():
    with TemporaryDirectory() as folder:
        Store(folder, create=True).close()
        return Path(folder, DATABASE_FILE).read_bytes()


def make_empty_store(folder):
    """Gives the folder, which now holds a store with an identity of its own."""
    file = Path(folder, DATABASE_FILE)
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    file.touch(mode=0o600, exist_ok=False)
    file.write_bytes(_empty_file())
    with closing(sqlite_database(file, "a new store")) as database, database.connect("write") as connection:
        connection.exec_driver_sql("UPDATE store_state SET identity = ?", (uuid.uuid4().hex,))
    return folder


def empty_store(folder):
    return Store(make_empty_store(folder))


@contextmanager
def postgresql_schema():
    """The URL of a schema with no tables, on the server that RIGHTPACK_TEST_POSTGRESQL names."""
    url = os.environ.get("RIGHTPACK_TEST_POSTGRESQL")
    if not url:
        pytest.skip("needs PostgreSQL: set RIGHTPACK_TEST_POSTGRESQL to its URL")
    schema = f"test_{uuid.uuid4().hex}"
    with closing(postgresql_database(url)) as server:
        with server.connect() as connection:
            connection.exec_driver_sql(f"CREATE SCHEMA {schema}")
        yield sa.make_url(url).update_query_dict({"options": f"-csearch_path={schema}"}).render_as_string(False)
        with server.connect() as connection:
            connection.exec_driver_sql(f"DROP SCHEMA {schema} CASCADE")


class ReusedPostgresqlStore:
    """One store for many tests, which must not alter its tables."""

    def __init__(self, store, url):
        self._store, self._url = store, url
        with store.read() as connection:
            self._first_state = connection.execute(state.select()).one()._asdict()

    def emptied(self):
        """Gives its URL, once it is as it was made, but for a new identity."""
        with self._store.write() as connection:
            for table in reversed(all_tables()):
                connection.execute(table.delete())
            connection.exec_driver_sql(
                "SELECT setval(oid, 1, false) FROM pg_class "
                "WHERE relkind = 'S' AND relnamespace = current_schema()::regnamespace"
            )
            connection.execute(state.insert(), self._first_state | {"identity": uuid.uuid4().hex})
        return self._url
