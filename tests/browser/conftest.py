import os
from contextlib import ExitStack
from functools import cache
from itertools import count
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from browser.browsers import find_browser, launch
from browser.pages import DESKTOP
from wavescope.report.html import render_html

expect.set_options(timeout=20_000)  # a busy machine draws slowly


def missing(reason):
    (pytest.fail if os.environ.get("WAVESCOPE_REQUIRE_TOOLS") == "1" else pytest.skip)(reason)


@pytest.fixture(scope="package")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="package")
def browser_of(downloads):
    """Each starts when a test first needs it."""

    @cache
    def started(engine):
        if not find_browser(engine):
            missing(f"{engine} is not on PATH")
        (downloads / engine).mkdir()
        return launch(playwright, engine, downloads / engine)

    with sync_playwright() as playwright:
        yield started


@pytest.fixture(scope="package")
def tab_of(browser_of):
    """Opening a tab takes longer than most tests do."""
    return cache(lambda engine: browser_of(engine).new_page(offline=True))


@pytest.fixture
def engine():
    """`in_each_browser` overrides this."""
    return "chromium"


@pytest.fixture(scope="session")
def violations():
    """Gives what axe-core finds wrong with a page, whatever its severity."""
    script = Path(__file__).parent / "node_modules/axe-core/axe.min.js"
    if not script.is_file():
        missing("axe-core is not installed: run `npm install --prefix tests/browser --no-package-lock`")

    def check(page):
        if not page.evaluate("'axe' in window"):
            page.evaluate(script.read_text(encoding="utf-8"))
        found = page.evaluate("axe.run({resultTypes: ['violations']}).then(results => results.violations)")
        return [(rule["id"], node["html"]) for rule in found for node in rule["nodes"]]

    return check


@pytest.fixture
def visit(engine, browser_of, tab_of, tmp_path):
    """Opens an audit's report, or a page's text, from a file. Any console message or request fails the test."""
    problems, numbers, shared_tab = [], count(), tab_of(engine)

    def note_request(request):
        if not request.url.startswith(tmp_path.as_uri()) or not request.is_navigation_request():
            problems.append(f"request for {request.url}")

    listeners = {
        "console": lambda message: problems.append(message.text),
        "pageerror": lambda error: problems.append(error.stack),
        "request": note_request,
    }

    def watched(page):
        for event, listener in listeners.items():
            page.on(event, listener)
            cleanup.callback(page.remove_listener, event, listener)
        return page

    def open_page(report, address="", name="", width=DESKTOP, **options):
        """A `name` that was used before writes that file again."""
        file = tmp_path / (name or f"page{next(numbers)}.html")
        file.write_text(report if isinstance(report, str) else render_html(report), encoding="utf-8")
        page = shared_tab
        if options:
            page = watched(cleanup.enter_context(browser_of(engine).new_page(offline=True, **options)))
        if page.viewport_size["width"] != width:
            page.set_viewport_size({"width": width, "height": 720})
        if page.url.startswith(file.as_uri()):
            page.goto("about:blank")
        page.goto(f"{file.as_uri()}#{address}")
        return page

    with ExitStack() as cleanup:
        watched(shared_tab)
        yield open_page
    if shared_tab.url.startswith("file:"):
        shared_tab.evaluate("localStorage.clear()")
    assert problems == []


@pytest.fixture
def save_plan(downloads, engine):
    """Presses Save plan and gives the file. Firefox sends no event for it, so the folder is watched."""

    def save(page):
        page.locator("#plan-save").click()
        for _ in range(200):
            for file in (downloads / engine).glob("*"):
                if file.suffix in ("", ".html") and file.read_bytes().endswith(b"</html>"):
                    return file
            page.wait_for_timeout(100)
        pytest.fail("no plan was saved")

    return save
