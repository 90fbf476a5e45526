"""What the reader, as second witness, takes for a difference; and what it takes for lot, expiry or price."""

import numpy as np
import pytest

from rightpack.imaging import geometry
from rightpack.recognition.reference.features import name_key
from rightpack.recognition.text import batch, spelling
from rightpack.recognition.text.reader import Reading


def reading(text, certainty=0.99):
    return Reading(text, (certainty,) * len(text), tuple(np.linspace(0, 1, len(text))))


@pytest.mark.parametrize(
    ("known", "seen"), [("2.5 mg", "25 mg"), ("5 mg", ".5 mg"), ("3 mg", "8 mg"), ("3 mg", "13 mg")]
)
def test_another_number_is_an_edit_in_a_number(known, seen):
    assert [edit.in_number for edit in spelling.edits(reading(known), reading(seen))] == [True]


@pytest.mark.parametrize(("known", "seen"), [("20 mg", "20MG"), ("2,5 mg", "2.5 mg"), ("Alpha® 20", "Alpha 20")])
def test_case_spacing_and_signs_do_not_count(known, seen):
    assert spelling.edits(reading(known), reading(seen)) == []


def test_an_edit_is_as_certain_as_the_less_certain_reading():
    (edit,) = spelling.edits(reading("Alpha XR"), reading("Alpha SR", 0.6))
    assert (edit.known, edit.seen, edit.certainty, edit.in_number) == ("x", "s", 0.6, False)


@pytest.mark.parametrize("text", ["LOT A1234B", "EXP 09/2027", "Ch.-B.: 8812", "€ 4.50", "M.R.P. Rs. 30 PER 10 TABS"])
def test_a_label_marks_batch_print(text):
    assert batch.is_labelled(text)


@pytest.mark.parametrize(
    "text",
    [
        "70/30",
        "12.50",
        "09-2027",
        "RS 40",
        "Lot 12 FORTE",
        "LOT A12 XR",
        "EXP 09/27 40 mg",
        "Take with a lot of water",
        "Mfg. Lic. No. 25",
        "Mfg. by:",
        "No.: 403/DR/MFG/2017",
    ],
)
def test_neither_a_value_alone_nor_a_label_among_other_words_does(text):
    assert not batch.is_labelled(text)


def test_a_value_belongs_to_a_label_that_lacks_one_and_stands_beside_it():
    def line(text, left, top):
        return geometry.rectangle(12 * len(text), 20, left, top), text

    assert batch.batch_lines([line("EXP", 0, 0), line("03/27", 50, 0), line("70/30", 50, 200)]) == [True, True, False]
    assert batch.batch_lines([line("EXP 03/27", 0, 0), line("70/30", 0, 24)]) == [True, False]


@pytest.mark.parametrize(("text", "key"), [("Alpha XR 20 mg", "alpha"), ("アムロジン錠OD", "アムロジン錠")])
def test_a_suffix_is_no_part_of_the_name_key(text, key):
    assert name_key(text) == key
