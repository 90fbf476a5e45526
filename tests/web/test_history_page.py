"""The History screen and the printed report, in a real Chromium."""

import csv
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from rightpack import Person
from rightpack.imaging.read import decode_picture
from rightpack.store.record import audit, photos
from tests.orders.messages import as_bytes, prescription
from tests.orders.test_history import in_tokyo, set_clock
from tests.web.browsing import PANEL, PHONE, assert_nothing_cut_off, chromium, press, show
from tests.web.rig import ALPHA, GTIN, LOCAL, LOOKALIKE, photo, place_order

__all__ = ["chromium", "in_tokyo", "show"]
A4_TEXT_WIDTH = {"width": round(180 / 25.4 * 96), "height": 1000}
LONG_NAME = "Candesartancilexetil/Hydrochlorothiazid Filmtabletten 32 mg/12,5 mg"
BROKEN_WORDS = """() => {
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), broken = [];
    while (walker.nextNode()) {
        for (const word of walker.currentNode.data.matchAll(/\\d{4}-\\d\\d-\\d\\d|[\\p{L}\\d]+/gu)) {
            const range = new Range();
            range.setStart(walker.currentNode, word.index);
            range.setEnd(walker.currentNode, word.index + word[0].length);
            if (range.getClientRects().length > 1 && word[0].length < 64) broken.push(word[0]);
        }
    }
    return broken;
}"""


def found(page):
    return expect(page.locator("a.row b"))


def busy_check(services, order_id="RX-2025-000417"):
    """With a long name, lot, serial and reason, a referral, and a photo that was erased."""
    services.station.enroll_photo("PZN-12345678", LONG_NAME, None, gtin="05012345678900", units_per_pack=98)
    place_order(services, "A,1", "PZN-12345678,1", order_id=order_id)
    checks, person = services.checks, Person("Annemarie Schmidt-Oberhausen")
    (referred,) = checks.add_photo(order_id, decode_picture(photo(LOOKALIKE), ""), person).packs
    checks.take_out(order_id, 1, person, "Verwechslungsgefahr: the neighbouring compartment was misfilled " + "x" * 150)
    checks.add_photo(order_id, decode_picture(photo(ALPHA), ""), person)
    checks.add_code(order_id, "(01)05012345678900(17)491231(10)ABCDEFGHIJ1234567890(21)WXYZ5678901234567890", person)
    checks.finish(order_id, person)
    with services.store.write() as connection:
        photos.erase(connection, referred.photo_sha256, LOCAL, "shows a label")
    return order_id


def test_a_search_has_pages_an_export_and_a_way_back(show, services):
    for number in range(27):
        place_order(services, "B,1", order_id=f"=B{number:02}")
    place_order(services, "A,1")
    services.checks.add_code("O/1", f"(01){GTIN}(17)491231(10)AB-712(21)SN77X", Person("Zoë Müller"))
    page = show(services, "#history")
    expect(page.get_by_text("1 to 25 of 28")).to_be_visible()
    press(page, "Next page")
    found(page).to_have_text(["=B02", "=B01", "=B00"])

    search = page.get_by_role("searchbox", name="Search")
    for text in ("ALPHA", "ab7", "n77x", "MÜLL"):
        search.fill("nothing of the kind")
        expect(page.get_by_text("No check matches")).to_be_visible()
        search.fill(text)
        found(page).to_have_text(["O/1"])
    page.get_by_role("link", name="O/1").click()
    page.locator("a.back").click()
    expect(search).to_have_value("MÜLL")
    press(page, "The record")
    expect(page.get_by_role("cell", name="Serial: SN77X")).to_be_visible()

    press(page, "Clear the search")
    press(page, "All checks")
    page.get_by_text("Narrow it down").click()
    page.get_by_label("Product", exact=True).fill("beta")
    expect(page.get_by_text("27 checks")).to_be_visible()
    with page.expect_download() as download:
        press(page, "Export as CSV")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        assert sorted(row["order_id"] for row in csv.DictReader(file)) == [f"'=B{number:02}" for number in range(27)]


