"""A scan is understood in full, or it is in doubt until something settles it."""

from datetime import date

import pytest

from rightpack.codes.parse import parse_symbol
from rightpack.codes.scanner import TEST_TEXT
from rightpack.domain.errors import ConflictError, InputError
from rightpack.station.checks.scanners import record_scanner_test
from tests.keyboards import KEYBOARDS
from tests.orders.bench import GTIN_A20, GTIN_A40, OPERATOR, PHARMACIST, Bench, confirmed, gs1, kinds

A20 = f"01{GTIN_A20}"


@pytest.fixture
def bench(sqlite_bench):
    sqlite_bench.order("A20,1")
    return sqlite_bench


@pytest.mark.parametrize(
    ("text", "doubts"),
    [
        (f"{A20}10AB717200131", ("lot", "expiry")),
        (f"{A20}21S1\x1d10AB717200131", ("lot", "expiry")),
        (f"{A20}10AB7 17200131", ("lot", "expiry")),
        (f"{A20}1745123110AB711250301", ("lot",)),
        (f"{A20}1745123110AB73024", ("lot", "count")),
        (f"{A20}1745123110AB\xdf7", ("lot",)),
        (f"{A20}172001", ("lot", "expiry")),
        (f"{A20}17200231", ("lot", "expiry")),
        (f"{A20}3010", ("count",)),
        (f"{A20}301", ("count",)),
        (f"{A20}30", ("lot", "expiry")),
        (f"{A20}3103000250", ("count",)),
        (f"{A20}22X", ("product",)),
        (f"https://example.org/01/{GTIN_A20}?17=200231", ("lot", "expiry")),
        (f"[)>\x1e06\x1d8P{GTIN_A20}\x1dQ24\x1e\x04", ("count",)),
        (f"[)>\x1e06\x1d8P{GTIN_A20}\x1d14D20200131\x1e\x04", ("lot", "expiry")),
    ],
)
def test_what_is_not_understood_keeps_the_order_open(bench, text, doubts):
    view = bench.type(text)
    assert (kinds(view), view.packs[0].doubts) == (["code_doubt", "missing"], doubts)


@pytest.mark.parametrize(
    "text", [f"{A20}1745123110KZ42", f"{A20}1125030110A210457\x1d17451231", f"{A20}1745123110AB712", f"{A20}3030"]
)
def test_there_is_no_doubt_where_nothing_hangs_on_it(bench, text):
    bench.recall("A20,AB7")
    assert bench.type(text).status == ("incomplete" if text.endswith("3030") else "complete")
    assert "code_doubt" not in kinds(bench.checks.view("O1"))


@pytest.mark.parametrize(("typed", "recalled"), [("KZ42", "KY42"), ("QB7", "AB7"), ("AB791X", "AB7")])
def test_a_lot_that_may_be_a_recalled_one_is_in_doubt_until_a_person_reads_it(bench, typed, recalled):
    bench.recall(f"A20,{recalled}")
    assert recalled in bench.type(f"{A20}1745123110{typed}").problems[0].message
    with pytest.raises(ConflictError, match="read from its code"):
        bench.checks.give_lot("O1", 1, "L5", OPERATOR)
    assert bench.checks.give_lot("O1", 1, typed, OPERATOR).status == "complete"
    assert "recalled" in kinds(bench.checks.give_lot("O1", 1, recalled, OPERATOR))


def test_the_lot_that_a_person_reads_brings_out_the_expiry_behind_it(bench):
    bench.type(f"{A20}10AB717200131")
    assert bench.checks.give_lot("O1", 1, "AB8", OPERATOR).packs[0].doubts == ("expiry",)
    view = bench.checks.give_lot("O1", 1, "AB7", OPERATOR, expiry=date(2049, 1, 1))
    assert (kinds(view), view.packs[0].expiry) == (["expired", "missing"], date(2020, 1, 31))


@pytest.mark.parametrize("pack_number", [None, 1])
def test_a_better_scan_settles_it_and_a_plain_barcode_does_not(bench, pack_number):
    bench.type(f"{A20}10AB717451231")
    assert "code_doubt" in kinds(bench.type(GTIN_A20, pack_number=1))
    view = bench.type(f"{A20}10AB7~17451231", pack_number=pack_number)
    assert (view.status, [(pack.lot, pack.expiry.year) for pack in view.packs]) == ("complete", [("AB7", 2045)])


@pytest.mark.parametrize("typed", ["KY4221X", "KZ42"])
def test_the_camera_settles_it(bench, typed):
    bench.recall("A20,KZ42")
    bench.photo(confirmed("A20", codes=(parse_symbol(f"{A20}10KY42", "DataMatrix", is_gs1=True),)))
    view = bench.type(f"{A20}10{typed}", pack_number=1)
    assert (view.status, view.packs[0].lot) == ("complete", "KY42")


def test_a_person_settles_a_count(bench):
    bench.type(f"{A20}3010")
    assert bench.checks.count("O1", 1, None, OPERATOR).status == "complete"


def test_a_serial_behind_a_lost_separator_counts_once(bench):
    bench.order("A20,2")
    for _ in range(2):
        bench.type(f"{A20}1745123110AB721S99", distinct=True)
    for lot in ("L5", "AB7"):
        for number in (1, 2):
            view = bench.checks.give_lot("O1", number, lot, OPERATOR)
        assert kinds(view) == ["duplicate_serial", "missing"]


