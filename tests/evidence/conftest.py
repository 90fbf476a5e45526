import pytest


@pytest.fixture
def store_location(tmp_path):
    """Drawing does not depend on the kind of database."""
    return str(tmp_path / "store")
