"""A reference's pockets: how they are proposed, corrected and confirmed, and what a check then makes of a piece."""

import numpy as np
import pytest
from playwright.sync_api import expect

from rightpack import Station
from rightpack import simulator as sim
from rightpack.domain.catalogue import Kind
from tests.recognition.stock import SHEET, assert_confirmed, enrol
from tests.web.browsing import PHONE, assert_nothing_cut_off, chromium, press, show
from tests.web.rig import LOCAL, wait_until

__all__ = ["chromium", "show"]
POCKETS = "/api/references/1/pockets"
WIDTH_MM = SHEET.size_mm[1]


@pytest.fixture
def station(tmp_path):
    with Station(tmp_path / "store") as opened:
        yield opened


def lying(seed=0, **state):
    return sim.Placed(sim.face_of(SHEET, seed, sheet=sim.Sheet(**state)), angle_deg=12 + 50 * seed)


def enrol_sheet(station, units_per_pack=10, **state):
    enrol(station, SHEET, sim.photograph([lying(**state)]), kind=Kind.BLISTER, units_per_pack=units_per_pack)


def in_reference(*places_mm):
    return sim.project(lying(), sim.Camera(), places_mm)


def bare_piece(station):
    return assert_confirmed(station, sim.photograph([lying(2, kept_columns=4, shows_pockets=False)]), SHEET)


def test_pockets_and_tab_are_found_where_their_rims_show(station, client):
    enrol_sheet(station)
    layout = client.get(POCKETS).json()
    assert (layout["sure"], layout["confirmed"], layout["arrangement"]) == (True, False, [5, 2])
    assert np.linalg.norm(np.mean(layout["tab"], axis=0) - in_reference((3.5, WIDTH_MM / 2))) < 10


def test_without_rims_a_piece_is_counted_only_once_the_pockets_are_confirmed(station, client):
    enrol_sheet(station, shows_pockets=False)
    assert client.get(POCKETS).json()["sure"] is False
    assert bare_piece(station).units is None

    grid = {"columns": 5, "rows": 2, "tab_ends_at": in_reference((8, WIDTH_MM / 2))[0].tolist()}
    previewed = client.post(f"{POCKETS}/preview", json=grid).json()
    assert client.get(POCKETS).json()["confirmed"] is False
    saved = client.put(POCKETS, json={"grid": grid}).json()
    assert (saved["sure"], saved["confirmed"]) == (True, True)
    assert np.allclose(saved["pockets"], previewed["pockets"], atol=0.5)
    assert bare_piece(station).units == 8

    assert client.delete(POCKETS).json()["sure"] is False
    assert bare_piece(station).units is None


def test_confirmed_pockets_lapse_when_the_number_of_tablets_changes(station, client):
    enrol_sheet(station, shows_pockets=False)
    client.put(POCKETS, json={})
    station.edit(SHEET.product_id, "counted again", units_per_pack=14)
    layout = client.get(POCKETS).json()
    assert (layout["sure"], layout["confirmed"], len(layout["pockets"])) == (False, False, 14)


def test_a_photo_that_shows_another_number_of_pockets_says_so(station, client):
    enrol_sheet(station, units_per_pack=14)
    assert client.get(POCKETS).json()["pockets_shown"] == 10


def test_a_bad_stale_or_unauthorised_confirmation_is_refused(station, client, as_role):
    enrol_sheet(station)

    def put(sent, role="pharmacist"):
        return client.put(POCKETS, json=sent, headers=as_role[role]).status_code

    assert put({"grid": {"columns": 3, "rows": 3}}) == 400
    assert put({"grid": {"columns": -5, "rows": -2}}) == 400
    assert put({"revision": 99}) == 409
    assert put({}, "operator") == 403
    assert station.store.catalogue.reference(1).pockets == ()


def test_a_sheet_with_no_number_of_tablets_has_no_pockets(station, client):
    enrol_sheet(station, units_per_pack=None)
    answer = client.get(POCKETS)
    assert (answer.status_code, "units per pack" in answer.json()["error"]) == (409, True)


def test_the_page_takes_a_touch_on_the_tab_and_one_to_confirm(station, services, show):
    enrol_sheet(station, shows_pockets=False)
    page = show(services, f"#catalogue?id={SHEET.product_id}", viewport=PHONE)
    press(page, "Confirm the pockets")
    sheet = page.locator("dialog svg.pockets")
    expect(sheet.locator("ellipse")).to_have_count(10)
    assert_nothing_cut_off(page)
    box = sheet.bounding_box()
    sheet.click(position={"x": 0.1 * box["width"], "y": box["height"] / 2})
    expect(sheet).to_have_accessible_name("The sheet with 10 pockets and a tab")
    press(page, "These are its pockets")
    page.get_by_text("as confirmed").wait_for()
    assert bare_piece(station).units == 8


def test_the_page_offers_the_count_that_it_saw_and_asks_about_a_bundle(station, services, show):
    enrol_sheet(station)
    order = "order_id,product_id,quantity,unit\n" + f"RX,{SHEET.product_id},38,tablets\n"
    services.orders.import_bytes(order.encode(), "order.csv", LOCAL)
    services.workstation.call_up("RX", LOCAL)
    for seed, state in enumerate(({"emptied": 2}, {"banded": True})):
        services.checks.add_photo("RX", sim.photograph([lying(seed, **state)]), LOCAL, distinct=True)
    page = show(services, "#check")
    press(page, "Count it Pack 1")
    expect(page.get_by_role("button", name="It is whole")).to_have_count(0)
    press(page, "It holds 8")
    press(page, "Count it Pack 2")
    press(page, "How many sheets")
    page.get_by_text("Only the top sheet was seen. Make sure").wait_for()
    page.get_by_label("Whole sheets of 10").fill("3")
    press(page, "Record the count")
    wait_until(lambda: services.checks.view("RX").status == "complete")
