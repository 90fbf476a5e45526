"""Moving a whole store: to another database, into a backup file, and back."""

import hashlib
import shutil
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from rightpack.domain.errors import ConflictError, InputError, NotFoundError, StoreError
from rightpack.store import schema
from rightpack.store.engine.database import Database, allow_long_statements, sqlite_database
from rightpack.store.store import DATABASE_FILE, Store
from rightpack.store.tables.record import secrets, state
from rightpack.store.upkeep.progress import Progress, silent
from rightpack.store.upkeep.verify import ChainReport, verify_chain

_ROWS_AT_ONCE = 1000
_PHOTOS_AT_ONCE = 16


@dataclass(frozen=True, slots=True)
class Transfer:
    rows: int
    chain: ChainReport  # of the copy: a fault in the source is copied faithfully


@dataclass(slots=True)
class Digest:
    """A checksum of rows in any order, as the two databases sort text differently."""

    rows: int = 0
    total: int = 0

    def add(self, rows: Iterable[Sequence[Any]]) -> None:
        for row in rows:
            cells = [hashlib.sha256(cell).digest() if isinstance(cell, bytes) else cell for cell in row]
            self.rows += 1
            self.total += int.from_bytes(hashlib.sha256(ascii(cells).encode()).digest())


def copy_store(source: Store, target_location: str | Path, progress: Progress = silent) -> Transfer:
    """Copies one moment of the source, which may be in use. The target must be empty, and gets all or nothing."""
    with Store(target_location, create=True) as target:
        return _copy(source.database, target.database, progress)


def back_up(store: Store, file: Path, progress: Progress = silent) -> Transfer:
    """Writes the store, less its secrets, to a SQLite file that appears only once it is whole and verified."""
    if file.exists():
        raise InputError(f"{file} exists already: give the backup a new file name")
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-backup-", dir=file.parent) as folder:
        with Store(folder, create=True) as copy:
            transfer = _copy(store.database, copy.database, progress, leave_out=secrets)
        _leave_one_file(Path(folder, DATABASE_FILE))
        Path(folder, DATABASE_FILE).chmod(0o600)
        Path(folder, DATABASE_FILE).rename(file)
    return transfer


def restore(file: Path, target_location: str | Path, progress: Progress = silent) -> Transfer:
    """Fills an empty store from a backup. An older backup is upgraded in a temporary copy, never in its file."""
    if not file.is_file():
        raise NotFoundError(f"there is no backup file {file}")
    backup = sqlite_database(file, str(file))
    try:
        found = schema.stored_format(backup)
        if found is None:
            raise InputError(f"{file} is empty, and not a backup")
        if found == schema.known_formats()[-1]:
            with Store(target_location, create=True) as target:
                return _copy(backup, target.database, progress)
    finally:
        backup.close()
    with tempfile.TemporaryDirectory() as folder:
        shutil.copyfile(file, Path(folder, DATABASE_FILE))
        with Store(folder) as upgraded:
            return copy_store(upgraded, target_location, progress)


def table_digest(connection: sa.Connection, table: sa.Table) -> Digest:
    digest = Digest()
    for rows in _batches(connection, table):
        digest.add(rows)
    return digest


def _copy(source: Database, target: Database, progress: Progress, leave_out: sa.Table | None = None) -> Transfer:
    tables = schema.all_tables()
    with source.read() as reading, target.write() as writing:
        allow_long_statements(reading)
        allow_long_statements(writing)
        if any(writing.scalar(sa.select(1).select_from(each).limit(1)) for each in tables if each is not state):
            raise ConflictError(f"the store {target.label} is not empty, and was left as it is: choose a new one")
        writing.execute(state.delete())
        rows = sum(_copy_table(reading, writing, table, progress) for table in tables if table is not leave_out)
        # The two stores may now part ways, so no cache of one may be taken for the other's.
        writing.execute(state.update(), {"identity": uuid.uuid4().hex})
        return Transfer(rows, verify_chain(writing, progress=progress))


def _copy_table(reading: sa.Connection, writing: sa.Connection, table: sa.Table, progress: Progress) -> int:
    digest, total = Digest(), reading.execute(sa.select(sa.func.count()).select_from(table)).scalar_one()
    for rows in _batches(reading, table):
        progress(f"Copying {table.name}", digest.rows, total)
        digest.add(rows)
        writing.execute(table.insert(), [row._asdict() for row in rows])
    progress(f"Reading back {table.name}", 0, 0)
    if table_digest(writing, table) != digest:
        raise StoreError(f"the copy of {table.name} differs from its source, so nothing was kept")
    if writing.dialect.name == "postgresql" and (counter := table.autoincrement_column) is not None:
        sequence = sa.func.pg_get_serial_sequence(table.name, counter.name)
        writing.execute(sa.select(sa.func.setval(sequence, sa.func.max(counter))))
    return digest.rows


def _batches(connection: sa.Connection, table: sa.Table) -> Iterator[Sequence[sa.Row[*tuple[Any, ...]]]]:
    bulky = any(isinstance(column.type, sa.LargeBinary) for column in table.c)
    everything = sa.select(table).order_by(*table.primary_key)
    with connection.execute(
        everything.execution_options(yield_per=_PHOTOS_AT_ONCE if bulky else _ROWS_AT_ONCE)
    ) as rows:
        yield from rows.partitions()


def _leave_one_file(file: Path) -> None:
    """Turns off the backup's write-ahead log, so that it can also be read from a read-only disk."""
    database = sqlite_database(file, "the backup")
    try:
        with database.connect("write") as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = DELETE")
    finally:
        database.close()
