"""A barcode stands in for print that cannot be seen, never for print that differs."""

from dataclasses import replace
from datetime import date

import pytest

from rightpack import simulator as sim
from rightpack.codes.parse import parse_scan
from rightpack.domain.results import Verdict
from tests.recognition.stock import CODED, STRANGER, STRIPED, TABLETS, assert_confirmed, label, only_pack

BATCH = sim.Batch("K2291", date(2041, 3, 31), "S0042")


def assert_conflict(pack):
    assert (pack.verdict, pack.product_id, pack.code_conflict) == (Verdict.REVIEW, None, True), pack.reason


@pytest.mark.parametrize("angle_deg", [0, 40, 215])
def test_lot_expiry_and_serial_are_read_and_do_not_stand_in_the_way(stocked, angle_deg):
    (code,) = assert_confirmed(stocked, sim.shoot(CODED, angle_deg=angle_deg, batch=BATCH), CODED).codes
    assert (code.lot, code.expiry, code.serial) == (BATCH.lot, BATCH.expiry, BATCH.serial)


@pytest.mark.parametrize("design", [CODED, STRIPED], ids=label)
def test_a_code_stands_in_for_a_covered_strength(stocked, design):
    assert assert_confirmed(stocked, sim.shoot(design, sim.Case.HIDDEN, angle_deg=35), design).by_code


@pytest.mark.parametrize("difference", [sim.Difference.STRENGTH, sim.Difference.SUFFIX, sim.Difference.COUNT])
def test_a_code_never_stands_in_for_print_that_differs(stocked, difference):
    misprinted = replace(sim.look_alike(CODED, difference), product_id=CODED.product_id)
    assert misprinted.gtin == CODED.gtin
    assert_conflict(only_pack(stocked, sim.shoot(misprinted, seed=1)))


@pytest.mark.parametrize("code_of", [STRIPED.product_id, "not listed"])
def test_the_right_print_with_another_code_is_a_conflict(stocked, code_of):
    assert_conflict(only_pack(stocked, sim.shoot(replace(CODED, product_id=code_of), seed=2)))


def test_a_code_belongs_to_the_pack_whose_outline_holds_it(stocked):
    packs = stocked.identify(sim.pile([CODED, TABLETS, STRIPED], sim.Spacing.TOUCHING)).packs
    gtins = {pack.product_id: [code.products[0].value for code in pack.codes] for pack in packs}
    assert gtins == {CODED.product_id: [CODED.gtin], TABLETS.product_id: [], STRIPED.product_id: [STRIPED.gtin]}


def test_a_product_enrolled_by_code_alone_is_confirmed_by_it(own_copy):
    design = replace(STRANGER, symbol=sim.Symbol.DATAMATRIX)
    assert only_pack(own_copy, sim.shoot(design)).verdict is not Verdict.CONFIRMED
    own_copy.enroll_photo(design.product_id, design.name, None, gtin=design.gtin)
    assert assert_confirmed(own_copy, sim.shoot(design), design).by_code


@pytest.mark.parametrize("brand", ["Zembrolin", "Wixbarl", "Празолин"])
def test_a_code_does_not_confirm_a_pack_whose_print_names_something_that_is_not_enrolled(own_copy, brand):
    design = replace(STRANGER, symbol=sim.Symbol.DATAMATRIX, typeface=sim.Typeface.ROUND)
    own_copy.enroll_photo(design.product_id, design.name, None, gtin=design.gtin)
    assert_conflict(only_pack(own_copy, sim.shoot(replace(design, brand=brand))))


@pytest.mark.parametrize(
    "change", [{}, {"artwork": 7, "size_mm": (118.0, 52.0), "ink": (20, 20, 20)}], ids=["its artwork", "other artwork"]
)
def test_nor_does_the_code_of_a_product_that_has_a_photo(stocked, change):
    assert_conflict(only_pack(stocked, sim.shoot(replace(CODED, brand="Zembrolin", **change))))


def test_a_code_of_two_products_confirms_neither(own_copy):
    for product_id in ("ONE", "OTHER"):
        own_copy.enroll_photo(product_id, product_id, None, codes=[STRANGER.gtin])
    assert own_copy.recogniser.with_code(None, parse_scan(STRANGER.gtin)).verdict is Verdict.REVIEW


def test_a_retired_products_code_confirms_nothing(own_copy):
    own_copy.retire(CODED.product_id)
    assert only_pack(own_copy, sim.shoot(CODED)).verdict is not Verdict.CONFIRMED


def test_a_scanned_code_alone(stocked):
    bad_check_digit = CODED.gtin[:-1] + str((int(CODED.gtin[-1]) + 1) % 10)
    judged = [
        stocked.recogniser.with_code(None, parse_scan(text)) for text in (CODED.gtin, STRANGER.gtin, bad_check_digit)
    ]
    assert [pack.product_id for pack in judged] == [CODED.product_id, None, None]


def test_a_scanned_code_is_weighed_against_the_pack_in_view(stocked):
    def scanned(design, case, gtin):
        picture = sim.shoot(replace(design, symbol=None), case)
        return stocked.recogniser.with_code(only_pack(stocked, picture), parse_scan(gtin), picture)

    assert scanned(CODED, sim.Case.HIDDEN, CODED.gtin).product_id == CODED.product_id
    assert_conflict(scanned(sim.look_alike(CODED), sim.Case.CLEAN, CODED.gtin))
    assert_conflict(scanned(TABLETS, sim.Case.CLEAN, CODED.gtin))
