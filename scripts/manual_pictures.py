"""Follows docs/tutorial.md in a scratch folder, and saves the manual's pictures: python -m scripts.manual_pictures"""

import io
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from rightpack import Station
from tests.web.rig import running, services_for

DOCS = Path(__file__).resolve().parents[1] / "docs"
SCREEN_PX = {"width": 1100, "height": 720}
PATIENCE_MS = 120_000


def save(picture, name):
    """With a palette, which keeps the files small."""
    palette = Image.open(picture).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3)
    palette.save(DOCS / "images" / f"{name}.png", optimize=True)


def shoot(page, name):
    page.mouse.move(0, 0)
    page.wait_for_function("() => [...document.images].every((each) => each.complete)")
    page.locator(".toast").evaluate_all("toasts => toasts.forEach((each) => each.click())")
    save(io.BytesIO(page.screenshot(animations="disabled")), name)


def choose(page, button, file):
    with page.expect_file_chooser() as chooser:
        page.get_by_text(button).last.click()
    chooser.value.set_files(file)


def take_out(page):
    page.get_by_role("button", name="Take it out").click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def check_the_order(page):
    verdict = expect(page.locator(".verdict h1"))
    choose(page, "Import orders", "order.csv")
    page.get_by_role("heading", name="Order 1001").wait_for()

    choose(page, "Check a photo", "rightpack-demo/photos/tray.jpg")
    verdict.to_have_text("Not ordered")
    shoot(page, "tutorial-tray")
    page.get_by_role("button", name="Not ordered Pack").click()
    take_out(page)

    choose(page, "Check a photo", "rightpack-demo/photos/look-alike.jpg")
    verdict.to_have_text("Differs")
    shoot(page, "station")
    page.get_by_role("button", name="Differs Pack").click()
    page.get_by_alt_text("The deciding print, enlarged").first.wait_for()
    shoot(page, "tutorial-review")
    take_out(page)

    choose(page, "Check a photo", "rightpack-demo/refs/0001.jpg")
    verdict.to_have_text("Confirmed")
    finish = page.get_by_role("button", name="Finish order")
    expect(finish).to_be_enabled()
    shoot(page, "tutorial-complete")
    finish.click()
    page.get_by_text("Import orders").wait_for()

    choose(page, "Import orders", "prescription.csv")
    page.get_by_role("heading", name="Order 1002").wait_for()
    choose(page, "Check a photo", "rightpack-demo/photos/sheets.jpg")
    expect(finish).to_be_enabled()
    finish.click()
    page.get_by_text("Import orders").wait_for()

    page.get_by_role("link", name="History").click()
    page.locator("main").get_by_text("1001", exact=True).first.click()
    page.get_by_text("Report to print").wait_for()


def main():
    lists = re.findall(r"as `(\w+\.csv)`.*?```csv\n(.*?)```", (DOCS / "tutorial.md").read_text("utf-8"), re.DOTALL)
    expect.set_options(timeout=PATIENCE_MS)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        subprocess.run([sys.executable, "-m", "rightpack", "demo"], check=True, stdout=subprocess.DEVNULL)
        save("rightpack-demo/evidence/look-alike.jpg", "result")
        for name, text in lists:
            Path(name).write_text(text, encoding="utf-8")
        with Station("rightpack-store") as station, sync_playwright() as playwright:
            station.enroll("rightpack-demo/catalog.csv")
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
            with running(services_for(station)) as url, browser.new_context(viewport=SCREEN_PX) as context:
                context.set_default_timeout(PATIENCE_MS)
                page = context.new_page()
                page.goto(url)
                check_the_order(page)


if __name__ == "__main__":
    main()
