"""Recalls and the minimum shelf life, on the page, through the API and on the command line."""

import json

import pytest
from playwright.sync_api import expect

from rightpack.orders.recalls import Recall, RecallState
from rightpack.station.orders.recalls import Recalls
from rightpack.store.orders import recalls
from rightpack.store.record import audit
from rightpack.store.upkeep.table_faults import table_faults
from tests.web.browsing import PANEL, PHONE, assert_nothing_cut_off, chromium, press, show
from tests.web.rig import GTIN, LOCAL, place_order

__all__ = ["chromium", "show"]
SCREEN = "#recalls"


def dispense(services, order_id, code=f"(01){GTIN}(17)491231(10)A105"):
    place_order(services, "A,1", order_id=order_id)
    services.checks.add_code(order_id, code, LOCAL)
    services.checks.finish(order_id, LOCAL)


def store_unread(store, *lots, state=RecallState.OPEN):
    """As the first release did, which took almost any cell of a list for one lot."""
    with store.write() as connection:
        for lot in lots:
            recall = Recall(recalls.next_recall_id(connection), "A", lot, "glass", state)
            recalls.save_recall(connection, recall)
            audit.append(connection, audit.Event("recalled", LOCAL, product_ids=["A"], details=recall))


def upload(page, text):
    press(page, "Import a list")
    file = {"name": "recalls.csv", "mimeType": "text/csv", "buffer": text.encode()}
    page.locator("dialog input[type=file]").set_input_files(file)


@pytest.mark.parametrize("viewport", [PANEL, PHONE], ids=["panel", "phone"])
def test_a_list_is_imported_traced_and_closed(show, services, viewport):
    services.orders.import_bytes(b"order_id,direction,product_id,quantity\nD1,in,A,1\n", "note.csv", LOCAL)
    services.checks.add_code("D1", f"(01){GTIN}(17)491231(10)A105", LOCAL)
    services.checks.finish("D1", LOCAL)
    dispense(services, "O/1")
    page = show(services, SCREEN, viewport=viewport)
    upload(page, "product_id,lot,reason\nA,a105,<b>glass\nB,B100-120,\n")
    press(page, "Import")
    understood = page.get_by_role("dialog", name="1 recall added")
    for text in ("1 row refused", "B100-120 may be a range", "Alpha 20 mg", "Lot a105", "<b>glass", "1 pack of this"):
        expect(understood).to_contain_text(text)
    expect(understood.locator(".tag")).to_have_text(["Delivery, received", "Order, finished"])
    assert_nothing_cut_off(page)
    press(page, "Done")
    assert_nothing_cut_off(page)

    press(page, "Alpha 20 mg, lot a105")
    press(page, "Close the recall…")
    page.get_by_label("Reason", exact=True).fill("all returned")
    press(page, "Close the recall")
    expect(page.get_by_role("button", name="lot a105")).to_contain_text("Closed")
    assert [each.state for each in Recalls(services.store).list()] == ["closed", "open"]
    press(page, "lot a105")
    page.get_by_role("link", name="O/1").click()
    expect(page.get_by_text("Since it was finished")).to_contain_text("lot a105 is recalled")


def test_refused_rows_stay_and_a_scan_finds_its_recall_and_the_trace_can_be_saved(show, services):
    place_order(services, "A,2")
    for lot in ("A105", "A106"):
        services.checks.add_code("O/1", f"(01){GTIN}(17)491231(10){lot}", LOCAL)
    page = show(services, SCREEN, viewport=PHONE)
    upload(page, 'product_id,lot\nA,"A105, A106"\nZZ,L1\nB,' + "Lot 12B001 Exp. 01/14; " * 9)
    press(page, "Import")
    for text in ("1 check held", "1 product held"):
        expect(page.get_by_role("dialog")).to_contain_text(text)
    page.get_by_role("link", name="O/1").first.click()
    page.go_back()
    page.reload()
    press(page, "Show them")
    expect(page.get_by_role("dialog")).to_contain_text("row 3: the catalogue has no product with the product id ZZ")
    page.keyboard.press("Escape")
    press(page, "Lot unclear")
    press(page, "Confirm its lots")
    expect(page.get_by_role("textbox", name="Lots")).to_have_value("12B001")
    assert_nothing_cut_off(page)
    press(page, "Cancel")

    page.get_by_role("searchbox").fill(f"(01){GTIN}(17)491231(10)A106")
    expect(page.locator("button.row")).to_have_count(1)
    press(page, "lot A106")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export as CSV").click()
    assert '"O/1","A","A106","1"' in download.value.path().read_text("utf-8-sig")
    assert "O/1" in page.request.get(page.get_by_role("link", name="Trace to print").evaluate("a => a.href")).text()


