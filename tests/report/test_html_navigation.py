"""Filtering the HTML report, and finding one's way about it, in headless Chromium."""

import itertools

import pytest
from playwright.sync_api import expect

from made_results import blame, cell, finding, large, matching, measured, results, ties
from xpmatrix.model.scope import Scope

EMPTY = finding("empty", "crash", everyday=False, bug="lib-empty")
TURNED = finding(cause="TRANSPOSE is wrong", blame=blame(kernel="TRANSPOSE"), bug="lib-turned")
SAMPLE = results(
    *(cell(op=op) for op in ("empty", "empty_like", "matrix_transpose")),
    cell(EMPTY, op="sum"),
    cell(TURNED, op="mT"),
    cell(op="quantize", suite="quantization", **ties("half_even", "0")),
)
PHONE = {"viewport": {"width": 390, "height": 800}, "is_mobile": True, "has_touch": True}


def ops(page):
    return [address.split("/")[1] for address in matching(page)]


def bugs(page):
    return page.locator("#causes > ol > li:not([hidden])").count()


@pytest.mark.parametrize(
    ("word", "found"),
    [
        ("empty", ["empty", "empty_like", "sum"]),
        ("TRANSPOSE", ["matrix_transpose", "mT"]),
        ("crash", ["sum"]),
    ],
)
def test_a_word_finds_ops_first_and_then_all_else(opened, word, found):
    page = opened(SAMPLE)
    page.get_by_label("Search").fill(word)
    assert ops(page) == found


def test_filters_apply_to_the_bugs_too_and_outlast_a_reload(opened):
    page = opened(SAMPLE)
    page.locator("select[name=verdict]").select_option("not-pass")
    assert (ops(page), bugs(page)) == (["mT", "sum"], 2)
    page.locator("select[name=scope]").select_option("everyday")
    page.reload()
    assert (ops(page), bugs(page)) == (["mT"], 1)
    page.go_back()
    assert (ops(page), bugs(page)) == (["mT", "sum"], 2)
    page.locator("select[name=check]").select_option("empty")
    assert (ops(page), bugs(page)) == (["sum"], 1)
    page.locator("select[name=check]").select_option("")
    page.get_by_role("button", name="Ignore checks").click()
    page.get_by_role("checkbox", name="empty arrays").check()
    page.reload()
    assert (ops(page), bugs(page)) == (["mT"], 1)


@pytest.mark.parametrize("scope", [Scope("all"), Scope("everyday"), Scope("all", ("empty",))])
def test_the_page_and_the_command_agree_on_a_scope_s_verdicts(opened, scope):
    faults = [
        finding(check, verdict, everyday=everyday)
        for check in ("empty", "scalar", "ordinary")
        for verdict in ("crash", "partial", "unsupported")
        for everyday in (True, False)
    ]
    pairs = [pair for pair in itertools.combinations(faults, 2) if pair[0].check != pair[1].check]
    sample = results(*(cell(*pair, op=f"op{number:03}") for number, pair in enumerate(pairs)))
    query = f"#matrix?scope={scope.name}" + "".join(f"&ignore={name}" for name in scope.ignored)
    shown = opened(sample, query).locator(".grid a").evaluate_all("all => all.map(a => a.title)")
    left = [one for one in scope.of(sample).cells if one.verdict != "unavailable"]
    assert shown == [f"{one.address}: {one.verdict}" for one in left]


def test_each_section_is_one_click_from_anywhere_and_so_is_the_legend(opened):
    sample = large(ops=60)
    sample.cells += [measured(0.5), *SAMPLE.cells]
    page = opened(sample)
    for label in ("Bugs", "Accuracy", "Rounding of ties"):
        page.evaluate("scrollTo(0, 900)")
        page.get_by_role("navigation").get_by_role("link", name=label).click()
        expect(page.locator("main > section:visible :is(h2, p):visible").first).to_be_in_viewport()
    page.get_by_role("button", name="Legend").click()
    expect(page.get_by_text("the process died", exact=False).first).to_be_in_viewport()


def test_back_forward_and_reload_keep_the_place(opened):
    page = opened(large(ops=120))
    page.evaluate("scrollTo(0, 1500)")
    page.get_by_role("link", name="Bugs and gaps").click()
    for step, place in ((page.go_back, 1500), (page.reload, 1500), (page.go_forward, 0)):
        step()
        page.wait_for_function(f"scrollY === {place}")
    expect(page.locator("#causes")).to_be_visible()


