import pytest

from rightpack import Station
from rightpack.imaging.read import read_picture
from rightpack.simulator import demo
from rightpack.station.checks import Checks
from rightpack.station.evidence.picture import WIDTH_PX


def verdicts_by_caption(out):
    blocks = [block.splitlines() for block in out.split("\n\n")]
    firsts = {lines[0]: [line.split()[0] for line in lines[1:]] for lines in blocks if lines}
    return {
        caption: sorted(w for w in words if w in ("confirmed", "review", "unknown"))
        for caption, words in firsts.items()
    }


@pytest.mark.slow
def test_the_demo_shows_what_its_captions_promise(rightpack, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RIGHTPACK_STORE", str(tmp_path / "real"))
    ran = rightpack("demo")
    assert ran.status == 0, ran.err
    assert not (tmp_path / "real").exists()
    for name in ("carton", "look-alike"):
        assert read_picture(tmp_path / "rightpack-demo" / "evidence" / f"{name}.jpg").shape[1] == WIDTH_PX

    with Station(tmp_path / "rightpack-demo" / "store") as station:
        problems = Checks(station.store).view("DEMO-1").problems
        sheets = station.identify(tmp_path / "rightpack-demo" / "photos" / "sheets.jpg").packs
        assert sum(pack.units for pack in sheets) == demo.PRESCRIBED_TABLETS
        assert demo.place_order(station) == "DEMO-2"
    expected = {("missing", demo.LOW_DOSE.product_id), ("not_ordered", demo.HIGH_DOSE.product_id)}
    assert {(problem.kind, problem.product_id) for problem in problems} == expected

    assert "a cut piece with 6 tablets" in ran.out
    verdicts = verdicts_by_caption(ran.out)
    assert {scene.name: verdicts[scene.caption] for scene in demo.scenes()} == {
        "carton": ["confirmed"],
        "look-alike": ["review"],
        "covered": ["review"],
        "blister": ["confirmed"],
        "sheets": ["confirmed"] * 3,
        "bottle": ["confirmed"],
        "pile": ["confirmed", "confirmed", "unknown"],
    }


def test_the_demo_leaves_a_folder_of_other_files_alone(rightpack, tmp_path):
    (tmp_path / "catalog.csv").write_text("mine")
    ran = rightpack("demo", "--out", tmp_path)
    assert (ran.status, (tmp_path / "catalog.csv").read_text()) == (2, "mine")
    assert "holds other files" in ran.err
