"""The exhaustive profile, on single stretches and on a run whose stretches are cut short."""

import numpy as np

from support import namespace, record
from xpmatrix.backends.base import Backend
from xpmatrix.engine import exhaustive
from xpmatrix.engine.cell import Address, runner_for
from xpmatrix.engine.plan import Plan
from xpmatrix.engine.suites import load_suite
from xpmatrix.model import Answer, call
from xpmatrix.oracle.expectation import faults_in
from xpmatrix.oracle.screen import Screen
from xpmatrix.worker.client import InProcess, Worker

NEAR_ONE = 0x3F
NEEDLE = np.uint32(0x3F12_3457).view("float32")


def scanned(name, number, *functions):
    """For each function, its stretch and the faults of that stretch's case."""
    op, runners = record("math", name), {}
    for place, function in enumerate(functions):
        worker = Worker(InProcess(Backend(namespace(**{name: function}))))
        runners[str(place)] = runner_for(Address("math", op, "float32", "own"), worker, Plan())
    stretches = exhaustive.scan(op, number, runners)
    cases = exhaustive.cases_of(op, stretches)
    faults = [faults_in(r.run(case)[1]) for r, case in zip(runners.values(), cases, strict=True)]
    return list(zip(stretches, faults, strict=True))


def test_one_bad_input_among_sixteen_million_is_found_for_its_backend_alone():
    def spoilt(x):
        return np.where(x == NEEDLE, np.exp(x) * np.float32(1 + 1e-6), np.exp(x))

    (bad, faults), (good, none) = scanned("exp", NEAR_ONE, spoilt, np.exp)
    assert NEEDLE.view("uint32") in bad.inputs
    assert [fault.verdict for fault in faults] == ["inexact"]
    assert (bad.whole, good.whole, none) == (True, True, [])


def test_a_fault_that_needs_its_neighbours_is_kept():
    def spoilt(x):
        after = np.roll(x, 1) == np.nextafter(NEEDLE, np.float32(0))
        return np.where(after & (x == NEEDLE), x, -x)

    ((stretch, faults),) = scanned("negative", NEAR_ONE, spoilt)
    assert stretch.span[1] == 64
    assert [fault.verdict for fault in faults] == ["wrong"]


def test_a_refused_input_is_found_and_the_stretch_is_not_whole():
    def picky(x):
        if (x == NEEDLE).any():
            raise ValueError("not this one")
        return np.isnan(x)

    ((stretch, faults),) = scanned("isnan", NEAR_ONE, picky)
    assert (stretch.whole, [fault.kind for fault in faults]) == (False, ["refusal"])


def test_the_screen_passes_nothing_that_the_op_s_own_expectation_fails():
    rng, ops = np.random.default_rng(0), [op for op in load_suite("math").ops if op.screen]
    assert {"exp", "sqrt", "round", "signbit"} <= {op.name for op in ops}
    x = rng.integers(0, 2**32, 400, "uint32").view("float32")
    for op in ops:
        runner = runner_for(
            Address("math", op, "float32", "own"), Worker(InProcess(Backend(np))), Plan()
        )
        with np.errstate(all="ignore"):
            screen, got = Screen(op.screen, x), getattr(np, op.name)(x)
            steps = rng.choice([0, 1, 4, 7, 2**31], x.size).astype("uint32")
            got = got ^ (steps > 0) if got.dtype == bool else (got.view("u4") + steps).view("f4")
            cleared = np.setdiff1d(np.arange(x.size), screen(got).suspects)
        assert 0 < cleared.size < x.size
        case = op.prepare(call(op.name, x[cleared]))
        assert not faults_in(runner.judge.remarks(case, Answer(got[cleared]))), op.name


SHORT = """
from xpmatrix.engine import exhaustive
from xpmatrix.ops import large

exhaustive.STRETCH_SIZE = exhaustive.CALL_SIZE = 2**15
large.SIZES.clear()
OPS = []
"""
FAULT = """
import os, pathlib, signal
def floor(x):
    stop = pathlib.Path("stop")
    if stop.exists() and x.size == 2**15 and x.view("u4")[0] == 100 * 2**15:
        os.kill(int(stop.read_text()), signal.SIGINT)
    return np.where(x.view("u4") == 0x654321, np.float32(7), np.floor(x))
"""


def test_a_run_resumes_among_its_stretches_and_gates_them(project):
    project.write("short.py", SHORT)
    project.write("pyproject.toml", '[tool.xpmatrix]\nrecords = ["short"]\n')
    project.library(FAULT)
    run = ["run", "--backend", "mylib,numpy", "--suite", "math", "--op", "floor", "--cases", 0]
    run += ["--dtype", "float32", "--profile", "exhaustive"]
    process = project.start("-m", "xpmatrix", *run, "--jobs", 1)
    stop = project.write("stop", str(process.pid))
    process.communicate(timeout=120)
    stop.unlink()
    assert not project.results().run.complete

    finished = project.xpmatrix(*run, "--jobs", 2)
    assert "resuming after 100 stretches" in finished.err
    assert "256/256 stretches" in finished.err
    own, plain = project.results().cells
    assert (own.verdict, plain.verdict) == ("wrong", "pass")
    assert {failure.case[:3] for failure in own.cases.failures} == {"!ca"}
    assert plain.values > 256 * 2**15

    project.xpmatrix("gate", "xpmatrix-results", "--baseline", "known.json", "--update")
    project.library(FAULT.replace("== 0x654321", "% 0x100000 == 0x54321"))
    gated = project.xpmatrix(*run, "--baseline", "known.json", "--jobs", 1)
    plain_again = project.results().cells[1]
    assert plain_again.calls == plain.calls, "the cell has scanned again"
    assert gated.status == 1
    assert "whose bits begin with" in gated.out
