"""What a run prints when it ends."""

import re
import sys

import numpy as np
import pytest

from made_results import BACKENDS, cell, finding, large, results
from support import judge, namespace
from xpmatrix.dtypes._standard import ALL
from xpmatrix.report.terminal import print_summary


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


@pytest.mark.parametrize("backends", [BACKENDS, ["numpy", "a_third_party." * 9]])
def test_a_large_run_names_every_op_and_only_the_worst_causes(printed, backends):
    text = printed(large(ops=50, backends=backends))
    assert all(text.count(f"op_{number:03}") >= len(backends) for number in range(50))
    assert "pass on every dtype (50)" in text
    assert "\n1. crash" in text
    assert "more causes" in text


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
