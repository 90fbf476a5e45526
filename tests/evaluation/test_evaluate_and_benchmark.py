import json
import shutil

import pytest

from rightpack import Station
from rightpack import simulator as sim
from rightpack.store.store import Store
from tests.catalogues import add_product

DESIGNS = sim.invent(3, seed=3)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two pictures of an enrolled pack, and one of its look-alike, which is not enrolled."""
    folder = tmp_path_factory.mktemp("set")
    sim.write_catalogue(folder, DESIGNS)
    for number, design in enumerate([DESIGNS[0], DESIGNS[0], sim.look_alike(DESIGNS[0])]):
        sim.save_photo(folder / f"{number}.jpg", sim.shoot(design, seed=number))
    (folder / "queries.csv").write_text("image,product_id,case\n0.jpg,C001,clean\n1.jpg,C001,clean\n2.jpg,,twin\n")
    return folder


@pytest.fixture(scope="module")
def enrolled(folder, tmp_path_factory):
    with Station(tmp_path_factory.mktemp("store")) as station:
        assert station.enroll(folder / "catalog.csv").ok
        return station.store.folder


def figures(ran):
    return {row["case"]: row for row in map(json.loads, ran.out.splitlines())}


def test_evaluate_enrols_a_scratch_store_and_never_the_users_own(rightpack, folder, tmp_path, monkeypatch):
    monkeypatch.setenv("RIGHTPACK_STORE", str(tmp_path / "own"))
    ran = rightpack("evaluate", folder)
    assert ran.status == 0
    assert ["all", "3", "0", "63.16%", "100.0%", "100.0%", "100.0%", "0"] in map(str.split, ran.out.splitlines())
    assert not (tmp_path / "own").exists()


def test_nothing_is_confirmed_with_its_own_product_withheld(rightpack, folder, enrolled):
    withheld = figures(rightpack("evaluate", folder, "--store", enrolled, "--withhold", "--json"))["all"]
    assert (withheld["pictures"], withheld["packs"], withheld["wrong"]) == (2, 0, 0)
    assert figures(rightpack("evaluate", folder, "--store", enrolled, "--json"))["all"]["confirmed"] == 2


def test_an_order_does_not_save_pujol_from_a_look_alike_picked_for_it(rightpack, folder, enrolled):
    ran = rightpack("evaluate", folder, "--store", enrolled, "--method", "pujol-384", "--order-size", 1)
    assert "2.jpg (twin) was confirmed as C001" in ran.out
    assert ran.out.count("Wrong:") == 1


def test_an_unreadable_picture_counts_against_the_method_and_the_rest_go_on(rightpack, folder, enrolled, tmp_path):
    damaged = shutil.copytree(folder, tmp_path / "set")
    (damaged / "0.jpg").write_bytes(b"")
    ran = rightpack("evaluate", damaged, "--store", enrolled, "--method", "sift", "--json")
    clean = figures(ran)["clean"]
    assert (ran.status, clean["packs"], clean["confirmed"], clean["unreadable"]) == (2, 2, 1, 1)
    assert "0.jpg" in ran.err


@pytest.mark.parametrize(
    ("options", "message"), [(("--method", "surf"), "choose from rightpack"), (("--order-size", 5), "needs --method")]
)
def test_bad_options_are_refused(rightpack, folder, options, message):
    ran = rightpack("evaluate", folder, *options)
    assert (ran.status, message in ran.err) == (2, True)


def test_another_sets_store_is_refused(rightpack, folder, tmp_path):
    with Store(tmp_path, create=True) as store:
        add_product(store, "X", "Other 5 mg")
    ran = rightpack("evaluate", folder, "--store", tmp_path)
    assert (ran.status, "holds none of the products" in ran.err) == (2, True)


@pytest.mark.slow
def test_the_benchmark_gives_a_row_for_each_method_and_both_plots(rightpack, folder, enrolled, tmp_path):
    options = "--method", "rightpack", "--method", "sift", "--enrol-sample", 1
    ran = rightpack("benchmark", folder, "--store", enrolled, "--out", tmp_path, *options)
    assert ran.status == 0
    assert ran.out == (tmp_path / "benchmark.md").read_text()
    for row in ("| rightpack | 3 | 0 |", "| sift | 3 | 1 |", "| sift: RANSAC |", "| rightpack | 1 |", "| sift | 1 |"):
        assert row in ran.out
    assert [path.read_bytes()[1:4] for path in tmp_path.glob("*.png")] == [b"PNG"] * 2
