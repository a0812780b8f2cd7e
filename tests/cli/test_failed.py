"""run --failed, and the lines that a run ends on."""

from xpmatrix.store.results import read_results

RUN = ("run", "--backend", "mylib", "--suite", "math", "--dtype", "float32", "--profile", "quick")
WRONG_SINE = "def sin(x):\n    return np.cos(x)\n"


def cells(project, name="results.json"):
    results = read_results(project.root / "xpmatrix-results" / name)
    return results.run.profile, results.run.seed, {c.op: c.verdict for c in results.cells}


def test_only_what_failed_runs_again_and_as_it_was_set_up(project):
    assert "needs an earlier run" in project.xpmatrix("run", "--failed").err
    project.library(WRONG_SINE)
    project.xpmatrix(*RUN, "--op", "cos,sin", "--seed", 5)
    assert project.xpmatrix("run", "--failed", "--profile", "slow").status == 2
    project.library()
    assert project.xpmatrix("run", "--failed").status == 0
    assert cells(project) == ("quick", 5, {"sin": "pass"})
    done = project.xpmatrix("run", "--failed")
    assert (done.status, "nothing was run" in done.out) == (0, True)
    assert cells(project)[2] == {"sin": "pass"}
    assert cells(project, "results.previous.json")[2] == {"cos": "pass", "sin": "wrong"}
    assert "only the cells that had failed" in project.xpmatrix("report", "xpmatrix-results").out


def test_a_dtype_that_a_suite_does_not_check_is_not_called_unknown(project):
    done = project.xpmatrix("list", "--suite", "fft", "--dtype", "int8", "--backend", "numpy")
    assert (done.status, "int8 is not checked in fft" in done.err) == (2, True)
    both = project.xpmatrix(
        "list", "--suite", "fft", "--dtype", "int8,float32", "--backend", "numpy"
    )
    assert {line.split("/")[2] for line in both.out.splitlines()} == {"float32"}
    assert "unknown dtype 'flaot32'" in project.xpmatrix("list", "--dtype", "flaot32").err
