"""The HTML report in a real browser."""

import shutil

import pytest

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, rendered):
    """Each test also holds that the page asks for nothing but itself, and logs no error."""
    page, requests, errors = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    page.goto((rendered / "report.html").as_uri())
    yield page
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert errors == []
    page.close()


@pytest.mark.parametrize("width", [360, 1400])
def test_it_fits_the_window_and_every_figure_loads(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate("[...document.images].map((image) => image.naturalWidth > 0)") == [True] * 4


def test_a_wide_window_shows_every_column(page):
    page.set_viewport_size({"width": 1400, "height": 800})
    cut = "(boxes) => boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.ariaLabel)"
    assert page.eval_on_selector_all(".scrolls", cut) == []


def test_cases_filter_by_design_verdict_dimension_and_text(page):
    assert page.text_content("#count") == "1 to 10 of 800"
    page.select_option("#verdict", label="false accept")
    assert page.text_content("#count") == "No case matches."
    page.select_option("#design", label="tiny2")
    assert page.text_content("#count") == "1 to 10 of 94"
    page.select_option("#dimension", label="role")
    page.click("#next")
    assert page.text_content("#count") == "11 to 14 of 14" and page.is_disabled("#next")
    page.fill("#search", "SEEN-0005")
    assert page.text_content("#count") == "1 to 1 of 1"


def test_spans_are_marked_by_code_point_and_markup_stays_text(page, climbed):
    page.fill("#search", "seen-0001")
    assert page.locator("#cases mark").all_text_contents() == ["marked"]
    assert climbed.hostile in page.text_content("#cases tbody")
    assert page.evaluate("window.hit") is None and page.locator("img[src=x]").count() == 0
