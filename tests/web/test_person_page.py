"""The record names the right person."""

import pytest
from playwright.sync_api import expect

from rightpack import Role
from tests.web import rig
from tests.web.rig import LOCAL, LOOKALIKE, PASSWORD, place_order
from tests.web.test_page import browser, call_up, drop, log_in, page, press, pytestmark, visit

__all__ = ["browser", "page", "pytestmark", "visit"]


@pytest.fixture
def overruling(page, visit, services):
    """An operator has given a reason to overrule a look-alike, and has not yet sent it."""
    place_order(services, "A,1")
    rig.add_staff(services)
    visit(services)
    log_in(page, "operator")
    call_up(page)
    drop(page, rig.photo(LOOKALIKE))
    page.get_by_role("button", name="Open", exact=True).click()
    press(page, "Overrule")
    page.get_by_label("Reason").fill("a smudge")


@pytest.mark.usefixtures("overruling")
def test_a_tab_never_acts_as_whoever_logged_in_on_another(page, services):
    held = []
    page.route("**/api/health", lambda route: held.append(route))  # so that the tab has not noticed yet
    page.route("**/api/station/view*", lambda route: held.append(route))
    page.context.request.post(f"{page.url}api/session", data={"name": "pharmacist", "password": PASSWORD})
    page.evaluate("document.querySelector('dialog form.stack')?.requestSubmit()")
    expect(page.locator(".login")).to_contain_text("has logged in on this browser meanwhile")
    assert [step.by for step in services.checks.steps("O/1")] == ["operator"]
    assert services.workstation.attendant.name == "unattended station"


@pytest.mark.usefixtures("overruling")
def test_the_approver_sees_what_they_sign_and_typos_lock_nobody_out(page, services):
    for typo in range(25):
        for name in (f"operatr{typo}", "admin"):
            page.context.request.get(f"{page.url}api/session", headers=rig.basic(name))
    press(page, "Record it")
    approval = page.get_by_role("dialog", name="A pharmacist must approve")
    expect(approval.locator("dd")).to_have_text(
        ["O/1", "Strength reads 40 mg, enrolled is 20 mg", "It is Alpha 20 mg", "a smudge"]
    )
    expect(approval.locator("img")).to_be_visible()
    page.get_by_label("Pharmacist's name").fill("pharmacist")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Approve")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert services.checks.steps("O/1")[-1].by == "pharmacist"


def test_the_page_follows_a_changed_role_and_a_disabled_account(page, visit, services):
    rig.add_staff(services)
    visit(services)
    log_in(page, "operator")
    rig.wait_until(lambda: services.workstation.attendant.name == "operator")
    services.accounts.change("operator", LOCAL, role=Role.PHARMACIST)
    expect(page.get_by_role("link", name="History")).to_be_visible()
    services.accounts.change("operator", LOCAL, active=False)
    expect(page.locator(".login")).to_contain_text("Your log-in has ended")
    assert services.workstation.attendant.name == "unattended station"


def test_a_new_password_is_typed_twice_can_be_shown_and_revokes_tokens(page, visit, services):
    rig.add_staff(services)
    token = services.accounts.issue_token("admin", "belt", LOCAL)
    visit(services)
    log_in(page, "admin")
    press(page, "admin")
    press(page, "Change password")
    page.get_by_label("Present password").fill(PASSWORD)
    page.get_by_label("New password").fill("battery staple")
    page.get_by_label("Type it again").fill("battery stable")
    press(page, "Change it")
    expect(page.get_by_label("Type it again")).to_have_js_property("validationMessage", "The two do not match.")
    press(page, "Show")
    expect(page.get_by_label("New password")).to_have_attribute("type", "text")
    page.get_by_label("Type it again").fill("battery staple")
    held = []
    page.route("**/api/session/password", lambda route: held.append(route))
    with page.expect_request("**/api/session/password"):
        press(page, "Change it")
    page.route("**/api/station", lambda route: route.fulfill(status=401, json={"error": "log in"}), times=1)
    page.wait_for_event("requestfinished", lambda request: request.response().status == 401)  # it bore the old cookie
    held[0].continue_()
    page.get_by_text("Your password is changed").wait_for()
    assert services.accounts.with_password("admin", "battery staple")
    assert services.accounts.with_secret(token.secret) is None
    assert services.workstation.attendant.name == "admin"
