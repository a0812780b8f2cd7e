"""A run never passes on the strength of another run, or of another copy of the library."""

import os
import py_compile
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from made_results import cell, results
from support import record
from xpmatrix.cli import main
from xpmatrix.engine.cell import Address
from xpmatrix.engine.plan import Plan
from xpmatrix.engine.pool import Pool
from xpmatrix.session.journal import Journal
from xpmatrix.store.results import read_results, write_results
from xpmatrix.worker.imports import ImportLog, changed_import

RUN = ("run", "--suite", "math", "--profile", "quick", "--dtype", "float32", "--out", "out")
LAZY = """
import importlib, os, time
def abs(x):
    return importlib.import_module("kernels.unary").abs(x)
def sin(x):
    while os.path.exists("stall"):
        time.sleep(0.05)
    return np.sin(x)
"""


def stalled_run(project, *arguments):
    """It has finished `abs`, and waits in `sin` for the file `stall` to go."""
    project.library(LAZY)
    project.write("kernels/unary.py", "from numpy import abs")
    project.write("stall", "")
    process = project.start("-m", "xpmatrix", *arguments)
    journal = project.root / "out/journal.jsonl"
    while not (journal.exists() and b'"op":"abs"' in journal.read_bytes()):
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.05)
    return process


def test_a_second_run_is_refused_and_a_killed_one_resumes_only_on_the_same_imports(project):
    arguments = (*RUN, "--backend", "mylib", "--op", "abs,sin", "--jobs", 2)
    first = stalled_run(project, *arguments)
    for second in (arguments, ("upstream", "--report", "none.json", "--out", "./out/")):
        refused = project.xpmatrix(*second)
        assert (refused.status, "another run is using" in refused.err) == (2, True)
    assert (first.poll(), read_results(project.root / "out").run.complete) == (None, False)
    first.send_signal(signal.SIGKILL)
    (project.root / "stall").unlink()
    first.communicate()
    project.write("kernels/unary.py", "from numpy import negative as abs")
    again = project.xpmatrix(*arguments[:-1], 1)
    assert (again.status, "unary.py' has changed" in again.err) == (0, True)
    assert [c.verdict for c in read_results(project.root / "out").cells] == ["wrong", "pass"]


@pytest.mark.parametrize("change", [None, "late.py", "optional.py", "unparsed.py"])
def test_a_journal_holds_while_every_late_import_would_end_as_it_did(project, monkeypatch, change):
    path = project.root / "journal.jsonl"
    project.write("late.py", "raise ImportError")
    project.write("unparsed.py", "(")
    monkeypatch.syspath_prepend(project.root)
    monkeypatch.setattr(sys, "meta_path", [*sys.meta_path])
    journal = Journal(path, "stamp", resume=True)
    ImportLog(str(path)).install()
    for name in ("late", "optional", "unparsed"):
        with pytest.raises((ImportError, SyntaxError)):
            __import__(name)
    journal.append(cell())
    assert len(Journal(path, "stamp", resume=True).cells) == 1
    if change:
        project.write(change, "")
        monkeypatch.delitem(sys.path_importer_cache, str(project.root))
    assert len(Journal(path, "stamp", resume=True).cells) == (0 if change else 1)


BY_PATH = """
import ctypes, importlib.util as util, runpy
from xpmatrix.worker.imports import ImportLog, source_stamp
def module(path):
    spec = util.spec_from_file_location("kernel", path)
    spec.loader.exec_module(util.module_from_spec(spec))
def text(path):
    exec(open(path).read())
ImportLog("log").install()
for load, path in LOADS:
    before = source_stamp()
    try:
        eval(load)(path)
    except (ImportError, OSError, SyntaxError):
        pass
    assert source_stamp() != before, path
open("notes.txt").close()
"""


