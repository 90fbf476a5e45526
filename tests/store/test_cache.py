"""With real recognition: the store is the truth, and a station's cache is only a shortcut to it."""

import shutil

import pytest

from rightpack import Station, StoreError, Verdict
from rightpack import simulator as sim
from rightpack.store.tables.catalogue import derived
from rightpack.store.upkeep.transfer import back_up, restore
from tests.postgresql import own_server

DESIGNS = sim.invent(2, seed=5)


@pytest.fixture(scope="module")
def pictures():
    return [sim.shoot(design) for design in (*DESIGNS, sim.look_alike(DESIGNS[0]))]


@pytest.fixture(scope="module")
def enrolled(tmp_path_factory, pictures):
    """A folder with a backup, an outdated cache and a current one; and the verdicts that its station gave."""
    folder = tmp_path_factory.mktemp("enrolled")
    with Station(folder / "store") as station:
        station.enroll_photo("WRONG", DESIGNS[1].name, sim.reference_photo(DESIGNS[1]))
        shutil.copytree(station.store.cache_dir, folder / "outdated")
        station.retire("WRONG", in_error=True)
        for design in DESIGNS:
            station.enroll_photo(design.product_id, design.name, sim.reference_photo(design))
        back_up(station.store, folder / "backup")
        expected = verdicts(station, pictures)
    assert [verdict for verdict, _, _ in expected] == [Verdict.CONFIRMED, Verdict.CONFIRMED, Verdict.REVIEW]
    return folder, expected


def verdicts(station, pictures):
    return [(pack.verdict, pack.product_id, pack.reason) for each in pictures for pack in station.identify(each).packs]


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["deleted", "truncated", "outdated", "not writable"])
def test_a_faulty_cache_changes_no_verdict(enrolled, pictures, tmp_path, fault):
    folder, expected = enrolled
    with Station(shutil.copytree(folder / "store", tmp_path / "store")) as station:
        cache = station.store.cache_dir
        if fault == "truncated":
            for file in cache.iterdir():
                file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
            with station.store.write() as connection:
                connection.execute(derived.update().values(data=b"cut"))
        else:
            shutil.rmtree(cache)
        if fault == "outdated":
            shutil.copytree(folder / "outdated", cache)
        if fault == "not writable":
            cache.touch()
        station.recogniser.refresh()
        assert verdicts(station, pictures) == expected


def test_a_new_station_uses_the_shared_features_and_reads_no_photo(enrolled, store_location, monkeypatch):
    restore(enrolled[0] / "backup", store_location)
    with Station(store_location) as station:
        monkeypatch.setattr(station.store.catalogue, "photo", lambda _: pytest.fail("a reference photo was read"))
        station.recogniser.refresh()
        assert any(station.store.cache_dir.iterdir())


def test_without_its_database_a_station_confirms_nothing_and_then_carries_on(enrolled, pictures, tmp_path, monkeypatch):
    folder, expected = enrolled
    monkeypatch.setenv("RIGHTPACK_CACHE", str(tmp_path))
    with own_server() as server:
        restore(folder / "backup", server.url)
        with Station(server.url) as station:
            recogniser = station.recogniser
            assert verdicts(station, pictures) == expected
            server.crash()
            with pytest.raises(StoreError, match="cannot read the store"):
                recogniser.recognise(pictures[0])
            server.start()
            with Station(server.url) as other:
                other.retire(DESIGNS[0].product_id)
            assert [recogniser.recognise(each).packs[0].product_id for each in pictures[:2]] == [
                None,
                DESIGNS[1].product_id,
            ]
