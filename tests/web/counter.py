"""A counter with a case, a liquid and a controlled drug in stock, on each size of screen. Import its fixtures."""

import pytest
from playwright.sync_api import expect

from rightpack import Station
from tests.empty_stores import empty_store
from tests.orders.bench import STOCK, Bench, CodeJudge, enrol
from tests.stations import SamePictureRecogniser
from tests.web.browsing import PANEL, PHONE, assert_nothing_cut_off
from tests.web.test_small_screens import assert_in_sight
from tests.web.wedge import scan


class Recogniser(SamePictureRecogniser, CodeJudge):
    pass


@pytest.fixture
def station(tmp_path):
    with empty_store(tmp_path / "store") as store:
        enrol(store, STOCK)
        yield Station(store, recogniser=Recogniser(store.catalogue))


@pytest.fixture
def bench(station):
    return Bench(station.store)


@pytest.fixture(params=[PANEL, PHONE], ids=["panel", "phone"])
def touch_screen(request, show):
    return lambda services, screen="": show(services, screen, viewport=request.param, has_touch=True)


def verdict(page):
    return expect(page.locator(".verdict h1"))


def tap(page, name):
    """Nothing may stick out of the screen on the way."""
    button = page.get_by_role("button", name=name).last
    button.wait_for()
    assert_nothing_cut_off(page)
    button.tap()


def no_window(page):
    expect(page.get_by_role("dialog")).to_have_count(0)


def call_up(page, scanned, heading=None):
    page.locator(".panel > footer button").first.wait_for()
    scan(page, scanned)
    page.get_by_role("heading", name=heading or f"Order {scanned}", exact=True).wait_for()
    expect(page.locator(".verdict h1")).not_to_have_text("Checking…")
    assert_in_sight(page, ".panel > footer > *", ".order-head", "#tools button")


def check_pack(page, code, number, word):
    scan(page, code)
    page.locator(f'[data-key="pack {number}"]').wait_for()
    verdict(page).to_have_text(word)


def printed(page):
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Print the list").tap()
    return expect(opened.value.locator("body"))
