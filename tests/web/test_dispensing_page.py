"""Deliveries, split packs, owings, repeats and controlled drugs, on a small panel and on a phone."""

from playwright.sync_api import expect

from tests.orders.bench import GTIN_A20, GTIN_A40, GTIN_CASE, GTIN_MORPHINE, GTIN_SYRUP, OPERATOR, SSCC, gs1, unknown
from tests.web.browsing import chromium, log_in, show
from tests.web.counter import bench, call_up, check_pack, no_window, printed, station, tap, touch_screen, verdict
from tests.web.rig import LOCAL, PASSWORD, add_staff
from tests.web.test_small_screens import assert_in_sight
from tests.web.wedge import SLOW_SCANNER_GAP_S, scan

__all__ = ["bench", "chromium", "show", "station", "touch_screen"]


def give_count(page, label, number):
    page.get_by_label(label).fill(str(number))
    tap(page, "Record the count")
    no_window(page)


def open_pack(page):
    page.locator(".verdict").get_by_role("button", name="Open").tap()


def sign_as(page, name):
    page.get_by_label("Your name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    tap(page, "Sign")


def test_an_operator_books_a_delivery_in_and_prints_what_was_amiss(touch_screen, services, bench):
    bench.delivery(f"A20,6,{SSCC}", f"A40,6,{SSCC}", columns="product_id,quantity,sscc")
    add_staff(services)
    page = touch_screen(services)
    log_in(page, "operator")
    expect(page.get_by_role("region", name="Deliveries")).to_contain_text("D1")
    call_up(page, f"00{SSCC}", "Delivery D1")
    verdict(page).to_have_text("Goods in")
    check_pack(page, GTIN_CASE, 1, "Received")
    expect(page.locator(".verdict")).to_contain_text("6 packs in this case")
    check_pack(page, f"(00){SSCC}(02){GTIN_A40}(37)5", 2, "Received")
    open_pack(page)
    tap(page, "Count its packs")
    give_count(page, "Whole packs in this case", 4)
    expect(page.locator(".line .count")).to_have_text(["6 / 6", "4 / 6"])

    open_pack(page)
    tap(page, "It is damaged")
    page.get_by_label("What is wrong with it").fill("wet")
    page.get_by_label("Damaged packs in this case").fill("1")
    tap(page, "Mark it damaged")
    no_window(page)
    expect(page.locator(".line .count")).to_have_text(["6 / 6", "3 / 6"])

    check_pack(page, gs1(GTIN_A40, serial="S1"), 3, "Same pack?")  # it may have come out of that case
    open_pack(page)
    tap(page, "It is damaged")
    page.get_by_label("What is wrong with it").wait_for()
    scan(page, f"00{SSCC}", gap_s=SLOW_SCANNER_GAP_S)
    expect(page.get_by_label("What is wrong with it")).to_have_value("")
    page.get_by_label("What is wrong with it").fill("<b>crushed")
    tap(page, "Mark it damaged")
    no_window(page)
    check_pack(page, GTIN_SYRUP, 4, "Not ordered")
    expect(page.get_by_role("region", name="Needs you")).to_have_count(0)

    tap(page, "Close as it is")
    expect(page.locator("dialog .discrepancy .tag")).to_have_text(["Short", "Not on the note", "Damaged", "Damaged"])
    assert_in_sight(page, "dialog .actions button")
    page.get_by_label("Reason").fill("signed by the driver")
    tap(page, "Close the delivery")
    verdict(page).to_have_text("Closed short")
    printed(page).to_contain_text("<b>crushed")
    tap(page, "Done")
    page.get_by_text("No order is waiting").wait_for()
    assert {step.by for step in services.checks.steps("D1")} == {"operator"}

    scan(page, f"00{SSCC}")
    page.get_by_role("dialog", name="Delivery D1 is closed short").wait_for()
    printed(page).to_contain_text("signed by the driver")


def test_a_case_from_stock_fills_an_order_although_its_label_names_a_delivery(touch_screen, services, bench):
    bench.delivery(f"A20,5,{SSCC}", columns="product_id,quantity,sscc")
    bench.order("A20,2,carton")
    page = touch_screen(services)
    call_up(page, "O1")
    check_pack(page, f"(00){SSCC}(02){GTIN_A20}(37)5", 1, "Too many")
    open_pack(page)
    tap(page, "Take part of it")
    give_count(page, "Whole packs that this order takes", 2)
    expect(page.locator(".line .count")).to_have_text("2 / 2")


def test_a_full_delivery_with_a_wrong_pack_taken_out_closes_with_its_list(touch_screen, services, bench):
    bench.delivery("A20,1,")
    bench.type(GTIN_A40, "D1")
    bench.checks.take_out("D1", 1, OPERATOR, "not ours")
    page = touch_screen(services)
    call_up(page, "D1", "Delivery D1")
    check_pack(page, GTIN_A20, 2, "Received")
    expect(page.get_by_role("button", name="Finish delivery")).to_be_disabled()
    tap(page, "Close as it is")
    page.get_by_label("Reason").fill("signed")
    tap(page, "Close the delivery")
    printed(page).to_contain_text("Alpha 40 mg")


def test_a_split_pack_serves_two_orders_and_a_return_frees_its_share(touch_screen, services, bench):
    bench.order("A20,21,tablets")
    bench.order("A20,10,tablets", order_id="O2")
    page = touch_screen(services)
    call_up(page, "O1")
    check_pack(page, gs1(serial="S1"), 1, "Too many")
    open_pack(page)
    expect(page.locator(".choices .primary")).to_have_text("Take part of it…")
    tap(page, "Take part of it")
    give_count(page, "that this order takes", 21)
    expect(page.locator(".pack")).to_contain_text("21 counted, from a carton of 30")
    tap(page, "Finish order")
    verdict(page).to_have_text("Finished")

    call_up(page, "O2")
    check_pack(page, gs1(serial="S1"), 1, "Count it")
    open_pack(page)
    expect(page.locator(".choices .main button")).to_have_text(["Count it…", "Take it out"])
    tap(page, "Count it…")
    expect(page.get_by_role("dialog").last).to_contain_text("9 of its 30 units are left after order O1")
    give_count(page, "that this order takes", 10)
    expect(page.locator(".pack .tag")).to_have_text("Only 9 left")

    scan(page, "O1")
    page.get_by_role("link", name="return packs").tap()
    tap(page, "Return packs")
    page.get_by_role("checkbox").tap()
    page.get_by_label("Reason").fill("not collected")
    tap(page, "Return the ticked packs")
    expect(page.locator(".pack .tag")).to_have_text("Returned")
    page.get_by_role("link", name="Check", exact=True).tap()
    verdict(page).to_have_text("Order complete")


def test_an_order_closed_short_never_looks_complete_and_leads_to_its_owing(touch_screen, services, bench):
    bench.order("A20,1,", "A40,1,")
    add_staff(services)
    page = touch_screen(services)
    log_in(page, "operator")
    call_up(page, "O1")
    check_pack(page, GTIN_SYRUP, 1, "Not ordered")
    expect(page.get_by_role("button", name="Close short")).to_be_disabled()
    open_pack(page)
    tap(page, "Take it out")
    no_window(page)
    check_pack(page, GTIN_A20, 2, "Confirmed")
    page.keyboard.press("F4")
    page.get_by_role("button", name="Close short").press("Enter")
    expect(page.locator("dialog .discrepancy")).to_contain_text("Alpha 40 mg")
    scan(page, GTIN_A40)
    expect(page.locator(".toast")).to_contain_text("Not checked")
    assert services.checks.view("O1").state == "open"
    page.get_by_label("Reason").fill("out of stock")
    page.keyboard.press("Enter")
    verdict(page).to_have_text("Closed short")

    page.reload()
    verdict(page).to_have_text("Closed short")
    expect(page.locator(".verdict")).to_have_attribute("data-tone", "review")
    expect(page.get_by_role("button", name="Finish")).to_have_count(0)
    assert_in_sight(page, ".panel > footer > *")
    printed(page).to_contain_text("Alpha 40 mg")
    tap(page, "Its owing")
    expect(page.locator(".order-head")).to_contain_text("Owed from O1")
    tap(page, "Put aside")
    expect(page.get_by_role("button", name="O1-owed")).to_contain_text("Owed from O1")

    bench.checks.finish("O1-owed", OPERATOR, short_reason="still none")
    scan(page, "O1")
    tap(page, "Call up its owing")
    no_window(page)
    check_pack(page, GTIN_A40, 1, "Confirmed")
    assert services.checks.view(services.checks.view("O1-owed").owed_order_id).status == "complete"


def test_scanning_a_finished_prescription_offers_its_repeat_and_starts_none(touch_screen, services, bench):
    bench.order("A20,1,1", columns="product_id,quantity,repeats")
    bench.type(GTIN_A20)
    bench.checks.finish("O1", OPERATOR)
    add_staff(services)
    page = touch_screen(services)
    log_in(page, "operator")
    page.get_by_text("No order is waiting").wait_for()
    scan(page, "O1")
    page.get_by_role("dialog", name="Order O1 is finished").wait_for()
    scan(page, "O1")
    expect(page.locator(".toast")).to_contain_text("Not checked")
    assert len(services.orders.list()) == 1
    tap(page, "Start the next repeat")
    expect(page.locator(".order-head")).to_contain_text("Repeat 1 of O1")
    no_window(page)
    check_pack(page, GTIN_A20, 1, "Confirmed")
    tap(page, "Finish order")
    verdict(page).to_have_text("Finished")
    scan(page, "O1")
    tap(page, "Start the next repeat")
    expect(page.locator(".toast").last).to_contain_text("No repeat can be started")


def test_a_lot_an_amount_and_a_line_that_the_catalogue_lacks(touch_screen, services, bench, station):
    bench.order("A20,1,,L7", "S,150,ml,", "NEW,1,,", columns="product_id,quantity,unit,lot")
    page = touch_screen(services)
    call_up(page, "O1")
    lines = page.locator(".line")
    expect(lines).to_contain_text(["Only lot L7", "ml", "Cannot be filled"])
    expect(lines.last).to_contain_text(services.checks.view("O1").lines[-1].fault)
    check_pack(page, gs1(lot="L8"), 1, "Wrong lot")
    expect(page.locator(".verdict")).to_contain_text("asks for lot L7")
    open_pack(page)
    tap(page, "Take it out")
    no_window(page)
    check_pack(page, gs1(lot="L7"), 2, "Confirmed")

    check_pack(page, gs1(GTIN_SYRUP, serial="1"), 3, "Confirmed")
    check_pack(page, gs1(GTIN_SYRUP, serial="2"), 4, "Too many")
    open_pack(page)
    tap(page, "Take part of it")
    expect(page.get_by_role("dialog").last).to_contain_text("still needs 50 ml")
    give_count(page, "Amount in ml", 50)
    expect(page.locator('[data-key="pack 4"]')).to_contain_text("50 ml counted, from a bottle of 100 ml")
    expect(lines.locator(".count")).to_have_text(["1 / 1", "150 / 150", "0 / 1"])
    expect(page.get_by_role("button", name="Finish order")).to_be_disabled()

    station.enroll_photo("NEW", "Nu 1 mg", None, codes=["NU"], by=LOCAL)
    tap(page, "Look it up again")
    expect(lines.last).to_contain_text("Nu 1 mg")
    expect(page.get_by_text("Cannot be filled")).to_have_count(0)


def test_a_second_person_signs_for_exactly_the_packs_that_they_were_shown(touch_screen, services, bench):
    bench.order("M,2,")
    add_staff(services)
    page = touch_screen(services)
    log_in(page, "operator")
    call_up(page, "O1")
    expect(page.locator(".line")).to_contain_text("Controlled")
    check_pack(page, gs1(GTIN_MORPHINE, serial="S1"), 1, "Confirmed")
    page.keyboard.press("F2")
    expect(page.locator("dialog .signed")).to_have_count(1)
    bench.type(gs1(GTIN_MORPHINE, serial="S2"))
    sign_as(page, "pharmacist")
    expect(page.locator("dialog [role=alert]")).to_contain_text("has changed")
    tap(page, "Cancel")

    page.reload()  # in place of waiting for the last pack's verdict to lapse
    verdict(page).to_have_text("Second person")
    expect(page.get_by_role("button", name="Finish order")).to_be_disabled()
    open_pack(page)
    expect(page.locator("dialog .signed")).to_contain_text(["lot L1, expiry 2049-12-31, serial S1", "serial S2"])
    assert_in_sight(page, "dialog .actions button")
    sign_as(page, "operator")
    expect(page.locator("dialog [role=alert]")).to_contain_text("needs another person")
    sign_as(page, "pharmacist")
    verdict(page).to_have_text("Order complete")
    tap(page, "Finish order")
    verdict(page).to_have_text("Finished")
    assert [(step.action.kind, step.by) for step in services.checks.steps("O1")[2:]] == [
        ("second_check", "pharmacist"),
        ("finish", "operator"),
    ]


def test_without_accounts_the_second_check_says_what_it_needs(touch_screen, services, bench):
    bench.order("M,1,")
    bench.type(GTIN_MORPHINE)
    page = touch_screen(services)
    call_up(page, "O1")
    tap(page, "Second person")
    expect(page.get_by_role("dialog")).to_contain_text("no accounts")


def test_a_pack_is_judged_again_after_a_correction_and_another_is_substituted(show, services, bench):
    bench.order("A20,30,tablets", "007,1,")
    bench.type(GTIN_A20)
    bench.photo(unknown())
    services.station.edit("A20", name="Alpha 20 mg tablets")
    page = show(services, "", has_touch=True)
    call_up(page, "O1")
    page.locator('[data-key="pack 1"]').tap()
    expect(page.get_by_role("dialog")).to_contain_text("is now called Alpha 20 mg tablets")
    tap(page, "Judge it again")
    no_window(page)
    page.locator('[data-key="pack 2"]').tap()
    tap(page, "Supply it as a substitute")
    page.get_by_label("In place of").select_option(label="Gamma cream")
    page.get_by_label("Its name, strength and maker").fill("Gamma cream, Other Ltd")
    page.get_by_label("Reason").fill("none left")
    tap(page, "Record the substitution")
    expect(page.locator(".line .count")).to_have_text(["30 / 30", "1 / 1"])