def test_code_that_is_loaded_by_its_path_is_watched_too(project):
    loads = [("module", name) for name in ("a.py", "cached.py", "b.so", "absent.py")]
    loads += [("runpy.run_path", "script"), ("text", "c.py"), ("ctypes.CDLL", "./d.so")]
    names = {Path(name).name for _, name in loads}
    for name in {"log", "notes.txt", *names} - {"absent.py"}:
        project.write(name, "")
    py_compile.compile(str(project.root / "cached.py"))
    finished = project.python("-c", f"LOADS = {loads}{BY_PATH}")
    assert finished.status == 0, finished.err
    lines = (project.root / "log").read_bytes().splitlines()
    assert not any(map(changed_import, lines))
    for name in ("notes.txt", *names):
        project.write(name, "changed")
    assert {Path(file).name for file in map(changed_import, lines) if file} == names


@pytest.mark.parametrize(
    "arguments",
    [
        ("run", "--backend", "mylib", "--suite", "fft"),
        ("run", "--proflie", "quick"),
        ("run", "--profile", "quik"),
        ("run", "--baseline", "absent.json"),
        ("upstream", "--checkout", "absent"),
    ],
)
def test_a_run_that_does_not_start_sets_the_earlier_results_aside(project, capsys, arguments):
    project.write("mylib.py", "import os; os.abort()")
    project.write("pyproject.toml", '[tool.xpmatrix]\nout = "out"')
    write_results(project.root / "out/results.json", results(cell()))
    project.write("out/matrix.md", "matrix")
    project.write("out/journal.jsonl", "journal")
    gate = ("gate", "--baseline", "base.json")
    assert project.xpmatrix(*gate, "out", "--update").status == 0
    assert (main([arguments[0], "--help"]), project.xpmatrix(*gate, "out").status) == (0, 0)
    assert [main([*arguments]), main([*arguments])] == [2, 2]
    assert "kept as" in capsys.readouterr().err
    assert project.xpmatrix(*gate, "out").status == 2
    assert project.xpmatrix(*gate, "out/results.previous.json").status == 0
    kept = {path.name: path.read_text() for path in (project.root / "out").glob("[jm]*")}
    assert kept == {"matrix.previous.md": "matrix", "journal.jsonl": "journal"}


def verdict_of(backend, suite="math"):
    pool = Pool(Plan(profile="quick"))
    try:
        return pool.run(Address(suite, record(suite, "add"), "float32", backend))
    finally:
        pool.close()


@pytest.mark.parametrize(
    ("package", "source", "backend", "suite"),
    [
        ("mylib", "import mylib._core", "mylib", "math"),
        ("mylib", "import a_dependency", "mylib", "math"),
        ("mylib", "", "mylib.array_api", "math"),
        ("ndonnx", "import a_dependency", "ndonnx", "math"),
        ("onnxruntime", "import onnxruntime.a_binding", "ndonnx", "math"),
        ("circle_schema", "raise ImportError('libfoo.so')", "onert", "math"),
        ("saiunit", "import a_dependency", "numpy", "units"),
    ],
)
def test_a_library_whose_own_import_fails_is_broken(
    project, monkeypatch, package, source, backend, suite
):
    project.write(f"site/{package}/__init__.py", source)
    monkeypatch.setenv("PYTHONPATH", str(project.root / "site"), prepend=os.pathsep)
    assert verdict_of(backend, suite).verdict == "error"


def test_a_library_that_is_not_there_is_unavailable(project):
    assert verdict_of("no_such_library.array_api").verdict == "unavailable"


def test_a_run_names_the_copy_that_it_judges_and_no_file_does(project):
    project.library()
    installed = project.write("site/mylib.py", (project.root / "mylib.py").read_text())
    project.write("out/results.json", "earlier")
    search = os.pathsep.join([str(installed.parent), *filter(None, sys.path)])
    command = ("-P", "-m", "xpmatrix", *RUN, "--backend", "mylib", "--op", "cos")
    said = project.start(*command, env=os.environ | {"PYTHONPATH": search}).communicate()[1]
    assert f"mylib: imported from {installed}\n" in said
    assert f"the copy {project.root / 'mylib.py'} is NOT judged" in said
    written = {path.name: path.read_text() for path in Path("out").iterdir()}
    assert set(written) == {"results.json", "matrix.md"}
    assert str(project.root) not in "".join(written.values())
