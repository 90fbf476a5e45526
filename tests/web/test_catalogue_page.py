"""The Catalogue screens in a real Chromium."""

from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from rightpack.station.catalogue.lookalike_sheet import Confusable
from tests.catalogues import noise_photo
from tests.printed import Photos
from tests.stations import write_list
from tests.web import rig
from tests.web.rig import ALPHA, STRANGER, place_order
from tests.web.test_page import browser, call_up, drop, page, press, pytestmark, verdict, visit
from tests.web.wedge import scan

__all__ = ["browser", "page", "pytestmark", "visit"]
NEW_GTIN = "00000096385074"


@pytest.fixture
def photos(station, monkeypatch):
    monkeypatch.setattr(station, "_examine", examiner := Photos())
    return examiner


def as_file(data, name="photo.jpg"):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


def choose(page, data):
    page.locator("dialog input[type=file]").first.set_input_files(as_file(data))


def test_the_queue_takes_one_key_for_each_photo_and_none_for_a_contradiction(page, visit, services, station, photos):
    for product_id, name in (("C", "Лозартан 50 мг"), ("D", "LSRTN 50"), ("E", "Losartan 25 mg")):
        station.enroll_photo(product_id, name, photos.of("Losartan", "50 mg"))
    visit(services, "#catalogue")
    press(page, "Approve 3 photos")
    expect(page.get_by_role("button", name="It is this product")).to_be_enabled()
    scan(page, "0104006381333931")
    page.keyboard.press("ArrowRight")
    page.get_by_role("heading", name="LSRTN 50").wait_for()
    page.keyboard.press("ArrowDown")
    expect(page.get_by_role("button", name="Overrule")).to_be_enabled()
    page.keyboard.press("ArrowRight")
    press(page, "Overrule")
    expect(page.locator("dd")).to_have_text(["Losartan 25 mg", "50 mg"])
    page.get_by_label("Reason").fill("half a tablet")
    press(page, "They are one product")
    page.get_by_text("2 of 3 approved").wait_for()
    press(page, "Done")
    page.get_by_role("button", name="Approve 1 photo").wait_for()
    assert [each.id for each in station.products() if each.needs_attention] == ["D"]


def test_a_second_press_decides_nothing_and_a_decision_can_be_undone(page, visit, services, station, photos):
    for product_id in "CD":
        station.enroll_photo(product_id, f"Лозартан {product_id}", photos.of("Losartan"))
    page.add_init_script("globalThis.isTappedTwice = true")
    visit(services, "#catalogue")
    press(page, "Approve 2 photos")
    expect(page.get_by_role("button", name="It is this product")).to_be_enabled()
    page.keyboard.press("ArrowRight")
    page.get_by_role("heading", name="Лозартан D").wait_for()
    page.wait_for_function("document.querySelector('.candidate img').complete")
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("button", name="It is this product")).to_be_disabled()
    assert [each.id for each in station.products() if each.needs_attention] == ["D"]
    page.get_by_role("button", name="Undo").press("Enter")
    expect(page.get_by_role("button", name="Reject")).to_be_enabled()
    page.get_by_role("button", name="Reject").press("Enter")
    page.get_by_role("heading", name="Лозартан D").wait_for()
    assert station.product("C").references[0].in_error


def test_the_queue_asks_what_each_face_shows(page, visit, services, station, photos):
    for text in ("B?a?p?", "X?p?a?H?"):
        station.enroll_photo("W", "Варфарин 1 мг", photos.of(text))
    visit(services, "#catalogue")
    press(page, "Approve 2 photos")
    for fact in ("Name", "Strength"):
        page.get_by_role("checkbox", name=fact).check()
    press(page, "It is this product")
    page.get_by_text("2 of 2", exact=True).wait_for()
    press(page, "It is this product")
    page.get_by_text("2 of 2 approved").wait_for()
    assert [each.lacks for each in station.product("W").references] == [set(), {"name", "strength"}]

    visit(services, "#catalogue?id=W")
    press(page, "It shows")
    page.get_by_role("checkbox", name="Name").check()
    press(page, "Save")
    page.get_by_text("does not seem to show the strength").wait_for()


