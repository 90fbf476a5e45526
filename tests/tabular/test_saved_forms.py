"""Lists in the encodings and workbooks in which people save them, with totals, and past the limits."""

import io
import random
import zipfile
from pathlib import Path
from types import SimpleNamespace

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from rightpack import InputError
from rightpack.tabular import parse_table, sheets

DATA = Path(__file__).parent / "data"
COLUMNS = dict.fromkeys(("order_id", "product_id", "name", "quantity"), ())
ROWS = [("A", "Lösung 5 µg", 2), ("7", "Crème", 3)]
TEXT = "product_id\tname\tquantity\r\n" + "".join(f"{id_}\t{name}\t{count}\r\n" for id_, name, count in ROWS)


def values(data):
    rows = parse_table(data.encode() if isinstance(data, str) else data, "list", COLUMNS, ["product_id"])
    return [(row.text("product_id"), row.text("name"), row.whole_number("quantity")) for row in rows]


def zipped(parts):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return saved.getvalue()


def ods(style="", more=""):
    def cell(value):
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        return f"<table:table-cell office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"

    rows = [("product_id", "name", "quantity"), *ROWS]
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    empty = (
        '<table:table-row table:number-rows-repeated="1048000"><table:table-cell table:number-columns-repeated="999"/>'
    )
    content = (
        f"<office:document-content><office:automatic-styles>{style}</office:automatic-styles><office:body>"
        f'<office:spreadsheet><table:table table:name="Stock">{body}{more}{empty}</table:table-row></table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest:manifest/>", "content.xml": content})


def xlsx(**cells):
    book = openpyxl.Workbook()
    for row in [("product_id", "name", "quantity"), *ROWS]:
        book.active.append(row)
    for address, value in cells.items():
        book.active[address] = value
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize(
    "data",
    [TEXT.encode("cp1252"), TEXT.encode("utf-16"), xlsx(), ods(), (DATA / "plain.xls").read_bytes()],
    ids=["Windows-1252", "Unicode text", "xlsx", "ods", "xls"],
)
def test_each_form_gives_the_same_rows(data):
    assert values(data) == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_short_list_keeps_its_accents_and_signs(encoding):
    words = ["Müller", "5 µg", "Ácido", "½", "€", "GRÖSSE", "Bayer™", "°C", "Søren", "\u2013"]
    words += [] if encoding == "cp1252" else ["\u03bcg", "№30", "錠", "Łódź", "Аспирин"]
    rng = random.Random(0)
    for _ in range(150):
        names = [" ".join(["Alpha", *rng.sample(words, rng.randint(1, 3))]) for _ in range(rng.choice([1, 1, 2, 9]))]
        text = "product_id,name\n" + "".join(f"A,{name}\n" for name in names)
        assert [name for _, name, _ in values(text.encode(encoding))] == names


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ((DATA / "struck.xls").read_bytes(), "struck through"),
        (ods('<number:scientific-number number:decimal-places="2"/>'), "turned into a number"),
        (ods('<style:text-properties style:text-line-through-style="solid"/>'), "struck through"),
        (ods('<number:number number:decimal-places="0" number:min-integer-digits="3"/>'), "leading zeros"),
        (xlsx(B2=CellRichText("Alpha ", TextBlock(InlineFont(strike=True), "20 mg"))), "struck through"),
        ((DATA / "plain.xls").read_bytes()[:1500], "damaged"),
        (zipped({"word/document.xml": "<a/>"}), "damaged"),
        ((DATA / "far.xls").read_bytes(), "reaches to row 65,536 and column 256"),
        (xlsx(IV200000="stray"), "reaches to row 200,000 and column 256"),
        (
            ods(
                more='<table:table-row table:number-rows-repeated="999999"><table:table-cell office:value="1" '
                'office:value-type="float" table:number-columns-repeated="50"/></table:table-row>'
            ),
            "too large",
        ),
        ("product_id,name,quantity\n" + '1,A,1",x,"\n' * 50_000, "stray quotation mark, the first in row 2"),
        ("product_id,name\n" + "," * 200_000, "a line of more than"),
    ],
    ids=lambda value: value if len(value) < 50 else "",
)
def test_what_cannot_be_read_as_it_was_seen_or_is_too_large_is_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        values(data)


@pytest.mark.parametrize("plain_rows", [0, 200])
@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1251", "Парацетамол детский"),
        ("cp1251", "Aspirin 5 мг"),
        ("cp932", "ロキソニン錠"),
        ("cp932", "Bufferin カプセル"),
        ("cp932", "ｱｽﾋﾟﾘﾝ"),
        ("cp1253", "Ασπιρίνη"),
        ("gbk", "阿司匹林"),
        ("cp1250", "Kapsułki"),
    ],
)
def test_even_one_name_in_another_code_page_refuses_the_list(encoding, name, plain_rows):
    with pytest.raises(InputError, match="save it as CSV UTF-8"):
        values(("product_id,name\n" + "B,Beta 20 mg tablets\n" * plain_rows + f"A,{name}\n").encode(encoding))


@pytest.mark.parametrize("name", ["Größe", "Solução", "créée à", "Bayer®™ «Été»", "5\xa0µg", "¿Qué? 1 cm³", "Þýðing"])
def test_western_words_are_not_taken_for_another_code_page(name):
    assert values(f"product_id,name\nA,{name}".encode("cp1252")) == [("A", name, None)]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *((name, "cp1250") for name in ("Paralen pro děti", "Oční kapky", "přípravek", "Čaj", "dávka 5 dnů, průjem")),
        *((name, "cp1254") for name in ("Parol şurup", "A\u011fr\u0131 kesici", "\u0130LAÇ")),
    ],
)
def test_one_czech_or_turkish_word_is_not_read_as_a_western_one(name, encoding):
    with pytest.raises(InputError, match="save it as CSV UTF-8"):
        values(f'product_id,name\nA,"{name}"'.encode(encoding))


