import datetime
import io
import zipfile

import openpyxl
import pytest

from rightpack import InputError
from rightpack.tabular import parse_table, table

COLUMNS = {"product_id": ("sku",), "name": (), "quantity": ()}
EXPECTED = [("007", "Alpha 2,5 mg", 3), ("7", "錠剤", None)]


def parse(data):
    return parse_table(data.encode() if isinstance(data, str) else data, "list", COLUMNS, ["product_id", "name"])


def values(data):
    return [(row.text("product_id"), row.text("name"), row.whole_number("quantity")) for row in parse(data)]


def workbook(*sheets, formats=()):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    for cell, number_format in formats:
        sheet[cell].number_format = number_format
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        'product_id,name,quantity\n007,"Alpha 2,5 mg",3\n7,錠剤,',
        "\ufeffproduct_id;name;quantity\r\n007;Alpha 2,5 mg;3,0\r\n7;錠剤\r\n",
        "product_id\tname\tquantity\r007\tAlpha 2,5 mg\t3\r7\t錠剤\t\r",
        'sep=;\nStock, by name\n\n Product ID ; NAME ;Quantity;;\n\n="007"; Alpha 2,5 mg ;3.00;;\n;;\n7;錠剤\n',
        'note, quantity, name, SKU\n"two\nlines", 3, "Alpha 2,5 mg", "007" \nnote, quantity, name, SKU\n,,錠剤,7\n',
    ],
)
def test_text_as_people_save_it(text):
    assert values(text) == EXPECTED


def test_thousands_may_be_set_off_by_a_space():
    assert values("product_id,name,quantity\nA,Alpha,1\u202f000") == [("A", "Alpha", 1000)]


def test_a_workbook_gives_what_its_cells_show():
    rows = [["Stock"], [], ["Product ID", "Name", "Quantity"], [7, "Alpha 2,5 mg", 3.0], [], [7, "錠剤"]]
    data = workbook([["Notes"]], rows, formats=[("A4", "000")])
    assert (values(data), [row.number for row in parse(data)]) == (EXPECTED, [4, 6])


@pytest.mark.parametrize(
    ("cell", "cause"),
    [(datetime.date(2026, 3, 1), "into a date"), (1234567890123456789, "more digits"), ("#N/A", "spreadsheet error")],
)
def test_a_cell_that_a_spreadsheet_spoilt_is_refused(cell, cause):
    bad, good = parse(workbook([["product_id", "name"], [cell, "Alpha"], ["B", "Beta"]]))
    with pytest.raises(InputError, match=cause):
        bad.text("product_id")
    assert good.text("product_id") == "B"


def test_text_that_a_spreadsheet_took_for_a_power_of_ten_is_refused():
    (row,) = parse(workbook([["product_id", "name"], [24000, "Alpha"]], formats=[("A2", "0.00E+00")]))
    with pytest.raises(InputError, match=r"turned into the number 2\.40E\+04"):
        row.text("product_id")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("8.47E+12,Alpha,1", "rounded"),
        ("A,Alpha,1.000", "thousands or a fraction"),
        ("A,Alpha,1.5", "whole number"),
        ("A,Alpha,-1", "whole number"),
        ("A,Alpha 2,5 mg,1", "more cells"),
        ('A,"Alpha,1', "quotation mark"),
        ("A\x1b[2J,Alpha,1", "control character"),
    ],
)
def test_a_doubtful_row_is_refused_and_spares_the_next(line, cause):
    bad, good = parse(f'product_id,name,quantity\n{line}\nB,"Beta",2\n')
    with pytest.raises(InputError, match=cause):
        bad.text("product_id"), bad.whole_number("quantity")
    assert (good.number, good.text("name")) == (3, "Beta")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        ("product_id;title\nA;Alpha", "row 1 has no column called name"),
        ("A,Alpha", "no row is a header"),
        ("product_id,name,Name\nA,Alpha,Beta", "2 columns for name"),
        ("product_id,name\nA,ムコダイン錠、ボルタレン錠".encode("cp932"), "not text in UTF-8"),
        (workbook([["product_id", "name"]])[:900], "damaged"),
        (workbook([["product_id", "name"]], [["product_id", "name"]]), "several sheets"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        parse(data)


def test_limits_of_size(monkeypatch):
    monkeypatch.setattr(table, "MAX_ROWS", 2)
    with pytest.raises(InputError, match="too long"):
        parse("product_id,name\n" + "A,Alpha\n" * 3)
    monkeypatch.setattr("rightpack.tabular.workbook.MAX_UNPACKED_MB", 1)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 1_000_001)
    with pytest.raises(InputError, match="once unpacked"):
        parse(buffer.getvalue())
