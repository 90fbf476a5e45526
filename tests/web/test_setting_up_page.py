"""A product's unit and controlled status, and the rig's fixtures."""

import pytest
from playwright.sync_api import expect

from rightpack.store.rigs.fixtures import load_empty_rig
from tests.tabular.test_saved_forms import DATA, ods
from tests.web import rig
from tests.web.browsing import chromium, press, show
from tests.web.counter import no_window, tap, touch_screen
from tests.web.rig import LOOKALIKE, Plate, services_for
from tests.web.test_catalogue_page import as_file

__all__ = ["chromium", "show", "touch_screen"]


def is_marked(station):
    with station.store.read() as connection:
        return load_empty_rig(connection, station.rig) is not None


def test_a_unit_and_controlled_status_are_enrolled_and_edited(touch_screen, services, station):
    page = touch_screen(services, "#catalogue")
    tap(page, "Enrol a pack")
    typed = {"Product id": "M", "with its strength": "Mu 2 mg/ml", "Units per pack": "100", "if not tablets": "g"}
    for label, text in (typed | {"Other codes": "MU"}).items():
        page.get_by_label(label).fill(text)
    page.get_by_label("Controlled drug").tap()
    tap(page, "Enrol")
    tap(page, "Done")
    assert (station.product("M").controlled, station.product("M").references[0].unit) == (True, "g")

    page.get_by_role("link", name="Mu 2 mg/ml").tap()
    tap(page, "Add a view")
    expect(page.get_by_label("Controlled drug")).to_be_checked()
    tap(page, "Close")
    tap(page, "Edit")
    page.get_by_label("if not tablets").fill("ml")
    tap(page, "Save")
    page.get_by_text("of 100 ml").wait_for()
    assert station.product("M").controlled
    tap(page, "No longer controlled")
    page.get_by_label("Reason").fill("no longer scheduled")
    tap(page, "It is not controlled")
    page.get_by_role("button", name="Mark as controlled").wait_for()
    assert not station.product("M").controlled


def choose_list(page, data, name):
    press(page, "Import a list")
    page.locator("input[multiple]").set_input_files([as_file(data, name), as_file(b"Read me", "a note.txt")])
    if name.endswith(".txt"):
        page.get_by_label("The list").select_option(name)
    press(page, "Next")


@pytest.mark.parametrize(
    ("name", "data"), [("b.xls", (DATA / "plain.xls").read_bytes()), ("b.ods", ods())], ids=["xls", "ods"]
)
def test_a_workbook_is_taken_as_the_list(show, services, name, data):
    page = show(services, "#catalogue")
    choose_list(page, data, name)
    expect(page.get_by_label("What product_id is")).to_have_value("product_id")


def test_a_text_list_gives_units_and_controlled_drugs(show, services, station):
    page = show(services, "#catalogue")
    rows = "product_id\tname\tcodes\tunits_per_pack\tunit\tBtM\r\nM\tMu 2 mg/ml\tMU\t100\tml\tyes\r\n"
    choose_list(page, rows.encode("utf-16"), "b.txt")
    expect(page.get_by_label("What unit is")).to_have_value("unit")
    page.get_by_label("What BtM is").select_option("controlled")
    press(page, "Show the changes")
    page.get_by_role("button", name="Import", exact=True).click()
    press(page, "Done")
    assert (station.product("M").controlled, station.product("M").references[0].unit) == (True, "ml")


def test_fixtures_are_marked_from_the_camera_or_a_photo_and_never_with_a_medicine(touch_screen, station):
    plate = Plate()
    page = touch_screen(services_for(station, plate.source), "#catalogue")
    with plate:
        tap(page, "Rig fixtures")
        page.locator("dialog input[type=file]").set_input_files(as_file(rig.photo(LOOKALIKE), "rig.jpg"))
        tap(page, "Mark the fixtures")
        expect(page.locator("dialog [role=alert]")).to_contain_text("shows a medicine")
        assert not is_marked(station)
        tap(page, "Take another")
        tap(page, "Take photo")
        page.get_by_alt_text("The empty rig").wait_for()
        tap(page, "Mark the fixtures")
        no_window(page)
    assert is_marked(station)
    tap(page, "Rig fixtures")
    tap(page, "Remove the marking")
    no_window(page)
    assert not is_marked(station)


def test_an_operator_cannot_mark_fixtures(client, as_role, station):
    for method in ("PUT", "DELETE"):
        answer = client.request(method, "/api/station/fixtures", content=rig.photo(), headers=as_role["operator"])
        assert answer.status_code == 403
    assert client.put("/api/station/fixtures", content=b"text", headers=as_role["pharmacist"]).status_code == 400
    assert not is_marked(station)