def test_the_search_box_takes_a_scan_and_a_stale_form_is_refused(page, visit, services, station):
    visit(services, "#catalogue")
    expect(page.locator("a.tile")).to_have_count(2)
    scan(page, f"01{rig.GTIN.zfill(14)}1730123110L1")
    expect(page.locator("a.tile")).to_have_count(1)
    page.locator("a.tile").click()
    press(page, "Edit name")
    station.edit("A", name="Alpha 20 mg tablets")
    press(page, "Save")
    page.get_by_text("Someone else changed A meanwhile").wait_for()
    assert station.product("A").name == "Alpha 20 mg tablets"


def test_a_list_with_own_headers_from_single_files_is_previewed_and_its_report_waits(page, visit, services, station):
    rows = "Artikel;Bezeichnung;Bild;Preis\nC;Gamma 1 mg;photos/c.jpg;1\nD;Delta;photos/missing.jpg;2\n"
    files = [as_file(rows.encode(), "list.csv"), as_file(noise_photo(1).data, "c.jpg")]
    visit(services, "#catalogue")
    for is_first in (True, False):
        press(page, "Import a list")
        if not is_first:
            expect(page.get_by_role("cell", name="photos/missing.jpg does not exist")).to_be_visible()
            press(page, "Choose another list")
        page.locator("input[multiple]").set_input_files(files)
        press(page, "Next")
        for header, column in (
            (("Artikel", "product_id"), ("Bezeichnung", "name"), ("Bild", "image")) if is_first else ()
        ):
            page.get_by_label(f"What {header} is").select_option(column)
        press(page, "Show the changes")
        expect(page.get_by_text("Ignored columns: Preis")).to_be_visible()
        if is_first:
            assert len(station.products()) == 2
            with page.expect_response("**/enrol?*"):
                page.get_by_role("button", name="Import", exact=True).click()
            press(page, "Close")
            expect(page.locator("a.tile")).to_have_count(3)
    expect(page.locator(".figure", has_text="Unchanged")).to_contain_text("1")


def test_a_file_that_is_too_large_is_skipped(page, visit, services, station, tmp_path):
    write_list(tmp_path / "stock", [("C", "Gamma 1 mg", "c.jpg")])
    with (tmp_path / "stock" / "poster.tif").open("wb") as file:
        file.truncate(50_000_001)
    visit(services, "#catalogue")
    press(page, "Import a list")
    page.locator("input[webkitdirectory]").set_input_files(tmp_path / "stock")
    press(page, "Next")
    press(page, "Show the changes")
    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_role("button", name="Done").wait_for()
    expect(page.get_by_text("stock/poster.tif")).to_be_visible()
    assert station.product("C").active


def test_retaking_and_closing_changes_nothing_and_a_last_reference_warns(page, visit, services, station):
    before = station.product("A")
    visit(services, "#catalogue?id=A")
    press(page, "Add a view")
    choose(page, rig.photo(ALPHA))
    press(page, "Enrol")
    press(page, "Retake")
    press(page, "Close")
    page.get_by_role("button", name="Retire", exact=True).click()
    expect(page.get_by_text("This is its last reference")).to_be_visible()
    assert station.product("A") == before


def test_editing_replacing_retiring_and_restoring(page, visit, services, station):
    visit(services, "#catalogue?id=A")
    press(page, "Edit name")
    page.get_by_label("Name").last.fill("Alpha 20 mg tablets")
    press(page, "Save")
    page.get_by_role("heading", name="Alpha 20 mg tablets").wait_for()
    page.get_by_role("button", name="Edit", exact=True).click()
    page.get_by_label("Units per pack").fill("28")
    press(page, "Save")
    page.get_by_text("Carton of 28").wait_for()
    press(page, "Replace photo")
    choose(page, rig.photo(rig.BETA))
    page.get_by_role("button", name="Replace", exact=True).click()
    expect(page.get_by_role("dialog")).to_contain_text("same photo belongs to Beta 5 mg (B)")
    press(page, "Done")
    press(page, "Retire product")
    page.get_by_label("Reason").fill("delisted")
    page.keyboard.press("Enter")
    expect(page.locator(".remark").last).to_contain_text(["Retired by local"])
    expect(page.locator(".remark").last).to_contain_text("delisted")
    press(page, "Restore product")
    page.get_by_label("Reason").fill("listed again")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Retire product").wait_for()
    (reference,) = station.product("A").active_references
    assert (reference.id, reference.gtin, reference.units_per_pack) == (3, rig.GTIN.zfill(14), 28)


