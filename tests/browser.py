"""The system's Chromium, driven by Playwright."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

PATIENCE_MS = 120_000


@contextmanager
def chromium(path, *flags):
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=list(flags)) as browser,
    ):
        yield browser


@contextmanager
def visit(browser, address, ready="body"):
    """The page. It must ask for nothing but itself, and raise or log no error."""
    with browser.new_context(viewport={"width": 1200, "height": 1400}) as context:
        page, requests, errors = context.new_page(), [], []
        page.set_default_timeout(PATIENCE_MS)
        context.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.goto(address)
        page.wait_for_selector(ready)
        yield page
        assert [url for url in requests if not url.startswith("data:")] == [address]
        assert errors == []


def fits_a_phone(page):
    page.set_viewport_size({"width": 340, "height": 700})
    return page.evaluate("document.documentElement.scrollWidth") <= 340
