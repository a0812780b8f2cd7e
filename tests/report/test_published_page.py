"""A support page stands by itself, and so does each of its notes."""

import re

import pytest

from made_results import blame, cell, finding, results, without_links
from xpmatrix.model.results import Example, Reason
from xpmatrix.report import render


def note_of(text, op, column=0):
    (row,) = re.findall(rf"^\| `{op}` \| (.*) \|$", text, re.MULTILINE)
    (number,) = re.findall(r"\d+", row.split(" | ")[column].rpartition("[")[2])
    return re.search(rf"^{number}\. (.*)", text, re.MULTILINE)[1]


def page(*cells, **run):
    return without_links(render([results(*cells, **run)], "markdown"))


def test_a_page_of_one_suite_has_its_own_title_and_introduction():
    own = [cell(suite="units", op=op, section=op) for op in ("keep", "drop")]
    text = page(*own, versions={"lib": {"lib": "1.0", "brainunit": "0.5"}})
    assert text.startswith("# brainunit's functions on lib\n\n")
    assert "of brainunit 0.5 work on the arrays of lib 1.0." in text
    assert re.findall("^## (.*)", text, re.MULTILINE) == [
        *("Summary", "Legend", "Keep the unit", "Drop the unit"),
        *("Coverage of the standard", "Totals", "How this was measured"),
    ]
    assert "This page" not in render([results(*own)], "markdown", fragment=True)
    assert page(cell(), *own).startswith("# Support matrix\n\n## Totals")


def test_the_introduction_names_a_backend_that_only_the_adapter_reaches():
    text = page(cell(suite="units", backend="a"), cell(suite="units", backend="b", route="native"))
    assert re.findall(r"brainunit itself cannot use (\w+)", text) == ["b"]


def test_the_summary_counts_a_function_as_faulty_if_its_method_is():
    def of_units(op, *findings, section="keep"):
        return cell(*findings, suite="units", op=op, section=section)

    others = of_units("sum"), of_units("argmax", section="drop")
    text = page(of_units("reshape"), of_units("Quantity.reshape", finding()), *others)
    assert "| Keep the unit | 1/2, **1 faulty** |" in text


def test_the_note_of_an_entry_has_the_call_of_that_function_on_that_backend():
    def refused(op, backend, call):
        more = {"bug": "one", "blame": blame(), "baseline_reason": "Known."}
        found = finding("keywords", "partial", example=Example(text=call), **more)
        return cell(found, op=op, backend=backend)

    text = page(
        *(refused("sum", backend, "sum(x, where=m)") for backend in "ab"),
        refused("sort", "a", "sort(x, kind=k)"),
        refused("sort", "b", "sort(x, order=o)"),
    )
    assert note_of(text, "sum") == note_of(text, "sum", 1)
    lead = "**Works, but some calls are refused** in `sum` on `a`, `b`"
    assert note_of(text, "sum").startswith(lead)
    assert "`sum(x, where=m)`" in note_of(text, "sum")
    assert "`sort(x, order=o)`" in note_of(text, "sort", 1)
    assert "`sort(x, kind=k)`" in note_of(text, "sort")
    assert (text.count("Known."), text.count("A gap in lib.")) == (1, 2)


def test_a_function_that_refuses_plain_calls_is_not_said_to_work():
    assert note_of(page(cell(finding(verdict="partial"))), "cos").startswith("**Some calls are")


def test_refusals_of_one_form_share_a_note_that_keeps_each_function_with_its_backend():
    def refused(op, backend, keyword):
        call = {"op": op, "args": [], "kwargs": {keyword: 1}}
        more = {"example": Example(call, text=f"{op}({keyword}=1)"), "bug": "one"}
        found = finding("keywords", "partial", message=f"{op} refuses it", **more)
        return cell(found, op=op, backend=backend)

    text = page(refused("sum", "a", "k"), refused("max", "a", "k"), refused("min", "a", "j"))
    assert note_of(text, "sum") == note_of(text, "max") != note_of(text, "min")
    text = page(*(refused(*at, "k") for at in (("sum", "a"), ("sum", "b"), ("max", "a"))))
    assert "in `max`, `sum` on `a`; `sum` on `b` (" in note_of(text, "sum")


def test_a_bug_s_note_leads_with_its_reason_and_else_says_only_whose_it_is():
    def wrong(op, **more):
        more |= {"cause": "brainunit, not the backend", "party_only": True}
        return cell(finding(blame=blame("brainunit"), bug=op, **more), op=op)

    text = page(wrong("cos", baseline_reason="It drops the order."), wrong("sin"))
    assert note_of(text, "cos").startswith("It drops the order. **Wrong values** in `cos` on `lib`")
    assert note_of(text, "sin").endswith("`2 for 1`. Bug of brainunit: `sin`.")


def test_a_limit_of_the_harness_reads_as_not_tested():
    def limited(op, verdict):
        found = finding(verdict=verdict, blame=blame("xpmatrix", "adapter"))
        return cell(found, op=op, section=op)

    text = page(limited("cos", "unsupported"), limited("sin", "partial"), cell(op="tan"))
    assert re.search(r"`cos` \| not tested \[.*`sin` \| partly tested \[", text, re.DOTALL)
    assert "| Cos | 0/1, 1 untested |" in text
    assert "**✓**: every check held on everyday input." in text


def test_the_page_of_units_leaves_checks_of_the_whole_library_to_a_line_and_other_formats():
    claim = cell(finding(), suite="units", op="claim.extra_suffices")
    sample = cell(suite="units"), cell(suite="units", op="coverage"), claim
    text = page(*sample)
    assert not re.search("`claim|`coverage|## Notes", text)
    assert 'fail: "it imports with the ndonnx extra alone" on lib.' in text
    assert "whole fail" not in page(*sample[:2])
    assert "claim.extra_suffices" in page(claim)
    assert "claim.extra_suffices" in render([results(*sample)], "csv")


def test_an_exception_names_only_the_special_values_that_its_call_has():
    text = page(cell(finding("special", example=Example(text="cos(float64([1.0, -inf]))"))))
    assert "✓ except values such as inf (wrong [1])" in text
    assert "nan" not in text


def test_a_note_names_each_function_that_cites_it():
    ops = [f"op_{letter}" for letter in "abcdefghijkl"]
    absent = [cell(finding(verdict="unsupported", message=f"no '{op}'"), op=op) for op in ops]
    note = note_of(page(*absent), "op_l")
    assert all(f"`{op}`" in note for op in ops)
    many = [cell(finding(verdict="unsupported"), op=f"op{number}") for number in range(30)]
    assert note_of(page(*many), "op7").startswith("**Unsupported**: 30 functions on `lib`.")


def test_an_absent_function_does_not_cite_a_dtype_that_the_backend_lacks():
    def lacking():
        return finding(verdict="unsupported", message="no doubles", reason=Reason(lacks_dtype=True))

    text = page(
        *(cell(lacking(), op=op) for op in ("cos", "sin", "tan")),
        *(cell(op=op, dtype="float32") for op in ("cos", "sin")),
        cell(finding(verdict="unsupported", message="no tan"), op="tan", dtype="float32"),
    )
    assert "`no tan`" in note_of(text, "tan")


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_a_backend_s_own_message_is_quoted_as_it_is(format):
    message = "needs 2025.12; this call ends the process, but there is no log"
    assert message in render([results(cell(finding(message=message)))], format)
