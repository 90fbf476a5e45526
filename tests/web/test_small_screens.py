"""On a small panel and on a phone, the order, the tabs and all buttons are within reach."""

from functools import partial

import pytest
from playwright.sync_api import expect

from tests.web import rig
from tests.web.browsing import assert_none
from tests.web.rig import GTIN, LOOKALIKE, place_order
from tests.web.test_page import browser, call_up, drop, log_in, page, press, pytestmark, verdict, visit
from tests.web.wedge import scan

__all__ = ["browser", "page", "pytestmark", "visit"]
LONG_NAME = "Alphamethylprednisolone acetate and lidocaine hydrochloride prolonged-release film-coated tablets 20 mg"

_OUT_OF_SIGHT = """elements => elements.filter((each) => {
    const { left, top, right, bottom } = each.getBoundingClientRect();
    const [middleX, middleY] = [(left + right) / 2, (top + bottom) / 2];
    const edges = [[left + 2, middleY], [right - 2, middleY], [middleX, top + 2], [middleX, bottom - 2]];
    const isCut = each.scrollHeight > each.clientHeight + 2 || each.scrollWidth > each.clientWidth + 2;
    return isCut || !edges.every((point) => each.contains(document.elementFromPoint(...point)));
}).map((each) => each.textContent)"""


def assert_in_sight(page, *selectors):
    """Whole and uncovered, with no scrolling."""
    for selector in selectors:
        found = page.locator(selector).locator("visible=true")
        found.first.wait_for()
        assert_none(partial(found.evaluate_all, _OUT_OF_SIGHT))


@pytest.mark.parametrize(("width", "height"), [(800, 480), (360, 640), (740, 360)])
def test_all_is_within_reach_and_no_name_is_cut(page, visit, services, station, width, height):
    station.enroll_photo("L", LONG_NAME, None, codes=["LONG"])
    place_order(services, "A,1", "L,1")
    rig.add_staff(services)
    page.set_viewport_size({"width": width, "height": height})
    visit(services)
    log_in(page, "admin")
    always = ("#tabs a", "#tools button", ".side > .entry", ".panel > footer button", ".stage button")
    assert_in_sight(page, ".panel .row", *always)
    call_up(page)
    assert_in_sight(page, ".order-head button", ".line >> nth=0", *always)
    scan(page, "LONG")
    verdict(page).to_have_text("Confirmed")
    assert_in_sight(page, ".verdict .name", *always)
    assert page.locator(".pack .what").evaluate("name => name.scrollHeight <= name.clientHeight + 2")

    drop(page, rig.photo(LOOKALIKE))
    verdict(page).to_have_text("Differs")
    assert_in_sight(page, ".verdict button", *always)
    page.locator(".verdict button").click()
    page.get_by_alt_text("The whole pack").first.wait_for()
    assert_in_sight(page, ".choices button", "dialog header button")
    press(page, "Take it out")
    expect(page.get_by_role("dialog")).to_have_count(0)
    scan(page, GTIN)
    expect(page.get_by_role("button", name="Finish order")).to_be_enabled()
    press(page, "Undo")
    assert_in_sight(page, "dialog button")
    press(page, "Cancel")

    page.get_by_role("link", name="Accounts").click()
    press(page, "Add an account")
    assert_in_sight(page, "dialog .actions button")
    press(page, "Cancel")
    assert page.locator(".table").evaluate("table => table.scrollWidth <= table.clientWidth")
