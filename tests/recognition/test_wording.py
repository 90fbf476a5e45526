"""The rules about words and numbers, with no picture."""

import pytest

from rightpack.domain.catalogue import AreaRole, Kind
from rightpack.recognition.reference.roles import cast
from rightpack.recognition.text import terms
from tests.printed import face


def with_role(casting, role):
    return [line.text for line, each in casting.roles if each is role]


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
