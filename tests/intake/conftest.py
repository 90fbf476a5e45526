import pytest

from tests.empty_stores import empty_store
from tests.orders.bench import Bench, enrol


@pytest.fixture
def bench(tmp_path):
    with empty_store(tmp_path / "store") as store:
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
