"""--view accuracy, and what other views say of an error's size."""

import math
import sys

import pytest
from msgspec import structs

from made_results import cell, finding, measured, print_summary, results
from xpmatrix.model import Kind, Verdict
from xpmatrix.model.cases import CaseLog, Failure
from xpmatrix.model.scope import Scope
from xpmatrix.report import render
from xpmatrix.report.avoid import inputs_to_avoid
from xpmatrix.report.page import VIEWS
from xpmatrix.store.results import write_results

INEXACT = {"verdict": "inexact", "error": 3e13, "budget": 4, "measure": "ULP"}


def page(*files, view="accuracy"):
    return render(files, "markdown", views=[view])


@pytest.mark.parametrize(
    ("one", "entry"),
    [
        (measured(1.216), "1.22"),
        (measured(4), "4"),
        (measured(0.5, exhaustive=True), "0.5 (all)"),
        (measured(1234.5, finding()), "**1230**"),
        (measured(1.252e25, finding()), "**1.25e25**"),
        (measured(4.001, finding()), "**4.001**"),
        (measured(692), "692 (allowed)"),
        (measured(0.5, finding(), not_finite_at="9.0"), "0.5, **nan/inf**"),
        (measured(0, finding(), not_finite_at="9.0"), "**nan/inf**"),
        (measured(1, budget=2), "1 (budget 2)"),
        (
            measured(50, finding("extreme", "inexact", everyday=False)),
            "within budget, except huge or tiny values (**50**)",
        ),
        (
            measured(0.5, finding("special", everyday=False), not_finite_at="inf"),
            "0.5, except nan, inf or -0 (**wrong**)",
        ),
    ],
)
def test_an_entry(one, entry):
    assert f"| `cos` | 4 | 1 | {entry} |\n" in page(results(measured(1, backend="a"), one))


def off_at_high_rank():
    one = measured(1e61, finding("high-rank", everyday=False), points=[(1, 0.7), (2, 1e61)])
    failure = Failure("abc", "high-rank", Verdict.WRONG, Kind.VALUE)
    return structs.replace(one, cases=CaseLog(failures=[failure]))


@pytest.mark.parametrize(
    ("scope", "entry"),
    [
        (Scope(), "within budget, except five or more dimensions (**wrong**)"),
        (Scope("everyday"), "within budget, except five or more dimensions (**wrong**)"),
        (Scope("all"), "**1e61**"),
    ],
)
def test_a_fault_on_edge_input_is_named_and_is_not_the_figure(scope, entry):
    text = render(
        [scope.of(results(off_at_high_rank()))], "markdown", views=["accuracy"], scope=scope
    )
    assert f"| `cos` | 4 | {entry} |\n" in text


def test_a_run_without_that_input_gives_the_figure():
    text = page(results(off_at_high_rank()), results(measured(2, exhaustive=True)))
    assert "| 2 (all), except five or more dimensions (**wrong**) |" in text


def test_a_fault_of_rank_puts_no_range_of_values_among_the_inputs_to_avoid():
    assert [text for text, _ in inputs_to_avoid(off_at_high_rank())] == [
        "five or more dimensions: wrong"
    ]


def test_a_cell_without_a_figure_says_why():
    others = [measured(1, op=op, backend="a") for op in ("cos", "exp", "log", "sin")]
    own = [measured(2), cell(finding(verdict="unsupported"), op="exp"), cell(op="log")]
    text = page(results(*others, *own, cell(finding(verdict="unsupported"), backend="z")))
    for op, entry in {"exp": "unsupported", "log": "not measured", "sin": "·"}.items():
        assert f"| `{op}` | 4 | 1 | {entry} |\n" in text
    assert "No figures for `z` (unsupported)." in text


def test_operators_fold_into_their_function_by_the_worst():
    odd = measured(1, finding(), op="__iadd__", not_finite_at="0.0, inf")
    text = page(results(measured(1, op="add"), measured(3, op="__radd__", at="1.0, 2.0"), odd))
    assert "| `add` | 4 | 3, **nan/inf** |\n" in text
    assert "`lib` at `1.0, 2.0` in `__radd__`, nan/inf at `0.0, inf` in `__iadd__`." in text
    assert "| `__" not in text


def test_shares_of_a_bound_stand_apart():
    total = measured(0.135, op="sum", measure="bounds", budget=1, at="sum(x)")
    ulp, bounds = page(results(total, measured(1))).split("## Worst error in shares of the bound")
    assert "`sum`" not in ulp
    assert "| `sum` | 0.135 |\n" in bounds
    assert "divided by that bound" in bounds


@pytest.mark.parametrize("order", [1, -1])
def test_the_runs_of_one_release_share_a_column(order):
    broad = results(measured(3, at="7.0"), measured(1, op="exp"), measured(1, op="pow"))
    scanned = (measured(2, op=op, exhaustive=True) for op in ("cos", "exp"))
    text = page(*[broad, results(*scanned, profile="exhaustive")][::order])
    assert "| `cos` | 4 | 3 (all) |\n| `exp` | 4 | 2 (all) |\n| `pow` | 4 | 1 |\n" in text
    assert "`lib` at `7.0`" in text
    assert "profile exhaustive, seed 7 (2 cells: cos, exp on float64)" in text
    assert "profile quick, seed 7 (3 cells: " in text
    assert "(run 1)" not in text


@pytest.mark.parametrize("other", [{"version": "2.0"}, {"options": {"lib": {"threads": "2"}}}])
def test_another_release_or_option_keeps_its_column(other):
    text = page(results(measured(1)), results(measured(2, exhaustive=True), **other))
    assert "| `cos` | 4 | 1 | 2 (all) |\n" in text


def test_results_without_accuracy_say_so():
    assert "These results record no accuracy." in page(results(cell()))


def test_the_command_takes_a_selection(project):
    write_results(project.root / "results.json", results(measured(1), measured(2, op="exp")))
    project.xpmatrix("report", "results.json", "--view=accuracy", "--op=exp", "--output=a.md")
    text = (project.root / "a.md").read_text("utf-8")
    assert text.startswith("# Accuracy\n")
    assert ("`exp`" in text, "`cos`" in text) == (True, False)


ODD = [0.0, -1.0, 5e-324, sys.float_info.max, 10**30, math.inf, math.nan]


@pytest.mark.parametrize("worst", ODD)
def test_no_number_breaks_a_report(worst):
    for budget in (None, *ODD):
        sample = results(measured(worst, finding(**INEXACT), at="", budget=budget))
        assert "| `cos` |" in page(sample)
        render([sample], "rst", views=list(VIEWS))
        print_summary(sample)


@pytest.mark.parametrize("view", ["bugs", "support"])
def test_the_error_of_a_bug_is_not_understated_nor_that_of_another_bug(view):
    inexact, wrong = finding(**INEXACT, bug="a"), finding("extreme", bug="a")

    def text(one):
        return page(results(one), view=view)

    whole = "Errors reach 3e24 ULP (budget 4) in `cos` on float64 at `1.5`."
    assert whole in text(measured(3e24, inexact, wrong))
    old = "Errors reach 3e13 ULP (budget 4), not counting the wrong results."
    assert old in text(cell(inexact, wrong))
    assert "3e24" not in text(measured(3e24, inexact, finding("extreme", bug="b")))
