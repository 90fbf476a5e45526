"""Nothing is decided by a double tap, by haste, or on a list that has changed."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from rightpack.checking.view import State
from rightpack.domain.results import Candidate
from tests.web.browsing import PANEL, chromium, log_in, press, show
from tests.web.rig import BETA, GTIN, LOCAL, PATIENCE_S, SMUDGED, add_staff, frame, photo, place_order
from tests.web.wedge import scan

__all__ = ["chromium", "show"]


@pytest.fixture
def slow_photos(station, monkeypatch):
    """Gives two events: a photo has reached the recogniser, and it may go on."""
    reached, released, recognise = threading.Event(), threading.Event(), station.recogniser.recognise

    def wait_and_recognise(picture):
        reached.set()
        released.wait(PATIENCE_S)
        return recognise(picture)

    monkeypatch.setattr(station.recogniser, "recognise", wait_and_recognise)
    yield reached, released
    released.set()


def called_up(services, *lines):
    order = place_order(services, *lines)
    services.workstation.call_up("O/1", LOCAL)
    return order


@pytest.mark.parametrize(("path", "json"), [("finish", None), ("finish-short", {"reason": "none left"})])
def test_the_server_seals_no_check_while_one_of_its_photos_has_no_verdict(client, services, slow_photos, path, json):
    order, (reached, released) = place_order(services, "A,1"), slow_photos
    other = place_order(services, "A,1", order_id="O/2")
    for each in (order, other):
        services.checks.add_code(each["order_id"], GTIN, LOCAL)
    with ThreadPoolExecutor() as pool:
        scanned = pool.submit(client.post, "/api/scans/photo", params=order, content=photo(BETA))
        assert reached.wait(PATIENCE_S)
        refused = client.post(f"/api/check/{path}", params=order, json=json)
        elsewhere = client.post("/api/check/finish", params=other)
        released.set()
    assert (refused.status_code, elsewhere.status_code) == (409, 200)
    assert "still being checked" in refused.json()["error"]
    assert scanned.result().json()["packs"][0]["problems"] == ["not_ordered"]


def test_a_photo_that_was_refused_does_not_hold_back_the_finish(client, services):
    order = place_order(services, "A,1")
    services.checks.add_code("O/1", GTIN, LOCAL)
    assert client.post("/api/scans/photo", params=order, content=b"no photo").status_code == 400
    assert client.post("/api/check/finish", params=order).status_code == 200


def test_finish_cannot_be_pressed_while_dropped_photos_wait(show, services, slow_photos):
    called_up(services, "A,1")
    services.checks.add_code("O/1", GTIN, LOCAL)
    page, (reached, released) = show(services, ""), slow_photos
    finish = expect(page.get_by_role("button", name="Finish order"))
    finish.to_be_enabled()
    files = [{"name": f"{n}.jpg", "mimeType": "image/jpeg", "buffer": photo(BETA, left=100 + n)} for n in range(2)]
    page.locator(".stage input[type=file]").set_input_files(files)
    finish.to_be_disabled()
    assert reached.wait(PATIENCE_S)
    page.keyboard.press("F4")
    released.set()
    expect(page.locator(".verdict h1")).to_have_text("Not ordered")
    assert services.checks.view("O/1").state is State.OPEN


def test_closing_short_asks_again_if_its_list_has_changed(show, services):
    called_up(services, "A,2", "B,1")
    page = show(services, "")
    press(page, "Close short")
    amounts = expect(page.locator("dialog .discrepancy b"))
    amounts.to_contain_text(["2", "1"])
    services.checks.add_code("O/1", GTIN, LOCAL)
    page.get_by_label("Reason").fill("none left")
    press(page, "Close it short")
    expect(page.get_by_role("dialog")).to_contain_text("has changed")
    amounts.to_contain_text(["1", "1"])
    assert services.checks.view("O/1").state is State.OPEN
    press(page, "Close it short")
    expect(page.locator(".verdict h1")).to_have_text("Closed short")
    assert [each.amount for each in services.checks.discrepancies("O/1")] == [1, 1]


def test_a_second_tap_presses_nothing_that_the_first_has_opened(show, services):
    called_up(services, "A,1")
    services.checks.add_photo("O/1", frame(SMUDGED), LOCAL)
    page = show(services, "", viewport=PANEL, has_touch=True)
    page.add_init_script("globalThis.isTappedTwice = true")
    page.reload()
    row, accept = page.locator('[data-key="pack 1"]'), page.get_by_role("button", name="It is Alpha")
    row.tap(position={"x": 30, "y": 30})
    place = row.bounding_box()
    x, y = place["x"] + 30, place["y"] + 30
    accept.evaluate(f"button => button.style.cssText = 'position: fixed; left: {x - 20}px; top: {y - 20}px'")
    page.touchscreen.tap(x, y)
    page.get_by_role("button", name="Another product").tap(position={"x": 5, "y": 5})
    page.get_by_role("heading", name="What is this pack?").wait_for()
    assert len(services.checks.steps("O/1")) == 1


def test_a_role_changes_only_after_a_question(show, services):
    add_staff(services)
    page = show(services, "#accounts")
    log_in(page, "admin")
    role = page.get_by_label("Role of operator", exact=True)
    role.focus()
    for _ in range(2):
        page.keyboard.press("ArrowDown")
    page.get_by_role("heading", name="Change the role of operator to pharmacist?").wait_for()
    press(page, "Cancel")
    expect(role).to_have_value("operator")
    role.select_option("admin")
    press(page, "Change the role")
    expect(role).to_have_value("admin")


def test_no_product_is_offered_for_a_pack_that_resembles_none(show, services):
    called_up(services, "A,1")
    (smudged,) = services.station.recogniser.recognise(frame(SMUDGED)).packs
    nearest = (Candidate("A", 0.1, smudged.reference_id),)
    clutter = replace(smudged, candidates=nearest, findings=(), reference_to_picture=None)
    services.checks.add_photo("O/1", frame(SMUDGED), LOCAL, packs=[clutter])
    page = show(services, "")
    page.locator('[data-key="pack 1"]').click()
    page.get_by_role("button", name="Say what it is").wait_for()
    page.get_by_text("This pack", exact=True).wait_for()
    expect(page.get_by_role("dialog")).not_to_contain_text("Alpha")


def test_scanning_a_pack_in_the_scanner_test_keeps_the_last_test(show, services):
    page = show(services, "")
    page.evaluate("localStorage.setItem('scanner', 'tested')")
    press(page, "Test scanner")
    scan(page, f"01{GTIN}1749123110ABCDEFGHIJKLMNOP\x1d2112345678901234567890")
    page.get_by_text("not the whole test code").wait_for()
    assert page.evaluate("localStorage.getItem('scanner')") == "tested"
