"""The server's two HTML pages, in Chromium, against a server on loopback."""

import json

import pytest
from conftest import require_extra_or_skip

from benchmarks.common.server import start_server

TEXT = "Kari Berg kom til Oslo. Hun smilte."


@pytest.fixture(scope="module")
def server_url():
    require_extra_or_skip("serve", "fastapi")
    with start_server("--max-bytes", "5000", "--jobs", "1") as (_, port):
        yield f"http://127.0.0.1:{port}/"


@pytest.fixture
def lenient_page(browser):
    """Chromium logs every failed request as an error, which the `page` fixture rejects."""
    with browser.new_context() as context:
        yield context.new_page()


def submit_text(page, text):
    page.fill("textarea", text)
    page.click("button")
    return page.frame_locator("iframe")


def test_home_page_shows_the_viewer(page, server_url):
    page.goto(server_url)
    frame = submit_text(page, TEXT)
    frame.get_by_text("Hun", exact=True).hover()
    assert frame.locator(".text .active").all_text_contents() == ["Kari Berg", "Hun"]


def test_pasted_html_is_reduced_to_its_text(page, server_url):
    page.goto(server_url)
    html = "<style>p {}</style><p><b>Kari</b> Berg &amp; Ola kom.</p><p>Hun smilte.</p>"
    text = submit_text(page, html).locator(".text").text_content()
    assert text == "Kari Berg & Ola kom.\n\nHun smilte."
    assert page.inner_text("[role=status]") == "HTML markup was removed."
    plain = "Kari <kari@example.org> skrev at 1 < 2."
    assert submit_text(page, plain).locator(".text", has_text="skrev").text_content() == plain


def test_foreign_text_gets_a_warning(page, server_url):
    page.goto(server_url)
    frame = submit_text(page, "The mayor came late, and she said that the trains had not run.")
    assert "not appear to be Norwegian or Swedish" in frame.locator(".warning").inner_text()


@pytest.mark.parametrize("is_reachable", [True, False])
def test_failed_request_removes_the_previous_result(lenient_page, server_url, is_reachable):
    lenient_page.goto(server_url)
    submit_text(lenient_page, TEXT).locator(".text").wait_for()
    if not is_reachable:
        lenient_page.route("**/view", lambda route: route.abort())
    submit_text(lenient_page, TEXT * 200)
    assert ("bytes" if is_reachable else "does not respond") in lenient_page.inner_text(".error")
    assert not lenient_page.locator("iframe").is_visible()


def test_api_page_sends_its_examples_and_loads_nothing_external(page, server_url):
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    page.goto(server_url)
    page.click("text=API")
    section = page.locator("section", has=page.get_by_text("POST /resolve", exact=True))
    assert '"nb" or "nn" or "sv"' in section.inner_text()
    section.get_by_text("Send").click()
    response = json.loads(section.locator(".response:not(:empty)").text_content())
    assert response["text"] == json.loads(section.locator("textarea").input_value())["text"]
    assert response["entities"]
    assert all(url.startswith(server_url) for url in urls)
