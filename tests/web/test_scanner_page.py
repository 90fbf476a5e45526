"""The scanner is never dead, and never decides anything."""

import time

import pytest
from playwright.sync_api import expect

from rightpack.codes.scanner import TEST_TEXT
from rightpack.station.orders.recalls import Recalls
from tests.keyboards import KEYBOARDS
from tests.web import rig
from tests.web.rig import ALPHA, BETA, GTIN, LOOKALIKE, PASSWORD, place_order
from tests.web.test_page import browser, call_up, drop, log_in, page, press, pytestmark, verdict, visit
from tests.web.wedge import SCANNER_GAP_S, SLOW_SCANNER_GAP_S, scan, type_by_hand, type_keys

__all__ = ["browser", "page", "pytestmark", "visit"]
GOOD, EXPIRED = f"01{GTIN}1749123110L7", f"01{GTIN}1720013110L8"


@pytest.fixture
def at_work(page, visit, services):
    """Order O/1, for two packs of Alpha, is called up. Gives a function that lists the kinds of its steps."""
    place_order(services, "A,2")
    visit(services)
    call_up(page)
    return lambda: [step.action.kind for step in services.checks.steps("O/1")]


def refused(page, cause):
    """Clears the message away, so that the next one is seen to be new."""
    expect(page.locator(".toast")).to_contain_text(f"Not checked: {cause}")
    page.locator(".toast").dispatch_event("click")


def open_first(page, word):
    verdict(page).to_have_text(word)
    page.keyboard.press("F2")
    page.get_by_role("button", name="Take it out").wait_for()


def test_a_scan_is_checked_after_a_window_was_closed_by_a_click(page, at_work):
    drop(page, rig.photo(BETA))
    open_first(page, "Not ordered")
    press(page, "Take it out")
    verdict(page).to_have_text("Taken out")
    expect(page.get_by_role("dialog")).to_have_count(0)  # the station's news may come before its answer
    scan(page, GOOD)
    verdict(page).to_have_text("Confirmed")
    press(page, "Undo")
    press(page, "Cancel")
    scan(page, EXPIRED)
    verdict(page).to_have_text("Expired")


def test_a_scan_presses_no_button_that_has_the_focus(page, at_work):
    kinds = {"Enter": ("", "\n"), "Tab": ("", "\t"), "CR LF": ("", "\n\n"), "a space first": (" ", "\n")}
    for number, (start, end) in enumerate(kinds.values(), start=1):
        page.get_by_role("button", name="Put aside").focus()
        scan(page, f"{start}{EXPIRED}\x1d21S{number}", end)
        page.get_by_role("button", name=f"Expired Pack {number}").wait_for()
    assert at_work() == ["scan"] * len(kinds)

    page.keyboard.press("F2")  # an expired pack takes no code, so nothing in its window waits for one
    page.get_by_role("button", name="Take it out").focus()
    for text in (GOOD, " two words"):
        scan(page, text, "\n\n")
        refused(page, "answer or close this window")
    assert at_work() == ["scan"] * len(kinds)
    page.keyboard.press("Space")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert at_work()[-1] == "take_out"


def test_a_scan_is_no_reason(page, at_work, services):
    drop(page, rig.photo(LOOKALIKE))
    open_first(page, "Differs")
    press(page, "Overrule")
    reason = page.get_by_label("Reason")
    reason.fill("a smu")
    for text, how in ((GTIN, {}), ("O/2", {}), ("SMITH, JO", {"end": "\t"}), (GOOD, {"gap_s": SLOW_SCANNER_GAP_S})):
        scan(page, text, **how)
        refused(page, "answer or close this window")
        expect(reason).to_have_value("a smu")
    scan(page, GOOD, end="")
    refused(page, "the scan did not end with Enter")
    expect(reason).to_have_value("a smu")
    assert at_work() == ["scan"]
    type_by_hand(page, "dge\n")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert services.checks.steps("O/1")[-1].reason == "a smudge"


