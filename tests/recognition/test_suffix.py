import pytest

from rightpack.recognition.features import name_key
from rightpack.recognition.reading.reader import Reading
from rightpack.recognition.reading.suffix import added_digit, new_suffix, strange_sides


def read(text, certainty=0.99):
    return Reading(text, (certainty,) * len(text), tuple((at + 0.5) / len(text) for at in range(len(text))))


@pytest.mark.parametrize(
    ("line", "known", "seen", "suffix"),
    [
        ("Coramund", "Coramund", "Coramund XR", "XR"),
        ("Coramund", "nd Coramund Co", "nd Coramund D C", "D"),
        ("Coramund", "Coramund", "Coramund® Plus", "Plus"),
        ("コラムンド錠", "コラムンド錠", "コラムンド錠OD", "OD"),
        ("Coramund", "nd Coramund", "und™ Coramund™ Cor", None),
        ("Coramundt", "Coramundt", "Coramund Co", None),
        ("Coramund 40m", "Coramund 40m", "Coramund 40mg", None),
        ("Coramund", "Coramund Ta", "Coramund Tab", None),
    ],
)
def test_a_suffix_is_told_from_repeats_signs_and_clipped_letters(line, known, seen, suffix):
    assert new_suffix(line, read(known), read(seen)) == suffix


def test_letters_that_were_hard_to_read_are_no_suffix():
    assert new_suffix("Coramund", read("Coramund"), read("Coramund XR", 0.5)) is None


@pytest.mark.parametrize(
    ("line", "seen", "sides"),
    [
        ("Coramund", "nd Coramund Co", (False, False)),
        ("Coramund", "Co-Coramund", (True, False)),
        ("Coramund", "nd Coramund SR", (False, True)),
        ("25 mg", "125 mg 25", (True, True)),
    ],
)
def test_only_a_name_is_excused_its_own_repeats(line, seen, sides):
    assert strange_sides(line, read(seen)) == sides


@pytest.mark.parametrize(
    ("line", "known", "seen", "added"),
    [
        ("3 mg", "3 mg", "13 mg", True),
        ("5 mg", "5 mg", "0,5 mg", True),
        ("5 mg/25 ml", "5 mg/25 ml", "15 mg/25 ml", True),
        ("100 scored tablets", "100 scored tablets", "1100 scorec ablets", True),
        ("Coramund 10", "Coramund 10", "Coramund 100", True),
        ("Coramund 10", "Coramund 10", "Coramund 10 4.99", False),
        ("10 mg", "mg 10 mg 10", "mg10 mg10", False),
        ("10 tablets", "210 tablets", "210 tablets", False),
    ],
)
def test_an_added_digit_is_told_from_prices_repeats_and_what_the_reference_has_too(line, known, seen, added):
    assert bool(added_digit(line, read(known), read(seen))) is added


def test_a_suffix_leaves_a_medicine_among_its_namesakes():
    assert name_key("コラムンド錠OD") == name_key("コラムンド錠")
    assert name_key("Coramund OD") == name_key("Coramund")
