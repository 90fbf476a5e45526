import csv
import shutil

import pytest

from rightpack import Station
from rightpack import simulator as sim
from rightpack.recognition.threads import use_one_thread
from tests.recognition.stock import STOCK


@pytest.fixture(scope="session")
def stocked_folder(tmp_path_factory):
    """A store with STOCK enrolled from a list that does not say which packs are blisters."""
    use_one_thread()  # on a busy machine, threads that wait for each other cost more than they save
    folder = tmp_path_factory.mktemp("stocked")
    rows = [("product_id", "name", "image", "gtin")]
    for design in STOCK:
        photo = sim.save_photo(folder / f"{design.product_id}.jpg", sim.reference_photo(design))
        rows.append((design.product_id, design.name, photo.name, design.gtin if design.symbol else ""))
    with (folder / "catalog.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    with Station(folder / "store") as station:
        station.enroll(folder / "catalog.csv", workers=1)
    return folder / "store"


@pytest.fixture(scope="session")
def stocked(stocked_folder, tmp_path_factory):
    """Shared by all tests, which must not change it."""
    with Station(shutil.copytree(stocked_folder, tmp_path_factory.mktemp("shared") / "store")) as station:
        yield station


@pytest.fixture
def own_copy(stocked_folder, tmp_path):
    with Station(shutil.copytree(stocked_folder, tmp_path / "copy")) as station:
        yield station


@pytest.fixture
def empty(tmp_path):
    with Station(tmp_path / "empty") as station:
        yield station
