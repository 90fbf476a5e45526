"""The rules about words and numbers, with no picture."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rightpack.domain.catalogue import AreaRole, Kind
from rightpack.imaging import geometry
from rightpack.recognition.reading import terms
from rightpack.recognition.reading.reader import Reading
from rightpack.recognition.reading.spelling import Spelling, compare_spelling
from rightpack.recognition.surveying.roles import cast
from rightpack.recognition.surveying.transcribe import Line


def reading(text, unsure=()):
    certainties = tuple(0.5 if at in unsure else 0.99 for at in range(len(text)))
    return Reading(text, certainties, tuple(np.linspace(0, 1, len(text))))


def face(*texts):
    """Lines one below the other, each smaller than the last."""
    return [
        Line(geometry.rectangle(len(text) * 20, 60 - 8 * row, 0, 200 * row), reading(text))
        for row, text in enumerate(texts)
    ]


def with_role(casting, role):
    return [line.text for line, each in casting.roles if each is role]


@pytest.mark.parametrize(
    ("known", "seen"),
    [("2.5 mg", "25 mg"), ("25 mg", "2.5 mg"), ("20 mg", "20 mcg"), ("1 g", "1 mg"), ("Alpha XR", "Alpha SR")],
)
def test_nothing_that_changes_a_dose_is_taken_for_a_slip(known, seen):
    assert compare_spelling(reading(known), reading(seen)) >= Spelling.SHORTER


@pytest.mark.parametrize(("known", "seen"), [("20 mg", "20MG"), ("2,5 mg", "2.5 mg"), ("Alpha® 20", "Alpha 20")])
def test_case_spacing_and_signs_do_not_count(known, seen):
    assert compare_spelling(reading(known), reading(seen)) is Spelling.SAME


def test_a_digit_that_was_hard_to_read_proves_nothing():
    assert compare_spelling(reading("20 mg"), reading("20 mg", unsure=[0])) is Spelling.UNSURE


@settings(derandomize=True, max_examples=200)
@given(st.from_regex(r"[1-9][0-9]{0,3}", fullmatch=True), st.data())
def test_another_digit_never_passes_however_long_the_line_and_unsure_the_reading(number, data):
    at = data.draw(st.integers(0, len(number) - 1))
    digit = data.draw(st.sampled_from([each for each in "0123456789" if each != number[at]]))
    line = "Each film-coated tablet contains {} mg of alphazole"
    seen = line.format(number[:at] + digit + number[at + 1 :])
    unsure = data.draw(st.sets(st.integers(0, len(seen) - 1)))
    assert compare_spelling(reading(line.format(number)), reading(seen, unsure)) > Spelling.SLIP


@pytest.mark.parametrize(
    "text", ["LOT A1234B", "EXP 09/2027", "09-2027", "Ch.-B.: 8812", "€ 4.50", "3.53", "M.R.P. 30"]
)
def test_batch_print_is_known(text):
    assert terms.varies_by_batch(text)


@pytest.mark.parametrize("text", ["20 mg", "0.25 mg", "28 tablets", "500", "325mg", "1.50 g", "Lotion 5%", "XR"])
def test_identifying_print_is_not_taken_for_batch_print(text):
    assert not terms.varies_by_batch(text)


@pytest.mark.parametrize(
    ("name", "printed"), [("Alpha 1 g", "1000 mg"), ("Alpha 500 µg", "500 mcg"), ("Alpha 2,5", "2.5 mg")]
)
def test_a_strength_may_be_written_another_way(name, printed):
    casting = cast(face("Alpha", printed), name, Kind.CARTON)
    assert (casting.problem, with_role(casting, AreaRole.STRENGTH)) == (None, [printed])


@pytest.mark.parametrize(
    ("name", "texts", "cause"),
    [
        ("Alpha 20 mg", ("Alpha", "40 mg", "20 tablets"), '"40 mg", but the name says 20 mg'),
        ("Alpha 20", ("Alpha", "40 mg", "20 tablets"), '"40 mg", but the name says 20'),
        ("Alpha 20 mg", ("Alpha", "20 mcg"), '"20 mcg", but the name says 20 mg'),
        ("Alpha 20 mg", ("Alpha", "28 tablets"), "the strength 20 mg cannot be located"),
        ("Alpha XR 20 mg", ("Alpha", "20 mg"), '"XR" is in the name'),
        ("Alpha 20 mg", ("Alpha XR", "20 mg"), 'the name has no "XR"'),
        ("Alpha 20 mg, 28 tablets", ("Alpha", "20 mg", "56 tablets"), '"56 tablets", but the name says 28'),
        ("Alpha Maker 20 mg", ("Omegazol", "20 mg", "Maker"), 'the name "alpha" cannot be located'),
    ],
)
def test_a_photo_of_another_product_is_named_as_such(name, texts, cause):
    assert cause in cast(face(*texts), name, Kind.CARTON).problem


def test_with_no_strength_in_the_name_every_number_but_the_batch_is_identifying():
    casting = cast(face("Alpha cream", "0.25", "30 g", "Vitamin B12", "LOT 88123"), "Alpha cream", Kind.CARTON)
    assert [line.text for line, role in casting.roles if not role.identifying] == ["LOT 88123"]


def test_a_suffix_printed_apart_from_the_name_must_be_seen_on_a_blister():
    casting = cast(face("Alpha", "OD", "20 mg"), "Alpha OD 20 mg", Kind.BLISTER)
    assert with_role(casting, AreaRole.DETAIL) == ["OD"]
