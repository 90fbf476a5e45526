"""Recalls in a regulator's own words: the product is held, and its lots are proposed to a pharmacist."""

import io

import openpyxl
import pytest

from rightpack.domain.errors import ConflictError, InputError, NotAllowedError
from rightpack.orders.lot_proposals import proposed_lots
from tests.orders.bench import GTIN_A20, OPERATOR, PHARMACIST, confirmed, gs1, kinds

HEADER = "recall_number,product_description,code_info,reason_for_recall"
NOTICE = 'D-1,"Alpha Tablets, USP, 20 mg, 30-count bottle","Lot #: 24-011, K7B, Exp. Aug. 2031",glass'


@pytest.mark.parametrize(
    ("text", "lots"),
    [
        ("Lot# 31C004 Exp. 01/29; Lot# 31C004, 31C005  Exp 02/28/2029.", "31C004 31C005"),
        ("Batch: a) 40112, BUD: 08/01/29; b) 40113 and 40114, EXP 28FEB2029", "40112 40113 40114"),
        ("Alpha, 20 mg, NDC 12345-678-90. Lots 0204@7, 44-120-JT, use by 09-13-29", "0204@7 44-120-JT"),
        ("Lot WXYZ, WXZA, Exp 2029-03", "WXYZ WXZA"),
        ("Lot KB 2291", "2291 KB2291"),
        ("A098 through A101", "A098 A099 A100 A101"),
        ("A100-102", "A100-102 A100 A101 A102"),
        ("AB7/8", "AB7/8 AB7 AB8"),
        *((text, "*") for text in ("A100 to B200", "A1000 to A9000", "A100 and higher", "AB7xx", "<A100", "n/a")),
        ("Lots 12345, 46 and 47", "12345 46 12346 47 12347"),
        ("Lots B1 thru lot B3", "B1 B2 B3"),
        ("Lots 1238-40", "1238-40 1238 1239 1240"),
        ("Lots K77, 12MAR21", "K77 12MAR21"),
        ("Alpha, 4 mg has the following codes: Pedigree: W0035, EXP: 6/2029.", "W0035"),
        *(
            (f"Lots {text}", "*")
            for text in (
                *("4/23/28 0101 81525P", "5ML, 77123", "ABC, DEFGH", "abcd, 1234", "7, 12", "1234A, B, C", "1234(A-D)"),
                *("2001 ~ 2005", "1234...1240", "1234 -1240", "1001 a 1005", "1234 exp 1/29 through 1240 exp 3/29"),
                *("1234 and subsequent", "containing 1234", "except 1234", "1234, see the attached list"),
            )
        ),
        ("All lots within expiry, such as K7", "*"),
    ],
)
def test_the_lots_that_are_proposed_cover_all_that_may_be_meant(text, lots):
    assert proposed_lots(text) == lots.split()


@pytest.mark.parametrize(
    ("description", "product_ids"),
    [
        ("ALPHA 20 MG tablets", ["A20"]),
        ("Alpha tablets, all strengths", ["A20", "A40"]),
        (f"Another brand, UPC {GTIN_A20[-13:]}", ["A20"]),
        ("Omega 20 mg", []),
    ],
)
def test_the_products_that_a_notice_names_are_held(sqlite_bench, description, product_ids):
    result = sqlite_bench.recall(f'D-1,"{description}",K7,glass', header=HEADER)
    assert ([each.product_id for each in result.held], result.added, len(result.refused)) == (product_ids, (), 1)


def test_a_product_is_held_until_a_pharmacist_confirms_the_lots(bench):
    bench.order("A20,2")
    (held,) = bench.recall(NOTICE, header=HEADER).held
    assert held.proposed_lots == ("24-011", "K7B")
    assert bench.recall(NOTICE, header=HEADER).held == (held,)
    view = bench.photo(confirmed("A20", gs1(lot="24011")), confirmed("A20", gs1(lot="M9")))
    assert [pack.problems for pack in view.packs] == [("recalled",), ("recalled",)]
    with pytest.raises(NotAllowedError):
        bench.recalls.settle(held.id, OPERATOR)
    with pytest.raises(InputError, match="may be a range"):
        bench.recalls.settle(held.id, PHARMACIST, "24-011, K7-K9")
    with pytest.raises(InputError):
        bench.recalls.confirm_lot(held.id, PHARMACIST)

    assert [each.lot for each in bench.recalls.settle(held.id, PHARMACIST).added] == ["24-011", "K7B"]
    assert bench.recall(NOTICE, header=HEADER).held == ()
    assert [pack.problems for pack in bench.checks.view("O1").packs] == [("recalled",), ()]
    with pytest.raises(ConflictError):
        bench.recalls.settle(held.id, PHARMACIST, "M9")


def test_a_lot_that_is_added_outlives_the_unclear_recall_that_spells_it(sqlite_bench):
    sqlite_bench.order("A20,1")
    (held,) = sqlite_bench.recall("A20,24-0117").held
    sqlite_bench.recall("A20,240117")
    sqlite_bench.recalls.close(held.id, PHARMACIST, "added by hand", withdraw=True)
    assert "recalled" in kinds(sqlite_bench.photo(confirmed("A20", gs1(lot="24-0117"))))


def test_a_lot_that_excel_made_into_a_number_holds_its_product(sqlite_bench):
    book = openpyxl.Workbook()
    for row in (("product_id", "lot"), ("A20", 24000)):
        book.active.append(row)
    book.active["B2"].number_format = "0.00E+00"
    book.save(saved := io.BytesIO())
    (held,) = sqlite_bench.recalls.import_bytes(saved.getvalue(), "recalls.xlsx", PHARMACIST).held
    assert ("2.40E+04" in held.lot, held.proposed_lots) == (True, ("*",))


def test_the_commands_show_and_settle_a_notice(sqlite_bench, rightpack, tmp_path):
    (tmp_path / "notices.csv").write_text(f"{HEADER}\n{NOTICE}")
    imported = rightpack("recalls", "import", tmp_path / "notices.csv", "--store", tmp_path / "store")
    assert imported.status == 2 and "24-011, K7B" in " ".join(imported.err.split())
    assert rightpack("recalls", "settle", 1, "--store", tmp_path / "store").status == 0
    assert [each.lot for each in sqlite_bench.recalls.search(state="open")] == ["K7B", "24-011"]
