"""The page's main path in Firefox."""

import shutil

import pytest

from tests.web import marionette, rig
from tests.web.marionette import ENTER, F2, F4
from tests.web.rig import GTIN, LOOKALIKE, PASSWORD, place_order, running, wait_until

FIREFOX = shutil.which("firefox-esr")

pytestmark = [
    pytest.mark.browser,
    pytest.mark.skipif(not FIREFOX, reason="needs Firefox: install it, so that `firefox-esr` is on the PATH"),
]


def test_an_order_from_log_in_to_finish(services, tmp_path_factory, tmp_path):
    def verdict_is(word):
        page.find(f"//section[@class='verdict']//h1[.='{word}']")

    def windows_are_closed():
        wait_until(lambda: page.run("return !document.querySelector('dialog')"))

    def sign_as(name, action):
        page.fill("name", name)
        page.fill("password", PASSWORD)
        page.press(action)

    place_order(services, "A,1")
    rig.add_staff(services)
    (tmp_path / "pack.jpg").write_bytes(rig.photo(LOOKALIKE))
    with running(services) as url, marionette.started(FIREFOX, tmp_path_factory.mktemp("profile")) as page:
        page.ask("Navigate", url=url)
        page.run("window.faults = []; addEventListener('error', ({ message }) => faults.push(message))")
        sign_as("operator", "Log in")
        page.press("O/1")
        page.find("//h2[.='Order O/1']")
        page.type(f"01{GTIN}10L8\x1d17200131{ENTER}")
        verdict_is("Expired")
        page.type(F2)
        page.press("Take it out")
        windows_are_closed()

        page.ask("ElementSendKeys", id=page.find("//input[@type='file']"), text=str(tmp_path / "pack.jpg"))
        verdict_is("Differs")
        page.type(F2)
        page.press("Overrule")
        page.fill("reason", "a smudge")
        page.type(GTIN + ENTER)
        verdict_is("Not checked")
        page.press("Record it")
        sign_as("pharmacist", "Approve")
        windows_are_closed()
        page.find("//button[not(@disabled)][contains(., 'Finish order')]")
        page.type(F4)
        verdict_is("Finished")
        assert page.run("return window.faults") == []
    steps = services.checks.steps("O/1")
    assert [step.by for step in steps] == ["operator"] * 3 + ["pharmacist", "operator"]
    assert steps[3].reason == "a smudge"
