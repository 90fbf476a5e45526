"""Connections and transactions that behave alike on SQLite and PostgreSQL."""

import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from rightpack.domain.errors import InputError, RightpackError, StoreError
from rightpack.store.engine.tls import certificate_check, tls_advice

LOCK_WAIT_S = 30
ANSWER_WAIT_S = LOCK_WAIT_S + 5  # for any one statement on PostgreSQL
UPKEEP_WAIT_S = 3600  # for one that goes through a whole store
POOL_WAIT_S = 10  # for a turn at one of a station's connections
_VALUES_PER_QUERY = 500
_Value = TypeVar("_Value", str, int)
_WIPE_LOG = "wipe_log"
_WRITER_LOCK_KEY = 0x7269_6768_7470_6B  # any number that no other program on the database uses

# A dead server or a cut cable must be an error within seconds, never a hang. The URL may override each.
_POSTGRESQL_DEFAULTS = {
    "connect_timeout": "3",
    "tcp_user_timeout": "5000",
    "keepalives_idle": "2",
    "keepalives_interval": "1",
    "keepalives_count": "3",
    "client_encoding": "utf8",
    "application_name": "rightpack",
}

# The statements that open each kind of transaction.
_BEGIN = {
    "sqlite": {"read": "BEGIN", "write": "BEGIN IMMEDIATE"},
    "postgresql": {
        "read": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
        # A station that dies while it holds the lock is thrown out before the others give up waiting.
        "write": "BEGIN ISOLATION LEVEL READ COMMITTED;"
        f"SET LOCAL lock_timeout = '{LOCK_WAIT_S}s';"
        f"SET LOCAL idle_in_transaction_session_timeout = '{LOCK_WAIT_S // 2}s';"
        f"SELECT pg_advisory_xact_lock({_WRITER_LOCK_KEY})",
    },
}

_SQLITE_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_READONLY: "it is read-only",
    sqlite3.SQLITE_CANTOPEN: "its file cannot be opened: is the folder read-only?",
    sqlite3.SQLITE_BUSY: f"another program has kept it locked for {LOCK_WAIT_S} s",
    sqlite3.SQLITE_IOERR: "the disk gave an error: it may be full or failing",
    sqlite3.SQLITE_CORRUPT: "its file is damaged: restore a backup",
    sqlite3.SQLITE_NOTADB: "its file is not a database",
}


class Database:
    """Writers take turns on both databases, so what a writer has read stays true until it commits."""

    def __init__(self, engine: sa.Engine, label: str) -> None:
        self.engine = engine
        self.label = label  # safe to show: it holds no password

    def read(self) -> AbstractContextManager[sa.Connection]:
        """A transaction that reads one snapshot. It neither waits for a writer nor holds one up."""
        return self._transaction("read")

    def write(self) -> AbstractContextManager[sa.Connection]:
        """A transaction that is all or nothing, and on disk when the block ends. Keep it short, and never nest it."""
        return self._transaction("write")

    @contextmanager
    def connect(self, verb: str = "read") -> Iterator[sa.Connection]:
        """A connection with no transaction: each statement stands alone."""
        try:
            with self.engine.connect() as connection:
                _allow(connection, ANSWER_WAIT_S)
                yield connection
        except sa.exc.TimeoutError as error:
            busy = f"none of this station's connections to it came free in {POOL_WAIT_S} s"
            raise StoreError(f"cannot {verb} the store {self.label}: {busy}") from error
        except sa.exc.StatementError as error:
            cause = error.orig or error
            if isinstance(cause, RightpackError):
                raise cause from None
            raise StoreError(f"cannot {verb} the store {self.label}: {_explain(cause)}") from error

    @contextmanager
    def _transaction(self, verb: str) -> Iterator[sa.Connection]:
        with self.connect(verb) as connection:
            with connection.begin():
                connection.exec_driver_sql(_BEGIN[self.engine.name][verb])
                yield connection
            if connection.info.pop(_WIPE_LOG, False):
                # While a long reader holds the log, give up soon: later writes overwrite it anyway.
                for pragma in ("busy_timeout = 500", "wal_checkpoint(TRUNCATE)", f"busy_timeout = {LOCK_WAIT_S}000"):
                    connection.exec_driver_sql(f"PRAGMA {pragma}").close()

    def close(self) -> None:
        self.engine.dispose()


