"""Checks of the database itself, and of the catalogue's own hashes."""

import hashlib

import sqlalchemy as sa

from rightpack.store.engine.database import Database, allow_long_statements
from rightpack.store.tables.catalogue import references, surveys
from rightpack.store.tables.record import photos, state

_MOST_FAULTS = 20


def database_faults(database: Database) -> list[str]:
    """Raises StoreError if the store cannot be read or written."""
    with database.write() as connection:
        connection.execute(state.update().values(audit_length=state.c.audit_length))
    with database.read() as connection:
        allow_long_statements(connection)
        faults = _sqlite_faults(connection) if database.engine.name == "sqlite" else _postgresql_faults(connection)
        return [*faults, *_catalogue_faults(connection)][:_MOST_FAULTS]


def size_bytes(database: Database) -> int:
    with database.connect() as connection:
        if database.engine.name == "postgresql":
            return int(connection.exec_driver_sql("SELECT pg_database_size(current_database())").scalar_one())
        pages = "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()"
        return int(connection.exec_driver_sql(pages).scalar_one())


def _sqlite_faults(connection: sa.Connection) -> list[str]:
    damage = [line for line in connection.exec_driver_sql("PRAGMA integrity_check").scalars() if line != "ok"]
    orphans = connection.exec_driver_sql("PRAGMA foreign_key_check").fetchmany(_MOST_FAULTS)
    return damage + [f"a row of {row[0]} refers to a row of {row[2]} that is gone" for row in orphans]


def _postgresql_faults(connection: sa.Connection) -> list[str]:
    return [
        f"the server runs with {setting} = off, so a crash can lose records that were shown as saved"
        for setting in ("fsync", "synchronous_commit")
        if connection.scalar(sa.select(sa.func.current_setting(setting))) == "off"
    ]


def _catalogue_faults(connection: sa.Connection) -> list[str]:
    in_use = sa.select(references.c.id, references.c.product_id).where(references.c.active)
    no_photo = ~sa.exists().where(photos.c.sha256 == references.c.photo_sha256)
    faults = [
        f"reference {number} of {product_id} has lost its photo"
        for number, product_id in connection.execute(in_use.where(references.c.photo_sha256.is_not(None), no_photo))
    ]
    surveyed = in_use.add_columns(surveys.c.sha256, surveys.c.json).join(surveys)
    for number, product_id, sha256, text in connection.execute(surveyed.execution_options(yield_per=500)):
        if hashlib.sha256(text.encode()).hexdigest() != sha256:
            faults.append(f"the identifying areas of reference {number} of {product_id} were altered or are damaged")
    return faults
