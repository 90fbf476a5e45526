import cv2
import numpy as np

from rightpack.imaging import geometry
from rightpack.recognition.reference.reread import reread_name_lines
from rightpack.recognition.reference.roles import Name
from rightpack.recognition.text import reader
from rightpack.recognition.text.lines import Line


def reread(printed, first_reading, name):
    picture = cv2.putText(np.full((120, 460, 3), 230, np.uint8), printed, (40, 70), 0, 1.2, (20, 20, 20), 2)
    width = cv2.getTextSize(printed, 0, 1.2, 2)[0][0]
    count = len(first_reading)
    reading = reader.Reading(first_reading, (0.9,) * count, tuple(np.linspace(0, 1, count)))
    line = Line(geometry.rectangle(width + 16, 50, 32, 34), reading)
    return reread_name_lines(picture, [line], Name.parse(name))[0].text


def test_a_strength_that_was_taken_for_letters_is_read_again():
    assert reread("CORAMUND 500", "CORAMUNDSOO", "Coramund 500").replace(" ", "") == "CORAMUND500"


def test_a_number_that_was_read_is_never_changed_into_the_names():
    assert reread("Coramund 30 mg", "Coramund 80 mg", "Coramund 30 mg") == "Coramund 80 mg"


def test_a_misread_suffix_is_read_again_though_no_space_parts_it_from_the_name():
    assert reread("CoramundDS", "Coramundos", "Coramund DS") == "CoramundDS"


def test_another_suffix_is_not_read_as_the_names():
    assert reread("CoramundXR", "CoramundXR", "Coramund DS") == "CoramundXR"
