"""The page in a real Chromium."""

import shutil
from contextlib import ExitStack
from dataclasses import replace

import pytest
import zxingcpp
from playwright.sync_api import expect, sync_playwright

from rightpack.codes.scanner import TEST_TEXT
from rightpack.domain.printed import PrintedExpiry, PrintedLot
from rightpack.imaging.read import decode_picture, encode_jpeg
from rightpack.station.orders.recalls import Recalls
from tests.keyboards import KEYBOARDS
from tests.stations import write_list
from tests.web import rig
from tests.web.rig import ALPHA, BETA, GTIN, LOOKALIKE, PASSWORD, SMUDGED, STRANGER, Plate, place_order, running
from tests.web.wedge import scan

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FILM_FPS = 30  # at which Chromium plays Motion JPEG

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium: install it, so that `chromium` is on the PATH")
expect.set_options(timeout=1000 * rig.PATIENCE_S)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Its camera is a video: an empty plate, on which a pack of Alpha then comes to lie."""
    film = tmp_path_factory.mktemp("camera") / "plate.mjpeg"
    empty, with_pack = (
        b"".join(encode_jpeg(rig.frame(colour, n), 60) for n in range(FILM_FPS)) for colour in (None, ALPHA)
    )
    film.write_bytes(empty * 3 + with_pack * 90)
    flags = [
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-video-capture={film}",
        "--disable-gpu",
        "--disable-quic",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1280, "height": 800}, permissions=["camera"]) as context:
        opened, faults = context.new_page(), []
        opened.on("pageerror", lambda error: faults.append(error))
        opened.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield opened
    assert not faults


@pytest.fixture
def visit(page, station):
    with ExitStack() as stack:

        def go(services, screen=""):
            page.goto(f"{stack.enter_context(running(services))}/{screen}")

        yield go


def press(page, name):
    page.get_by_role("button", name=name).last.click()


def verdict(page):
    return expect(page.locator(".verdict h1"))


def call_up(page, order_id="O/1"):
    page.get_by_role("button", name=order_id).wait_for()
    scan(page, order_id)
    page.get_by_role("heading", name=f"Order {order_id}").wait_for()


def log_in(page, name):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Log in")
    page.get_by_role("link", name="Catalogue").wait_for()


def drop_files(page, files):
    script = """files => {
        const dataTransfer = new DataTransfer();
        for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.evaluate(script, [[name, list(data)] for name, data in files.items()])


def drop(page, data):
    drop_files(page, {"pack.jpg": data})


def test_the_browsers_camera_fills_an_order_and_enrols(page, visit, services):
    place_order(services, "A,1")
    visit(services)
    call_up(page)
    press(page, "Use this device's camera")
    verdict(page).to_have_text("Confirmed")
    expect(page.locator(".verdict")).to_contain_text("Alpha 20 mg")
    expect(page.locator(".picture polygon.pass")).to_be_visible()
    assert [pack.origin for pack in services.checks.view("O/1").packs if pack.counted] == ["camera"]

    page.get_by_role("link", name="Catalogue").click()
    press(page, "Enrol a pack")
    expect(page.get_by_text("Order O/1 was put aside")).to_be_visible()
    assert services.workstation.order_id is None
    press(page, "Take photo")
    page.get_by_alt_text("The photo to enrol").wait_for()
    page.get_by_label("Product id").fill("C")
    page.get_by_label("Name, with its strength").fill("<img src=x> 1 mg")
    press(page, "Enrol")
    expect(page.get_by_text("Add the carton's back")).to_be_visible()
    press(page, "Done")
    expect(page.get_by_role("link", name="<img src=x> 1 mg")).to_be_visible()


def test_a_verdict_never_outlasts_its_pack_its_camera_or_the_database(page, visit, station):
    plate = Plate()
    services = rig.services_for(station, plate.source)
    place_order(services, "A,1")
    visit(services)
    with plate:
        call_up(page)
        verdict(page).to_have_text("Ready")
        plate.colour = BETA
        verdict(page).to_have_text("Not ordered")
        expect(page.locator(".picture polygon.stop")).to_be_visible()
        plate.colour = None
        verdict(page).to_have_text("Ready")
        plate.colour = ALPHA
        verdict(page).to_have_text("Confirmed")
        with rig.lost(station.store):
            verdict(page).to_have_text("Not checking")
            expect(page.get_by_role("alert")).to_contain_text("database is out of reach")
        verdict(page).to_have_text("Confirmed")
        expect(page.get_by_role("alert")).to_be_empty()
        plate.plug(False)
        verdict(page).to_have_text("Camera lost")
        expect(page.locator(".picture")).to_be_hidden()


def test_an_order_by_keyboard_alone_and_then_in_the_history(page, visit, services):
    place_order(services, "A,1")
    visit(services)
    call_up(page)
    drop(page, rig.photo(LOOKALIKE))
    verdict(page).to_have_text("Differs")
    page.keyboard.press("F2")
    expect(page.get_by_alt_text("The deciding print, enlarged")).to_have_count(2)
    page.get_by_role("button", name="Take it out").wait_for()
    for key in ("Enter", "Tab", "Tab", "Enter"):  # a stray Enter decides nothing
        page.keyboard.press(key)
    verdict(page).to_have_text("Taken out")
    expect(page.get_by_role("dialog")).to_have_count(0)

    scan(page, f"01{GTIN}10L7\x1d17491231")
    expect(page.locator(".verdict")).to_contain_text("Lot L7, expiry 2049-12-31")
    page.keyboard.press("F4")
    verdict(page).to_have_text("Finished")

    page.get_by_role("link", name="History").click()
    expect(page.get_by_text("Strength differs")).to_be_visible()
    page.get_by_role("link", name="O/1").click()
    expect(page.get_by_role("cell", name="Pack 1 taken out")).to_be_visible()
    with page.expect_popup() as report:
        page.get_by_role("link", name="Report to print").click()
    expect(report.value.locator("img")).to_be_visible()


def test_an_operator_resolves_and_a_pharmacist_overrules(page, visit, services):
    place_order(services, "A,2")
    rig.add_staff(services)
    visit(services)
    page.get_by_label("Name").fill("operator")
    for password in ("a wrong one", PASSWORD):
        page.get_by_label("Password").fill(password)
        press(page, "Log in")
        expect(page.get_by_text("password is wrong")).to_have_count(int(password != PASSWORD))
    call_up(page)
    expect(page.get_by_role("link")).to_have_text(["Check", "Catalogue"])

    drop(page, rig.photo(SMUDGED))
    page.get_by_role("button", name="Open", exact=True).click()
    press(page, "It is Alpha 20 mg")
    verdict(page).to_have_text("Accepted")
    expect(page.get_by_role("dialog")).to_have_count(0)
    drop(page, rig.photo(LOOKALIKE))
    page.get_by_role("button", name="Open", exact=True).click()
    press(page, "Overrule")
    page.get_by_label("Reason").fill("a smudge")
    press(page, "Record it")
    page.get_by_label("Pharmacist's name").fill("pharmacist")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Approve")
    verdict(page).to_have_text("Same pack?")
    assert [step.by for step in services.checks.steps("O/1")] == ["operator"] * 3 + ["pharmacist"]


def test_a_lost_answer_counts_the_pack_once(page, visit, services):
    place_order(services, "A,2")
    visit(services)
    call_up(page)

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.route("**/api/scans/code*", lose_the_answer, times=1)
    scan(page, GTIN)
    verdict(page).to_have_text("Confirmed")
    assert len(services.checks.view("O/1").packs) == 1


def test_a_doubtful_scan_shows_its_cause_and_a_tested_scanner_causes_none(page, visit, services):
    def scan_in_german(text):
        scan(page, KEYBOARDS["German"](text).removeprefix("+d2"))

    place_order(services, "A,2")
    Recalls(services.store).import_bytes(b"product_id,lot\nA,KZ42", "recalls.csv", rig.LOCAL)
    visit(services)
    call_up(page)
    scan_in_german(f"01{GTIN}1749123110KY4221S1")
    verdict(page).to_have_text("Code in doubt")
    expect(page.locator(".verdict")).to_contain_text("a separator may be lost")
    page.keyboard.press("F2")
    press(page, "Enter its lot")
    page.get_by_label("Lot, as printed").fill("KY42")
    press(page, "Record the lot")
    verdict(page).to_have_text("Confirmed")

    press(page, "Put aside")
    press(page, "Test scanner")
    shown = page.get_by_alt_text("The test code")
    expect(shown).to_have_js_property("complete", True)
    symbol = zxingcpp.read_barcode(decode_picture(shown.screenshot(), ""), text_mode=zxingcpp.TextMode.Plain)
    assert symbol.text == TEST_TEXT
    scan_in_german(symbol.text)
    expect(page.get_by_role("dialog")).to_contain_text("another keyboard layout")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    call_up(page)
    scan_in_german(f"01{GTIN}1749123121S2\x1d10KY42")
    expect(page.get_by_text("1 of 1 line filled")).to_be_visible()
    assert [(pack.lot, pack.counted) for pack in services.checks.view("O/1").packs] == [("KY42", True)] * 2


def test_printed_lot_and_expiry_in_doubt(page, visit, services, monkeypatch):
    line, plain = ((170, 155), (300, 155), (300, 200), (170, 200)), rig.ColourRecogniser._pack
    printed = {
        "printed_expiry": PrintedExpiry("03/2O49", None, None, line),
        "printed_lot": PrintedLot("KY42", False, line),
    }
    monkeypatch.setattr(rig.ColourRecogniser, "_pack", lambda *given: replace(plain(*given), **printed))
    place_order(services, "A,1")
    Recalls(services.store).import_bytes(b"product_id,lot\nA,AB7", "recalls.csv", rig.LOCAL)
    visit(services)
    call_up(page)
    drop(page, rig.photo(ALPHA))
    verdict(page).to_have_text("Review")
    page.keyboard.press("F2")
    expect(page.get_by_alt_text("Its printed")).to_have_count(2)
    press(page, "Its lot is KY42")
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.keyboard.press("F2")
    expect(page.get_by_role("dialog")).to_contain_text("Lot KY42, from a person")
    press(page, "Enter its expiry")
    page.get_by_label("Expiry, as printed").fill("2049-03-31")
    press(page, "Record the expiry")
    expect(page.get_by_text("1 of 1 line filled")).to_be_visible()


def test_keeping_the_catalogue(page, visit, services, tmp_path):
    visit(services)
    page.get_by_text("No order is waiting").wait_for()
    drop(page, b"no picture")
    expect(page.locator(".verdict")).to_contain_text("not an image")
    drop(page, rig.photo(STRANGER))
    press(page, "Unknown")
    press(page, "Add as a reference")
    press(page, "Known product")
    press(page, "Beta 5 mg")
    press(page, "Enrol")
    press(page, "Mark areas")
    page.locator(".sheet").hover(position={"x": 150, "y": 170})
    page.mouse.down()
    page.locator(".sheet").hover(position={"x": 400, "y": 240})
    page.mouse.up()
    press(page, "Save marks")
    page.get_by_text("Saved.").wait_for()
    assert [mark.role for mark in services.store.catalogue.marks(services.station.product("B").references[1].id)] == [
        "strength"
    ]

    page.evaluate("location.hash = 'catalogue'")
    press(page, "Import a list")
    write_list(tmp_path / "stock", [("C", "Gamma 1 mg", "c.jpg"), ("D", "Delta", "missing.jpg")])
    page.locator("input[webkitdirectory]").set_input_files(tmp_path / "stock")
    press(page, "Next")
    press(page, "Show the changes")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("cell", name="missing.jpg does not exist")).to_be_visible()
    press(page, "Done")
    page.get_by_role("searchbox").fill("gamma")
    expect(page.locator("a.tile")).to_have_text(["Gamma 1 mgC · 1 photo"])
    page.locator("a.tile").click()
    press(page, "Retire product")
    page.get_by_label("Reason").fill("delisted")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Retire product")).to_have_count(0)
    assert not services.station.product("C").active


def test_the_first_admin_issues_a_token(page, visit, services):
    visit(services, "#accounts")
    press(page, "Add the first admin")
    page.get_by_label("Name").fill("first")
    for label in ("Password", "Type it again"):
        page.get_by_label(label).fill(PASSWORD)
    press(page, "Add")
    expect(page.get_by_role("dialog")).to_have_count(0)
    log_in(page, "first")
    press(page, "Issue a token")
    page.get_by_label("What it is for").fill("belt")
    press(page, "Issue")
    expect(page.get_by_label("It acts as")).to_have_js_property("validity.valueMissing", True)
    page.get_by_label("It acts as").select_option("first")
    press(page, "Issue")
    assert services.accounts.with_secret(page.locator(".secret").inner_text()).name == "first"


def test_a_photo_dropped_on_a_dialog_is_not_lost_in_silence(page, visit, services):
    place_order(services, "A,2")
    visit(services)
    call_up(page)
    drop(page, rig.photo(SMUDGED))
    page.get_by_role("button", name="Open", exact=True).click()
    page.get_by_role("button", name="Take it out").wait_for()
    drop(page, rig.photo(ALPHA))
    expect(page.locator(".toast")).to_contain_text("Not checked")
    assert len(services.checks.view("O/1").packs) == 1
