"""Orders reach the page by themselves, or as dropped files."""

import json

import pytest
from playwright.sync_api import expect

from rightpack.station.intake import inbox, intake
from rightpack.station.intake.intake import IntakeSettings
from tests.intake.bench import pick_list
from tests.orders.messages import as_xml, prescription, rde
from tests.tabular.test_saved_forms import DATA, TEXT, ods
from tests.web.browsing import chromium, log_in, show
from tests.web.counter import bench, call_up, station, tap, touch_screen
from tests.web.rig import LOCAL, add_staff, services_for, wait_until
from tests.web.test_intake import drop
from tests.web.test_page import drop_files
from tests.web.test_small_screens import assert_in_sight
from tests.web.wedge import scan

__all__ = ["bench", "chromium", "show", "station", "touch_screen"]


@pytest.fixture
def incoming(tmp_path):
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


@pytest.fixture
def watching(station, incoming, monkeypatch):
    monkeypatch.setattr(inbox, "QUIET_S", 0.0)
    monkeypatch.setattr(intake, "POLL_S", 0.05)
    services = services_for(station, intake=IntakeSettings(incoming))
    with services.intake:
        yield services


def test_a_pharmacist_settles_all_unread_columns_in_one_step(show, station):
    services = services_for(station)
    page = show(services, "")
    text = b"order_id,product_id,quantity,Kst,<b>Tour,Line Total\nO1,A20,1,4,7,9.90\n"
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Import orders").click()
    chooser.value.set_files({"name": "list.csv", "mimeType": "text/csv", "buffer": text})
    for column in ("Kst", "<b>Tour"):
        page.get_by_role("checkbox", name=column).check()
    page.get_by_role("button", name="Ignore these and import again").click()
    wait_until(lambda: services.orders.list())
    assert services.orders.rules().ignored == {"Kst", "<b>Tour"}


def test_the_columns_of_a_file_that_came_by_itself_are_settled_too(show, watching, incoming):
    page = show(watching, "")
    drop(incoming, "a.csv", "order_id,product_id,quantity,Kst\nO1,A20,1,4\n")
    page.get_by_role("button", name="1 order refused").first.click()
    page.get_by_role("button", name="Settle").click()
    page.get_by_role("checkbox", name="Kst").check()
    page.get_by_role("button", name="Ignore these and import again").click()
    expect(page.get_by_text("No refusal is open")).to_be_visible()
    assert [order.order_id for order in watching.orders.list()] == ["O1"]


def test_orders_refusals_and_troubles_appear_without_a_reload(touch_screen, watching, incoming):
    services = watching
    add_staff(services)
    page = touch_screen(services)
    log_in(page, "admin")
    page.get_by_text("No order is waiting").wait_for()
    drop(incoming, "a.csv", pick_list("O1", "A20,1") + "<i>O2,NEW,1\n")
    expect(page.get_by_role("region", name="Open orders")).to_contain_text("O1")
    (refusal,) = wait_until(lambda: services.intake.arrivals.refused(False, 9, 0))
    expect(page.locator(".panel")).to_contain_text(refusal.cause)

    call_up(page, "O1")
    assert_in_sight(page, "#tabs a", "#tools .alarm", "#tools .clip")
    tap(page, "1 order refused")
    expect(page.locator(".refusal")).to_contain_text("Order <i>O2")
    tap(page, "Dismiss…")
    page.get_by_label("Reason").wait_for()
    scan(page, "O1")
    expect(page.locator(".toast")).to_contain_text("Not checked")
    assert services.intake.arrivals.count_refused() == 1
    page.get_by_label("Reason").fill("told the ward")
    tap(page, "Dismiss it")
    page.get_by_text("No refusal is open").wait_for()
    expect(page.get_by_role("dialog")).to_have_count(1)
    page.keyboard.press("Escape")
    expect(page.locator(".alarm")).to_have_count(0)

    away = incoming.rename(incoming.with_name("away"))
    tap(page, "folder is not being served")
    expect(page.get_by_role("dialog")).to_contain_text("The incoming folder")
    away.rename(incoming)
    page.get_by_text("No refusal is open").wait_for()


def test_a_dropped_order_is_read_whatever_its_format_and_name(show, services, station):
    for product_id in ("A", "7"):
        station.enroll_photo(product_id, f"Product {product_id}", None, codes=[f"code-{product_id}"], by=LOCAL)
    lines = "\n".join(
        json.dumps(prescription(number, subject={"reference": f"Patient/{number}"})) for number in ("N1", "N2")
    )
    files = {
        "rx.xml": as_xml(prescription("X1")).encode(),
        "bulk.ndjson": lines.encode(),
        "message.dat": rde().encode(),
        "list.xls": (DATA / "plain.xls").read_bytes(),
        "list.ods": ods(),
        "list.txt": TEXT.encode("utf-16"),
    }
    page = show(services, "")
    page.get_by_text("No order is waiting").wait_for()
    drop_files(page, files)
    expect(page.locator(".toast")).to_have_text("7 orders imported")
    assert {"X1", "N1", "N2", "H1"} < {order.order_id for order in services.orders.list()}


def test_an_import_of_several_orders_names_a_line_that_cannot_be_filled(show, services):
    page = show(services, "")
    page.get_by_text("No order is waiting").wait_for()
    drop_files(page, {"a.csv": (pick_list("O1", "A20,1") + "O2,A20,1\nO2,NEW,1\n").encode()})
    expect(page.get_by_role("dialog", name="2 of 2 orders accepted")).to_contain_text("O2 is accepted, but cannot")
