"""The real recogniser behind a watched belt."""

from contextlib import closing
from dataclasses import replace
from datetime import date

import cv2
import numpy as np
import pytest
import zxingcpp

from rightpack import simulator as sim
from rightpack.camera.frames import Frame
from rightpack.domain.catalogue import AreaRole
from rightpack.domain.results import Doubt
from rightpack.simulator.carton import carton_face, gs1_text
from rightpack.simulator.scene import Camera, Placed, expose, line_corners, sprite
from rightpack.station.watch import Watcher
from rightpack.station.watch.teaching import Teacher
from tests.camera.rig import Events, Film
from tests.catalogues import PHARMACIST
from tests.recognition.stock import CODED, STRANGER, TABLETS

CAMERA = Camera(size_px=(1440, 540), px_per_mm=5.0)
BATCH = sim.Batch("K2291", date(2041, 3, 31), "S0042")
SHIFTS_PX = range(-1080, 481, 120)


class Clean(Film):
    def __init__(self, name, pictures):
        super().__init__(pictures)
        self.name = name

    def read(self, timeout_s):
        for number, picture in self._pictures:
            return Frame(picture, number / 25, number / 25)
        raise EOFError


def riding(face):
    laid = sprite(Placed(face), CAMERA)
    return [expose([(laid, (shift_px, 0))], CAMERA, seed) for seed, shift_px in enumerate(SHIFTS_PX)]


def watched(station, *films):
    events = Events()
    first, *others = (Clean(str(number), pictures) for number, pictures in enumerate(films))
    watcher = Watcher(first, station.recogniser, events.append, other_sources=others)
    watcher.start()
    watcher.wait()
    (seen,) = events.seen
    return seen


def coded_side(design):
    code = zxingcpp.create_barcode(gs1_text(design, BATCH), zxingcpp.BarcodeFormat.DataMatrix, gs1=True)
    modules = np.array(zxingcpp.write_barcode_to_image(code, scale=9))
    face = carton_face(design)
    pixels = np.full_like(face.pixels, 255)
    pixels[40 : 40 + len(modules), 40 : 40 + modules.shape[1], :3] = modules[..., None]
    cv2.putText(pixels, "Store below 25 C", (40, len(pixels) - 40), cv2.FONT_HERSHEY_SIMPLEX, 1.2, (0, 0, 0, 255), 3)
    return replace(face, pixels=pixels)


@pytest.mark.parametrize("design", [TABLETS, sim.look_alike(TABLETS)], ids=["right", "look-alike"])
def test_a_belt_carries_the_strength_out_from_under_a_glare(stocked, design):
    face = carton_face(design)
    middle = np.mean(line_corners(Placed(face), CAMERA, AreaRole.STRENGTH), axis=0).astype(int)
    film = riding(face)
    cv2.circle(film[SHIFTS_PX.index(0)], middle, 40, (255, 255, 255), cv2.FILLED)
    for number, shift_px in enumerate(SHIFTS_PX):
        film[number] = (
            cv2.GaussianBlur(film[number], (0, 0), 0.5) if shift_px else film[number]
        )  # the glared one is best
    pack = watched(stocked, film).pack
    assert pack.views > 1 or pack.differs
    assert (pack.product_id, pack.doubt) == ((TABLETS.product_id, None) if design is TABLETS else (None, Doubt.DIFFERS))


@pytest.mark.parametrize("order", [1, -1], ids=["front first", "side first"])
def test_a_front_and_a_coded_side_give_product_lot_and_expiry_together(stocked, order):
    pack = watched(stocked, *[riding(carton_face(TABLETS)), riding(coded_side(TABLETS))][::order]).pack
    assert (pack.product_id, pack.by_code) == (TABLETS.product_id, False), pack.reason
    assert [(code.lot, code.expiry) for code in pack.codes] == [(BATCH.lot, BATCH.expiry)]


def test_a_side_with_another_products_code_is_a_conflict(stocked):
    assert watched(stocked, riding(carton_face(TABLETS)), riding(coded_side(CODED))).pack.code_conflict


def test_a_teaching_run_enrols_a_coded_packs_face_once_and_never_a_wrong_one(own_copy):
    design, told = replace(STRANGER, symbol=sim.Symbol.DATAMATRIX), []
    own_copy.enroll_photo(design.product_id, design.name, None, gtin=design.gtin)
    wrong, right = (
        watched(own_copy, riding(carton_face(each))) for each in (replace(design, brand="Zembrolin"), design)
    )
    with closing(Teacher(own_copy, PHARMACIST, told.append)) as teacher:
        for seen in (wrong, right, right):
            teacher.see(seen)
    assert told == [f"Pack 1: a face of {design.name} is enrolled"]
    (pack,) = own_copy.identify(sim.shoot(design)).packs
    assert (pack.product_id, pack.by_code) == (design.product_id, False)
