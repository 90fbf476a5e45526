import pytest

from tests.empty_stores import empty_store
from tests.orders.bench import STOCK, Bench, enrol


@pytest.fixture
def bench(store):
    enrol(store)
    return Bench(store)


@pytest.fixture
def stocked(tmp_path):
    """With the whole stock, on SQLite."""
    with empty_store(tmp_path / "store") as store:
        enrol(store, STOCK)
        yield Bench(store)


@pytest.fixture
def sqlite_bench(tmp_path):
    """For what does not depend on the database."""
    with empty_store(tmp_path / "store") as store:
        enrol(store)
        yield Bench(store)
