"""The forms of one number find each other, and those of two numbers never do."""

import itertools

import pytest

from rightpack.codes.numbers import listed_numbers, normalise_gtin, product_codes
from rightpack.codes.parse import parse_scan
from rightpack.domain.catalogue import Reference


def enrolled(gtin=None, code=None):
    return set(product_codes(Reference(1, "P", "", None, None, None, gtin, (code,) if code else ())))


@pytest.mark.parametrize(
    ("upc", "forms"),
    [
        ("300023227300", ["0002-3227-30", "00002-3227-30", "00002322730", "0002322730", "NDC 0002-3227-30"]),
        ("312345678913", ["12345-678-91", "12345-0678-91", "12345067891", "1234567891"]),
        ("312345678913", ["12345-6789-1", "12345-6789-01", "ndc 12345678901", "1234567891"]),
    ],
)
def test_the_forms_of_an_ndc_match_each_other_and_its_barcode(upc, forms):
    for ordered, listed in itertools.product(forms, repeat=2):
        assert enrolled(code=listed) & set(listed_numbers(ordered))
        assert enrolled(gtin=normalise_gtin(upc)) & set(listed_numbers(ordered))
        assert enrolled(code=listed) & set(parse_scan(upc).products)


def test_ambiguous_padding_matches_only_where_hyphens_settle_it():
    padded = set(listed_numbers("12345067809"))
    assert not any(padded & enrolled(code=ten) for ten in ("1234567809", "1234506789"))
    assert padded & enrolled(code="12345-678-09")


def test_a_case_is_not_the_pack_whose_ndc_it_holds():
    assert not enrolled(code="0002-3227-30") & set(parse_scan("10300023227307").products)


def test_a_code_of_another_system_is_no_ndc():
    assert not enrolled(gtin="00300023227300") & set(listed_numbers("SNOMED 0002322730"))


@pytest.mark.parametrize("scan", ["1234562", "-1234562", "]A0-1234562", "PZN-1234562", "-01234562"])
@pytest.mark.parametrize("listed", ["PZN 01234562", "01234562", "1234562"])
def test_a_seven_digit_pzn_is_the_present_one(scan, listed):
    assert enrolled(code=listed) & set(parse_scan(scan).products)


@pytest.mark.parametrize(
    ("short", "full"),
    [
        ("04252614", "042100005264"),
        ("01234531", "012300000451"),
        ("01234543", "012340000053"),
        ("01234565", "012345000065"),
    ],
)
def test_upc_e_from_a_scanner_or_a_list_is_its_upc(short, full):
    for listed, scan in itertools.product((short, full), (short, f"]E0{short}", full)):
        assert enrolled(gtin=normalise_gtin(listed)) & set(parse_scan(scan).products)


def test_a_gtin_may_be_written_as_a_decimal_number():
    assert normalise_gtin("4006381333931.0") == "04006381333931"


@pytest.mark.parametrize("scan", ["14006381333938", "]I114006381333938"])
def test_itf_14_from_a_scanner(scan):
    assert [each.value for each in parse_scan(scan).products] == ["14006381333938"]
