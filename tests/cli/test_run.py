import json
import os
import signal
import sys
import time
import venv
from pathlib import Path

import numpy as np
import psutil
import pytest

from made_results import cell, finding, results
from xpmatrix.model.scope import ONLY_EVERYDAY
from xpmatrix.store.results import read_results, write_results

QUICK = ("--suite", "math", "--profile", "quick")
MYLIB = ("run", *QUICK, "--backend", "mylib", "--dtype", "float32")
STALLING = """
import os, time
def sin(x):
    if os.path.exists("stall"):
        open("stalled", "w").close()
        time.sleep(600)
    return np.sin(x)
"""


def cells(project, out="xpmatrix-results"):
    return {cell.op: cell for cell in read_results(project.root / out).cells}


def test_a_run_prints_and_writes_the_matrix(project):
    finished = project.xpmatrix("run", *QUICK, "--backend", "NumPy", "--op", "COS,si?")
    assert finished.status == 0
    assert max(map(len, finished.out.splitlines())) <= 80
    assert "cos" in (project.root / "xpmatrix-results/matrix.md").read_text()
    stored = json.loads((project.root / "xpmatrix-results/results.json").read_text())
    assert stored["run"]["versions"]["numpy"]["numpy"] == np.__version__
    assert {cell["op"] for cell in stored["cells"]} == {"cos", "sin"}


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (("--op", "coss"), "did you mean 'cos"),
        (("--dtype", "flaot32"), "did you mean 'float32'"),
        (("--backend", "ndonx"), "did you mean 'ndonnx'"),
        (("--backend", "absent_library"), "pip install absent_library"),
        (("--backend", "json"), "neither an xpmatrix.Backend nor a namespace"),
        (("--op", "cos", "--dtype", "bool"), "holds no cell"),
        (("--shard", "0/2"), "I from 1 to N"),
        (("--python", "/no/such/python"), "no such interpreter"),
    ],
)
def test_a_wrong_call_exits_2_with_advice(project, arguments, advice):
    finished = project.xpmatrix("run", *QUICK, *arguments)
    assert (finished.status, advice in finished.err) == (2, True), finished.err
    assert not (project.root / "xpmatrix-results").exists()


def test_list_prints_addresses(project):
    finished = project.xpmatrix("list", "--suite", "math", "--op", "cos", "--dtype", "float64")
    backends = ["numpy", "ndonnx", "ndonnx-constant", "onert"]
    assert finished.out.split() == [f"math/cos/float64/{backend}" for backend in backends]
    assert project.xpmatrix("list", "--backend", "nmupy").status == 2


def test_a_crash_or_a_hang_is_a_verdict_on_one_check(project):
    project.library("""
        import ctypes, time
        def cos(x):
            return ctypes.string_at(0) if x.size == 0 else np.cos(x)
        def sin(x):
            return time.sleep(600) if x.ndim == 0 else np.sin(x)
    """)
    assert project.xpmatrix(*MYLIB, "--op", "cos,sin,tan", "--timeout", 2).status == 0
    found = cells(project)
    failing = {op: [(f.check, f.verdict) for f in cell.findings] for op, cell in found.items()}
    assert failing == {"cos": [("empty", "crash")], "sin": [("zero-dim", "hang")], "tan": []}
    assert "SIGSEGV" in found["cos"].findings[0].message


def test_hangs_on_edge_input_hide_no_fault_on_everyday_input(project):
    project.library("""
        import time
        def sum(x, **keywords):
            if x.size == 0:
                time.sleep(600)
            wrong = keywords.get("keepdims") and keywords.get("axis") is not None
            return np.sum(x, **keywords) + np.asarray(bool(wrong), x.dtype)
    """)
    project.xpmatrix(*MYLIB, "--op", "sum", "--timeout", 2)
    cell = cells(project)["sum"]
    assert not cell.cases.cut_short
    assert (cell.verdict, ONLY_EVERYDAY.of_cell(cell).verdict) == ("hang", "wrong")