def test_the_chosen_day_filters_the_checks_by_the_stations_clock(show, services, in_tokyo, monkeypatch):
    for day in (1, 2, 3):
        set_clock(monkeypatch, datetime(2025, 3, day, 16, tzinfo=UTC))  # one in the morning of the next day
        place_order(services, "A,1", order_id=f"March {day + 1}")
        services.checks.add_by_hand(f"March {day + 1}", "A", LOCAL, "a torn box")
    page = show(services, "#history", timezone_id="America/Denver")
    found(page).to_have_count(3)
    expect(page.get_by_label("Day", exact=True)).to_be_empty()  # or today could not be chosen
    page.get_by_label("Day", exact=True).fill("2025-03-03")
    found(page).to_have_text(["March 3"])
    for text in ("1 by hand", "3 March 2025", "Asia/Tokyo"):
        expect(page.locator(".summary")).to_contain_text(text)
    page.get_by_label("To", exact=True).fill("2025-03-04")
    found(page).to_have_text(["March 4", "March 3"])
    page.get_by_role("link", name="March 3").click()
    expect(page.get_by_role("cell", name="3 Mar 2025, 01:00")).to_be_visible()


@pytest.mark.parametrize("viewport", [PANEL, PHONE], ids=["panel", "phone"])
def test_a_past_check_and_its_entries_fit_a_small_screen(show, services, viewport):
    order_id = busy_check(services)
    page = show(services, "#history?lot=abcdef", viewport=viewport)
    found(page).to_have_text([order_id])
    assert_nothing_cut_off(page)
    page.get_by_role("link", name=order_id).click()
    expect(page.get_by_text("The photo of pack 1 was erased by local")).to_be_visible()
    expect(page.locator("tbody td:first-child")).to_have_text(["1", "2", "3", "4", "5"])
    assert_nothing_cut_off(page)
    page.locator("a.back").click()
    press(page, "Clear the search")
    press(page, "The record")
    expect(page.get_by_text("The photo was erased by local")).to_be_visible()
    expect(page.get_by_role("link", name="Photo")).to_have_count(1)
    assert_nothing_cut_off(page)


def test_a_short_order_leads_to_its_owing_and_takes_packs_back(show, services):
    place_order(services, "A,3")
    for serial in ("S1", "S2"):
        services.checks.add_code("O/1", f"(01){GTIN}(17)491231(10)L1(21){serial}", LOCAL)
    services.checks.finish("O/1", LOCAL, short_reason="none left")
    page = show(services, "#history", viewport=PHONE)
    expect(page.get_by_role("link", name="Owed from order O/1")).to_contain_text("Open")
    page.get_by_role("searchbox").fill(f"(01){GTIN}(17)491231(10)L1(21)S2")
    found(page).to_have_text(["O/1"])
    page.get_by_role("link", name="Closed short").click()
    expect(page.get_by_role("cell", name="1 \u00d7 carton of 30")).to_be_visible()
    expect(page.locator("h1 .tag.pass")).to_have_count(0)
    assert_nothing_cut_off(page)

    press(page, "Return packs")
    page.get_by_label("Reason", exact=True).fill("not collected")
    press(page, "Return the ticked packs")
    expect(page.get_by_text("Tick the packs that go back")).to_be_visible()
    page.get_by_label("serial S2").check()
    press(page, "Return the ticked packs")
    expect(page.get_by_text("pack 2 was returned")).to_be_visible()
    assert [pack.returned for pack in services.checks.view("O/1").packs] == [False, True]
    page.get_by_role("link", name="O/1-owed").click()
    expect(page.get_by_text("Owed from order O/1")).to_be_visible()


