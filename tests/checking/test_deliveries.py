"""Goods in, returns to stock, and packs that are split among orders."""

from dataclasses import replace
from datetime import date, timedelta

import pytest

from rightpack.checking.check import replay
from rightpack.checking.steps import Finished
from rightpack.domain.errors import ConflictError, InputError, NotAllowedError
from rightpack.station.reports.check_report import discrepancy_list
from tests.orders.bench import (
    GTIN_A20,
    GTIN_A40,
    GTIN_CASE,
    OPERATOR,
    OTHER_SSCC,
    PHARMACIST,
    SSCC,
    confirmed,
    gs1,
    kinds,
    referred,
)

SERIALISED = gs1(serial="S1")


def listed(found):
    return [(each.kind, each.product_id, each.amount) for each in found]


def test_a_delivery_closes_with_all_that_was_amiss_and_keeps_that_list(stocked):
    bench, checks = stocked, stocked.checks
    bench.orders.set_shelf_life_days(90, PHARMACIST)
    bench.delivery("A20,4", "A40,5", "G20,1")
    soon = f"{date.today() + timedelta(days=30):%y%m%d}"
    for text in (GTIN_CASE, gs1(GTIN_A40, serial="1"), gs1(GTIN_A40, serial="2"), gs1(GTIN_A40, expiry=soon)):
        bench.type(text, "D1")
    bench.photo(confirmed("box"), confirmed("G20"), order_id="D1")
    checks.mark_damaged("D1", 3, OPERATOR, "<crushed>")
    checks.take_out("D1", 3, OPERATOR, "handed back")
    with pytest.raises(ConflictError, match="closed short"):
        checks.finish("D1", OPERATOR)
    assert "Not closed" in discrepancy_list(bench.store, "D1")

    view = checks.finish("D1", OPERATOR, short_reason="the driver signed")
    assert (view.status, view.state, view.owed_order_id) == ("short", "finished", None)
    assert listed(view.discrepancies) == [
        ("short", "A40", 2),
        ("surplus", "A20", 2),
        ("wrong", "B", 1),
        ("damaged", "A40", 1),
        ("short_dated", "A40", 1),
    ]
    bench.orders.set_shelf_life_days(0, PHARMACIST)
    assert checks.view("D1") == view
    assert [line.confirmed for line in view.lines] == [4, 1, 1]
    page = discrepancy_list(bench.store, "D1")
    assert all(words in page for words in ("Short-dated", "&lt;crushed&gt;", "the driver signed"))


def test_a_delivery_with_too_much_is_never_complete_and_a_doubt_never_closes(stocked):
    stocked.delivery("A40,1")
    stocked.photo(confirmed("A40"), confirmed("A40"), referred("A40"), order_id="D1")
    with pytest.raises(ConflictError, match="review"):
        stocked.checks.finish("D1", OPERATOR, short_reason="enough")
    stocked.checks.take_out("D1", 3, OPERATOR, "not ours")
    view = stocked.checks.finish("D1", OPERATOR, short_reason="one too many")
    assert (view.status, listed(view.discrepancies)) == ("discrepant", [("surplus", "A40", 1), ("taken_out", None, 1)])


def test_only_a_pharmacist_takes_back_that_a_pack_is_damaged(stocked):
    stocked.order("A20,1")
    stocked.photo(confirmed("A20"))
    assert kinds(stocked.checks.mark_damaged("O1", 1, OPERATOR, "wet")) == ["damaged", "missing"]
    with pytest.raises(NotAllowedError):
        stocked.checks.undo("O1", OPERATOR, "dry now")
    assert stocked.checks.undo("O1", PHARMACIST, "only the tote was wet").status == "complete"


@pytest.mark.parametrize(
    ("rows", "cause"),
    [(["A20,1,in", "A40,1,"], "differ in their direction"), (["A20,1,back"], "neither out nor in")],
)
def test_a_direction_in_doubt_refuses_the_list(sqlite_bench, rows, cause):
    result = sqlite_bench.order(*rows, columns="product_id,quantity,direction")
    assert (result.outcome, cause in result.cause) == ("refused", True)


@pytest.mark.parametrize("typed", ["IN", " In.", "\uff49\uff4e"])
def test_a_direction_as_people_type_it(sqlite_bench, typed):
    sqlite_bench.order(f"A20,1,{typed}", columns="product_id,quantity,direction")
    assert sqlite_bench.checks.view("O1").direction == "in"


def test_a_delivery_does_not_take_the_number_of_an_order(sqlite_bench):
    sqlite_bench.order("A20,1")
    assert sqlite_bench.delivery("A20,1", order_id="O1").outcome == "refused"