def test_a_known_refusal_that_turns_slow_passes_the_gate_and_an_endless_one_does_not(project):
    def gated(seconds, *more):
        project.library(f"""
            import time
            def cos(x):
                if x.shape == () and np.isnan(x):
                    time.sleep({seconds})
                    raise ValueError("not that")
                return np.cos(x)
        """)
        return project.xpmatrix(*MYLIB, "--op", "cos", "--timeout", 1, *more)

    gated(0)
    assert cells(project)["cos"].verdict == "partial"
    project.xpmatrix("gate", "xpmatrix-results", "--baseline", "base.json", "--update")
    assert gated(1.2, "--baseline", "base.json").status == 0
    assert gated(600, "--baseline", "base.json").status == 1


@pytest.mark.parametrize("threads", [0, 1], ids=["forked", "restarted"])
def test_a_death_that_a_fresh_worker_survives_is_not_charged(project, threads):
    project.library(f"""
        import os, threading, time
        for _ in range({threads}):
            threading.Thread(target=time.sleep, args=[600], daemon=True).start()
        def cos(x):
            if not os.path.exists("died"):
                open("died", "w").close()
                os.abort()
            return np.cos(x)
    """)
    project.xpmatrix(*MYLIB, "--op", "cos")
    assert (project.root / "died").exists()
    assert cells(project)["cos"].verdict == "pass"
    assert "SIGABRT" in cells(project)["cos"].notes[0]


