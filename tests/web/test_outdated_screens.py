"""The screen shows only what is true now."""

import pytest
from playwright.sync_api import expect

from rightpack import Person
from rightpack.domain.catalogue import Kind
from rightpack.store.record import photos
from tests.web import rig
from tests.web.rig import ALPHA, BETA, GTIN, LOCAL, LOOKALIKE, Plate, place_order, running
from tests.web.test_page import browser, call_up, drop, drop_files, page, press, pytestmark, verdict, visit
from tests.web.wedge import scan

__all__ = ["browser", "page", "pytestmark", "visit"]
PICK_LIST = b"order_id,product_id,quantity\nP/1,A,1\nP/1,B,1\n"


def undo(page):
    press(page, "Undo")
    page.get_by_label("Reason").fill("a slip")
    page.get_by_role("dialog").get_by_role("button", name="Undo").click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_undo_names_the_step_and_takes_its_verdict_away(page, visit, services):
    place_order(services, "A,1", "B,1")
    services.checks.add_by_hand("O/1", "B", Person("Ada"), "a bag")
    visit(services)
    call_up(page)
    for colour, word in ((ALPHA, "Confirmed"), (LOOKALIKE, "Differs")):
        drop(page, rig.photo(colour))
        verdict(page).to_have_text(word)
        undo(page)
        verdict(page).to_have_text("Undone")
        expect(page.locator(".verdict button")).to_have_count(0)
    press(page, "Undo")
    for fact in ("Step 1", "Pack 1: Beta 5 mg", "Ada, at"):
        expect(page.get_by_role("dialog")).to_contain_text(fact)


def test_a_scans_verdict_and_a_message_lapse(page, visit, services):
    place_order(services, "A,2")
    page.clock.install()
    visit(services)
    call_up(page)
    scan(page, GTIN)
    verdict(page).to_have_text("Confirmed")
    page.evaluate("async () => (await import('/static/js/widgets.js')).toast('saved')")
    expect(page.locator(".toast")).to_have_text("Saved")
    page.clock.fast_forward("01:00:00")
    verdict(page).to_have_text("Ready")
    expect(page.locator(".toast")).to_have_count(0)


def test_a_pack_under_the_camera_is_not_green_once_it_is_undone_elsewhere(page, visit, station):
    plate = Plate()
    services = rig.services_for(station, plate.source)
    place_order(services, "A,2")
    visit(services)
    with plate:
        call_up(page)
        verdict(page).to_have_text("Ready")
        plate.colour = ALPHA
        expect(page.locator(".picture polygon.pass")).to_be_visible()
        services.checks.undo("O/1", LOCAL, "a slip")
        verdict(page).to_have_text("Undone")
        expect(page.locator(".picture polygon.pass")).to_have_count(0)


@pytest.fixture
def restart(page, station, services):
    """O/1 was called up, and its station has stopped. Gives the parts of the next one, at the same address."""
    place_order(services, "A,2")
    with running(services) as url:
        page.goto(url)
        call_up(page)
    verdict(page).to_have_text("Not checking")
    return rig.services_for(station, port=int(url.rpartition(":")[2]))


def test_a_restart_is_noticed_after_a_reload_too_and_loses_no_scan_in_silence(page, restart):
    with running(restart):
        page.get_by_role("heading", name="The station was restarted").wait_for()
        page.reload()
        page.get_by_role("button", name="Go on with the order").focus()
        scan(page, GTIN)
        verdict(page).to_have_text("Not checked")
        assert restart.workstation.order_id is None
        press(page, "Go on with the order")
        expect(page.get_by_role("dialog")).to_have_count(0)
        scan(page, GTIN)
        verdict(page).to_have_text("Confirmed")
        assert len(restart.checks.view("O/1").packs) == 1


def test_without_an_order_nothing_looks_like_a_pass(page, restart):
    with running(restart):
        press(page, "Leave it aside")
        expect(page.locator("dialog")).to_have_count(0)
        page.reload()
        verdict(page).to_have_text("Ready")
        scan(page, GTIN)
        verdict(page).to_have_text("Identified")
        drop(page, rig.photo(BETA))
        expect(page.locator(".picture polygon.idle")).to_be_visible()
        expect(page.locator(".pass, [data-tone=pass]")).to_have_count(0)


def test_a_station_that_restarts_on_another_order_as_the_demo_does_stays_on_it(page, restart):
    restart.workstation.call_up(place_order(restart, "B,1", order_id="O/2")["order_id"], LOCAL)
    with running(restart):
        expect(page.locator(".toast")).to_contain_text("Order O/1 was put aside, and O/2 is up")
        expect(page.get_by_role("heading", name="Order O/2")).to_be_visible()
        expect(page.get_by_role("dialog")).to_have_count(0)


def test_photos_dropped_with_a_pick_list_count_toward_it_or_are_refused_aloud(page, visit, services):
    visit(services)
    verdict(page).to_have_text("Ready")
    drop_files(page, {"a.jpg": rig.photo(ALPHA), "list.csv": PICK_LIST, "b.jpg": rig.photo(BETA)})
    expect(page.locator(".verdict")).to_contain_text("ConfirmedAll 2 packs")
    assert services.checks.view("P/1").status == "complete"
    drop_files(page, {"a.jpg": rig.photo(ALPHA, left=100), "list.csv": PICK_LIST.replace(b"P/1", b"P/2")})
    expect(page.locator(".verdict")).to_contain_text("1 photo not checked")
    assert [len(services.checks.view(each).packs) for each in ("P/1", "P/2")] == [2, 0]


