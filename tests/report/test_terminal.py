"""What a run prints when it ends."""

import re
import sys

import numpy as np
import pytest

from made_results import BACKENDS, cell, finding, large, print_summary, results
from support import judge, namespace
from xpmatrix.cli.ending import present
from xpmatrix.cli.gate import enforce
from xpmatrix.dtypes._standard import ALL
from xpmatrix.model.scope import Scope
from xpmatrix.report import render
from xpmatrix.store.baseline import read_baseline
from xpmatrix.store.results import write_results


@pytest.fixture
def printed(capsys):
    def summary(sample):
        print_summary(sample)
        text = capsys.readouterr().out
        assert max(len(line) for line in re.sub(r"\x1b\[[\d;]*m", "", text).splitlines()) <= 80
        return text

    return summary


def test_a_few_cells_are_spelt_out_side_by_side(printed):
    text = printed(results(cell(backend="a"), cell(finding(), backend="b")))
    assert text.startswith("math | a       | b\n     | float64 | float64\ncos  | pass    | wrong\n")
    assert "\x1b" not in text


def test_each_mark_stands_under_its_dtype(printed):
    cells = [
        cell(
            *[finding()] * (dtype == "uint16" and name == "onert"),
            op="add",
            dtype=dtype,
            backend=name,
        )
        for dtype in ALL
        for name in BACKENDS
    ]
    text = printed(results(*cells))
    _, dtypes, marks = text[text.index("math | onert") :].splitlines()[:3]
    assert marks.index("W") == dtypes.index("u16")
    assert "W=wrong" in text


def test_an_edge_verdict_stands_beside_the_everyday_one(printed):
    text = printed(results(cell(finding("empty", "crash", everyday=False))))
    assert "cos  | pass (edge: crash)\n" in text
    assert "  everyday input: 1 pass\n  any input:      1 crash\n" in text


@pytest.mark.parametrize("backends", [BACKENDS[:2], BACKENDS])
def test_a_large_run_ends_on_its_totals_and_its_worst_bugs_a_line_each(printed, backends):
    sample = large(ops=50, backends=backends)
    lines = printed(sample).splitlines()
    assert len(lines) <= 18 + 4 * len(backends)
    assert sum(line.startswith(("  crash ", "  wrong ")) for line in lines) == 12
    whole = render([sample], "text")
    assert all(whole.count(f"op_{number:03}") >= len(backends) for number in range(50))
    assert "pass on every dtype (50)" in whole


def test_unsupported_rows_fold_and_no_name_is_broken(printed):
    name = "Quantity.a_name_that_is_longer_than_its_column"
    absent = [cell(finding(verdict="unsupported"), op=op) for op in ("sin", "tan")]
    text = printed(results(cell(op=name), *absent))
    assert f"\n{name}\n" in text
    assert "math on lib, unsupported on every dtype (2): sin tan\n" in text
    assert "\nsin " not in text


def test_many_dtypes_and_long_names_wrap(printed):
    cells = [cell(op="long_" * 20, dtype=f"float8_kind{n}", extension=True) for n in range(30)]
    text = printed(results(*cells))
    assert all(f"kind{n}*" in text for n in range(30))


def test_a_small_run_shows_every_finding_and_traceback(printed):
    trace = 'Traceback:\n  File "record.py", line 3\nKeyError: 1'
    faults = [finding(message="first"), finding("special", message="second")]
    failed = cell(finding(verdict="error", message=trace), op="sin", dtype="int8")
    text = printed(results(cell(*faults, dtype="int8"), failed))
    assert all(part in text for part in ("first", "second", '  File "record.py", line 3'))


def test_a_real_fault_shows_its_input_answer_and_right_value(printed):
    text = printed(results(judge("max", "int32", namespace(max=np.min))))
    assert re.search(
        r"input +max\(int32.*\n +origin +a fixed case\n +returned int32.*\n +right +int32", text
    )


def test_colour_is_for_a_terminal_that_wants_it(printed, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    coloured = printed(large(ops=2))
    monkeypatch.setenv("NO_COLOR", "1")
    assert coloured != re.sub(r"\x1b\[[\d;]*m", "", coloured) == printed(large(ops=2))


def test_a_run_ends_within_80_lines_whatever_its_gate_has_to_say(project, capsys):
    write_results(project.root / "old.json", results(*(cell(op=f"op{n}") for n in range(200))))
    project.xpmatrix("gate", "old.json", "--baseline", "base.json", "--update")
    now = results(*(cell(finding(bug=f"bug{n}"), op=f"op{n}") for n in range(200)))
    gate = enforce(read_baseline(project.root / "base.json"), now, Scope(), strict=True, room=45)
    present(now, project.root, gate=gate.lines)
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) <= 80
    wanted = (
        "  everyday input: 200 wrong",
        "  wrong   bug0",
        "FAIL",
        "gate failed",
        "  xpmatrix show",
    )
    assert all(any(line.startswith(start) for line in lines) for start in wanted)
