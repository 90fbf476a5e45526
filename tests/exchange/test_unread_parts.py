"""What a file says beside its codes and quantities: it is heeded, or the order is refused."""

import io
import zipfile
from pathlib import Path

import openpyxl
import pytest
from openpyxl.comments import Comment
from openpyxl.styles import Font

from rightpack.domain.errors import InputError
from rightpack.exchange.lists.recall_list import read_recall_list
from rightpack.exchange.read import read_orders
from rightpack.orders.import_rules import NO_RULES, ImportRules
from rightpack.orders.products import Products
from rightpack.orders.revise import revise
from rightpack.orders.strengths import contradicts_strength
from tests.exchange.test_order_files import NOW
from tests.orders.bench import GTIN_SYRUP, STOCK, confirmed, kinds
from tests.orders.messages import PATIENT, SNOMED, as_bytes, as_xml, bundle, concept, japanese, prescription, rde
from tests.tabular.test_saved_forms import ods, zipped

PRODUCTS = Products(STOCK.values())
XLS = Path(__file__).parents[1] / "tabular" / "data"
TWO_ROWS = [("product_id", "quantity", "unit", "name"), ("A20", 30, "tablets", "Alpha"), ("A40", 2)]
LIST = "product_id,quantity\nA20,1"


def lines_of(message, rules=NO_RULES):
    (requested,) = read_orders(message if isinstance(message, bytes) else as_bytes(message), "order", rules)
    order = revise(None, "O", requested, PRODUCTS, NOW).order
    if cause := order.stop_cause(NOW):
        raise InputError(cause)
    return [("|".join(each.product_id for each in line.choices), line.quantity, line.unit) for line in order.lines]


def sheet(change, rows=(("product_id", "quantity", "unit"), ("A20", 1))):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def comment(on):
    on["B2"].comment = Comment("only half", "Ann")


def xls_with_comment():
    """The record of print settings is made into one of a comment."""
    before, _, after = (XLS / "plain.xls").read_bytes().partition(b"\xa1\x00\x22\x00")
    return before + b"\x1c\x00\x22\x00" + bytes(8) + b"\x17\x00\x00" + b"A" * 23 + after[34:]


def with_text_box():
    archive = zipfile.ZipFile(io.BytesIO(sheet(lambda _: None)))
    parts = {name: archive.read(name) for name in archive.namelist()}
    return zipped(parts | {"xl/drawings/drawing1.xml": "<xdr:wsDr><a:t>Only half</a:t></xdr:wsDr>"})


def of_medication(code="A20", **elements):
    medication = {"resourceType": "Medication", "id": "m", "code": concept(code), **elements}
    return {"medicationCodeableConcept": None, "medicationReference": {"reference": "#m"}, "contained": [medication]}


def pack_of(value, unit, code):
    return prescription(
        value=1, unit="pack", **of_medication(code, amount={"numerator": {"value": value, "unit": unit}})
    )


def strength(value):
    return [{"strength": {"numerator": {"value": value, "unit": "mg"}, "denominator": {"value": 1}}}]