def test_several_photos_end_on_the_gravest_verdict(page, visit, services):
    place_order(services, "A,1")
    visit(services)
    call_up(page)
    drop_files(page, {"b.jpg": rig.photo(BETA), "torn.jpg": b"no picture", "a.jpg": rig.photo(ALPHA)})
    verdict(page).to_have_text("Not ordered")
    expect(page.locator(".verdict")).to_contain_text("1 of 3 confirmed")
    expect(page.locator(".picture polygon.stop")).to_be_visible()
    expect(page.locator(".toast")).to_contain_text("torn.jpg")


def test_a_pack_to_count_offers_that_first_and_then_shows_its_count(page, visit, services, station):
    station.enroll_photo("S", "Sigma 1 mg", None, kind=Kind.BLISTER, codes=["SIGMA"], units_per_pack=15)
    services.orders.import_bytes(b"order_id,product_id,quantity,unit\nO/1,S,7,tablets", "order.csv", LOCAL)
    visit(services)
    call_up(page)
    scan(page, "SIGMA")
    verdict(page).to_have_text("Count it")
    page.keyboard.press("F2")
    expect(page.locator("dialog .primary")).to_have_text(["Count it…"])
    press(page, "Count it…")
    page.get_by_label("Single units").fill("7")
    press(page, "Record the count")
    expect(page.get_by_role("dialog")).to_have_count(0)
    press(page, "7 counted")
    expect(page.locator(".facts")).to_contain_text("7 counted, from a sheet of 15")


def test_the_same_pack_shown_twice_counts_once(page, visit, services):
    place_order(services, "A,2")
    visit(services)
    call_up(page)
    drop_files(page, {"front.jpg": rig.photo(ALPHA), "again.jpg": rig.photo(ALPHA, left=100)})
    verdict(page).to_have_text("Same pack?")
    page.keyboard.press("F2")
    press(page, "It is the same pack")
    verdict(page).to_have_text("Counted once")
    view = services.checks.view("O/1")
    assert (view.lines[0].confirmed, [problem.kind for problem in view.problems]) == (1, ["missing"])


def test_a_photo_may_be_given_again_only_once_its_pack_is_out(page, visit, services):
    place_order(services, "A,2")
    visit(services)
    call_up(page)
    for word in ("Confirmed", "Not accepted"):
        drop(page, rig.photo(ALPHA))
        verdict(page).to_have_text(word)
    services.checks.take_out("O/1", 1, LOCAL, "a slip")
    drop(page, rig.photo(ALPHA))
    verdict(page).to_have_text("Confirmed")
    assert services.checks.view("O/1").lines[0].confirmed == 1


def test_a_packs_window_says_that_its_photo_was_erased(page, visit, services):
    place_order(services, "A,1")
    (pack,) = services.checks.add_photo("O/1", rig.frame(LOOKALIKE), LOCAL).packs
    with services.store.write() as connection:
        photos.erase(connection, pack.photo_sha256, LOCAL, "shows a label")
    visit(services)
    call_up(page)
    press(page, "Pack 1")
    expect(page.get_by_role("dialog")).to_contain_text("The photo of this pack was erased by local")


def test_a_list_that_is_cut_short_says_so_and_goes_on(page, visit, services, station):
    rows = "".join(f"N{number},A,60\n" for number in range(23))
    services.orders.import_bytes(f"order_id,product_id,quantity\n{rows}".encode(), "orders.csv", LOCAL)
    for _ in range(52):
        services.checks.add_by_hand("N0", "A", LOCAL, "a bag")
    for number in range(20):
        station.enroll_photo(f"C{number}", f"Gamma {number} mg", None, codes=[f"G{number}"])
    visit(services)
    orders, packs = page.get_by_label("Open orders").get_by_role("button"), page.locator("button.pack")
    expect(orders).to_have_count(20)
    press(page, "Show more orders")
    expect(orders).to_have_count(23)
    call_up(page, "N0")
    expect(packs).to_have_count(50)
    expect(page.get_by_text("50 of 52 packs are listed")).to_be_visible()
    press(page, "Show more packs")
    expect(packs).to_have_count(52)
    press(page, "By hand")
    expect(page.get_by_role("dialog")).to_contain_text("These are 20 of 22 products")


def test_a_pack_under_the_camera_does_not_keep_a_short_order_green(page, visit, station):
    plate = rig.Plate()
    services = rig.services_for(station, plate.source)
    place_order(services, "A,2")
    visit(services)
    with plate:
        call_up(page)
        verdict(page).to_have_text("Ready")
        plate.colour = rig.ALPHA
        verdict(page).to_have_text("Confirmed")
        press(page, "Close short")
        page.get_by_label("Reason").fill("out of stock")
        press(page, "Close it short")
        verdict(page).to_have_text("Closed short")
