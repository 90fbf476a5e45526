"""A pharmacist has a resolved pack learnt with one tap, and removes the view again, in a real Chromium."""

from functools import partial
from types import SimpleNamespace

from playwright.sync_api import expect

from tests.web import rig
from tests.web.rig import SMUDGED, place_order
from tests.web.test_page import browser, call_up, drop, page, press, pytestmark, visit

__all__ = ["browser", "page", "pytestmark", "visit"]


def test_one_tap_learns_a_resolved_pack_and_the_products_page_removes_it(page, visit, services, station, monkeypatch):
    monkeypatch.setattr(rig, "Finding", partial(rig.Finding, looked_changed=True))
    recogniser = station.recogniser
    recogniser.why_not_learnable = lambda *_given, resolved: None
    recogniser.aligned_view = lambda *_given: ("view:test", b"")
    recogniser.viewing = lambda: SimpleNamespace(add=lambda picture, _within: recogniser.recognise(picture))
    place_order(services, "A,2")
    visit(services)
    call_up(page)
    drop(page, rig.photo(SMUDGED))
    page.get_by_role("button", name="Open", exact=True).click()
    expect(page.get_by_role("button", name="Learn this view")).to_have_count(0)
    press(page, "It is Alpha 20 mg")
    press(page, "Learn this view")
    page.get_by_text("this photo would still be referred: strength is not visible").wait_for()
    assert [each.vouched_by for each in station.product("A").references[0].learnt_views] == ["local"]

    page.evaluate("location.hash = '#catalogue?id=A'")
    page.get_by_text("learnt on the word of local").wait_for()
    press(page, "Remove view")
    expect(page.get_by_text("learnt on the word of local")).to_have_count(0)
    assert not station.product("A").references[0].learnt_views
