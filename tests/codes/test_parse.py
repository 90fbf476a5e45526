from datetime import date

import pytest

from rightpack.codes.numbers import normalise_gtin, product_codes
from rightpack.codes.parse import parse_scan, parse_symbol
from rightpack.domain.catalogue import Reference
from rightpack.domain.errors import InputError

GTIN = "04006381333931"


def numbers(code):
    return [f"{each.scheme}:{each.value}" for each in code.products]


@pytest.mark.parametrize(
    "text",
    [
        f"01{GTIN}1730020010AB7\x1d21X9",
        f"]d201{GTIN}21X9<GS>1730020010AB7\r\n",
        f"01{GTIN}10AB7~21X9~17300200",
        f"(01) {GTIN} (17) 300200 (10) AB7 (21) X9",
        f"\uff10\uff11{GTIN}1730020010AB7\u241d21X9",
        f"https://example.org/01/{GTIN}/10/AB7/21/X9?17=300200",
        f"[)>\x1e06\x1d8P{GTIN}\x1d1TAB7\x1dD300200\x1dSX9\x1e\x04",
    ],
)
def test_a_pack_code_however_the_scanner_types_it(text):
    code = parse_scan(text)
    assert numbers(code) == [f"gtin:{GTIN}"]
    assert (code.lot, code.expiry, code.serial, code.problem) == ("AB7", date(2030, 2, 28), "X9", None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("036000291452", ["gtin:00036000291452"]),
        ("]E04006381333931", [f"gtin:{GTIN}"]),
        (f"]e001{GTIN}", [f"gtin:{GTIN}"]),
        ("-12345678", ["pzn:12345678"]),
        ("A012345676", ["aic:012345676"]),
        ("4150123456782", ["gtin:04150123456782", "pzn:12345678"]),
        ("[)>\x1e06\x1d9N111234567842\x1e\x04", ["ppn:111234567842", "pzn:12345678"]),
        (f"01{GTIN}71012345678", [f"gtin:{GTIN}", "pzn:12345678"]),
        (f"01{GTIN}7126543210", [f"gtin:{GTIN}", "other:6543210"]),
        ("bag-7", ["other:BAG-7"]),
    ],
)
def test_product_numbers(text, expected):
    assert numbers(parse_scan(text)) == expected


@pytest.mark.parametrize(
    "text", ["4006381333932", "-12345679", "A012345677", "01040063813339321730020010AB7", "[)>\x1e06\x1d9N111234567843"]
)
def test_a_bad_check_digit_gives_no_data(text):
    code = parse_scan(text)
    assert (code.products, code.lot, code.expiry) == ((), None, None)
    assert "check digit" in code.problem


@pytest.mark.parametrize(
    "text",
    [
        f"01{GTIN}10AB717300200",
        f"01{GTIN}1730020010AB721X9",
        f"01{GTIN}21X91730020010AB7",
        f"01{GTIN}10ABCDEFGHIJKLMNOPQRST17300200",
        "[)>069N1112345678421TAB7D300200SX9",
        "[)>\x1e06\x1d9N111234567842\x1d1TAB7D300200\x1e\x04",
    ],
)
def test_a_lost_separator_leaves_the_lot_unread_but_the_product_known(text):
    code = parse_scan(text)
    assert code.products and (code.lot, code.serial) == (None, None)
    assert "separator" in code.problem


def test_a_last_field_needs_no_separator_and_an_impossible_date_is_unread():
    assert parse_scan(f"01{GTIN}1730020010AB7").lot == "AB7"
    assert parse_scan(f"01{GTIN}21X9\x1d1730020010A21B17300200").lot == "A21B17300200"
    code = parse_scan(f"01{GTIN}1730023110AB7")
    assert (code.expiry, code.lot, "not a date" in code.problem) == (None, "AB7", True)


@pytest.mark.parametrize("text", ["", " \r\n", "1" * 600, "a\nb"])
def test_what_is_no_scan_is_refused(text):
    with pytest.raises(InputError):
        parse_scan(text)


def test_listed_numbers_equal_scanned_ones():
    reference = Reference(1, "P", "", None, None, None, normalise_gtin("36000291452"), ("PZN-12345678", "AIC 12345676"))
    for text in ("0036000291452", "4150123456782", "A012345676"):
        assert set(parse_scan(text).products) & set(product_codes(reference))


@pytest.mark.parametrize(("text", "cause"), [("8.47E+12", "spreadsheet"), ("4006381333932", "check"), ("17", "not a")])
def test_a_spoilt_gtin_is_refused_by_name(text, cause):
    with pytest.raises(InputError, match=cause):
        normalise_gtin(text)


def test_a_camera_loses_no_separator():
    code = parse_symbol(f"01{GTIN}1730020010A210457", "DataMatrix", is_gs1=True)
    assert (code.lot, code.problem) == ("A210457", None)
    assert parse_symbol("00106141411234567897", "Code128", is_gs1=True).doubts == ("count",)
    assert parse_symbol("4211234", "Code128", is_gs1=True) is None


@pytest.mark.parametrize("field", ["17300200", "15300200", "70033003010900", "17491231\x1d15300228"])
def test_every_field_that_ends_a_packs_life_is_its_expiry(field):
    code = parse_scan(f"01{GTIN}{field}")
    assert (code.expiry, code.problem) == (date(2030, 2, 28), None)
