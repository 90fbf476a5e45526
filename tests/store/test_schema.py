import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from rightpack.domain.errors import InputError, NotFoundError, StoreError
from rightpack.store import schema
from rightpack.store.catalogue.reading import write_derived
from rightpack.store.engine.database import sqlite_database
from rightpack.store.record import audit
from rightpack.store.store import DATABASE_FILE, Store
from rightpack.store.tables.columns import metadata
from rightpack.store.upkeep.transfer import restore
from tests.catalogues import PHARMACIST


def test_migrations_build_the_declared_tables(store):
    assert all(table.primary_key for table in schema.all_tables())
    with store.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_migrations_form_one_line_that_their_file_names_follow():
    revisions = [script.revision for script in ScriptDirectory(str(schema.MIGRATIONS)).walk_revisions()]
    assert revisions[::-1] == schema.known_formats()


def test_an_older_store_or_backup_is_upgraded(tmp_path, store_location, monkeypatch):
    older = sqlite_database(tmp_path / DATABASE_FILE, "older")
    schema.upgrade(older, "0001")
    with older.write() as connection, monkeypatch.context() as as_then:
        as_then.setattr(audit, "insert_new", lambda *_: None)  # it had no search terms
        entry = audit.append(connection, audit.Event("scan", PHARMACIST))
        write_derived(connection, "features-1", b"stale")
    older.close()
    before = (tmp_path / DATABASE_FILE).read_bytes()
    assert restore(tmp_path / DATABASE_FILE, store_location).chain.head_hash == entry.hash
    assert (tmp_path / DATABASE_FILE).read_bytes() == before
    with Store(tmp_path) as upgraded:
        assert schema.stored_format(upgraded.database) == schema.known_formats()[-1]
        assert not upgraded.catalogue.derived(["features-1"])


def test_a_newer_store_is_refused(store, store_location):
    with store.write() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    store.close()
    before = store.folder and (store.folder / DATABASE_FILE).read_bytes()
    with pytest.raises(StoreError, match="newer rightpack"):
        Store(store_location, create=True)
    assert before == (store.folder and (store.folder / DATABASE_FILE).read_bytes())


def test_a_mistyped_store_is_not_created(store_location, tmp_path):
    with pytest.raises(NotFoundError, match="no store at"):
        Store(store_location)
    assert not (tmp_path / "store").exists()


def test_a_file_that_is_no_database_is_named(tmp_path):
    (tmp_path / DATABASE_FILE).write_text("a shopping list\n" * 100)
    with pytest.raises(StoreError, match="not a database"):
        Store(tmp_path)


@pytest.mark.parametrize(
    "location",
    [
        "",
        "mysql://user@/stock",
        "postgresql://user:secret@:port/stock",
        "postgresql:/user:secret@/stock",
        "postgresql://user:a@secret@/stock",
    ],
)
def test_a_bad_location_is_refused_without_showing_a_password(location):
    with pytest.raises(InputError) as refused:
        Store(location)
    assert "secret" not in str(refused.value)