def test_leading_zeros_of_an_xls_format_are_read_as_shown():
    assert "007" in [product_id for product_id, _, _ in values((DATA / "padded.xls").read_bytes())]


def changed(data, part, old, new):
    archive = zipfile.ZipFile(io.BytesIO(data))
    parts = {name: archive.read(name) for name in archive.namelist()}
    assert old in parts[part]
    return zipped(parts | {part: parts[part].replace(old, new)})


SHEET = "xl/worksheets/sheet1.xml"


def merged(data, *ranges):
    cells = "".join(f'<mergeCell ref="{each}"/>' for each in ranges)
    return changed(data, SHEET, b"</sheetData>", f"</sheetData><mergeCells>{cells}</mergeCells>".encode())


def ods_with_merged_name():
    name = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    first, second = (name.format(row[1]).encode() for row in ROWS)
    data = changed(ods(), "content.xml", first, first.replace(b" ", b' table:number-rows-spanned="2" ', 1))
    return changed(data, "content.xml", second, b"<table:covered-table-cell/>")


@pytest.mark.parametrize(
    "data",
    [
        merged(xlsx(B3=None), "B2:B3"),
        merged(xlsx(B3=ROWS[0][1]), "B2:B3"),
        merged(xlsx(B3=None), "B2:B1048576", "E1:XFD1048576"),
        ods_with_merged_name(),
        (DATA / "merged.xls").read_bytes(),
    ],
    ids=["xlsx", "with its value kept below", "to the sheet's end", "ods", "xls"],
)
def test_a_merged_cell_holds_for_every_row_that_it_spans(data):
    assert values(data) == [ROWS[0], ("7", ROWS[0][1], 3)]


def test_a_line_that_is_two_rows_tall_is_one_line():
    assert values(merged(xlsx(A5="B"), "A3:A4", "B3:B4", "C3:C4")) == [*ROWS, ("B", "", None)]


def test_another_value_under_a_merged_cell_is_refused():
    with pytest.raises(InputError, match="name is hidden under a merged cell"):
        values(merged(xlsx(), "B2:B3"))


@pytest.mark.parametrize(
    ("part", "old", "new"),
    [
        ("xl/styles.xml", b"<fill><patternFill /></fill>", b"<fill/>"),
        (SHEET, b'activeCell="A1"', b'pane="left"'),
        (SHEET, b'ref="A1:C3"', b'ref="A1"'),
        (SHEET, b"schemas.openxmlformats.org/spreadsheetml/2006/main", b"purl.oclc.org/ooxml/spreadsheetml/main"),
    ],
    ids=["an empty fill", "an unknown pane", "a wrong dimension", "strict"],
)
def test_quirks_of_other_programs_do_not_matter(part, old, new):
    assert values(changed(xlsx(), part, old, new)) == ROWS


def test_a_damaged_xls_file_is_read_or_refused():
    rng, sound, refused = random.Random(0), (DATA / "plain.xls").read_bytes(), 0
    for _ in range(400):
        data = bytearray(sound)
        for _ in range(3):
            data[rng.randrange(4, len(data))] = rng.choice([0, 1, 255])
        try:
            parse_table(bytes(data), "list", COLUMNS, ["product_id"])
        except InputError:
            refused += 1
    assert 0 < refused < 400


def test_a_panic_in_the_library_is_a_refusal(monkeypatch):
    def panic(_file):
        raise type("PanicException", (BaseException,), {})

    monkeypatch.setattr("rightpack.tabular.ods.CalamineWorkbook", SimpleNamespace(from_filelike=panic))
    with pytest.raises(InputError, match="damaged"):
        values(ods())


def test_a_long_workbook_is_refused_before_it_is_loaded(monkeypatch):
    monkeypatch.setattr(sheets, "MAX_ROWS", 10)
    monkeypatch.setattr("rightpack.tabular.xlsx.WorkSheetParser", None)
    with pytest.raises(InputError, match="too long"):
        values(xlsx(**{f"A{row}": "A" for row in range(4, 100)}))


@pytest.mark.parametrize(("text", "number"), [("2.0000", 2), ("2,00000", 2), ("1,000.00", 1000), ("1.200,0", 1200)])
def test_a_whole_number_may_have_zeros_after_its_point(text, number):
    assert values(f"product_id;quantity\nA;{text}") == [("A", "", number)]


@pytest.mark.parametrize("totals", ["Total\t\t5", "\tGrand total:\t5.00", "Summe\t2\t5", "TOTAL", "Total: 5"])
def test_a_row_of_totals_is_no_line(totals):
    assert values(TEXT + totals) == ROWS


def test_each_order_may_have_a_total_of_its_own():
    text = "order_id,product_id,quantity,Price\n1,A,2,1.50\n1,B,1,2\n1 Total,,3,$3.50\n2,A,4,\n2,Subtotal,4,\nTotal,,7,"
    assert values(text) == [("A", "", 2), ("B", "", 1), ("A", "", 4)]


@pytest.mark.parametrize("totals", ["Total\t\t6", "Total\t\t2", "Total\t3\t5", "Total: 9", "Total\t\t5.5"])
def test_a_total_that_disagrees_with_its_rows_refuses_the_list(totals):
    with pytest.raises(InputError, match=r"row 4: its total is .*, but the rows above it"):
        values(TEXT + totals)


@pytest.mark.parametrize("row", [("T1", "Total", 5), ("", "Dentra Total", 5), ("TOTAL", "Dentra", 5), ("", "", 5)])
def test_a_line_is_never_taken_for_a_total(row):
    assert values(TEXT + "\t".join(map(str, row))) == [*ROWS, row]
