"""What a line's unit and pack number come to in the catalogue."""

import pytest

from rightpack.domain.catalogue import Kind, Reference
from rightpack.domain.errors import InputError
from rightpack.orders.lines import find_line
from rightpack.orders.model import Identifier, Naming, OrderFormat, Request
from rightpack.orders.products import Products
from rightpack.orders.quantities import agreed_unit
from tests.orders.bench import GTIN_BOX, GTIN_CASE, OPERATOR, STOCK, confirmed, kinds

PZN = "http://fhir.de/CodeSystem/ifa/pzn"
MORE = [
    Reference(20, "cream", "Cream", Kind.CARTON, "", "", units_per_pack=30, unit="g"),
    Reference(21, "drink", "Drink 4 x 200 ml", Kind.CARTON, "", "", units_per_pack=800, unit="ml"),
    Reference(22, "spray", "Spray", Kind.CARTON, "", "", units_per_pack=200, unit="doses"),
    Reference(23, "jar", "Tau tablets", Kind.BOTTLE, "", "", units_per_pack=100),
    Reference(24, "shots", "Shots", Kind.CARTON, "", "", units_per_pack=4),
    Reference(25, "insulin", "Insulin 100 units/ml", Kind.CARTON, "", "", units_per_pack=15, unit="ml"),
    Reference(26, "strips", "Glucose test", Kind.CARTON, "", "", units_per_pack=50, unit="strips"),
    Reference(27, "Z", "Zeta", Kind.CARTON, "", "", None, ("PZN 03879429",), 20),
    Reference(28, "Z", "Zeta", Kind.CARTON, "", "", None, ("PZN 08585997",), 100),
    Reference(29, "Z", "Zeta", Kind.BLISTER, "", "", None, (), 10),
]
PRODUCTS = Products([*STOCK.values(), *MORE])


def line_for(code, quantity, unit, source=OrderFormat.PRESCRIPTION):
    identifier = code if isinstance(code, Identifier) else Identifier(Naming.CODE, code)
    line = find_line(Request("row 1", "", (identifier,), quantity, unit), source, PRODUCTS)
    return line.quantity, line.unit


@pytest.mark.parametrize(
    ("code", "quantity", "unit", "meant"),
    [
        ("S", 150, "ml", (150, "ml")),
        ("S", 1, "Litre", (1000, "ml")),
        ("S", 2, "bottles", (2, "bottle of 100 ml")),
        ("cream", 60, "gram", (60, "g")),
        ("cream", 1, "tube", (1, "carton of 30 g")),
        ("spray", 200, "dose", (200, "dose")),
        ("spray", 1, "inhaler", (1, "carton of 200 dose")),
        ("jar", 1, "bottle", (1, "bottle of 100")),
        ("P", 8, "pre-filled disposable injection", (8, "unit")),
        ("P", 8, "Pen(s)", (8, "unit")),
        ("shots", 2, "pre-filled syringes", (2, "unit")),
        ("strips", 100, "strip", (100, "unit")),
        ("A20", 2, "packs", (2, "carton of 30")),
        ("A20", 2, "cases", (2, "case of 6 x carton of 30")),
        (GTIN_CASE, 2, "packs", (2, "case of 6 x carton of 30")),
        (Identifier(Naming.FOREIGN, "08585997", PZN), 1, "Packung", (1, "carton of 100")),
        ("03879429", 1, "OP", (1, "carton of 20")),
    ],
)
def test_units_that_convert(code, quantity, unit, meant):
    assert line_for(code, quantity, unit) == meant


@pytest.mark.parametrize(
    ("code", "unit"),
    [
        ("S", "g"),
        ("S", "tablets"),
        ("cream", "mg"),
        ("A20", "ml"),
        ("drink", "bottles"),
        ("insulin", "pens"),
        ("insulin", "units"),
        ("shots", "dose"),
        ("P", "vials"),
        ("A40", "case"),
        ("Z", "Packung"),
    ],
)
def test_units_that_would_be_a_guess(code, unit):
    with pytest.raises(InputError, match=unit):
        line_for(code, 3, unit)


def test_a_list_needs_no_unit_beside_the_number_of_a_carton():
    assert line_for(GTIN_BOX, 2, "", OrderFormat.PICK_LIST) == (2, "carton of 100")


@pytest.mark.parametrize(("code", "text"), [("mL", "g"), ("TAB", "ml")])
def test_a_message_must_agree_with_itself_on_a_measure(code, text):
    with pytest.raises(InputError, match="contradicts"):
        agreed_unit(code, text)


def test_a_liquid_is_filled_from_whole_and_opened_bottles(stocked):
    stocked.order("S,150,ml")
    view = stocked.photo(confirmed("syrup"), confirmed("syrup"))
    assert (kinds(view), "100 ml" in view.problems[0].message) == (["missing", "surplus"], True)
    assert stocked.checks.count("O1", 2, 50, OPERATOR).status == "complete"


def test_an_ndc_whose_padding_fits_two_products_is_refused():
    codes = {"X": "12345-678-09", "Y": "12345-0678-9"}
    products = Products(
        Reference(number, each, each, None, None, None, None, (code,))
        for number, (each, code) in enumerate(codes.items())
    )
    with pytest.raises(InputError, match="fits X and Y"):
        find_line(Request("row 1", "", (Identifier(Naming.CODE, "12345067809"),), 1), OrderFormat.PICK_LIST, products)
