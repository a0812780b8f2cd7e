from pathlib import Path

import pytest

from xpmatrix.cli import main
from xpmatrix.upstream.names import subject_of

NUMPY = ("--backend", "numpy")
NO_COMPLEX = "AttributeError: module 'lib' has no attribute 'complex128'"
KNOWN = {
    *("add", "__add__", "matmul", "linalg.matmul", "linalg.det", "fft.fft", "fft.fftshift", "e"),
    *("finfo", "result_type", "__getitem__", "__bool__", "__dlpack__", "__dlpack_device__", "diff"),
}


def outcome(test_id, result="passed", message=""):
    stage = {"outcome": "failed", "crash": {"message": message}} if message else {}
    if result == "skipped":
        stage = {"outcome": result, "longrepr": "('f.py', 1, 'Skipped: too new')"}
    return {"nodeid": f"array_api_tests/{test_id}", "outcome": result, "call": stage}


@pytest.mark.parametrize(
    ("test_id", "op", "dtype"),
    [
        ("test_a.py::test_add[__add__(x, s)]", "__add__", "none"),
        ("test_a.py::test_binary[add(x1_i is +0) -> a/b::c]", "add", "none"),
        ("test_a.py::test_diff_append_prepend", "diff", "none"),
        ("test_a.py::test_getitem_masking", "__getitem__", "none"),
        ("test_a.py::test_scalar_casting[__bool__(bool)]", "__bool__", "bool"),
        ("test_a.py::test_finfo_dtype[float32]", "finfo", "float32"),
        ("test_a.py::TestResultType::test_shuffled", "result_type", "none"),
        ("test_a.py::test_irrational_numbers[e-2.7]", "e", "none"),
        ("test_a.py::test_dunder_dlpack", "__dlpack__", "none"),
        ("test_a.py::test_dlpack_device", "__dlpack_device__", "none"),
        ("test_a.py::test_something_new[a/b]", "something_new", "none"),
        ("test_linalg.py::test_det", "linalg.det", "none"),
        ("test_linalg.py::test_matmul", "matmul", "none"),
        ("test_linalg.py::test_linalg_matmul", "linalg.matmul", "none"),
        ("test_fft.py::test_fft", "fft.fft", "none"),
        ("test_fft.py::test_shift_func[fftshift]", "fft.fftshift", "none"),
        ("test_has_names.py::test_has_names[linalg-det]", "linalg.det", "none"),
        ("test_signatures.py::test_func_signature[add]", "signatures", "none"),
    ],
)
def test_a_test_maps_to_our_op(test_id, op, dtype):
    assert subject_of(f"array_api_tests/{test_id}", KNOWN) == (op, dtype)


def test_outcomes_become_verdicts(imported):
    status, cells = imported(
        [
            outcome("test_a.py::test_sin"),
            outcome("test_a.py::test_sin_later", "skipped"),
            outcome("test_a.py::test_sin[1j]", "failed", NO_COMPLEX),
            outcome("test_a.py::test_cos", "failed", "AssertionError: 1 is not 2 \ud800"),
            outcome("test_a.py::test_tan", "xfailed", "assert 1 == 2"),
            outcome("test_a.py::test_exp", "xpassed"),
            outcome("test_a.py::test_sort", "failed", "TypeError: no such keyword"),
            outcome("test_a.py::test_hypot", "failed", "NotImplementedError"),
            outcome("test_a.py::test_log", "skipped"),
            outcome("test_has_names.py::test_has_names[elementwise-log]"),
            outcome("test_a.py::test_isin", "failed", "AssertionError"),
            outcome("test_has_names.py::test_has_names[set-isin]", "failed", "AssertionError"),
        ],
        environment={"array_api_tests_module": "numpy", "parameter": float("nan")},
    )
    assert status == 0
    assert {op: cell.verdict for op, cell in cells.items()} == {
        "sin": "pass",
        "exp": "pass",
        "cos": "wrong",
        "tan": "wrong",
        "sort": "partial",
        **dict.fromkeys(("hypot", "log", "isin"), "unsupported"),
    }
    assert cells["log"].address == "upstream/log/none/numpy"
    assert cells["log"].findings[0].message == "skipped: too new"
    assert "cos" in Path("out/matrix.md").read_text()


@pytest.mark.parametrize("report", [{"exitcode": 2}, {"summary": {"collected": 2}}])
def test_a_run_that_was_cut_short_exits_3(imported, report):
    assert imported([outcome("test_a.py::test_sin")], *NUMPY, **report)[0] == 3


def test_entries_that_no_longer_apply_are_listed(imported, capsys):
    entries = ("a.py::test_sin", "a.py::test_cos", "a.py::test_si", "a.py", "b.py")
    text = "# why\n\n" + "".join(f"array_api_tests/{entry}\n" for entry in entries)
    Path("known.txt").write_text(text, encoding="utf-16", newline="\r\n")
    tests = [outcome("a.py::test_sin[x]", "xpassed"), outcome("a.py::test_cos", "xfailed")]
    imported(tests, *NUMPY, "--xfails-file", "known.txt")
    assert [line.strip() for line in capsys.readouterr().out.splitlines() if ".txt" in line] == [
        "known.txt:3: array_api_tests/a.py::test_sin passes",
        "known.txt:5: array_api_tests/a.py::test_si matches no test of this run",
        "known.txt:7: array_api_tests/b.py matches no test of this run",
    ]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("{", "not a report"),
        ("[" * 100_000, "not a report"),
        ('{"cells": []}', "tests"),
        ('{"tests": [{"nodeid": 1}]}', "nodeid"),
        ('{"tests": []}', "no test"),
        ('{"tests": [{"nodeid": "a", "outcome": "passed"}]}', "--backend"),
    ],
    ids=lambda text: text[:12],
)
def test_a_bad_report_exits_2(content, complaint, capsys):
    Path("report.json").write_text(content)
    assert main(["upstream", "--report", "report.json"]) == 2
    assert complaint in capsys.readouterr().err
    assert not Path("xpmatrix-results").exists()