def test_a_dragged_box_is_saved_or_asked_about(page, visit, services):
    visit(services, "#catalogue?id=B")
    press(page, "Mark areas")
    page.locator(".sheet").hover(position={"x": 150, "y": 170})
    page.mouse.down()
    page.locator(".sheet").hover(position={"x": 400, "y": 240})
    page.mouse.up()
    press(page, "Close")
    page.get_by_role("heading", name="Discard the marks?").wait_for()
    press(page, "Cancel")
    press(page, "Done")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert [mark.role for mark in services.store.catalogue.marks(services.station.product("B").references[0].id)] == [
        "strength"
    ]


def test_only_the_pair_that_cannot_be_told_apart_is_called_so(page, visit, services, station, monkeypatch):
    station.enroll_photo("C", "Gamma 1 mg", rig.photo(STRANGER))
    pairs = [(1, 2, ()), (2, 3, (SimpleNamespace(subject="strength", outcome="failed", area=None),))]
    pairs = tuple(SimpleNamespace(first_id=one, second_id=other, differences=found) for one, other, found in pairs)
    monkeypatch.setattr(Confusable, "differ_in", ["strength"])
    monkeypatch.setattr(
        services, "lookalikes", lambda: [Confusable(tuple(station.store.catalogue.references()), pairs)]
    )
    visit(services, "#catalogue")
    press(page, "Look-alikes")
    expect(page.locator(".group .note")).to_have_text(
        ["Alpha 20 mg (A) and Beta 5 mg (B) cannot be told apart, and are always referred."]
    )


def test_the_counter_remembers_a_code_and_gives_a_product_its_first_photo(page, visit, services, station):
    station.enroll_photo("C", "Gamma 1 mg", None, codes=["G1"], units_per_pack=14)
    place_order(services, "C,2")
    visit(services)
    call_up(page)
    scan(page, NEW_GTIN)
    page.get_by_role("button", name="Open", exact=True).click()
    press(page, "Say what it is")
    press(page, "Gamma 1 mg")
    page.get_by_label("Reason").fill("read by eye")
    press(page, "Record it")
    press(page, "Remember it")
    page.get_by_text("The code is remembered").wait_for()

    services.checks.take_out("O/1", services.checks.view("O/1").packs[0].number, rig.LOCAL, "to start afresh")
    drop(page, rig.photo(STRANGER))
    verdict(page).to_have_text("Unknown")
    page.get_by_role("button", name="Open", exact=True).click()
    page.get_by_label("This pack's barcode").fill(NEW_GTIN)
    page.keyboard.press("Enter")
    verdict(page).to_have_text("Confirmed")
    press(page, "Use as its photo")
    page.get_by_alt_text("The photo to enrol").wait_for()
    press(page, "Enrol")
    press(page, "Done")
    expect(page.get_by_role("button", name="Use as its photo")).to_have_count(0)
    added = [(bool(each.photo_sha256), each.gtin, each.units_per_pack) for each in station.product("C").references[1:]]
    assert added == [(True, NEW_GTIN, 14)]


def test_a_message_keeps_the_case_of_a_path_or_column(page, visit, services):
    visit(services)
    texts = ["units_per_pack is 0", "photos/a.jpg is empty", "a.jpg is cut short", "the list is empty"]
    script = "async texts => texts.map((await import('/static/js/dom.js')).sentence)"
    assert page.evaluate(script, texts) == [*texts[:3], "The list is empty"]
