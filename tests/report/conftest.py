"""Headless Chromium, for the tests of the HTML report."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from made_results import SCRIPT
from xpmatrix.report import render


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("no Chromium on PATH; install it with: apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def opened(browser, tmp_path, request):
    """Opens a report offline. The test fails on any script error, or any request but the page."""
    context = browser.new_context(offline=True, **getattr(request, "param", {}))
    page, problems = context.new_page(), []
    path = tmp_path / "report.html"
    page.on("pageerror", problems.append)
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("request", lambda r: r.url.startswith(path.as_uri()) or problems.append(r.url))

    def open_report(sample, place="", script=SCRIPT):
        every = sample if isinstance(sample, list) else [sample]
        text = render(every, "html", script_of=lambda one, _: script.replace("{op}", one.op))
        path.write_text(text, "utf-8")
        page.goto(path.as_uri() + place, timeout=120_000)
        return page

    yield open_report
    context.close()
    assert problems == []