@pytest.mark.parametrize(
    ("stop", "jobs"),
    [(signal.SIGINT, 1), (signal.SIGINT, 2), (signal.SIGTERM, 1), (signal.SIGKILL, 1)],
)
def test_a_stopped_run_leaves_no_child_and_resumes(project, stop, jobs):
    project.library(STALLING)
    stall = project.write("stall", "")
    arguments = (*MYLIB, "--op", "abs,cos,sin", "--jobs", jobs)
    process = project.start("-m", "xpmatrix", *arguments, start_new_session=True)
    journal = project.root / "xpmatrix-results/journal.jsonl"
    while not ((project.root / "stalled").exists() and b"verdict" in journal.read_bytes()):
        assert process.poll() is None, process.communicate()
        time.sleep(0.05)
    children = psutil.Process(process.pid).children(recursive=True)
    (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
    assert "Traceback" not in process.communicate(timeout=120)[1]
    left = psutil.wait_procs(children, timeout=10)[1]
    assert [child for child in left if child.status() != psutil.STATUS_ZOMBIE] == []
    kept = project.results()
    assert not kept.run.complete
    assert stop == signal.SIGKILL or (process.returncode, bool(kept.cells)) == (3, True)
    stall.unlink()
    resumed = project.xpmatrix(*arguments)
    assert (resumed.status, "resuming after" in resumed.err) == (0, True)
    assert set(cells(project)) == {"abs", "cos", "sin"}


def test_jobs_remote_workers_and_shards_give_the_cells_of_one_process(project):
    project.library("def cos(x):\n    return np.cos(x.astype('float16')).astype(x.dtype)")
    run = (*MYLIB, "--op", "cos,add,sum,sort,reshape")
    project.xpmatrix(*run, "--jobs", 1, "--out", "one")
    project.xpmatrix(*run, "--jobs", 2, "--out", "jobs")
    project.xpmatrix(*run, "--tx", f"2*popen//python={sys.executable}", "--out", "remote")
    for index in (1, 2):
        project.xpmatrix(*run, "--shard", f"{index}/2", "--out", index)
    assert project.xpmatrix("merge", 1, 2, "--output", "merged.json").status == 0
    one = cells(project, "one")
    assert one["cos"].verdict.red
    assert (
        one == cells(project, "jobs") == cells(project, "remote") == cells(project, "merged.json")
    )


def test_another_interpreter_sees_only_its_own_libraries(project):
    venv.create(project.root / "env")
    packages = next((project.root / "env/lib").glob("python*/site-packages"))
    for part in Path(np.__file__).parents[1].glob("numpy*"):
        (packages / part.name).symlink_to(part)
    run = ("run", *QUICK, "--op", "cos", "--dtype", "float32", "--python", "env/bin/python")
    assert project.xpmatrix(*run).status == 0
    found = project.results().cells
    assert {cell.backend for cell in found if cell.verdict != "unavailable"} == {"numpy"}
    by_name = project.xpmatrix(*run, "--backend", "ndonnx")
    assert (by_name.status, '".[ndonnx]"' in by_name.err) == (2, True)


def test_a_project_s_pytest_set_up_does_not_reach_the_run(project, monkeypatch):
    project.write("conftest.py", "raise SystemExit('loaded')")
    project.write("pytest.ini", "[pytest]\naddopts = --no-such-option")
    monkeypatch.setenv("PYTEST_ADDOPTS", "-k nothing")
    monkeypatch.setenv("ARRAY_API_TESTS_MODULE", "array_api_strict")
    assert project.xpmatrix("run", *QUICK, "--op", "cos", "--in-process").status == 0
    assert cells(project)["cos"].backend == "array_api_strict"


def test_plain_pytest_runs_the_same_checks(project):
    project.library("cos = np.sin\ndef tan(x):\n    raise NotImplementedError")
    options = "--xpm-backend mylib --xpm-op cos,sin,tan --xpm-dtype float32 --xpm-profile quick"
    plain = ("-m", "pytest", "-q", "--pyargs", "xpmatrix_suites.math", *options.split())
    assert "1 failed, 1 passed, 1 skipped" in project.python(*plain).out
    project.xpmatrix(*MYLIB, "--op", "cos")
    project.xpmatrix("gate", "xpmatrix-results", "--baseline", "base.json", "--update")
    assert (
        "1 passed, 1 skipped, 1 xfailed" in project.python(*plain, "--xpm-baseline=base.json").out
    )
    project.library("def cos(x):\n    raise NotImplementedError")
    assert "1 failed" in project.python(*plain, "--xpm-baseline=base.json").out
    assert project.python(*plain, "--xpm-op=coss", "-n2").status == 2


def test_the_plugin_is_inert_in_other_test_runs(project):
    project.write("test_own.py", "import sys\ndef test():\n    assert 'gmpy2' not in sys.modules")
    assert project.python("-m", "pytest", "-q").status == 0


def test_a_closed_pipe_does_not_change_the_exit_status(project):
    write_results(project.root / "good.json", results(cell()))
    write_results(project.root / "bad.json", results(cell(finding())))
    project.xpmatrix("gate", "good.json", "--baseline", "base.json", "--update")
    process = project.start("-m", "xpmatrix", "gate", "bad.json", "--baseline", "base.json")
    process.stdout.close()
    assert (process.communicate()[1], process.returncode) == ("", 1)


def test_settings_find_the_backend_from_any_folder_and_insist_on_their_baseline(project):
    project.library("def cos(x):\n    raise BaseException('a panic')")
    project.write("pyproject.toml", '[tool.xpmatrix]\nbackend = "mylib"\nbaseline = "known/"')
    project.write("deep/file", "")
    top, project.root = project.root, project.root / "deep"
    run = ("run", *QUICK, "--op", "cos", "--dtype", "float32", "--in-process")
    assert project.xpmatrix(*run).status == 2
    assert project.xpmatrix(*run, "--baseline", "").status == 0
    assert cells(project)["cos"].findings[0].message == "BaseException: a panic"
    project.xpmatrix("gate", "deep/xpmatrix-results", "--update")
    assert (top / "known/quick.json").is_file()
    assert project.xpmatrix(*run).status == 0


@pytest.mark.parametrize(
    ("source", "cause"),
    [("import os; os.abort()", "SIGABRT"), ("raise ImportError('libfoo\\n\\nSee docs')", "libfoo")],
)
def test_a_backend_that_fails_to_load_is_named_with_the_cause(project, source, cause):
    project.write("mylib.py", source)
    finished = project.xpmatrix(*MYLIB, "--op", "cos")
    assert (finished.status, cause in finished.err) == (2, True)
