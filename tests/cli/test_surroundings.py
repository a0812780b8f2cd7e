"""Full disks, lost streams and odd folders. Exit status 1 is for a failed gate alone."""

import errno
import os
import resource
import subprocess
import sys

import pytest

from made_results import cell, finding, results
from support import judge, namespace
from xpmatrix.cli import diff, main
from xpmatrix.store.results import read_results, write_results

RUN = ("run", "--suite", "math", "--profile", "quick", "--backend", "mylib", "--op", "cos")
GATE = "gate bad.json --baseline base.json"


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (f"{GATE} >/dev/full", "standard output: No space left"),
        (f"{GATE} >&- <&-", "standard output: it is closed"),
        ("report bad.json >/dev/full", "standard output: No space left"),
        ("--help >/dev/full", "standard output: No space left"),
        ("diff bad.json absent.json 2>/dev/full", "standard error: No space left"),
        ("diff bad.json absent.json 2>&-", "standard error: it is closed"),
        ("merge bad.json --output /dev/full", "/dev/full: No space left"),
        (f"{' '.join(RUN)} --dtype float32 >&- 2>&-", ""),
    ],
)
def test_output_that_is_lost_exits_2(project, command, said):
    project.library()
    write_results(project.root / "good.json", results(cell()))
    write_results(project.root / "bad.json", results(cell(finding())))
    project.xpmatrix("gate", "good.json", "--baseline", "base.json", "--update")
    shell = ["sh", "-c", f'"$0" -m xpmatrix {command}', sys.executable]
    finished = subprocess.run(shell, capture_output=True, text=True)
    assert (finished.returncode, said in finished.stdout + finished.stderr) == (2, True)
    assert "Traceback" not in finished.stderr
    assert said or project.results().run.complete


def test_a_journal_that_cannot_grow_ends_the_run_and_is_resumed(project):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))

    project.library()
    process = project.start("-m", "xpmatrix", *RUN[:-1], "cos,sin", preexec_fn=small_files)
    said = process.communicate()[1]
    assert (process.returncode, "journal.jsonl: File too large" in said) == (2, True), said
    assert "Traceback" not in said
    assert "resuming after" in project.xpmatrix(*RUN[:-1], "cos,sin").err


def test_a_full_disk_beneath_a_backend_is_no_refusal():
    def cos(x):
        raise OSError(errno.ENOSPC, "No space left on device")

    assert judge("cos", "float32", namespace(cos=cos), may_err=True).verdict == "error"


@pytest.mark.parametrize(
    ("error", "status"),
    [(KeyError("a bug"), 3), (SystemExit(1), 3), (MemoryError(), 3), (OSError(28, "full"), 2)],
)
def test_no_exception_exits_1(monkeypatch, capsys, error, status):
    def execute(args):
        raise error

    monkeypatch.setattr(diff, "execute", execute)
    assert main(["diff", "a", "b"]) == status
    assert capsys.readouterr().err.startswith("xpmatrix: ")


@pytest.mark.parametrize("inside", [False, True])
def test_a_folder_whose_name_is_not_utf8_works(project, inside):
    folder = project.root / os.fsdecode(b"caf\xe9")
    folder.mkdir()
    project.root = folder if inside else project.root
    project.library("def cos(x):\n    raise ValueError(__file__)")
    baseline, out = folder / "base.json", folder / "out"
    write_results(out / "results.json", results(cell(op="cos", dtype="float32", backend="mylib")))
    assert project.xpmatrix("gate", out, "--baseline", baseline, "--update").status == 0
    run = (*RUN, "--dtype", "float32", "--jobs", 2, "--out", out, "--baseline", baseline)
    assert project.xpmatrix(*run).status == 1
    assert [cell.verdict for cell in read_results(out).cells] == ["unsupported"]
