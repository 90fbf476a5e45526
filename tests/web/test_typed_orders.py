"""An order that is typed on the page."""

import pytest
from playwright.sync_api import expect

from tests.orders.bench import GTIN_A20, GTIN_SHEET, GTIN_SYRUP
from tests.web.browsing import chromium, show
from tests.web.counter import bench, check_pack, no_window, station, tap, touch_screen
from tests.web.test_small_screens import assert_in_sight

__all__ = ["bench", "chromium", "show", "station", "touch_screen"]


def line(product_id="A20", quantity=1, in_units=False, **level):
    return {"product_id": product_id, "quantity": quantity, "in_units": in_units, **level}


def type_order(client, *lines, order_id=None):
    return client.post("/api/orders/typed", json={"order_id": order_id, "lines": list(lines)})


def test_packs_units_and_measures_are_filled_as_in_any_order(client, bench):
    lines = line("B", 1, kind="blister", units_per_pack=10), line(quantity=20, in_units=True), line("S", 100, True)
    order = type_order(client, *lines, line(quantity=10, in_units=True), order_id=" Rx 7 ").json()
    assert [(each["ordered"], each["unit"]) for each in order["lines"]] == [
        (1, "sheet of 10"),
        (30, "unit"),
        (100, "ml"),
    ]
    for gtin in (GTIN_A20, GTIN_SYRUP, GTIN_SHEET):
        bench.type(gtin, "Rx 7")
    assert client.post("/api/packs/3/count?order_id=Rx 7", json={"units": None}).json()["status"] == "complete"


def test_the_same_lines_make_a_new_order_and_a_number_is_used_once(client, bench):
    assert len({type_order(client, line()).json()["order_id"] for _ in range(2)}) == 2
    bench.order("A40,2,")
    assert type_order(client, line(), order_id="O1").status_code == 409
    assert [each.product_id for each in bench.checks.view("O1").lines] == ["A40"]


@pytest.mark.parametrize(
    ("lines", "number", "cause"),
    [
        ([], None, "1 to 100 lines"),
        ([line(quantity=0)], None, "must be from 1"),
        ([line("nope")], None, "no product nope"),
        ([line("B")], None, "say which pack"),
        ([line("007", in_units=True)], None, "order whole packs"),
        ([line()], "Mrs Okonkwo", "Never give a name"),
        ([line(unit="ml")], None, "unit"),
    ],
)
def test_what_is_unclear_is_refused(client, bench, lines, number, cause):
    assert cause in type_order(client, *lines, order_id=number).json()["error"]
    assert bench.orders.list() == []


def test_a_paper_prescription_is_typed_and_checked(touch_screen, services):
    page = touch_screen(services)
    page.get_by_role("button", name="Type an order").wait_for()
    assert_in_sight(page, ".panel > footer > *")
    tap(page, "Type an order")
    tap(page, "A20 · carton of 30")
    page.get_by_label("Amount of Alpha 20 mg").fill("30")
    tap(page, "Start the check")
    assert services.orders.list() == []  # the unit must be chosen
    page.get_by_label("Unit of Alpha 20 mg").select_option("units")
    tap(page, "Add a product")
    tap(page, "Sigma syrup")
    tap(page, "Remove Sigma syrup")
    tap(page, "Start the check")
    no_window(page)
    expect(page.locator(".line .count")).to_have_text(["0 / 30"])
    check_pack(page, GTIN_A20, 1, "Confirmed")
    expect(page.locator(".line .count")).to_have_text(["30 / 30"])
