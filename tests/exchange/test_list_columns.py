"""The other columns that pick lists have: which are harmless, and how the rest are settled."""

import pytest

from rightpack.domain.errors import InputError
from rightpack.orders.import_rules import RuleKind
from tests.exchange.test_unread_parts import lines_of
from tests.orders.bench import PHARMACIST

ORDINARY = {
    **dict.fromkeys(("Line Total", "Ext. Price", "Amount", "Total (GBP)", "VAT %", "Weight (kg)"), "12.50"),
    **dict.fromkeys(("Bin No", "Pick Seq", "Customer PO", "Cost Centre", "Rx #", "Qty on hand", "Your Ref"), "41"),
    **dict.fromkeys(("Ship To", "Ship-to Address", "Carrier", "Sales Rep", "Surname", "Packed by"), "Holdall Ltd"),
    **dict.fromkeys(("Required Date", "Ship Date", "Order Date"), "2031-01-02"),
    "Dosage form": "tablets",
    "Storage": "2-8 °C, do not freeze",
    "Order type": "Standard",
}


@pytest.mark.parametrize(("header", "cell"), ORDINARY.items())
def test_an_ordinary_column_is_passed_over(header, cell):
    assert lines_of(f'product_id,quantity,{header}\nA20,1,"{cell}"') == [("A20", 1, "carton of 30")]


@pytest.mark.parametrize("note", ["Fridge item", "Store below 25°C", "Do not crush", "Leave at reception", "n/a"])
def test_an_ordinary_note_is_passed_over(note):
    assert lines_of(f"product_id,quantity,Notes\nA20,1,{note}") == [("A20", 1, "carton of 30")]


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        *((header, "2") for header in ("Backorder", "Qty picked", "Total", "Amount", "Cases", "Valid until", "%")),
        *(("Notes", note) for note in ("Leave it", "Do not deliver", "2 items", "take it back", "20 caps")),
        ("Order type", "Return"),
        ("Storage", "do not freeze, do not pick"),
    ],
)
def test_what_could_change_the_order_is_not(header, cell):
    with pytest.raises(InputError):
        lines_of(f'product_id,quantity,{header}\nA20,1,"{cell}"')


def test_all_that_is_unread_is_named_at_once_and_a_note_only_by_its_wording(sqlite_bench):
    columns, rows = "product_id,quantity,Kst,Tour,expiry,Notes", ("A20,1,4,,,", "A40,1,,7,2031-01,ring twice")
    result = sqlite_bench.order(*rows, columns=columns)
    names = [part.name for part in result.unread]
    assert (result.outcome, sorted(name[:5] for name in names)) == ("refused", ["Kst", "Tour", "expir", "note-"])
    assert all(name in result.cause for name in names)
    sqlite_bench.orders.set_rules(RuleKind.IGNORE, names, PHARMACIST)
    assert sqlite_bench.order(*rows, columns=columns).outcome == "added"
    assert sqlite_bench.order("A20,1,,,,only half", columns=columns, order_id="O2").outcome == "refused"


def test_the_command_says_how_to_ignore_them_all(sqlite_bench, rightpack, tmp_path):
    (tmp_path / "list.csv").write_text("product_id,quantity,Kst,Tour Nr\nA20,1,4,7\n")
    store = ("--store", tmp_path / "store")
    refused = rightpack("orders", "import", tmp_path / "list.csv", *store)
    assert "orders ignore Kst 'Tour Nr'" in " ".join(refused.err.split())
    rightpack("orders", "ignore", "Kst", "Tour Nr", *store)
    assert rightpack("orders", "import", tmp_path / "list.csv", *store).status == 0
