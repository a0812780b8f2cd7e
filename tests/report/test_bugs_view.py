"""--view bugs"""

import re

import numpy as np

from made_results import EXAMPLE, blame, cell, finding, print_summary, results
from support import judge, namespace
from xpmatrix.cli import main
from xpmatrix.model import Topic
from xpmatrix.model.results import Advisory, Example, NoteData, Reason
from xpmatrix.report import render
from xpmatrix.store.results import write_results

ADVISED = cell(op="unique_values", advisories=[Advisory("merged-nans", "nans merge", EXAMPLE)])


def sections(*cells):
    _, *parts = render([results(*cells)], "markdown", views=["bugs"]).split("\n## ")
    return dict(part.strip().split("\n\n", 1) for part in parts)


def test_what_a_backend_may_omit_is_no_gap():
    refused = {"verdict": "unsupported", "kind": "refusal", "reason": Reason("ValueError: lazy")}
    assert "Gaps" in sections(cell(finding(**refused)))
    assert "Gaps" not in sections(
        cell(finding(**refused), note_data=[NoteData(Topic.OMITTED)], notes=["lazy"])
    )


def test_an_entry_holds_what_a_maintainer_needs():
    detour = {
        "bug": "front-detour",
        "blame": blame("front", "frontend", kernel="Cast"),
        "cause": "it computes in float32",
        "warnings": ["precision is lost"],
    }
    page = sections(
        cell(finding("extreme", everyday=False, **detour), finding(everyday=True, **detour)),
        cell(finding(everyday=True, **detour), op="tan", suite="units", backend="other"),
    )
    assert page["Bugs of front"].splitlines() == [
        "**front-detour**: it computes in float32 (kernel Cast).",
        "",
        "- Wrong values on everyday input, as in `math/cos/float64/lib`: "
        "`f(float64([1.0]))`: `2 for 1`.",
        "- Warning: `precision is lost`",
        "- In the frontend, at `Cast`. "
        "Seen in 2 cells of `lib`, `other`: `cos`, `units/tan` on float64.",
    ]
    assert "| `front` | 1 | 1 | 0 | `front-detour` |" in page["Summary of bugs"]


def test_the_median_error_tells_of_single_precision():
    def text(*errors):
        points = [(1.0, error) for error in errors]
        found = finding(verdict="inexact", error=max(errors), measure="ULP", points=points)
        return sections(cell(found))["Bugs of an unknown party"]

    assert "only as precise as float32" in text(1e8, 3e8, 1e13)
    assert "only as precise as float32" not in text(7.0, 9.0, 3e8)


def test_a_plainer_call_stands_for_the_example():
    plain = Example(text="cos(x)", returned="3", right="2")
    text = sections(cell(finding(bare_call=plain, blame=blame())))["Bugs of lib"]
    assert ": `cos(x)` gives `3`; right is `2`." in text


def test_parties_come_by_their_worst_bug_and_what_is_not_red_follows():
    def case(op, party, **more):
        return cell(finding(blame=party and blame(party), **more), op=op)

    page = sections(
        case("a", None, verdict="crash", everyday=True),
        case("b", "mild", kind="sign", everyday=True),
        case("c", "grave", everyday=True),
        case("d", "xpmatrix", verdict="partial"),
        *(case(f"e{c}", "mild", verdict="unsupported", message=c * 3) for c in "stuvwxy"),
        ADVISED,
    )
    assert list(page)[:-1] == [
        *("Summary of bugs", "Bugs of grave", "Bugs of mild", "Bugs of an unknown party"),
        *("Gaps", "Limits of xpmatrix", "Advisories"),
    ]
    assert "12 judged cells of `lib` show 3 bugs." in page["Summary of bugs"]
    assert "| `mild` | 1 | 1 | 7 |" in page["Summary of bugs"]
    assert (page["Gaps"].count("| `mild` |"), "has 2 more" in page["Gaps"]) == (5, True)


def test_a_lacking_dtype_is_a_gap_of_its_backend():
    lacks = finding(verdict="unsupported", message="no such type", reason=Reason(lacks_dtype=True))
    gaps = sections(cell(lacks), cell(lacks, op="sin"))["Gaps"]
    assert "| `lib` | 2 | `cos`, `sin` | float64 | `no such type` |" in gaps


def test_cells_that_were_not_judged_are_not_called_free_of_bugs():
    summary = sections(cell(), cell(finding(verdict="error"), op="sin"))["Summary of bugs"]
    assert summary == "1 judged cell of `lib` shows no bug. 1 more cell could not be judged."


def test_an_advisory_is_shown_once_and_is_no_bug(capsys):
    for views in ([], ["bugs"], ["bugs", "lawful"]):
        assert render([results(ADVISED)], "markdown", views=views).count("nans merge") == 1
    print_summary(results(ADVISED))
    text = capsys.readouterr().out
    assert ("advisory: lib, merged-nans" in text, "bug" in text) == (True, False)


def test_the_command_gives_each_bug_its_own_script(tmp_path, capsys):
    def faulty(x, **keywords):
        return np.min(x, **keywords) if x.ndim else np.max(x, **keywords).astype("int8")

    sample = results(judge("max", "int32", namespace(max=faulty)))
    write_results(tmp_path / "results.json", sample)
    text = render([sample], "markdown", views=["bugs"])
    (command,) = re.findall("`xpmatrix (repro .*?)`", text)
    bugs, scripts = re.findall(r"^\*\*(.+?)\*\*", text, re.MULTILINE), set()
    for bug in bugs:
        words = {"RESULTS": str(tmp_path), "BUG": bug}
        assert main([words.get(word, word) for word in command.split()]) == 0
        scripts.add(capsys.readouterr().out)
    assert len(scripts) == len(bugs) == 2
