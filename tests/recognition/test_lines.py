"""One line of print against its reference, with no catalogue."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from rightpack.domain.catalogue import Area, AreaRole
from rightpack.domain.results import Outcome
from rightpack.imaging import geometry
from rightpack.recognition.inspecting.compare import find_line
from rightpack.recognition.inspecting.lines import judge_identifying
from rightpack.recognition.inspecting.pattern import Pattern, line_frame
from rightpack.recognition.inspecting.sighting import Sighting

FONT = ImageFont.load_default(30)
LEFT_PX, BASELINE_PX = 120, 70


def printed(text, before="", after="", ink=30):
    """`text` stands in the same place whatever is beside it."""
    page = Image.new("RGB", (640, 120), (235, 232, 225))
    pen = ImageDraw.Draw(page)
    pen.text((LEFT_PX, BASELINE_PX), text, (30,) * 3, FONT, "ls")
    pen.text((LEFT_PX, BASELINE_PX), before, (ink,) * 3, FONT, "rs")
    pen.text((LEFT_PX + FONT.getlength(text), BASELINE_PX), after, (ink,) * 3, FONT, "ls")
    return np.array(page)


def outcome(text, role, picture, noise=2):
    """The reference's outline ends at its print, as a pale pack's does on a pale table."""
    box = geometry.rectangle(FONT.getlength(text) + 2, 36, LEFT_PX - 1, BASELINE_PX - 28)
    to_photo, width, height = line_frame(box)
    outline = geometry.project(np.linalg.inv(to_photo), geometry.grown(box, 2, 30))
    pattern = Pattern(geometry.cut(printed(text), to_photo, width, height), to_photo, outline, exact=False)
    grain = np.random.default_rng(0).normal(0, noise, picture.shape[:2])[..., None]
    picture = np.clip(picture + grain, 0, 255).astype(np.uint8)
    sighting = Sighting(
        Area(geometry.as_quad(box), role, text), pattern, find_line(pattern, picture, to_photo), picture
    )
    return judge_identifying(sighting).outcome


@pytest.mark.parametrize("ink", [30, 170], ids=["dark", "faint"])
@pytest.mark.parametrize(
    ("text", "role", "beside"),
    [
        ("3 mg", AreaRole.STRENGTH, {"before": "1"}),
        ("5 mg", AreaRole.STRENGTH, {"before": "2."}),
        ("Coramund 10", AreaRole.STRENGTH, {"after": "0"}),
        ("20 tablets", AreaRole.DETAIL, {"before": "1"}),
        ("Tablets x 10", AreaRole.DETAIL, {"after": "0"}),
    ],
)
def test_one_more_digit_is_seen_even_beyond_the_enrolled_outline(text, role, beside, ink):
    assert outcome(text, role, printed(text)) is Outcome.PASSED
    assert outcome(text, role, printed(text, ink=ink, **beside)) is not Outcome.PASSED


@pytest.mark.parametrize("role", [AreaRole.NAME, AreaRole.STRENGTH])
def test_another_letter_in_the_name_is_no_slip_of_the_reader(role):
    text, other = "Coramundine 75 mg", "Coramundino 75 mg"
    assert outcome(text, role, printed(text), noise=70) is Outcome.PASSED
    assert outcome(text, role, printed(other), noise=70) is not Outcome.PASSED