def test_a_key_after_other_input_is_not_the_end_of_a_scan(page, at_work, services):
    drop(page, rig.photo(LOOKALIKE))
    open_first(page, "Differs")
    press(page, "Overrule")
    scanned_s = time.time()
    type_keys(page, GOOD + "\n", SCANNER_GAP_S, scanned_s)
    refused(page, "answer or close this window")
    page.get_by_label("Reason").fill("a smudge")
    type_keys(page, "\n", SCANNER_GAP_S, scanned_s + 0.05)
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert services.checks.steps("O/1")[-1].reason == "a smudge"


def test_a_refused_scan_leaves_no_green_and_is_no_count(page, at_work):
    drop(page, rig.photo(ALPHA))
    verdict(page).to_have_text("Confirmed")
    press(page, "Pack 1")
    press(page, "It is opened")
    scan(page, "0012")
    verdict(page).to_have_text("Not checked")
    expect(page.get_by_label("Single units")).to_have_value("")
    assert at_work() == ["scan"]


@pytest.mark.parametrize("way", ["scanned", "pasted"])
def test_a_code_given_as_the_lot_is_read_as_a_code(page, at_work, services, way):
    Recalls(services.store).import_bytes(b"product_id,lot\nA,AB7", "recalls.csv", rig.LOCAL)
    drop(page, rig.photo(ALPHA))
    open_first(page, "Lot needed")
    press(page, "Enter its lot")
    if way == "scanned":
        scan(page, EXPIRED)
    else:
        page.get_by_label("Lot, as printed").fill(EXPIRED)
        press(page, "Record the lot")
    verdict(page).to_have_text("Expired")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert [pack.lot for pack in services.checks.view("O/1").packs] == ["L8"]


def test_a_scan_is_no_name_password_or_role(page, visit, services):
    place_order(services, "A,1")
    rig.add_staff(services)
    sent = []
    page.on("request", lambda request: sent.append(request) if request.method != "GET" else None)
    visit(services, "#accounts")
    page.get_by_label("Name").fill("admin")
    page.get_by_label("Password").focus()
    scan(page, PASSWORD)
    refused(page, "log in")
    expect(page.get_by_label("Password")).to_have_value("")
    assert not sent

    log_in(page, "admin")
    role = page.get_by_label("Role of operator")
    role.focus()
    scan(page, "pharm1")
    refused(page, "go to the Check screen")
    expect(role).to_have_value("operator")
    assert not [request for request in sent if request.method == "PATCH"]


def test_in_the_catalogue_a_scan_searches_or_fills_a_code_and_enrols_nothing(page, visit, services):
    visit(services, "#catalogue")
    page.get_by_role("button", name="Enrol a pack").focus()
    for _ in range(2):
        scan(page, GTIN)
        expect(page.get_by_role("searchbox")).to_have_value(GTIN)
    expect(page.locator("a.tile b")).to_have_text(["Alpha 20 mg"])
    press(page, "Enrol a pack")
    page.get_by_label("Product id").fill("C")
    page.get_by_label("Name, with its strength").fill("Gamma 1 mg")
    scan(page, "96385074")
    refused(page, "answer or close this window")
    page.get_by_label("GTIN").focus()
    scan(page, "96385074")
    expect(page.get_by_label("GTIN")).to_have_value("96385074")
    expect(page.get_by_label("Name, with its strength")).to_have_value("Gamma 1 mg")
    assert [product.id for product in services.station.products()] == ["A", "B"]


def test_a_scanner_that_drops_separators_never_passes_a_hidden_expiry(page, visit, services):
    dropped = KEYBOARDS["drops separators"]
    place_order(services, "A,1")
    visit(services)
    press(page, "Test scanner")
    scan(page, dropped(TEST_TEXT))
    expect(page.get_by_role("dialog")).to_contain_text("The separator between the fields of a code does not arrive")
    press(page, "Close")
    call_up(page)
    scan(page, dropped(f"01{GTIN}10L8\x1d17200131"))
    page.get_by_role("button", name="Open", exact=True).wait_for()
    verdict(page).to_have_text("Code in doubt")
    expect(page.get_by_role("button", name="Finish order")).to_be_disabled()
    assert not any(pack.counted for pack in services.checks.view("O/1").packs)
