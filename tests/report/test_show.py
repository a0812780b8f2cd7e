"""xpmatrix show, and the options that narrow what any command tells."""

import csv
import io
from pathlib import Path

import pytest

from made_results import blame, cell, finding, large, results
from xpmatrix.cli import main
from xpmatrix.model.cases import CaseLog
from xpmatrix.report.formats import FORMATS
from xpmatrix.store.results import write_results

WRONG = finding(everyday=True, bug="lib-cos-value", blame=blame(kernel="Cos"), cause="Cos is off")
EMPTY = finding("empty", "crash", message="SIGSEGV", everyday=False, bug="lib-empty")
REFUSED = finding("keywords", "partial", message="no axis", everyday=True, bug="lib-refuses")


@pytest.fixture
def said(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    cells = [cell(WRONG, EMPTY), cell(EMPTY, op="sum"), cell(REFUSED, op="max"), cell(op="sin")]
    write_results(Path("r.json"), results(*cells))

    def command(words, status=0):
        assert main(words.split()) == status
        return "".join(capsys.readouterr())

    return command


def test_the_bugs_come_worst_first_and_a_verdict_picks_among_them(said):
    text = said("show r.json")
    assert 0 < text.index("lib-cos-value") < text.index("lib-empty: cos, sum, only empty arrays")
    assert "lib-refuses" not in text
    assert "lib-cos-value" not in said("show r.json --verdict CRASH")
    assert "lib-refuses" in said("show r.json --verdict partial")
    assert "lib-empty" not in said("show r.json --scope everyday")
    assert said("show r.json --op sin") == "No bug.\n"


def test_a_cell_and_a_bug_come_in_full(said):
    text = said("show r.json MATH/sum/float64/lib")
    assert text.startswith("math/sum/float64/lib: pass on everyday input, crash on edge input\n")
    assert all(part in text for part in ("avoid    empty arrays: crash", "SIGSEGV", "lib-empty"))
    text = said("show r.json lib-cos-value")
    assert all(part in text for part in ("f(float64([1.0]))", "lib, its kernel, Cos", "--bare"))
    assert said("show r.json math/sin/float64/lib").startswith("math/sin/float64/lib: pass\n")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("show r.json lib-emty", "did you mean 'lib-empty'"),
        ("show r.json lib-empty --ignore-check empty", "the other options leave it out"),
        ("show r.json --verdict wrog", "did you mean 'wrong'"),
        ("report r.json --scope daily", "unknown scope 'daily'"),
        ("report r.json --ignore-check emtpy", "did you mean 'empty'"),
        ("report r.json --dtype int8", "hold no cell of the dtype int8, only of float64"),
        ("gate r.json --baseline b.json --update --scope everyday", "holds every finding"),
    ],
)
def test_a_mistake_is_named(said, words, cause):
    assert cause in said(words, 2)


@pytest.mark.parametrize(
    ("options", "verdicts"),
    [
        ("", "cos=crash max=partial sin=pass sum=crash"),
        ("--scope everyday", "cos=wrong max=partial sin=pass sum=pass"),
        ("--ignore-check EMPTY,key*", "cos=wrong max=pass sin=pass sum=pass"),
        ("--ignore-check empty,ordinary --op cos", "cos=unavailable"),
        ("--verdict red --scope everyday", "cos=wrong"),
        ("--verdict hang", ""),
    ],
)
def test_verdicts_follow_from_the_findings_that_are_left(said, options, verdicts):
    rows = csv.DictReader(io.StringIO(said(f"report r.json --format csv {options}")))
    assert " ".join(f"{row['op']}={row['verdict']}" for row in rows) == verdicts


@pytest.mark.parametrize("format", FORMATS)
def test_each_format_leaves_them_out_and_says_so(said, format):
    text = said(f"report r.json --format {format} --scope everyday")
    assert "SIGSEGV" not in text
    assert format == "csv" or "left out" in text.lower()


def test_diff_takes_a_selection_and_sums_up_what_only_one_side_has(said):
    write_results(Path("more.json"), results(cell(), cell(op="sum"), *large(ops=9).cells))
    text = said("diff r.json more.json")
    assert "468 cells only in the new results: " in text
    assert "math/sin/float64/lib: pass, only in the old results" in text
    assert len(text.splitlines()) < 12
    assert said("diff r.json more.json --op sum").splitlines()[::2] == [
        *("math/sum/float64/lib: crash -> pass", "1 of 1 cells changed")
    ]


def test_a_verdict_keeps_the_whole_rows_of_a_table(said):
    write_results(Path("r.json"), results(cell(WRONG), cell(dtype="float32"), cell(op="sin")))
    text = said("report r.json --verdict wrong --view support")
    assert "| `cos` | ✓ float32; **wrong** float64" in text
    assert ("`sin`" in text, "no cell that is wrong" in text) == (False, True)


def test_no_scope_leaves_out_the_hangs_that_ended_a_cell(said):
    stuck = cell(finding("empty", "hang", everyday=False), cases=CaseLog(cut_short=True))
    write_results(Path("r.json"), results(stuck))
    for option in ("--scope everyday", "--ignore-check empty"):
        assert ",hang," in said(f"report r.json --format csv {option}")