def sqlite_database(file: Path, label: str) -> Database:
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=str(file.absolute())),
        connect_args={"timeout": LOCK_WAIT_S, "isolation_level": None},
        max_overflow=-1,
        hide_parameters=True,
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        connection.execute("PRAGMA synchronous = FULL")  # anything less loses commits at a power failure
        connection.execute("PRAGMA fullfsync = ON")  # on macOS, a plain fsync leaves them in the drive's cache
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA secure_delete = ON")  # an erased photo must leave the file
        connection.execute("PRAGMA temp_store = MEMORY")  # a search that matches every check sorts them there

    return Database(engine, label)


def postgresql_database(location: str) -> Database:
    try:
        url = sa.make_url(location)
    except (sa.exc.ArgumentError, ValueError):
        raise InputError("the store's URL is malformed: write postgresql://USER@HOST:PORT/DATABASE") from None
    if "@" in f"{url.host}{url.database}":  # the rest of a password, which messages would show
        raise InputError("the store's URL has more than one @: write an @ in the password as %40")
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise InputError(f"a store is a folder or a postgresql:// URL, not a {url.drivername}:// URL")
    try:
        from rightpack.store.engine.limited_connection import PING_WAIT_S, LimitedConnection
    except ImportError:
        raise StoreError("a PostgreSQL store needs psycopg: install rightpack with its postgresql extra") from None
    engine = sa.create_engine(
        url.set(drivername="postgresql+psycopg", query={**_POSTGRESQL_DEFAULTS, **certificate_check(url), **url.query}),
        # Transactions are opened by _BEGIN. A prepared statement would stay behind on one of PgBouncer's connections.
        connect_args={"autocommit": True, "prepare_threshold": None},
        pool_pre_ping=True,
        pool_timeout=POOL_WAIT_S,
        hide_parameters=True,
    )

    @sa.event.listens_for(engine, "do_connect")
    def connect(_dialect: object, _record: object, arguments: Any, options: Any) -> LimitedConnection:
        connection = LimitedConnection.connect(*arguments, **options)
        connection.execute("SELECT 1")  # PgBouncer accepts a connection whether or not its server answers
        return connection

    @sa.event.listens_for(engine, "checkin")
    def expect_a_ping(connection: LimitedConnection | None, _record: object) -> None:
        if connection:
            connection.answer_wait_s = PING_WAIT_S

    return Database(engine, url.set(query={}).render_as_string(hide_password=True))


def allow_long_statements(connection: sa.Connection) -> None:
    """Lifts the time limit to that of upkeep, until the connection is given back."""
    _allow(connection, UPKEEP_WAIT_S)


def _allow(connection: sa.Connection, wait_s: float) -> None:
    if connection.dialect.name == "postgresql":
        limited: Any = connection.connection.driver_connection
        limited.answer_wait_s = wait_s


def upsert(connection: sa.Connection, table: sa.Table, row: Mapping[str, object]) -> None:
    """Inserts the row, or replaces the one that has its primary key. For use inside Database.write."""
    same_key = [column == row[column.name] for column in table.primary_key]
    if not connection.execute(table.update().where(*same_key).values(row)).rowcount:
        connection.execute(table.insert().values(row))


def insert_new(connection: sa.Connection, table: sa.Table, rows: Sequence[Mapping[str, object]]) -> None:
    """Inserts those of the rows whose primary key is not yet taken."""
    insert = sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)
    connection.execute(insert.on_conflict_do_nothing(), rows)


def in_batches(values: Collection[_Value]) -> Iterator[list[_Value]]:
    """The values, sorted, in parts that one query can take."""
    ordered = sorted(values)
    return (ordered[start : start + _VALUES_PER_QUERY] for start in range(0, len(ordered), _VALUES_PER_QUERY))


def wipe_log_after_commit(connection: sa.Connection) -> None:
    """Empties SQLite's write-ahead log after the commit, as it would keep a copy of what was deleted."""
    connection.info[_WIPE_LOG] = connection.dialect.name == "sqlite"


def _explain(cause: BaseException) -> str:
    primary_code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
    first_line = str(cause).partition("\n")[0]
    return _SQLITE_CAUSES.get(primary_code) or first_line + tls_advice(first_line)
