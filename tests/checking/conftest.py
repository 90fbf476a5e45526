import pytest

from tests.checking.shelf import Shelf
from tests.orders.conftest import bench, sqlite_bench, stocked

__all__ = ["bench", "sqlite_bench", "stocked"]


@pytest.fixture
def shelf(monkeypatch):
    return Shelf(monkeypatch)