def test_a_long_list_has_pages_and_a_search(show, services):
    page = show(services, SCREEN)
    upload(page, "product_id,lot\n" + "".join(f"A,24-{number:04}\n" for number in range(30)))
    page.get_by_label("Exact").check()
    press(page, "Import")
    expect(page.get_by_role("dialog", name="30 recalls added")).to_contain_text("1 to 25 of 30")
    press(page, "Done")
    press(page, "Next page")
    expect(page.get_by_text("26 to 30 of 30")).to_be_visible()
    expect(page.get_by_text("Lot unclear")).to_have_count(0)
    page.get_by_role("searchbox").fill("240017")
    expect(page.get_by_role("button", name="Alpha 20 mg")).to_have_count(1)


def test_a_stored_range_is_flagged_and_replaced(show, services):
    dispense(services, "O/1")
    store_unread(services.store, "A104-106")
    page = show(services, SCREEN)
    expect(page.get_by_text("1 recall must be settled")).to_be_visible()
    press(page, "Lot unclear")
    expect(page.get_by_role("dialog")).to_contain_text("1 pack that may be of it")
    press(page, "Confirm its lots")
    expect(page.get_by_role("textbox", name="Lots")).to_have_value("A104-106, A104, A105, A106")
    page.get_by_role("textbox", name="Lots").fill("A104, A105, A106")
    press(page, "Bar these lots")
    expect(page.get_by_role("dialog", name="3 recalls added")).to_contain_text("1 pack of this lot")
    press(page, "Done")
    expect(page.get_by_text("must be settled")).to_have_count(0)


def test_a_recall_by_hand_and_the_shelf_life_hold_for_the_next_pack(show, services):
    page = show(services, SCREEN)
    press(page, "Add a recall")
    press(page, "Alpha 20 mg")
    page.get_by_role("textbox", name="Lots").fill("L1 to L5")
    page.get_by_label("Reason", exact=True).fill("a letter from the maker")
    press(page, "Bar these lots")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("L1 to L5")
    page.get_by_role("textbox", name="Lots").fill("L1")
    press(page, "Bar these lots")
    press(page, "Done")
    press(page, "Change…")
    page.get_by_label("Days that a pack must still keep").fill("90")
    press(page, "Save")
    expect(page.get_by_text("A pack must keep for 90 more days.")).to_be_visible()
    assert services.orders.shelf_life_days() == 90
    assert services.checks.add_code(None, f"(01){GTIN}(17)491231(10)L1", LOCAL).packs[0].problems == ("recalled",)


def test_stored_lots_that_bar_nothing_are_flagged_until_a_pharmacist_settles_them(store, store_location, rightpack):
    store_unread(store, "A100-120", "AB7/AB8", "various", "AB7 AB8", "all lots", "24-0117", "AB7", "*")
    store_unread(store, "L1..L9", state=RecallState.CLOSED)
    store_unread(store, "TBD", state=RecallState.WITHDRAWN)
    assert rightpack("recalls", "confirm-lot", 6, "--store", store_location).status == 0
    assert rightpack("recalls", "confirm-lot", 7, "--store", store_location).status == 2
    listed = rightpack("recalls", "list", "--json", "--store", store_location)
    assert [each["id"] for each in map(json.loads, listed.out.splitlines()) if each["unclear"]] == [1, 2, 3, 4, 5, 9]
    assert listed.err.count("holds back every pack") == 6
    with store.read() as connection:
        assert table_faults(connection) == []


def test_no_pack_passes_while_a_stored_recall_of_its_product_is_unclear(services):
    place_order(services, "A,1")
    store_unread(services.store, "24-0117")
    services.checks.add_code("O/1", f"(01){GTIN}(17)491231(10)A105", LOCAL)
    assert "recalled" in [problem.kind for problem in services.checks.view("O/1").problems]
    Recalls(services.store).confirm_lot(1, LOCAL)
    assert services.checks.view("O/1").status == "complete"


def test_the_api_is_for_pharmacists_and_names_what_it_refuses(client, as_role):
    def send(method, path, body=None, role="pharmacist"):
        return client.request(method, f"/api/{path}", json=body, headers=as_role[role])

    recall = {"product_id": "A", "lots": "L1", "reason": "glass"}
    assert send("POST", "recalls", recall, "operator").status_code == 403
    assert send("PUT", "shelf-life", {"days": 5}, "operator").status_code == 403
    assert send("POST", "recalls", {**recall, "product_id": "Z"}).status_code == 404
    assert send("POST", "recalls", {**recall, "reason": " "}).status_code == 400
    assert send("GET", f"recalls/{10**30}/trace").status_code == 404
    assert [send("PUT", "shelf-life", {"days": days}).status_code for days in (-1, True, 10**30)] == [400] * 3
    assert send("GET", "recalls").json()["total"] == 0
    assert len(send("POST", "recalls", recall).json()["added"]) == 1
    assert [send("POST", "recalls/1/close", {"reason": "over"}).status_code for _ in range(2)] == [204, 409]
