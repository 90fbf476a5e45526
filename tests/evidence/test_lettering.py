import pytest

from rightpack.imaging.lettering import Pen, drawable

PEN = Pen(20, (0, 0, 0))


@pytest.mark.parametrize(
    ("text", "drawn"),
    [
        ("Ibuprofène 50 µg?", "Ibuprofène 50 µg?"),
        ("Ibuprofe\u0300ne", "Ibuprofène"),
        ("Аспирин", "Аспирин"),
        ("アムロジン錠\uff12\uff0e\uff15\u338e", "[…]2.5mg"),
        ("two\nlines\x1b\ud800", "two lines[…]"),
    ],
)
def test_only_what_the_font_lacks_is_left_out(text, drawn):
    assert drawable(text) == drawn


def test_wrapping_keeps_every_word_within_the_width():
    text = "strength reads 2.5 mg, enrolled is 25 mg"
    lines = PEN.wrap(text, 150, 9)
    assert " ".join(lines) == text
    assert max(map(PEN.width_px, lines)) <= 150


def test_text_that_is_cut_says_so():
    assert PEN.wrap("x" * 500, 150, 2)[1].endswith("…")


def test_a_number_is_never_cut_short():
    for width_px in range(132, 200, 4):
        assert PEN.wrap("Velmoquen 250 mg tablets", width_px, 1)[0] in (
            "Velmoquen…",
            "Velmoquen 250…",
            "Velmoquen 250 mg…",
        )