def test_a_received_serial_is_dispensed_once_and_again_after_its_return(bench):
    for number in ("D1", "D2"):
        bench.delivery("A20,1", order_id=number)
    for number in ("O1", "O2"):
        bench.order("A20,1", order_id=number)
    assert [bench.type(SERIALISED, number).status for number in ("D1", "O1")] == ["complete"] * 2
    assert [bench.checks.finish(number, OPERATOR).status for number in ("O1", "D1")] == ["complete"] * 2
    assert all("duplicate_serial" in kinds(bench.type(SERIALISED, number)) for number in ("D2", "O2"))

    with pytest.raises(NotAllowedError):
        bench.checks.return_packs("O1", OPERATOR, "not collected")
    view = bench.checks.return_packs("O1", PHARMACIST, "not collected")
    assert (view.state, view.packs[0].returned, [each.kind for each in view.later]) == ("finished", True, ["return"])
    assert bench.checks.finish("O2", OPERATOR).status == "complete"
    assert kinds(bench.checks.undo("O1", PHARMACIST, "reopen")) == ["missing"]


def test_a_trace_shows_the_delivery_and_where_its_packs_went(stocked):
    stocked.delivery("A20,6")
    stocked.order("A20,1")
    stocked.type(gs1(GTIN_CASE), "D1")
    stocked.type(gs1())
    found = [(each.order_id, each.direction, each.packs) for each in stocked.recall("A20,L1").past_checks]
    assert found == [("D1", "in", 6), ("O1", "out", 1)]


def test_a_split_pack_serves_orders_until_it_is_used_up(bench):
    for number, tablets in (("O1", 21), ("O2", 10), ("O3", 9), ("O4", 1)):
        bench.order(f"A20,{tablets},tablets", order_id=number)
    bench.type(SERIALISED)
    bench.checks.count("O1", 1, 21, OPERATOR)
    bench.checks.finish("O1", OPERATOR)
    assert "9 of its 30 units are left" in bench.type(SERIALISED, "O2").problems[0].message
    assert kinds(bench.checks.count("O2", 1, 10, OPERATOR)) == ["duplicate_serial", "missing"]
    assert kinds(bench.type(SERIALISED, "O3")) == ["missing", "needs_count"]
    assert bench.checks.count("O3", 1, 9, OPERATOR).status == "complete"
    bench.type(SERIALISED, "O4")
    assert kinds(bench.checks.count("O4", 1, 1, OPERATOR)) == ["duplicate_serial", "missing"]


@pytest.mark.parametrize(
    ("text", "packs"),
    [
        (GTIN_CASE, 6),
        (f"(01){GTIN_CASE}(17)491231(30)6(10)L1", 6),
        (f"(01){GTIN_CASE}(30)180", 6),
        (f"]C102{GTIN_A20}174912313724\x1d10L1", 24),
        (f"00{SSCC}02{GTIN_A20}3712", 12),
        (f"(00){SSCC}(02){GTIN_CASE}(3302)001250(37)5", 30),
    ],
)
def test_a_case_counts_as_the_packs_that_it_holds(stocked, text, packs):
    for number, row in enumerate((f"A20,{packs}", f"A20,{packs * 30},tablets", f"A20,{packs + 1}", "A20,1")):
        stocked.order(row, order_id=f"O{number}")
        view = stocked.type(text, f"O{number}")
        assert (view.packs[0].packs, kinds(view)) == (packs, [[], [], ["missing"], ["missing", "surplus"]][number])
        stocked.checks.take_out(f"O{number}", 1, OPERATOR, "for the next order")


@pytest.mark.parametrize(
    "text",
    [
        f"(02){GTIN_A20}",
        f"(01){GTIN_A20}(37)6",
        f"(01){GTIN_A20}(21)S1(30)6",
        f"(01){GTIN_A20}(30)6",
        f"(01){GTIN_CASE}(30)4",
        f"(01){GTIN_CASE}(30)7",
        f"02{GTIN_A20}37610123",
    ],
)
def test_a_count_that_may_mean_two_things_is_left_to_a_person(stocked, text):
    stocked.order("A20,6")
    assert "count" in stocked.type(text).packs[0].doubts
    stocked.checks.give_lot("O1", 1, "123", OPERATOR)
    assert stocked.checks.count("O1", 1, None, OPERATOR, packs=6).status == "complete"


def test_a_case_label_beside_one_pack_does_not_make_it_six(stocked):
    stocked.order("A20,6")
    assert "code_doubt" in kinds(stocked.photo(confirmed("A20", f"(02){GTIN_A20}(37)6")))


