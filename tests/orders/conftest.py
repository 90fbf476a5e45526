import pytest

from rightpack.store.store import Store
from tests.orders.bench import STOCK, Bench, enrol


@pytest.fixture
def bench(store):
    enrol(store)
    return Bench(store)


@pytest.fixture
def stocked(tmp_path):
    """With the whole stock, on SQLite."""
    with Store(tmp_path / "store", create=True) as store:
        enrol(store, STOCK)
        yield Bench(store)


@pytest.fixture
def sqlite_bench(tmp_path):
    """For what does not depend on the database."""
    with Store(tmp_path / "store", create=True) as store:
        enrol(store)
        yield Bench(store)
