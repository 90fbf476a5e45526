"""Opening a store."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

import sqlalchemy as sa
from platformdirs import user_cache_path

from rightpack.domain.errors import InputError, NotFoundError, StoreError
from rightpack.store import schema
from rightpack.store.catalogue.index import index_stored_products
from rightpack.store.catalogue.reading import StoredCatalogue
from rightpack.store.engine.database import Database, postgresql_database, sqlite_database
from rightpack.store.engine.file_rights import make_private
from rightpack.store.engine.network_shares import is_on_network_share

if TYPE_CHECKING:
    from rightpack.checking.view import ScanResult

DATABASE_FILE = "rightpack.db"
_OWN_NAMES = (DATABASE_FILE, f"{DATABASE_FILE}-wal", f"{DATABASE_FILE}-shm", "cache")


class Store:
    """Everything that must not be lost. One Store may be used by many threads."""

    def __init__(self, location: str | Path, create: bool = False) -> None:
        """`location` is a folder or a postgresql:// URL. An older format is upgraded, a newer one refused."""
        if not str(location).strip():
            raise InputError("the store's location is empty: give a folder or a postgresql:// URL")
        is_url = "://" in str(location) or str(location).startswith(("postgresql:", "postgres:"))
        self.folder = None if is_url else Path(location).expanduser()
        self.database = _in_folder(self.folder, create) if self.folder else postgresql_database(str(location))
        self.catalogue = StoredCatalogue(self.database)
        self.on_scan: Callable[[ScanResult], None] | None = None  # is told of each scan that is committed through it
        try:
            found = schema.stored_format(self.database)
            if found is None and not create:
                raise _absent(self.label)
            if found != schema.known_formats()[-1]:
                schema.upgrade(self.database)
                with self.write() as connection:
                    index_stored_products(connection)
            make_private(self.private_paths())
        except BaseException:
            self.close()
            raise

    @property
    def label(self) -> str:
        """The location without its password."""
        return self.database.label

    @property
    def cache_dir(self) -> Path:
        """Where this machine keeps what it can rebuild from the store. It may not exist."""
        chosen = os.environ.get("RIGHTPACK_CACHE")
        if self.folder and not chosen:
            return self.folder / "cache"
        return Path(chosen or user_cache_path("rightpack")) / self.catalogue.identity()

    def private_paths(self) -> list[Path]:
        """What this machine holds of the store. A folder that also holds other things is not the store's to close."""
        if self.folder is None:
            return [self.cache_dir]
        paths = [self.folder / name for name in _OWN_NAMES]
        with suppress(OSError):
            if set(self.folder.iterdir()) <= set(paths):
                paths.append(self.folder)
        return [*paths, self.cache_dir] if self.cache_dir not in paths else paths

    def read(self) -> AbstractContextManager[sa.Connection]:
        return self.database.read()

    def write(self) -> AbstractContextManager[sa.Connection]:
        return self.database.write()

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()


def _in_folder(folder: Path, create: bool) -> Database:
    try:
        if folder.is_file():
            raise InputError(f"{folder} is a file: a store is a folder or a postgresql:// URL")
        if is_on_network_share(folder):
            raise InputError(
                f"{folder} is on a network share, where a store would be damaged: "
                "move it to a local disk, and share it through PostgreSQL"
            )
        if create:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with suppress(FileExistsError):  # SQLite gives its logs the rights of this file
                (folder / DATABASE_FILE).touch(mode=0o600, exist_ok=False)
        elif not (folder / DATABASE_FILE).exists():
            raise _absent(str(folder))
    except OSError as error:
        raise StoreError(f"cannot use the folder {folder} as a store: {error.strerror}") from error
    return sqlite_database(folder / DATABASE_FILE, str(folder))


def _absent(label: str) -> NotFoundError:
    return NotFoundError(f"there is no store at {label}: name one with --store, or make one with rightpack enroll")