def test_packs_are_counted_out_of_a_case_and_never_out_of_a_carton(stocked):
    stocked.order("A20,5")
    stocked.type(GTIN_CASE)
    with pytest.raises(InputError, match="1 to 6 packs"):
        stocked.checks.count("O1", 1, None, OPERATOR, packs=7)
    assert stocked.checks.count("O1", 1, None, OPERATOR, packs=5).status == "complete"
    stocked.type(GTIN_A20)
    with pytest.raises(InputError, match="no case"):
        stocked.checks.count("O1", 2, None, OPERATOR, packs=5)


def test_an_sscc_calls_up_its_delivery_and_its_case_counts_once(stocked):
    columns, label = "product_id,quantity,sscc", f"(00){SSCC}(02){GTIN_A20}(37)6"
    stocked.delivery(f"A20,12,{SSCC}", columns=columns)
    for text in (SSCC, f"]C100{SSCC}", label):
        assert stocked.orders.call_up(text, OPERATOR) == stocked.checks.take_up(text, OPERATOR) == "D1"
    for order_id in (None, "D1"):
        result = stocked.checks.add_code(order_id, f"00{SSCC}", OPERATOR)
        assert (result.packs, result.delivery_id) == ((), "D1")
    with pytest.raises(InputError, match="no delivery note"):
        stocked.type(f"00{OTHER_SSCC}", "D1")
    assert "already that of D1" in stocked.delivery(f"A20,1,{SSCC}", order_id="D2", columns=columns).cause
    assert "not an SSCC" in stocked.delivery(f"A20,1,{SSCC[:-1]}0", order_id="D3", columns=columns).cause

    assert stocked.delivery("A40,1", order_id=SSCC).outcome == "added"  # and does not replace the lines of D1

    stocked.type(label, "D1")
    assert kinds(stocked.type(label, "D1")) == ["duplicate_serial", "missing"]
    stocked.checks.take_out("D1", 2, OPERATOR, "scanned twice")
    assert stocked.type(label.replace(SSCC, OTHER_SSCC), "D1").status == "complete"


