from concurrent.futures import ThreadPoolExecutor

import pytest

from rightpack.domain.errors import ConflictError, NotFoundError
from rightpack.store.catalogue.changes import write_draft
from rightpack.store.catalogue.drafts import load_draft, survey_sha256
from rightpack.store.store import Store
from rightpack.store.tables.catalogue import derived
from tests.catalogues import PHARMACIST, add_product, noise_photo


def draft_of(store, reference):
    with store.read() as connection:
        return load_draft(connection, reference.product_id)


def retire(store, product):
    product.references[0].retire(PHARMACIST.name)
    with store.write() as connection:
        write_draft(connection, product, "product_retired", PHARMACIST)


def test_another_station_sees_each_change_with_its_next_question(store, store_location):
    with Store(store_location) as other:
        first, second = add_product(store, "007", "Alpha", codes=["X", "Y"]), add_product(store, "7", "Beta")
        assert (other.catalogue.revision(), other.catalogue.references()) == (2, [first, second])
        retire(store, draft_of(store, first))
        assert [(each.id, each.active, each.revision) for each in other.catalogue.references(2)] == [
            (first.id, False, 3)
        ]
        assert other.catalogue.identity() == store.catalogue.identity()
        assert survey_sha256(other.catalogue.survey(second.id)) == second.survey_sha256
        assert other.catalogue.photo(second.photo_sha256) == noise_photo(("7", 0)).data


def test_a_change_planned_before_another_is_refused(store):
    first = draft_of(store, add_product(store, "A", "Alpha"))
    add_product(store, "A", "Alpha")
    with pytest.raises(ConflictError, match="meanwhile"):
        retire(store, first)
    assert store.catalogue.revision() == 2


def test_damaged_and_missing_features_are_left_out(store):
    for key in ("sound", "damaged", "sound"):
        store.catalogue.save_derived(key, key.encode())
    with store.write() as connection:
        connection.execute(derived.update().filter_by(key="damaged").values(data=b"dam"))
    assert store.catalogue.derived([*map(str, range(1200)), "damaged", "sound"]) == {"sound": b"sound"}


@pytest.mark.parametrize("number", [1, 10**30])
def test_an_unknown_reference(store, number):
    for ask in (store.catalogue.reference, store.catalogue.survey):
        with pytest.raises(NotFoundError):
            ask(number)


def test_a_reader_keeps_its_snapshot_and_holds_up_no_writer(store):
    with store.read() as connection:
        assert not connection.execute(derived.select()).all()
        store.catalogue.save_derived("key", b"data")
        assert not connection.execute(derived.select()).all()


def test_stations_that_start_together_make_one_store(store_location):
    def identity(_):
        with Store(store_location, create=True) as own:
            return own.catalogue.identity()

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(identity, range(4)))) == 1
