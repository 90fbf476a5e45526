import csv
from dataclasses import replace
from itertools import islice, repeat

import cv2
import numpy as np
import pytest

from rightpack import simulator as sim
from rightpack.codes.numbers import normalise_gtin
from rightpack.codes.read import read_codes
from rightpack.domain.catalogue import AreaRole, Kind
from rightpack.domain.errors import InputError

CARTON = sim.invent(1)[0]
BLISTER = sim.invent(1, kind=Kind.BLISTER)[0]
SMALL = sim.Camera(size_px=(320, 180), px_per_mm=1.5)


def shows_pack(frame):
    return frame.max() > 150


@pytest.mark.parametrize("design", [CARTON, BLISTER])
def test_a_seed_fixes_the_picture(design):
    assert np.array_equal(sim.shoot(design, seed=3), sim.shoot(design, seed=3))
    assert not np.array_equal(sim.shoot(design, seed=3), sim.shoot(design, seed=4))


def test_invented_products_have_their_own_names_and_valid_codes():
    designs = sim.invent(400) + sim.invent(400, kind=Kind.BLISTER)
    assert len({design.brand for design in designs}) == len({normalise_gtin(design.gtin) for design in designs}) == 800


@pytest.mark.parametrize(
    ("strength", "difference", "other"),
    [
        ("20 mg", sim.Difference.STRENGTH, "40 mg"),
        ("0.5 mg", sim.Difference.STRENGTH, "0.6 mg"),
        ("2.5 mg", sim.Difference.DECIMAL, "25 mg"),
        ("25 mg", sim.Difference.DECIMAL, "2.5 mg"),
        ("5 mg", sim.Difference.DECIMAL, "0.5 mg"),
        ("50 mg", sim.Difference.UNIT, "50 mcg"),
    ],
)
def test_look_alike_strengths(strength, difference, other):
    assert sim.look_alike(replace(CARTON, strength=strength), difference).strength == other


@pytest.mark.parametrize("difference", [each for each in sim.Difference if each not in ("colour", "shade")])
def test_a_look_alike_differs_in_one_line_only(difference):
    for design in sim.invent(5):
        changed = (sim.artwork(design) != sim.artwork(sim.look_alike(design, difference))).any(axis=-1)
        assert 0 < changed.mean() < 0.03
        assert np.ptp(changed.nonzero()[0]) < len(changed) / 5


@pytest.mark.parametrize("design", [CARTON, BLISTER])
def test_a_covered_strength_leaves_no_trace(design):
    twin = sim.look_alike(replace(design, strength="20 mg"))
    covered = [sim.with_cover(sim.face_of(each)) for each in (twin, sim.look_alike(twin))]
    assert covered[0].boxes(AreaRole.STRENGTH)
    assert np.array_equal(covered[0].pixels, covered[1].pixels)


@pytest.mark.parametrize("symbol", sim.Symbol)
def test_printed_barcodes_can_be_read(symbol):
    design, batch = replace(CARTON, symbol=symbol), sim.Batch(lot="K77", serial="S1")
    placed = sim.Placed(sim.face_of(design, batch=batch), angle_deg=40)
    (code,) = read_codes(sim.photograph([placed]), sim.outline(placed, sim.Camera()).tolist())
    assert code.products[0].value == design.gtin
    if symbol is sim.Symbol.DATAMATRIX:
        assert (code.lot, code.expiry, code.serial) == ("K77", batch.expiry, "S1")


def test_a_case_that_does_not_apply_is_refused():
    with pytest.raises(InputError, match="does not apply"):
        sim.shoot(CARTON, sim.Case.PILL_SIDE)


@pytest.mark.parametrize("film", [sim.belt_film, sim.plate_film])
def test_a_film_begins_and_ends_empty_and_each_pack_passes_the_middle_once(film):
    frames = list(film([CARTON, CARTON, BLISTER], camera=SMALL))
    assert not shows_pack(frames[0]) and not shows_pack(frames[-1])
    in_middle = np.array([shows_pack(frame[60:120, 150:170]) for frame in frames], int)
    assert (np.diff(in_middle) == 1).sum() == 3


def test_a_belt_can_halt_and_need_not_end():
    frames = list(islice(sim.belt_film(repeat(CARTON), halt_s=(1.5, 2.5), camera=SMALL), 70))
    assert cv2.absdiff(frames[40], frames[60]).max() < 10 < cv2.absdiff(frames[60], frames[69]).max()


def test_a_film_on_disk_has_every_frame(tmp_path):
    frames = list(sim.belt_film([CARTON], camera=SMALL))
    capture = cv2.VideoCapture(str(sim.write_film(tmp_path / "belt.avi", frames)))
    assert (capture.get(cv2.CAP_PROP_FRAME_COUNT), capture.get(cv2.CAP_PROP_FPS)) == (len(frames), sim.FILM_FPS)


def test_a_test_set_labels_only_enrolled_products(tmp_path):
    sim.write_test_set(tmp_path, [CARTON, BLISTER], queries=12)
    with (tmp_path / "queries.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 12
    assert all((tmp_path / row["image"]).is_file() for row in rows)
    assert {row["product_id"] for row in rows if row["case"] == "lookalike"} == {""}
    assert {each for row in rows for each in row["product_id"].split("|")} == {"", "C001", "B001"}