def nhs_prescription(recipient="https://fhir.nhs.uk/Id/nhs-number"):
    request = prescription(
        medicationCodeableConcept=concept("317935006", system=SNOMED),
        groupIdentifier={"system": "https://fhir.nhs.uk/Id/prescription-order-number", "value": "G1"},
        substitution={"allowedBoolean": False},
        authoredOn="2990-01-01",
    )
    notice = {"resourceType": "CommunicationRequest", "recipient": [{"identifier": {"system": recipient}}]}
    return bundle(request, notice, {"resourceType": "List", "code": {"text": "Repeat Medications"}})


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (sheet(comment), "the cell comments are not read"),
        (
            ods(more="<table:table-row><table:table-cell><office:annotation/></table:table-cell></table:table-row>"),
            "comments",
        ),
        (xls_with_comment(), "the cell comments are not read"),
        (with_text_box(), "the text boxes are not read"),
        (sheet(lambda on: setattr(on.row_dimensions[2], "hidden", True)), "the hidden rows are not read"),
        ((XLS / "hidden.xls").read_bytes(), "the hidden rows are not read"),
        (sheet(lambda on: setattr(on["B2"], "number_format", '0 "tablets"')), "says 'tablets'"),
        (sheet(lambda on: setattr(on, "title", "Cancelled")), "says 'cancelled'"),
        (sheet(lambda on: setattr(on.oddHeader.center, "text", "DRAFT")), "says 'draft'"),
        (sheet(lambda on: setattr(on["C2"], "value", "=D1")), "unit is a formula without its result"),
        (sheet(lambda on: on.append(["=D1", "=D2"])), "row 3: quantity is a formula without its result"),
        (sheet(lambda on: on.parent.create_sheet("More").append(["A40 x 2"])), "the sheet 'More' is not read"),
        (sheet(lambda on: on.merge_cells("B2:B3"), TWO_ROWS), "row 3: its quantity is merged"),
        (sheet(lambda on: setattr(on["D2"], "font", Font(strike=True)), TWO_ROWS), "row 2: it has text that is struck"),
        (f"All quantities are tablets\n{LIST}", "says 'tablets'"),
        (f"Quantities in ml\n{LIST}", "says 'ml'"),
        (f"Quotation\n{LIST}", "says 'quotation'"),
        (f"A40,2\n{LIST}", "row 1: it looks like a line"),
        ("product_id,quantity,Description\nA20,1,Alpha - do not dispense", "says do not"),
        ("product_id,quantity,Priority\nA20,1,HOLD", "says hold"),
        ("product_id,quantity,Pack size\nA20,1,100", "packs of 100"),
        ("product_id,quantity,unit\nA20,0.5,pack", "not a whole number"),
        (prescription(dispense={"quantity": {"value": 30, "code": "TAB", "unit": "vial"}}), "contradicts itself"),
        (prescription("1", "S", 100, "ml", {"initialFill": {"quantity": {"value": 100, "unit": "g"}}}), "initialFill"),
        (prescription(dispense={"validityPeriod": {"End": "2020"}}), "Period.End is not read"),
        (prescription(code="317935006", substitution={"allowed": False}), "substitution.allowed is not read"),
        (prescription(code="317935006", substitution={"allowedCodeableConcept": {"text": "no"}}), "no substitute"),
        (prescription(contained=[{"resourceType": "MedicationDispense"}]), "also holds a MedicationDispense"),
        (prescription(**of_medication(ingredient=strength(40))), "another strength"),
        (as_xml(prescription(**of_medication(ingredient=strength(40)))), "another strength"),
        (pack_of(200, "ml", "S"), "packs of 200 ml"),
        (nhs_prescription(recipient="urn:pharmacies"), "also holds a CommunicationRequest"),
        (rde("RXO|A20||||||||||5|vial"), "RXO-11 asks for 5"),
        (rde("RXO|^Alpha 40 mg"), "another strength"),
        (rde("RXO|A40||||||||G", rxe="RXE||A20|||||||G|30|TAB"), "generic of Alpha 40 mg"),
        (rde(rxe="RXE|^^^^20200101|A20||||||||30|TAB\rTQ1|1"), "validity ended"),
        (rde("TQ1|1|||||||20200101"), "validity ended"),
        (f"BHS|^~\\&\r{rde()}\rBTS|2", "counts 2 messages, and the batch has 1"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 45 else "",
)
def test_what_could_change_an_order_refuses_it(message, cause):
    with pytest.raises(InputError, match=cause):
        lines_of(message)


@pytest.mark.parametrize(
    ("message", "line"),
    [
        (f"Order no,4711\nCall us in case of queries\n{LIST}", ("A20", 1, "carton of 30")),
        ("Artikelnummer;Bezeichnung;Menge;Einheit\nA20;Alpha 20 mg;30;Tabletten", ("A20", 30, "unit")),
        ("Item code,Qty,Pack size,Invoice no\nA20,1,30,7", ("A20", 1, "carton of 30")),
        (sheet(lambda on: on.append(["Total", "=SUM(B2)"])), ("A20", 1, "carton of 30")),
        ("product_id;quantity;unit\nS;0,5;l", ("S", 500, "ml")),
        (prescription(code="S", value=0.25, unit="L"), ("S", 250, "ml")),
        (rde("RXO|S||||||||||.5|L", rxe="RXE||S||||||||500|mL"), ("S", 500, "ml")),
        (rde(rxe="RXE||S||||||||2|HON^本^MR9P"), ("S", 2, "bottle of 100 ml")),
        (f"BHS|^~\\&\r{rde()}\rBTS|1", ("A20", 30, "unit")),
        (prescription(**of_medication(ingredient=strength(20))), ("A20", 30, "unit")),
        (pack_of(100, "St", "12345678"), ("007", 1, "carton")),
        (pack_of(1, "St", GTIN_SYRUP), ("S", 1, "bottle of 100 ml")),
        ([prescription()], ("A20", 30, "unit")),
        (nhs_prescription(), ("A20|G20", 30, "unit")),
        (as_xml(nhs_prescription()), ("A20|G20", 30, "unit")),
    ],
    ids=lambda _: "",
)
def test_what_is_ordinary_is_read(message, line):
    assert lines_of(message) == [line]