def test_closed_cells_leave_no_step_to_go_back(opened):
    page = opened(SAMPLE)
    page.locator("select[name=suite]").select_option("math")
    for first, second in ((0, 1), (2, 3), (4, 0)):
        for place in (first, second):
            page.locator(".grid a").nth(place).click()
        page.get_by_role("button", name="Close").click()
        expect(page.locator("#detail")).to_be_hidden()
    page.go_back()
    expect(page.locator("select[name=suite]")).to_have_value("")


@pytest.mark.parametrize(
    ("place", "shown"),
    [
        ("math%2Fsum%2Ffloat64%2Flib", "#detail h2:text('math/sum/float64/lib')"),
        ("MATH/mt/float64/lib", "#detail h2:text('math/mT/float64/lib')"),
        ("math/sum/float16/lib", "#detail a:text('math/sum/float64/lib')"),
        ("%E0%A4%A", "#detail h2:text('Not in this report')"),
        ("lib-turned", "#cause-1.located"),
        ("cause-2", "#cause-2.located"),
    ],
)
def test_any_link_shows_something(opened, place, shown):
    expect(opened(SAMPLE, f"#{place}").locator(shown)).to_be_visible()


def test_arrow_keys_reach_every_row_whatever_its_dtypes(opened):
    dtypes = itertools.cycle(["float32", "int8", "bool"])
    suites = ["math"] * 4 + ["units"] * 3
    cells = [cell(op=f"op{n}", dtype=next(dtypes), suite=suite) for n, suite in enumerate(suites)]
    page = opened(results(*cells))
    page.get_by_label("Search").press("Enter")
    for one in cells:
        expect(page.get_by_role("link", name=one.address)).to_be_focused()
        page.keyboard.press("ArrowDown")


def is_uncovered(link):
    return link.evaluate(
        """a => { const { left, right, top, bottom } = a.getBoundingClientRect();
        return [[left + 3, top + 3], [right - 3, bottom - 3]].every(
            (point) => document.elementFromPoint(...point) === a) }"""
    )


@pytest.mark.parametrize("opened", [{}, PHONE], ids=["1280", "phone"], indirect=True)
def test_the_panel_and_its_cell_and_the_headings_are_all_in_view(opened):
    page = opened(large(ops=60))
    link = page.get_by_role("link", name="math/op_050/complex128/onert")
    link.click()
    expect(page.locator("#detail")).to_be_in_viewport(ratio=0.99)
    assert is_uncovered(link)
    for heading in (
        "th:text-is('op_050')",
        "span:text-is('onert')",
        "thead th:last-child >> nth=1",
    ):
        expect(page.locator(f".grid {heading}")).to_be_in_viewport()
    touch = page.evaluate("matchMedia('(pointer: coarse)').matches")
    assert link.bounding_box()["width"] == (44 if touch else 18)


def test_a_panel_leads_with_the_verdict_the_error_the_plot_and_what_to_avoid(opened):
    points = [(1.0, 0.5), (1e4, 9.0), (1e9, 99.0)]
    sample = results(measured(99, EMPTY, finding("extreme", "inexact"), points=points))
    text = opened(sample, "#math/cos/float64/lib").locator("#detail").text_content()
    parts = ["pass on everyday", "crash on edge", "99 ULP", "input (signed", "Inputs to avoid"]
    places = [text.index(part) for part in [*parts, "from 1e4 to 1e9", "empty arrays: crash"]]
    assert places == sorted(places)


def test_an_open_cell_says_whether_the_filters_leave_out_findings_as_they_change(opened):
    page = opened(SAMPLE, "#math/sum/float64/lib")
    hint = page.get_by_text("the findings that the filters leave out")
    expect(hint).to_be_hidden()
    page.locator("select[name=scope]").select_option("everyday")
    expect(hint).to_be_visible()
    page.locator("select[name=scope]").select_option("all")
    expect(hint).to_be_hidden()


def test_the_command_for_a_script_has_the_stored_address_beside_another_release(opened):
    page = opened([results(cell(TURNED), version=version) for version in "12"], script="")
    page.locator("table a[href^='#math/cos']").first.click()
    expect(page.locator("#detail")).to_contain_text("repro RESULTS math/cos/float64/lib --check")
