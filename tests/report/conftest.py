import shutil
from dataclasses import replace

import pytest

from veracity.report.scan_page import ScanPage

BLANK = ScanPage(
    title="Scan",
    answer="Nothing was flagged.",
    notes=[],
    verdicts={},
    figures={},
    about={},
    scores={},
    threshold=None,
    curves=[],
    transcripts=[],
)


@pytest.fixture
def report(tmp_path):
    """Write a page from the given fields of `ScanPage`, and return its path."""

    def write(**fields):
        path = tmp_path / "report.html"
        replace(BLANK, **fields).write(path)
        return path

    return write


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, report):
    """Open a report in Chromium. Any script error, policy violation or request fails the test."""
    context = browser.new_context(offline=True)
    context.set_default_timeout(15_000)
    page = context.new_page()
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or problems.append(request.url))

    def open_report(**fields):
        page.goto(report(**fields).as_uri())
        return page

    yield open_report
    context.close()
    assert problems == []