def test_a_merged_unit_is_that_of_every_row():
    assert lines_of(sheet(lambda on: on.merge_cells("C2:C3"), TWO_ROWS)) == [("A20", 30, "unit"), ("A40", 2, "unit")]


def test_an_order_number_that_was_saved_as_a_decimal_is_the_same_order(stocked):
    stocked.order("A20,1,", order_id="10482")
    assert stocked.order("A20,2,", order_id="10482.0").outcome == "changed"


def test_a_pharmacist_can_say_that_comments_never_matter():
    assert lines_of(sheet(comment), ImportRules(frozenset({"cell comments"}))) == [("A20", 1, "carton of 30")]


def test_a_recall_list_bars_what_it_can_and_names_what_it_did_not_understand():
    data = sheet(comment, [("A40", "KY42"), ("product_id", "lot"), ("A20", "AB7")])
    found = read_recall_list(data, "recalls", PRODUCTS)
    assert [notice.lot for notice in found.notices] == ["AB7"]
    assert [row.cause.partition(":")[0] for row in found.refused] == ["row 1", "the cell comments"]


@pytest.mark.parametrize(
    ("words", "name", "contradicts"),
    [
        ("125 mg/5 ml", "250mg/5ml", True),
        ("50 mg/ml", "250 mg in 5 ml", False),
        ("10mg/0.2ml", "20 mg/0.4 ml", True),
        ("10/160 mg", "5 mg/160 mg", True),
        ("160 mg / 5 mg", "5/160 mg", False),
        ("5 mg (as 6.94 mg of its salt)", "5 mg", False),
        ("25 micrograms", "0.1 mg", True),
        ("100micrograms/dose", "100 \xb5g", False),
        ("300 units/ml", "100 I.E./ml", True),
        ("30 units", "1000 IU", False),
        ("20.000 I.E.", "20 000 IU", False),
        ("1.000 mg", "1 g", False),
        ("0.125 mg", "125 mg", True),
        ("B12 500 mcg", "0,5 mg", False),
        ("0.1% cream 30 g", "0.025% cream 30 g", True),
        ("500 mg", "100 mg/ml", False),
    ],
)
def test_words_contradict_a_name_only_with_another_strength(words, name, contradicts):
    assert contradicts_strength(f"Alpha {words}", f"Alpha {name}") is contradicts


def test_a_fraction_of_a_measure_blocks_its_own_line_only(stocked):
    stocked.order("A20,1,", "S,2.5,ml")
    view = stocked.photo(confirmed("A20"), confirmed("syrup"))
    assert [(line.confirmed, line.ordered, line.unit) for line in view.lines] == [
        (1, 1, "carton of 30"),
        (0, 1, "2.5 ml"),
    ]
    assert kinds(view) == ["missing", "not_ordered"] and "2.5 ml is not a whole number" in view.lines[1].fault

    powder = japanese(("NW", "01", "A20", 30), ("NW", "02", "S", 1.4)).replace("1.4|TAB^錠", "1.4|G^グラム")
    assert stocked.send(powder) == ["added"]
    assert [line.unit for line in stocked.checks.view("5501").lines] == ["unit", "1.4 g"]


@pytest.mark.parametrize("column", ["product_id", "gtin", "code"])
def test_a_name_in_a_row_that_has_slipped_is_not_stored(stocked, tmp_path, column):
    good = f"{GTIN_SYRUP if column != 'product_id' else 'S'},1,"
    names = (f"Ann {PATIENT}", PATIENT, PATIENT.upper(), PATIENT.lower(), f"{PATIENT} A 12/03/1950")
    for slipped in (row.format(name) for name in names for row in ("{},1,", "S,{},", "S,1,{}")):
        assert "row 3" in stocked.order(good, slipped, columns=f"{column},quantity,status").cause
    assert "row 2" in stocked.order(f"9999999,1,Ann {PATIENT}", columns="code,quantity,name").cause
    assert "product id NOSUCH" in stocked.order("NOSUCH,1,").cause
    assert "neither out nor in" in stocked.order(f"S,1,{PATIENT}", columns=f"{column},quantity,direction").cause
    stored = b"".join(path.read_bytes() for path in (tmp_path / "store").iterdir() if path.is_file())
    assert b"row 3" in stored and PATIENT.lower().encode() not in stored.lower()