def test_a_finished_prescription_is_repeated_on_a_pharmacists_word(show, services):
    services.orders.import_bytes(as_bytes(prescription("RX1", "A")), "message", LOCAL)
    services.checks.add_by_hand("RX1", "A", LOCAL, "a torn box")
    services.checks.finish("RX1", LOCAL)
    page = show(services, "#history?id=RX1")
    press(page, "Repeat…")
    page.get_by_label("Reason", exact=True).fill("the prescriber rang")
    press(page, "Start the repeat")
    expect(page.get_by_text("Repeat 1 of order RX1")).to_be_visible()


def test_a_report_fits_a4_and_breaks_no_word(show, services):
    page = show(services, f"api/check/report?order_id={busy_check(services)}", viewport=A4_TEXT_WIDTH)
    page.emulate_media(media="print")
    expect(page.get_by_text(LONG_NAME)).to_have_count(2)
    assert page.evaluate(BROKEN_WORDS) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= A4_TEXT_WIDTH["width"]


def test_the_api_pages_counts_and_exports_the_record(client, services):
    with services.store.write() as connection:
        for number in range(5):
            audit.append(connection, audit.Event("logged_in", Person("Zoë"), str(number)))
    wanted = {"person": "ZOË"}
    page = client.get("/api/records", params={**wanted, "limit": 2, "offset": 2}).json()
    assert [each["reason"] for each in page] == ["2", "1"]
    assert client.get("/api/records/count", params=wanted).json() == {"total": 5}
    exported = client.get("/api/records/export", params=wanted)
    assert exported.content.startswith(b"\xef\xbb\xbf") and exported.text.count('"Zoë"') == 5
    for bad in ({"since": "2025-03-02", "until": "2025-03-01"}, {"day": "0001-01-01"}, {"text": "x" * 201}):
        assert {client.get(f"/api/{path}", params=bad).status_code for path in ("checks", "records/export")} == {400}


def test_a_past_check_shows_and_exports_each_packs_lot_serial_and_person(show, services):
    place_order(services, "A,2")
    for serial, name in (("SN1", "Ann"), ("SN2", "Bo")):
        services.checks.add_code("O/1", f"(01){GTIN}(17)491231(10)AB7(21){serial}", Person(name))
    services.checks.undo("O/1", LOCAL, "a slip")
    page = show(services, "#history?id=O/1", viewport=PANEL)
    rows = expect(page.locator(".row.pack"))
    rows.to_contain_text(["Lot AB7, expiry 2049-12-31, serial SN1Checked by Ann", "SN2Checked by Bo, then local"])
    assert_nothing_cut_off(page)
    with page.expect_download() as saved:
        press(page, "Packs as CSV")
    exported = csv.DictReader(saved.value.path().read_text("utf-8-sig").splitlines())
    assert [(row["serial"], row["outcome"]) for row in exported] == [("SN1", "counted"), ("SN2", "undone")]
    press(page, "Undone")
    expect(page.get_by_role("dialog").get_by_role("button")).to_have_count(1)


def test_words_from_a_label_are_shown_only_beside_their_photo(show, services):
    place_order(services, "A,1")
    picture, detail = decode_picture(photo(LOOKALIKE), ""), 'the pack has added print: "Mrs Okonkwo"'
    (pack,) = services.station.recogniser.recognise(picture).packs
    labelled = replace(pack, reason=detail, findings=(replace(pack.findings[0], detail=detail, quoted="Mrs Okonkwo"),))
    (recorded,) = services.checks.add_photo("O/1", picture, LOCAL, packs=[labelled]).packs
    page = show(services, "#history?id=O/1")
    press(page, "Pack 1")
    expect(page.locator("dialog .message")).to_contain_text("Mrs Okonkwo")
    expect(page.locator("main")).not_to_contain_text("Okonkwo")
    press(page, "Close")
    with services.store.write() as connection:
        photos.erase(connection, recorded.photo_sha256, LOCAL, "shows a label")
    press(page, "Pack 1")
    expect(page.get_by_role("dialog")).to_contain_text("was erased")
    expect(page.get_by_role("dialog")).not_to_contain_text("Okonkwo")
