"""A headless Chromium for the screens that need no camera. Import its fixtures into a test module."""

import shutil
from contextlib import ExitStack, contextmanager, suppress

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.web.rig import PASSWORD, PATIENCE_S, running, wait_until

DESK, PANEL, PHONE = ({"width": w, "height": h} for w, h in ((1280, 800), (800, 480), (360, 740)))
expect.set_options(timeout=1000 * PATIENCE_S)


@pytest.fixture(scope="module")
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("needs Chromium: install it, so that `chromium` is on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


@contextmanager
def tab(chromium, url, **options):
    with chromium.new_context(**{"viewport": DESK, "locale": "en-GB", **options}) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.goto(url)
        yield page
    assert not faults


@pytest.fixture
def show(chromium, station):
    """Serves a station, and gives a page that is open on one of its screens."""
    with ExitStack() as stack:
        yield lambda services, screen, **options: stack.enter_context(
            tab(chromium, f"{stack.enter_context(running(services))}/{screen}", **options)
        )


def press(page, name):
    page.get_by_role("button", name=name).last.click()


def log_in(page, name):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    press(page, "Log in")
    page.get_by_role("link", name="Catalogue").wait_for()


def assert_none(find):
    """A window may still be sliding in, or a picture loading, so the layout gets time to settle."""
    with suppress(AssertionError):
        return wait_until(lambda: not find())
    raise AssertionError(find())


def assert_nothing_cut_off(page):
    assert_none(lambda: _cut_off(page))


def _cut_off(page):
    """The text of each part of the screen, or of the open window, that sticks out sideways."""
    return page.evaluate("""() => {
        const scope = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.querySelector("main");
        const boxes = [scope, ...scope.querySelectorAll(".table, .scroll")];
        const controls = [...scope.querySelectorAll("button, a, input")];
        return [
            ...boxes.filter((each) => each.scrollWidth > each.clientWidth + 1),
            ...controls.filter((each) => each.getBoundingClientRect().right > innerWidth),
        ].map((each) => each.textContent);
    }""")
