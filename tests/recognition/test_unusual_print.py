"""Changes that move few pixels or little lightness: in centred print, and in print as light as its ground."""

import numpy as np
import pytest

from rightpack import simulator as sim
from rightpack.domain.catalogue import AreaRole
from rightpack.simulator.face import BLACK, WHITE, Canvas, DrawnFace, text_width_mm
from tests.recognition.stock import confirmed_ids

SIZE_MM = 100, 55


def centred_carton(typeface, ink=BLACK, ground=WHITE, strength="80 mg", note="For oral use only"):
    canvas = Canvas.blank(SIZE_MM, WHITE, typeface)
    canvas.box((0, 0, 8, SIZE_MM[1]), (40, 90, 170))
    canvas.box((22, 21, 86, 33), ground)
    for text, baseline_mm, size_mm, colour in (
        ("Velmora", 16, 10, BLACK),
        (strength, 30, 7, ink),
        (note, 41, 4.4, BLACK),
        ("Norvane Pharma, 28 tablets", 49, 4, BLACK),
    ):
        left_mm = 54 - text_width_mm(text, size_mm, typeface) / 2
        canvas.text((left_mm, baseline_mm), text, size_mm, colour, AreaRole.OTHER)
    return DrawnFace(canvas.pixels())


def assert_told_apart(station, enrolled, other):
    reference = station.enroll_photo("A", "Velmora 80 mg", sim.photograph([sim.Placed(enrolled)]))
    if reference.awaits_approval:
        station.approve("A", "seen")
    for seed, angle_deg in enumerate(np.linspace(7, 300, 3)):
        right, wrong = (
            sim.photograph([sim.Placed(each, angle_deg=angle_deg)], seed=seed) for each in (enrolled, other)
        )
        assert (confirmed_ids(station, right), confirmed_ids(station, wrong)) == (["A"], [])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("enrolled", "shown"),
    [("with 1.5 mg", "with 15 mg"), ("with 15 mg", "with 1.5 mg"), ("Factor VIII", "Factor VII")],
)
def test_a_narrow_character_that_is_dropped_or_added_in_a_centred_line_is_noticed(empty, enrolled, shown):
    assert_told_apart(empty, *(centred_carton(sim.Typeface.ROUND, note=each) for each in (enrolled, shown)))


@pytest.mark.parametrize(
    ("ink", "ground"),
    [((225, 40, 40), (30, 130, 70)), ((220, 45, 45), (50, 100, 200)), ((230, 60, 60), (112, 112, 112))],
    ids=["red on green", "red on blue", "red on grey"],
)
def test_a_digit_is_compared_although_it_is_as_light_as_its_ground(empty, ink, ground):
    faces = (centred_carton(sim.Typeface.NARROW, ink, ground, strength=each) for each in ("80 mg", "60 mg"))
    assert_told_apart(empty, *faces)
