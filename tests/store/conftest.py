import pytest


@pytest.fixture(params=["sqlite", "postgresql"])
def store_location(request, tmp_path):
    """A place with no store yet, since these tests make, migrate and damage their own."""
    return str(tmp_path / "store") if request.param == "sqlite" else request.getfixturevalue("postgresql_location")
