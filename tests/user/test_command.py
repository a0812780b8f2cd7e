"""`xpmatrix check`, and the functions of a project's settings."""

import json

import pytest

MODEL = """\
def wave(x):
    xp = x.__array_namespace__()
    doubled = x * 2
    return xp.cos(doubled)


def branching(x):
    return x if x[0] > 0 else -x


def raising(x):
    return x + missing


def constant(x):
    return 3
"""
DETOUR = """
    class Array(np.ndarray):
        def __array_namespace__(self, api_version=None):
            import mylib
            return mylib

    def asarray(*args, **keywords):
        return np.asarray(*args, **keywords).view(Array)

    def cos(x):
        return np.cos(x.astype("f4")).astype(x.dtype)
"""
QUICK = ("--backend", "mylib", "--profile", "quick")


def check(project, function, *specs):
    project.write("model.py", MODEL)
    inputs = [part for spec in specs for part in ("--input", spec)]
    finished = project.python("-m", "xpmatrix", "check", function, *inputs, *QUICK)
    assert "Traceback" not in finished.err
    return finished


def test_a_fault_of_one_s_own_backend_exits_1_with_its_line(project):
    project.library()
    assert check(project, "model:wave", "x:float64[N]").status == 0
    project.library(DETOUR)
    finished = check(project, "model.py:wave", "x:float64[N]")
    assert finished.status == 1
    assert "model.py:4: return xp.cos(doubled)" in finished.out
    (cell,) = json.loads((project.root / "xpmatrix-results/results.json").read_text())["cells"]
    assert [cell[key] for key in ("suite", "op", "dtype")] == ["user", "wave", "float64"]
    assert cell["findings"][0]["blame"]["party"] == "mylib"


@pytest.mark.parametrize(
    ("function", "specs", "said"),
    [
        ("model:branching", ["x:float32[N]"], ["model.py:8", "xp.where"]),
        ("model:raising", ["x:float32[N]"], ["model.py:12", "NameError"]),
        ("model:constant", ["x:float32[N]"], ["model.py:15", "nothing to check"]),
        ("model:wave", ["x:float32[N]", "y:float32[N]"], ["model.py:1", "one input for each"]),
        ("model:wav", ["x:float32[N]"], ["wave"]),
        ("model:wave", ["x:float32"], ["NAME:DTYPE[SHAPE]"]),
    ],
)
def test_what_cannot_be_checked_exits_2_with_what_to_do(project, function, specs, said):
    project.library()
    finished = check(project, function, *specs)
    assert finished.status == 2
    assert [text for text in said if text not in finished.err] == []


def test_a_file_of_a_package_is_imported_as_part_of_it(project):
    project.library()
    project.write("pkg/__init__.py", "FACTOR = 2")
    project.write("pkg/scale.py", "from . import FACTOR\n\ndef scale(x):\n    return x * FACTOR")
    assert check(project, "pkg/scale.py:scale", "x:float32[N]").status == 0
    project.write("sub/random.py", MODEL)
    assert "rename random.py" in check(project, "sub/random.py:wave", "x:float32[N]").err


def test_a_function_of_the_settings_is_run_gated_shown_and_reproduced(project):
    project.write("model.py", MODEL)
    settings = '[[tool.xpmatrix.functions]]\nfunction = "model:wave"\ninputs = ["x:float64[N]"]\n'
    project.write("pyproject.toml", settings)
    run = ("run", "--suite", "user", *QUICK)
    project.library()
    project.xpmatrix(*run)
    project.xpmatrix("gate", "xpmatrix-results", "--baseline", "base.json", "--update")
    project.library(DETOUR)
    assert project.xpmatrix(*run, "--baseline", "base.json").status == 1
    assert (
        "model.py:4" in project.xpmatrix("report", "xpmatrix-results", "--format", "markdown").out
    )
    script = project.xpmatrix("repro", "xpmatrix-results", "user/wave/float64/mylib").out
    project.write("bug.py", script)
    assert project.python("bug.py").status == 1
    project.xpmatrix("gate", "xpmatrix-results", "--baseline", "base.json", "--update")
    assert project.xpmatrix(*run, "--baseline", "base.json", "--strict").status == 0
    project.library()
    assert project.python("bug.py").status == 0
