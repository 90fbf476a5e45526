import pytest

from tests.empty_stores import make_empty_store


@pytest.fixture
def store_location(tmp_path):
    """Drawing does not depend on the kind of database."""
    return str(make_empty_store(tmp_path / "store"))
