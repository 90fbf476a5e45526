"""A pharmacy's own label causes no referral, and what it says is never evidence."""

from dataclasses import replace

import pytest
from PIL import Image

from rightpack import Station
from rightpack import simulator as sim
from rightpack.domain.catalogue import AreaRole
from rightpack.recognition.unprotected import unprotected_print
from rightpack.simulator import Difference
from rightpack.simulator.face import BLACK, WHITE, Canvas
from tests.recognition.stock import TABLETS, assert_confirmed, assert_referred, confirmed_ids, enrol

WIDTH_MM, HEIGHT_MM = TABLETS.size_mm
ON_BLANK, ON_BAND, ON_STRENGTH = (WIDTH_MM - 42, HEIGHT_MM - 28), (WIDTH_MM - 39, HEIGHT_MM - 17), (5, 24)
NAME = f"{TABLETS.brand} {TABLETS.strength}"


def labelled(design, corner_mm, name=NAME, paper=(255, 255, 255), angle_deg=25):
    face = sim.with_stock_label(sim.face_of(design), name, corner_mm, paper)
    return sim.photograph([sim.Placed(face, angle_deg=angle_deg)])


@pytest.mark.parametrize("paper", [WHITE, (250, 235, 150)], ids=["white", "yellow"])
@pytest.mark.parametrize("corner_mm", [ON_BLANK, ON_BAND], ids=["blank", "band"])
def test_a_stock_label_causes_no_referral(stocked, corner_mm, paper):
    assert_confirmed(stocked, labelled(TABLETS, corner_mm, paper=paper), TABLETS)


@pytest.mark.parametrize("difference", [Difference.STRENGTH, Difference.SUFFIX, Difference.ROUTE, Difference.COUNT])
def test_a_look_alike_with_the_enrolled_products_label_is_referred(stocked, difference):
    assert_referred(stocked, labelled(sim.look_alike(TABLETS, difference), ON_BLANK), TABLETS)


def test_a_label_does_not_stand_in_for_the_strength_that_it_hides(stocked):
    assert confirmed_ids(stocked, labelled(TABLETS, ON_STRENGTH)) == []


@pytest.fixture(scope="module")
def enrolled_with_label(tmp_path_factory):
    with Station(tmp_path_factory.mktemp("labelled")) as station:
        reference = enrol(station, TABLETS, labelled(TABLETS, ON_BAND, angle_deg=2))
        assert reference.problem is None
        assert len(unprotected_print(station.store.catalogue, station.store.cache_dir, reference)) >= 1
        yield station


def test_a_reference_with_a_label_confirms_packs_with_and_without_one(enrolled_with_label):
    for picture in (
        sim.shoot(TABLETS),
        labelled(TABLETS, ON_BAND),
        labelled(TABLETS, (ON_BAND[0] - 3, ON_BAND[1] - 2)),
    ):
        assert_confirmed(enrolled_with_label, picture, TABLETS)


@pytest.mark.parametrize("text", ["FORTE", "For IM use", "70/30"])
def test_telling_print_where_the_reference_has_its_label_is_referred(enrolled_with_label, text):
    face = sim.face_of(TABLETS)
    canvas = Canvas(Image.fromarray(face.pixels))
    canvas.text((ON_BAND[0] + 8, ON_BAND[1] + 5), text, 3.4, BLACK, AreaRole.OTHER)
    assert_referred(enrolled_with_label, sim.photograph([sim.Placed(replace(face, pixels=canvas.pixels()))]), TABLETS)


def test_a_label_does_not_make_a_photo_agree_with_a_name(empty):
    other = replace(TABLETS, brand="Wixburl")
    assert enrol(empty, TABLETS, labelled(other, ON_BLANK, angle_deg=2)).problem is not None


def test_the_label_that_alone_names_a_plain_box_is_compared_once_it_is_approved(empty):
    def plain_box(name):
        canvas = Canvas.blank(TABLETS.size_mm, (205, 180, 140))
        canvas.text((6, 12), "Keep out of the reach of children", 5, BLACK, AreaRole.OTHER)
        canvas.text((6, 20), "Store in a cool and dry place", 5, BLACK, AreaRole.OTHER)
        face = sim.with_stock_label(sim.DrawnFace(canvas.pixels()), name, ON_BAND)
        return sim.photograph([sim.Placed(face, angle_deg=3)], sim.Camera(px_per_mm=9))

    assert enrol(empty, TABLETS, plain_box(NAME)).awaits_approval
    empty.approve(
        TABLETS.product_id, "packed here", overrule=empty.product(TABLETS.product_id).references[0].contradicting_text
    )
    assert_confirmed(empty, plain_box(NAME), TABLETS)
    for name in (f"{TABLETS.brand} 40 mg", "Wixburl"):
        assert confirmed_ids(empty, plain_box(name)) == []