@pytest.mark.parametrize(("row", "received"), [("A20,8,", 4), ("A20,240,tablets", 120)])
def test_the_sound_packs_of_a_damaged_case_are_received(stocked, row, received):
    stocked.delivery(row)
    stocked.type(GTIN_CASE, "D1")
    stocked.checks.mark_damaged("D1", 1, OPERATOR, "wet", packs=2)
    view = stocked.checks.finish("D1", OPERATOR, short_reason="signed")
    assert (view.status, view.lines[0].confirmed) == ("short", received)
    assert listed(view.discrepancies) == [("short", "A20", received // 2), ("damaged", "A20", 2)]


def test_damage_to_a_part_never_lets_a_damaged_pack_count(stocked):
    stocked.delivery("A20,2,")
    stocked.type(GTIN_CASE, "D1")
    with pytest.raises(InputError, match="not known to hold"):
        stocked.checks.mark_damaged("D1", 1, OPERATOR, "wet", packs=7)
    stocked.checks.mark_damaged("D1", 1, OPERATOR, "wet", packs=2)
    stocked.checks.mark_damaged("D1", 1, OPERATOR, "torn", packs=1)
    (found,) = (each for each in stocked.checks.discrepancies("D1") if each.kind == "damaged")
    assert (found.amount, found.detail) == (3, "it is damaged: wet; torn")
    assert kinds(stocked.checks.count("D1", 1, None, OPERATOR, packs=2)) == ["damaged", "missing"]

    stocked.order("A20,4,")
    stocked.type(GTIN_CASE)
    with pytest.raises(InputError, match="take the damaged packs out"):
        stocked.checks.mark_damaged("O1", 1, OPERATOR, "wet", packs=2)


def test_a_damaged_pack_that_is_scanned_again_needs_a_pharmacist(stocked):
    stocked.order("A20,1")
    stocked.type(SERIALISED)
    stocked.checks.mark_damaged("O1", 1, OPERATOR, "wet")
    stocked.checks.take_out("O1", 1, OPERATOR, "wet")
    assert kinds(stocked.type(SERIALISED)) == ["needs_second_check"]


def test_messages_call_a_delivery_a_delivery(stocked):
    stocked.delivery("A20,1,")
    assert stocked.photo(confirmed("A40"), order_id="D1").problems[0].message == "it is not in the note"
    with pytest.raises(ConflictError, match="delivery D1 is not complete"):
        stocked.checks.finish("D1", OPERATOR)
    stocked.checks.finish("D1", OPERATOR, short_reason="signed")
    with pytest.raises(ConflictError, match="delivery D1 is finished"):
        stocked.type(SERIALISED, "D1")


@pytest.mark.parametrize(
    "symbols",
    [
        (f"(02){GTIN_A20}(17)491231", "(37)6(10)L1"),
        ("(37)6(10)L1", f"(02){GTIN_A20}"),
        (f"(02){GTIN_A20}(37)6", f"(00){SSCC}"),
        (f"(00){SSCC}(02){GTIN_A20}", "(37)6"),
        (GTIN_CASE, "(17)491231(30)6"),
    ],
)
def test_a_label_in_two_symbols_reads_as_one(stocked, symbols):
    stocked.delivery("A20,6,")
    for text in symbols:
        view = stocked.type(text, "D1")
    assert (view.status, len(view.packs)) == ("complete", 1)


def test_a_case_without_a_kind_is_not_counted_by_each_of_its_symbols(stocked, shelf):
    shelf.change("case", kind=None)
    stocked.delivery("A20,12,")
    stocked.type(GTIN_CASE, "D1")
    assert kinds(stocked.type(f"(02){GTIN_A20}(37)6", "D1")) == ["maybe_repeated"]


@pytest.mark.parametrize("symbols", [[f"(00){SSCC}(02){GTIN_A20}(37)6"], [f"(02){GTIN_A20}(37)6", f"(00){SSCC}"]])
def test_a_case_of_another_note_does_not_fill_this_one(stocked, symbols):
    stocked.delivery("A20,6,")
    stocked.delivery(f"A20,6,{SSCC}", order_id="D2", columns="product_id,quantity,sscc")
    for text in symbols:
        view = stocked.type(text, "D1")
    assert (kinds(view), view.problems[0].message) == (
        ["missing", "not_ordered"],
        "its SSCC is on the note of delivery D2",
    )
    assert stocked.checks.finish("D1", OPERATOR, short_reason="signed").lines[0].confirmed == 0


@pytest.mark.parametrize("fate", ["damaged", "damaged in an order", "returned", "refused"])
@pytest.mark.parametrize("is_scanned_first", [False, True])
def test_a_serial_that_was_damaged_or_sent_back_needs_a_pharmacist(bench, fate, is_scanned_first):
    (bench.order if fate == "damaged in an order" else bench.delivery)("A20,1,", order_id="D1")
    bench.order("A20,1,")
    for number in ("D1", "O1")[: 1 + is_scanned_first]:
        bench.type(SERIALISED, number)
    if fate == "returned":
        bench.checks.finish("D1", OPERATOR)
        bench.checks.return_packs("D1", PHARMACIST, "not wanted")
    elif fate.startswith("damaged"):
        bench.checks.mark_damaged("D1", 1, OPERATOR, "wet")
    if fate in ("refused", "damaged in an order"):
        bench.checks.take_out("D1", 1, OPERATOR, "not kept")
    if not is_scanned_first:
        bench.type(SERIALISED)
    with pytest.raises(ConflictError, match="needs_second_check"):
        bench.checks.finish("O1", OPERATOR)
    assert bench.checks.resolve("O1", 1, "A20", PHARMACIST, "it is sound").status == "complete"


def test_a_delivery_with_a_damaged_pack_is_not_complete_although_another_took_its_place(stocked):
    stocked.delivery("A20,1,")
    stocked.photo(confirmed("A20"), confirmed("A20"), order_id="D1")
    stocked.checks.mark_damaged("D1", 1, OPERATOR, "wet")
    assert kinds(stocked.checks.take_out("D1", 1, OPERATOR, "wet")) == ["damaged"]
    assert stocked.checks.finish("D1", OPERATOR, short_reason="signed").status == "discrepant"


@pytest.mark.parametrize("text", [SERIALISED, GTIN_A20])
def test_a_pack_that_was_only_scanned_twice_is_on_no_list(stocked, text):
    stocked.delivery("A20,1,")
    for _ in range(2):
        stocked.type(text, "D1")
    stocked.checks.take_out("D1", 2, OPERATOR, "twice", by_mistake=text == GTIN_A20)
    view = stocked.checks.finish("D1", OPERATOR)
    assert (view.status, view.discrepancies) == ("complete", ())
    stocked.order("A20,1,")
    assert stocked.type(text).status == "complete"


def test_a_case_that_was_sealed_by_its_30_keeps_its_count(stocked):
    stocked.order("A20,10,")
    stocked.type(f"(01){GTIN_A20}(30)10")
    (scan,) = stocked.checks.steps("O1")
    assert replay([scan, replace(scan, number=2, action=Finished(1))]).items[1].packs == 10
