"""Writes docs/viewer.png, the manual's screenshot of the viewer. It needs Chromium.

Usage: python -m recipes.capture_viewer
"""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

import samref
from samref.formats import write_html

REPOSITORY_ROOT = Path(__file__).parent.parent


def capture_viewer() -> None:
    text = (REPOSITORY_ROOT / "examples" / "bokmal.txt").read_text("utf-8")
    document = samref.load(explain=True)(samref.Document(text, id="bokmal.txt"))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1040, "height": 560})
        page.set_content("".join(write_html([document])))
        page.locator("nav button").first.dblclick()  # the largest entity's second mention
        page.get_by_text("Why", exact=True).click()
        page.locator(".details details summary").nth(1).click()
        page.screenshot(path=REPOSITORY_ROOT / "docs" / "viewer.png")


if __name__ == "__main__":
    capture_viewer()
