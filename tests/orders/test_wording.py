"""A line's words never choose a product, but can refuse one."""

from dataclasses import replace

import pytest

from rightpack.domain.errors import InputError
from rightpack.orders.lines import find_line
from rightpack.orders.model import Identifier, Naming, OrderFormat, Request
from rightpack.orders.products import Products
from rightpack.store.orders import orders
from tests.orders.bench import OPERATOR, STOCK

NORVATEL = replace(STOCK["A20"], product_name="Norvatel 20 mg tablets", units_per_pack=28, codes=("1234", "zembrazole"))
PRODUCTS = Products([NORVATEL, STOCK["box"], STOCK["syrup"]])


def line(*words, product_id="A20", unit="", naming=Naming.CODE):
    request = Request("", identifiers=(Identifier(naming, product_id),), quantity=1, unit=unit, descriptions=words)
    return find_line(request, OrderFormat.PICK_LIST, PRODUCTS)


@pytest.mark.parametrize(
    "words",
    [
        "Zembrolin 20 mg",
        "Zembrolin",
        "Norvasel 20 mg",
        "Beta Pharma",
        "Norvatel XR 20 mg",
        "Norvatel Plus",
        "Norvatel 20 mg capsules",
        *(
            f"Norvatel 20 mg {size}"
            for size in ("tablets x 100", "(100)", "100s", "100 St", "3 x 10", "pack of 56", "56")
        ),
        "NORVATEL 20MGX100",
        *(f"Norvatel 20 mg {size}" for size in ("N100", "pk 100", "100ct", "C/100", "- 100", "100/box", "[100]")),
        *(f"Norvatel 20 mg {form}" for form in ("oral solution", "gel", "ODT", "chewable tablets", "junior")),
        *("Norvatel 20 mg/ml", "Norvatel 40", "Norvatel 40 tabs", "Norvatel 20/12.5 mg"),
        *("Norvatel D 20 mg", "Co-Norvatel 20 mg", "Norvatel + codeine 20 mg"),
        *("Ibuprofen Lysine", "Zembrolin Teva", "Norvatelex", "Norvatelex 20 mg", "Teva Norvatelex 20 mg"),
        *(f"Norvatel{joint}Zembrolin" for joint in ("/", " / ", " & ", " and ", " with ", " sodium/")),
        *("Zembrolin/Norvatel 20 mg", "Norvatel-codeine 20 mg", "Norvatel Sigma 20 mg"),
    ],
)
def test_words_for_another_medicine_or_pack_refuse_the_line(words):
    with pytest.raises(InputError, match="its words"):
        line(words)


@pytest.mark.parametrize(
    "words",
    [
        "NORVAT TAB 20MG",
        "Teva Norvatel 20mg film-coated tablets (28)",
        "Norvat\xe9l 20 mg 2 x 14",
        "Norvatel 1 x 28",
        "Zembrazole 20 mg",
        "20 mg",
        *("Norvatel 20", "Norvatel 28", "Norvatel 20 mg N2", "Norvatel 20 mg N28", "Norvatel 20 mg b.d."),
        "\u30ce\u30eb\u30d0\u30c6\u30eb\u932020mg",
        *("Norvatele 20 mg", "Norvatel-ratiopharm 20 mg", "Norvatel (valsartan) 20 mg", "Norvatel sodium 20 mg"),
    ],
)
def test_other_spellings_pass_and_so_does_what_is_kept_of_them(words):
    (kept,) = line(words).requests
    assert line(*kept.descriptions).name == NORVATEL.product_name


def test_where_words_need_not_agree():
    assert line("Other ingredient 20 mg", "Norvatel")
    assert line("Ingredient 20 mg tablets", product_id="1234", naming=Naming.CONCEPT)
    assert line("Norvatel 20 mg x 100", unit="tablets")


@pytest.mark.parametrize(
    ("name", "words", "renamed"),
    [
        ("Norvatel 20 mg tablets", "Norvatel 20", "Norvatel 40 mg tablets"),
        ("Norvatel 1 g tablets", "Norvatel 1000", "Norvatel 2 g tablets"),
        ("Norvatel 20 mg chewable tablets", "Norvatel chew 20 mg", "Norvatel 20 mg tablets"),
        ("Norvatel 20 mg tablets for suspension", "Norvatel suspension", "Norvatel 20 mg tablets"),
        ("Norvatel/HCTZ 20 mg", "Norvatel 20/12.5 mg", "Norvatel 20 mg"),
        ("PARACET TAB 500MG", "Paracetamol 500 mg", "PARAFON TAB 500MG"),
        ("Norvatel tartrate 20 mg", "Norvatel tartrate", "Norvatel succinate 20 mg"),
        ("Norvatel 20 mg", "Norvatel 20 mg", "Norvatel/Zembrolin 20 mg"),
        ("Norvatel/HCTZ 20 mg", "Norvatel/hydrochlorothiazide 20 mg", "Norvatel 20 mg"),
    ],
)
def test_what_is_kept_of_the_words_fits_the_name_and_not_its_change(name, words, renamed):
    request = Request("", identifiers=(Identifier(Naming.PRODUCT_ID, "A20"),), quantity=1, descriptions=(words,))
    before, after = (Products([replace(NORVATEL, product_name=each, codes=())]) for each in (name, renamed))
    (kept,) = find_line(request, OrderFormat.PICK_LIST, before).requests
    assert find_line(kept, OrderFormat.PICK_LIST, before)
    with pytest.raises(InputError, match="its words"):
        find_line(kept, OrderFormat.PICK_LIST, after)


def test_a_bottles_size_is_no_strength():
    assert line("Sigma 10 mg/5 ml syrup 100 ml", product_id="S")
    with pytest.raises(InputError, match="a pack of 200 ml"):
        line("Sigma 10 mg/5 ml syrup 200ml", product_id="S")


def test_the_name_of_another_product_is_no_abbreviation():
    longer = replace(STOCK["A40"], product_name="Norvatelex 20 mg")
    request = Request("", identifiers=(Identifier(Naming.PRODUCT_ID, "A40"),), quantity=1, descriptions=("Norvatel",))
    assert find_line(request, OrderFormat.PICK_LIST, Products([longer]))
    with pytest.raises(InputError, match="its words"):
        find_line(request, OrderFormat.PICK_LIST, Products([longer, NORVATEL]))


@pytest.mark.parametrize(
    ("header", "words", "lines"),
    [("Name", "Jane Doe", 2), ("Name", "Ibuprofen Lysine", 1), ("Name", "Beta Pharma", 1), ("Product", "Jane Doe", 1)],
)
def test_only_a_column_called_name_may_hold_a_person(sqlite_bench, header, words, lines):
    sqlite_bench.order("A40,1,", f"A20,1,{words}", columns=f"product_id,quantity,{header}")
    sqlite_bench.orders.call_up("O1", OPERATOR)  # which matches the lines again
    with sqlite_bench.store.read() as connection:
        order = orders.find_by_id(connection, "O1")
    assert (len(order.lines), len(order.unmatched)) == (lines, 2 - lines)
    assert "doe" not in repr(order).lower()
