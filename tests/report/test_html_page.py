"""The HTML report, in headless Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from made_results import HOSTILE, cell, finding, hostile, large, results
from xpmatrix.model.results import Advisory, Example
from xpmatrix.report import render
from xpmatrix.report.wording import visible

SCRIPT = "import lib\n\nraise SystemExit(lib.{op}(1.0) != 2.0)\n"
POINTS = [(-1e30, 9e8), (0.0, 0.0), (1e-300, 0.5), (2.0, 3e7)]
SAMPLE = results(
    cell(dtype="float32"),
    cell(finding(verdict="inexact", error=9e8, budget=4, measure="ULP", points=POINTS)),
    cell(backend="other"),
    cell(finding("empty", "crash", message="SIGSEGV in cos"), op="sum"),
    cell(finding(verdict="unsupported"), op="fft.fft", dtype="complex64", suite="fft"),
)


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
def opened(browser, tmp_path):
    """Opens a report offline. The test fails on any script error, or any request but the page."""
    context = browser.new_context(offline=True)
    page, problems = context.new_page(), []
    path = tmp_path / "report.html"
    page.on("pageerror", problems.append)
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("request", lambda r: r.url.startswith(path.as_uri()) or problems.append(r.url))

    def open_report(sample=SAMPLE, place="", script=SCRIPT):
        text = render([sample], "html", script_of=lambda one, _: script.replace("{op}", one.op))
        path.write_text(text, "utf-8")
        page.goto(path.as_uri() + place, timeout=120_000)
        return page

    yield open_report
    context.close()
    assert problems == []


def matching(page):
    return page.locator(".grid a:not(.other)").evaluate_all("all => all.map(a => a.hash.slice(1))")


def test_totals_and_verdicts_need_no_colour(opened):
    page = opened()
    expect(page.locator("#totals tbody tr").first).to_have_text("lib 1 1 1 1")
    expect(page.locator(".grid a")).to_have_text(["+", "I", "+", "C", "-"])
    expect(page.get_by_role("link", name="math/sum/float64/lib: crash")).to_be_visible()


def test_search_and_filters(opened):
    page = opened()
    page.get_by_label("Search").fill("COS")
    assert len(matching(page)) == 3
    page.locator("select[name=backend]").select_option("other")
    assert matching(page) == ["math/cos/float64/other"]
    page.get_by_label("Search").fill("sigsegv")
    expect(page.locator("#tables")).to_have_text("No cell matches.")
    page.locator("select[name=backend]").select_option("")
    assert matching(page) == ["math/sum/float64/lib"]
    page.get_by_label("Search").fill("")
    page.locator("select[name=verdict]").select_option("red")
    expect(page.locator("#count")).to_have_text("2 of 5 cells")
    page.locator("#cause-3 button").click()
    assert matching(page) == ["fft/fft.fft/complex64/lib"]


def test_a_link_opens_a_cell_with_its_input_plot_and_script(opened):
    detail = opened(place="#math/cos/float64/lib").locator("#detail")
    for text in ("ordinary: inexact", "f(float64([1.0]))", "float64([3.0])", "budget: 4 ULP"):
        expect(detail).to_contain_text(text)
    assert detail.locator("pre").text_content() == SCRIPT.format(op="cos")
    budget = float(detail.locator("line.budget").get_attribute("y1"))
    dots = detail.locator("circle").evaluate_all(
        "all => all.map(c => [c.cx.baseVal.value, c.cy.baseVal.value])"
    )
    assert dots == sorted(dots)
    assert [height < budget for _, height in dots] == [error > 4 for _, error in POINTS]


def test_a_cell_shows_its_bug_and_warning_and_an_advisory_is_not_red(opened):
    advised = cell(op="sum", advisories=[Advisory("drift", "2% off", Example(text="sum(ones)"))])
    warned = cell(finding(bug="lib-detour", warnings=["precision is lost"]))
    page = opened(results(advised, warned), place="#math/sum/float64/lib")
    expect(page.locator("#detail .advisory dd")).to_have_text(["sum(ones)", "2% off"])
    expect(page.locator("#advisories li")).to_contain_text("2% off")
    expect(page.locator(".grid a")).to_have_text(["W", "+"])
    page.get_by_label("Search").fill("lib-detour")
    assert matching(page) == ["math/cos/float64/lib"]
    page.locator(".grid a.wrong").click()
    for text in ("lib-detour", "precision is lost"):
        expect(page.locator("#detail")).to_contain_text(text)


def test_a_baseline_s_reason_is_listed_searched_and_shown_once_in_its_cell(opened):
    known = {"bug": "lib-detour", "baseline_reason": "Goes <b>through</b>\nfloat32."}
    twice = cell(finding(**known), finding("special", **known), finding("empty", "crash"))
    page = opened(results(twice, cell(finding(), op="sum")))
    words = "Goes <b>through</b> float32."
    assert page.locator("#causes").inner_text().count(words) == 1
    page.get_by_label("Search").fill("goes float32")
    assert matching(page) == ["math/cos/float64/lib"]
    page.locator(".grid a.crash").click()
    expect(page.locator("#detail dt:text('baseline reason') + dd")).to_have_text([words])


def test_the_keyboard_reaches_everything(opened):
    page = opened()
    for key in ("/", *["Tab"] * 5, "ArrowRight", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#detail h2")).to_have_text("math/sum/float64/lib")
    expect(page.locator("#detail")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#detail")).to_be_hidden()
    expect(page.get_by_role("link", name="math/sum/float64/lib")).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="fft/fft.fft")).to_be_focused()


def test_a_backend_s_text_stays_text(opened):
    page = opened(hostile(), script=HOSTILE)
    page.locator(".grid a.wrong").dispatch_event("click")
    expect(page.locator("#detail dd").first).to_have_text(visible(HOSTILE))
    assert page.evaluate("[window.hacked, document.images.length]") == [None, 0]


def test_a_full_run_loads_whole_and_stays_small(opened, tmp_path):
    sample = large()
    script = "".join(f"# line {number} of what all scripts share\n" for number in range(20))
    page = opened(sample, script=script + SCRIPT)
    assert page.locator(".grid a").count() == len(sample.cells) > 11_000
    assert (tmp_path / "report.html").stat().st_size < 2_000_000
    page.keyboard.press("/")
    page.keyboard.insert_text("op_229")
    assert len(matching(page)) == 52
