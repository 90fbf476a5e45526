"""All of a workbook of recalls is read: each sheet, and its comments and text boxes."""

import io
import zipfile

import openpyxl
import pytest
from openpyxl.comments import Comment

from tests.orders.bench import PHARMACIST
from tests.tabular.test_saved_forms import changed, ods, zipped

LIST = [("product_id", "lot"), ("A20", "AB7"), ("B", "AB8")]


def workbook(comments=(), **sheets):
    book = openpyxl.Workbook()
    for sheet, rows in ((book.active, LIST), *((book.create_sheet(name), rows) for name, rows in sheets.items())):
        for row in rows:
            sheet.append(row)
        sheet.sheet_state = "hidden" if sheet.title == "hidden" else "visible"
    for cell, text in comments:
        book.active[cell].comment = Comment(text, "QA")
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def with_text_box(text):
    archive = zipfile.ZipFile(io.BytesIO(workbook()))
    link = '<Relationships><Relationship Type="x/drawing" Target="../drawings/drawing1.xml"/></Relationships>'
    box = f"<wsDr><sp><txBody><p><r><t>{text}</t></r></p></txBody></sp></wsDr>"
    more = {"xl/worksheets/_rels/sheet1.xml.rels": link, "xl/drawings/drawing1.xml": box}
    return zipped({name: archive.read(name) for name in archive.namelist()} | more)


def ods_with_comment(text):
    data = changed(ods(), "content.xml", b">name<", b">lot<")
    cells = '<table:table-cell office:value-type="string">{}<text:p>{}</text:p></table:table-cell>'
    comment = f"<office:annotation><dc:date>2027-01-01</dc:date><text:p>{text}</text:p></office:annotation>"
    row = f"<table:table-row>{cells.format('', 'A20')}{cells.format(comment, 'AB7')}</table:table-row>"
    empty = b"<table:table-row table:number-rows-repeated"
    return changed(data, "content.xml", empty, row.encode() + empty)


def imported(bench, data):
    result = bench.recalls.import_bytes(data, "recalls.xlsx", PHARMACIST)
    return [each.lot for each in result.added], {each.product_id: each.proposed_lots for each in result.held}


def test_the_list_on_every_sheet_is_barred(sqlite_bench):
    data = workbook(more=[("batch", "sku"), ("C1", "A40")], hidden=[LIST[0], ("007", "D2")])
    assert imported(sqlite_bench, data) == (["AB7", "AB8", "C1", "D2"], {})


@pytest.mark.parametrize(
    ("data", "held"),
    [
        (workbook([("B2", "and AB9")]), {"A20": ("AB9",)}),
        (workbook([("B1", "Lot X-99")]), {"A20": ("X-99",), "B": ("X-99",)}),
        (workbook(more=[("Artikel", "Ch.-B."), ("A40", "C1")]), {"A40": ("C1",)}),
        (workbook(more=[("CD3",)]), {"A20": ("CD3",), "B": ("CD3",)}),
        (with_text_box("All lots of Alpha 40 mg too"), {"A40": ("*",)}),
        (workbook([("B2", "checked")], cover=[("Please check each batch. Issued 2027",)]), {}),
    ],
    ids=["a row's comment", "the header's", "other headers", "bare lots", "a text box", "harmless"],
)
def test_other_text_about_lots_holds_its_products(sqlite_bench, data, held):
    assert imported(sqlite_bench, data) == (["AB7", "AB8"], held)


@pytest.mark.parametrize(("text", "held"), [("and AB9", ("AB9",)), ("checked", None)])
def test_a_comment_in_an_ods_file_is_read_without_its_date(sqlite_bench, text, held):
    added, all_held = imported(sqlite_bench, ods_with_comment(text))
    assert (added, all_held.get("A20")) == (["AB7"], held)
