from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import pytest
import sqlalchemy as sa

from rightpack.domain.errors import ConflictError, InputError, NotAllowedError, NotFoundError
from rightpack.domain.people import Person
from rightpack.store.record import audit, photos
from rightpack.store.record.audit import EntryFilter, Event
from rightpack.store.store import Store
from rightpack.store.tables.record import audit_entries, state
from rightpack.store.upkeep.verify import verify_chain
from tests.catalogues import PHARMACIST, add_product, noise_photo


@pytest.fixture
def entries(store):
    with store.write() as connection:
        return [
            audit.append(
                connection,
                Event(
                    "scan",
                    Person("薬剤師"),
                    order_id=f"O{number % 2}",
                    product_ids=("A", f"P{number}"),
                    lots=(f"L{number}",),
                    photos=(photos.save(connection, noise_photo(number)),),
                ),
            )
            for number in range(1, 6)
        ]


def verified(store, **options):
    with store.read() as connection:
        return verify_chain(connection, **options)


def found(store, **conditions):
    with store.read() as connection:
        return [entry.sequence for entry in audit.search(connection, EntryFilter(**conditions))]


def test_entries_come_back_as_they_were_written(store, entries):
    with store.read() as connection:
        assert list(audit.search(connection, EntryFilter())) == entries
    report = verified(store, anchor=entries[2].hash)
    assert (report.intact, report.entries, report.head_hash) == (True, 5, entries[-1].hash)


def test_search(store, entries, monkeypatch):
    monkeypatch.setattr(audit, "_PAGE", 2)
    assert found(store, order_id="O1", product_id="A") == [1, 3, 5]
    assert found(store, lot="L2") == found(store, photo=entries[1].photos[0]) == [2]
    assert found(store, newest_first=True, limit=3) == [5, 4, 3]
    assert found(store, action="other") == found(store, until=datetime.now(UTC) - timedelta(hours=1)) == []
    assert found(store, since=entries[0].at.astimezone(timezone(timedelta(hours=9)))) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("edit", "fault"),
    [
        ("UPDATE audit_entries SET actor = 'other' WHERE sequence = 2", "entry 2 was edited"),
        ("UPDATE audit_entries SET at = '2001-01-01 00:00:00' WHERE sequence = 5", "entry 5 was edited"),
        ("UPDATE audit_subjects SET value = 'L9' WHERE value = 'L3'", "entry 3 was edited"),
        (
            "DELETE FROM audit_subjects WHERE sequence = 1; DELETE FROM audit_entries WHERE sequence = 1",
            "entry 1 was rem",
        ),
        (
            "DELETE FROM audit_subjects WHERE sequence > 3; DELETE FROM audit_entries WHERE sequence > 3",
            "4 to 5 were rem",
        ),
        ("DELETE FROM photos", "no erasure is on record"),
        ("UPDATE photos SET data = 'other'", "was altered"),
    ],
)
def test_tampering_is_exposed(store, entries, edit, fault):
    with store.write() as connection:
        for statement in edit.split(";"):
            connection.execute(sa.text(statement))
    assert fault in verified(store).faults[0]


@pytest.mark.parametrize("index", [1, 4])
def test_an_entry_with_a_fresh_hash_is_exposed_by_what_follows(store, entries, index):
    forged = replace(entries[index], reason="forged")
    with store.write() as connection:
        change = audit_entries.update().filter_by(sequence=forged.sequence)
        connection.execute(change.values(reason="forged", hash=forged.content_hash()))
    assert not verified(store).intact


def test_only_an_anchor_exposes_a_chain_rewritten_to_its_end(store, entries):
    forged = replace(entries[-1], reason="forged").content_hash()
    with store.write() as connection:
        connection.execute(audit_entries.update().filter_by(sequence=5).values(reason="forged", hash=forged))
        connection.execute(state.update().values(audit_head=forged))
    assert verified(store).intact
    assert "rewritten" in verified(store, anchor=entries[-1].hash).faults[0]


def test_concurrent_writers_make_one_valid_chain(store, store_location):
    def write(name):
        with Store(store_location) as own:
            for _ in range(15):
                with own.write() as connection:
                    audit.append(connection, Event("scan", Person(name)))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, "abcd"))
    assert (verified(store).entries, verified(store).intact) == (60, True)


def test_a_failed_transaction_leaves_nothing(store):
    with pytest.raises(InputError, match="not text"), store.write() as connection:
        audit.append(connection, Event("scan", PHARMACIST))
        audit.append(connection, Event("scan", PHARMACIST, reason="a\0b"))
    assert (found(store), verified(store).intact) == ([], True)


def test_an_erased_photo_is_gone_and_the_chain_still_verifies(store, entries):
    photo = noise_photo(1)
    with pytest.raises(NotAllowedError), store.write() as connection:
        photos.erase(connection, photo.sha256, Person("operator"), "shows a label")
    with store.write() as connection:
        photos.erase(connection, photo.sha256, PHARMACIST, "shows a label")
    with pytest.raises(NotFoundError, match="was erased"):
        store.catalogue.photo(photo.sha256)
    assert (verified(store).intact, found(store, action=photos.ERASED)) == (True, [6])
    if store.folder:
        assert not any(photo.data[-200:] in file.read_bytes() for file in store.folder.iterdir())


def test_a_reference_in_use_keeps_its_photo(store):
    reference = add_product(store, "A", "Alpha")
    with pytest.raises(ConflictError, match="reference of A"), store.write() as connection:
        photos.erase(connection, reference.photo_sha256, PHARMACIST, "tidying up")
