import pytest

from tests.printed import Photos
from tests.stations import plain_station


@pytest.fixture
def photos():
    return Photos()


@pytest.fixture
def station(store, photos):
    return plain_station(store, photos)