@pytest.mark.parametrize("typed", ["sY1", "Sz1"])
def test_a_keyboard_makes_no_second_pack_of_one_serial(bench, typed):
    bench.order("A20,1", order_id="O2")
    bench.belt(confirmed("A20", codes=(parse_symbol(f"{A20}21Sy1", "DataMatrix", is_gs1=True),)), "O2")
    assert "duplicate_serial" in kinds(bench.type(f"{A20}21{typed}"))


@pytest.mark.parametrize("second", ["1720013110AB7", "(17)200131", "]C110AB7~17200131"])
@pytest.mark.parametrize("step", [1, -1])
def test_lot_and_expiry_in_a_symbol_of_their_own(bench, second, step):
    for text in (GTIN_A20, second)[::step]:
        view = bench.type(text)
    assert (len(view.packs), kinds(view)) == (1, ["expired", "missing"])


def test_such_a_symbol_keeps_what_is_known_of_its_pack(bench):
    bench.checks.add_by_hand("O1", "A20", OPERATOR, "a bag")
    assert bench.type("(17)451231(10)AB7", pack_number=1).status == "complete"
    assert "code_conflict" in kinds(bench.type("(10)AB8", pack_number=1))


def test_one_code_with_the_numbers_of_two_products_is_a_conflict(bench):
    assert "code_conflict" in kinds(bench.photo(confirmed("A20", f"{gs1()}(710)12345678")))


@pytest.mark.parametrize("text", ["10482", "10234|1970 Doe", "(8018)012345678901234560"])
def test_text_that_only_resembles_a_code_is_refused(bench, text):
    with pytest.raises(InputError, match="cannot be used"):
        bench.type(text)


@pytest.mark.parametrize("keyboard", [name for name in KEYBOARDS if name != "drops separators"])
def test_a_tested_scanner_is_corrected_and_causes_no_needless_doubt(bench, keyboard):
    types = KEYBOARDS[keyboard]
    bench.recall("A20,KY210457")
    assert record_scanner_test(bench.store, "S", types(TEST_TEXT), OPERATOR).advice is None
    view = bench.type(types(f"{A20}1745123110KZ-210457"), scanner="S")
    assert (view.status, view.packs[0].lot.upper()) == ("complete", "KZ-210457")
    assert bench.type(types(f"{A20}10KY210457\x1d17451231"), scanner="S").packs[1].problems == ("recalled",)


def test_a_scanner_that_drops_separators_is_told_so_and_still_doubted(bench):
    assert "FNC1" in record_scanner_test(bench.store, "S", TEST_TEXT.replace("\x1d", ""), OPERATOR).advice
    assert "code_doubt" in kinds(bench.type(f"{A20}10AB717200131", scanner="S"))


@pytest.mark.parametrize("typed", [GTIN_A20, TEST_TEXT.replace("K", ""), TEST_TEXT.replace("Y", "Z")])
def test_a_test_that_shows_lost_characters_teaches_nothing(bench, typed):
    with pytest.raises(InputError, match="keyboard layout"):
        record_scanner_test(bench.store, "S", typed, OPERATOR)


@pytest.mark.parametrize("is_one_server", [False, True])
def test_a_second_symbol_joins_the_pack_of_its_own_station(bench, is_one_server):
    bench.order("A20,1", "A40,1")
    bench.type(GTIN_A20)
    (bench if is_one_server else Bench(bench.store)).type(GTIN_A40, counter="2" if is_one_server else None)
    assert [pack.problems for pack in bench.type("(17)200131(10)OLD").packs] == [("expired",), ()]


def test_an_expired_symbol_that_joined_no_pack_puts_each_undated_one_in_question(bench):
    bench.type(GTIN_A20)
    Bench(bench.store).type("(17)200131(10)OLD")
    assert kinds(bench.checks.take_out("O1", 2, OPERATOR, "no pack")) == ["needs_second_check"]


def test_a_second_symbol_does_not_pass_over_a_scan_that_failed(bench):
    bench.type(GTIN_A20)
    with pytest.raises(InputError):
        bench.type("04006381333932")
    assert [pack.lot for pack in bench.type("(17)491231(10)L9").packs] == [None, "L9"]


@pytest.mark.parametrize(
    ("expiry", "kind"),
    [(date(2048, 1, 31), "code_doubt"), (date(2025, 1, 31), "expired"), (date(2025, 1, 1), "expired")],
)
def test_a_typed_expiry_clears_no_date_that_the_code_may_hold(bench, expiry, kind):
    bench.type(f"{A20}21SN41725013110OLD5")
    assert kind in kinds(bench.checks.give_lot("O1", 1, "L5", PHARMACIST, expiry=expiry))


def test_a_typed_lot_that_is_nowhere_in_the_code_fills_no_line_for_it(bench):
    bench.order("A20,1,L5", order_id="O2", columns="product_id,quantity,lot")
    bench.type(f"{A20}1745123110AB721S99", "O2")
    with pytest.raises(ConflictError, match="nowhere in the code"):
        bench.checks.give_lot("O2", 1, "L5", OPERATOR)


def test_a_lot_symbol_does_not_bring_back_what_a_pharmacist_overruled(bench):
    bench.photo(confirmed("A20"))
    bench.checks.resolve("O1", 1, "A40", PHARMACIST, "it is the other strength")
    assert bench.type("(17)491231(10)L1", pack_number=1).packs[0].product_id == "A40"
