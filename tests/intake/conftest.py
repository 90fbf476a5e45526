import pytest

from rightpack.store.store import Store
from tests.orders.bench import Bench, enrol


@pytest.fixture
def bench(tmp_path):
    with Store(tmp_path / "store", create=True) as store:
        enrol(store)
        yield Bench(store)


@pytest.fixture
def any_bench(store):
    """On each database in turn."""
    enrol(store)
    return Bench(store)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "folder").mkdir()
    return tmp_path / "folder"
