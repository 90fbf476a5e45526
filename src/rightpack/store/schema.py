"""The store's format: which one a database has, and bringing it up to date."""

from contextlib import suppress
from pathlib import Path

import sqlalchemy as sa

from rightpack.domain.errors import StoreError
from rightpack.store import search_tables  # noqa: F401  (declares its table)
from rightpack.store.engine.database import Database, allow_long_statements
from rightpack.store.tables.catalogue import derived
from rightpack.store.tables.columns import metadata

MIGRATIONS = Path(__file__).parent / "migrations"


def all_tables() -> list[sa.Table]:
    """Every table, each after those that it refers to."""
    return metadata.sorted_tables


def known_formats() -> list[str]:
    """The formats' numbers, oldest first. They come from file names, so that a current store need not load Alembic."""
    return sorted(file.name[:4] for file in (MIGRATIONS / "versions").glob("[0-9][0-9][0-9][0-9]_*.py"))


def stored_format(database: Database) -> str | None:
    """The database's format, or None if it is empty. Changes nothing."""
    with database.read() as connection:
        names = sa.inspect(connection).get_table_names()
        if not names:
            return None
        if "store_state" not in names:
            raise StoreError(f"{database.label} holds tables, but is not a rightpack store")
        found: str = connection.execute(sa.text("SELECT version_num FROM alembic_version")).scalar_one()
    if found not in known_formats():
        raise StoreError(
            f"the store {database.label} was written by a newer rightpack (format {found}; this one reads up to "
            f"{known_formats()[-1]}). It was left untouched: upgrade rightpack"
        )
    return found


def upgrade(database: Database, to_format: str = "head") -> None:
    """Migrates in one transaction, so that an interrupted upgrade leaves the old format whole."""
    from alembic import command
    from alembic.config import Config

    if database.engine.name == "sqlite":
        # This fails at once if another process is doing the same. Any other fault recurs below.
        with suppress(StoreError), database.connect("write") as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")  # readers and a writer at once
    with database.write() as connection:
        allow_long_statements(connection)
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, to_format)
        connection.execute(derived.delete())  # an older release's cache would never be read again
