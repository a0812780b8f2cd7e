"""Options, named backends and skipped dtypes, from the command line to results and scripts."""

import importlib.util
import json
import shutil
from pathlib import Path

import pytest

from made_results import cell, results
from xpmatrix.cli import main
from xpmatrix.model.results import RuntimeInfo
from xpmatrix.report.survey import Survey
from xpmatrix.session.journal import fingerprint
from xpmatrix.session.options import build_plan, with_defaults
from xpmatrix.store.results import read_results, write_results

QUICK = ("run", "--suite", "math", "--profile", "quick", "--dtype", "float32", "--out", "out")
COMPILER = """
def in_half(function):
    def rounded(y, xs):
        if isinstance(y, tuple):
            return tuple(rounded(part, xs) for part in y)
        return y if any(y is x for x in xs) else y.astype("f2").astype(y.dtype)

    return lambda *xs: rounded(function(*xs), xs)
"""
RUNTIME = """
import dataclasses, onnx, onnxruntime, xpmatrix

@dataclasses.dataclass(frozen=True)
class Swapping(xpmatrix.Runtime):
    name = "swapper"
    victim: str = ""

    def load(self, model):
        model = onnx.load_from_string(model.SerializeToString())
        for node in model.graph.node:
            if node.op_type == self.victim:
                node.op_type = "Sin"
        session = onnxruntime.InferenceSession(model.SerializeToString())
        return lambda feed: session.run(None, feed)
"""


def plan(**given):
    return build_plan(with_defaults(given))


def script_status(project, *arguments):
    written = project.xpmatrix("repro", "out", *arguments)
    assert written.status == 0, written.err
    project.write("bug.py", written.out)
    finished = project.python("bug.py")
    assert not finished.status or "AssertionError" in finished.err, finished.err
    return finished.status


@pytest.mark.parametrize(
    ("settings", "arguments", "advice"),
    [
        ("", ("--option", "device"), "KEY=VALUE, not 'device'"),
        ("", ("--option", "devise=cpu"), "did you mean 'device'"),
        ("", ("--option", "threads=2"), "for numpy: unknown option 'threads'"),
        ("", ("--option", "device=gpu"), "a bad option for numpy: device=gpu"),
        ("", ("--skip-dtype", "unit16"), "did you mean 'uint16'"),
        ("", ("--skip-dtype", "float*"), "each chosen dtype is skipped"),
        ("backends.a = {device = 'cpu'}", (), "needs a base"),
        ("backends.'a/b' = {base = 'numpy'}", (), "letters, digits"),
        ("backends.onert = {base = 'numpy'}", (), "exists already"),
        ("backends.a = {base = 'numpy', device = [1]}", (), "a string or a number"),
        ("backends = {a = {base = 'b'}, b = {base = 'numpy'}}", (), "'b' cannot be a base"),
        ("backends.a = {base = 'numpy', threads = 2}", ("--backend", "a"), "for a: unknown option"),
    ],
)
def test_a_wrong_setting_exits_2_with_advice(project, capsys, settings, arguments, advice):
    project.write("pyproject.toml", f"[tool.xpmatrix]\n{settings}")
    assert main([*QUICK, "--backend", "numpy", *arguments]) == 2
    assert advice in capsys.readouterr().err
    assert not (project.root / "out").exists()


def test_the_command_line_overrides_a_named_backend_and_that_the_project(project):
    project.write(
        "pyproject.toml",
        """
        [tool.xpmatrix]
        options = {threads = 2, optimisation = "basic", library = "build"}
        [tool.xpmatrix.backends.plain]
        base = "NDONNX"
        threads = 3
        optimisation = "none"
        """,
    )
    made, build = plan(option=["Threads=4"]), {"library": str(project.root / "build")}
    assert made.base_of("plain") == "ndonnx"
    assert made.offered_to("plain") == {"threads": "4", "optimisation": "none", **build}
    assert made.offered_to("ndonnx") == {"threads": "4", "optimisation": "basic", **build}


def test_a_run_with_other_options_does_not_resume(project):
    given = [{}, {"option": ["threads=2"]}, {"option": ["threads=3"]}, {"skip_dtype": ["int8"]}]
    assert len({fingerprint(plan(**each), {}) for each in given * 2}) == len(given)


def test_skipped_dtypes_add_up_and_get_no_cell(project, monkeypatch):
    project.write("pyproject.toml", "[tool.xpmatrix]\nskip-dtype = 'uint8'")
    monkeypatch.setenv("ARRAY_API_TESTS_SKIP_DTYPES", "uint16,UINT32")
    assert plan(skip_dtype=["int8"]).skipped_dtypes == ("int8", "uint16", "uint32", "uint8")
    selection = ("--backend", "numpy", "--suite", "math", "--op", "add", "--dtype", "*int*")
    listed = project.xpmatrix("list", *selection, "--skip-dtype", "int8,int16,int32").out
    assert listed.split() == ["math/add/int64/numpy", "math/add/uint64/numpy"]


def test_a_named_backend_stands_beside_its_base_and_blames_its_compiler(project):
    project.write("compiler.py", COMPILER)
    project.write(
        "pyproject.toml",
        "[tool.xpmatrix.backends.half]\nbase = 'numpy'\ncompile = 'compiler:in_half'",
    )
    given = ("--option", "device=cpu", "--skip-dtype", "int8", "--jobs", 2)
    finished = project.xpmatrix(*QUICK, "--backend", "numpy,half", "--op", "negative", *given)
    assert finished.status == 0, finished.err
    found = read_results(project.root / "out")
    assert found.run.bases == {"half": "numpy"}
    assert found.run.skipped_dtypes == ["int8"]
    assert found.run.options == {
        "numpy": {"device": "cpu"},
        "half": {"device": "cpu", "compile": "compiler:in_half"},
    }
    cells = {each.backend: each for each in found.cells}
    assert (cells["numpy"].verdict, cells["half"].verdict.red) == ("pass", True)
    blamed = {(each.blame.party, each.blame.layer) for each in cells["half"].findings}
    assert blamed == {("compiler", "optimiser")}
    assert script_status(project, "math/negative/float32/half", "--bare") == 1
    assert script_status(project, "math/negative/float32/half") == 1
    project.write("compiler.py", "in_half = lambda function: function")
    assert script_status(project, "math/negative/float32/half") == 0


def test_a_named_backend_blames_its_base_for_a_fault_of_both(project):
    project.library("def negative(x):\n    return x")
    project.write("compiler.py", "same = lambda function: function")
    project.write(
        "pyproject.toml",
        "[tool.xpmatrix.backends.compiled]\nbase = 'mylib'\ncompile = 'compiler:same'",
    )
    project.xpmatrix(*QUICK, "--backend", "compiled", "--op", "negative")
    (cell,) = read_results(project.root / "out").cells
    assert {each.bug for each in cell.findings} == {"mylib-negative-value"}


def test_the_gate_names_skipped_dtypes(project):
    run = (*QUICK, "--backend", "numpy", "--op", "negative")
    project.xpmatrix(*run)
    project.xpmatrix("gate", "out", "--baseline", "base.json", "--update")
    assert "skipped" not in project.xpmatrix("gate", "out", "--baseline", "base.json").out
    project.xpmatrix(*run, "--skip-dtype", "int8")
    assert "all calls with int8" in project.xpmatrix("gate", "out", "--baseline", "base.json").out


def test_a_runtime_of_one_s_own_is_blamed_for_its_kernel(project):
    project.write("swapper.py", RUNTIME)
    project.write(
        "pyproject.toml",
        "[tool.xpmatrix.backends.mine]\nbase = 'ndonnx'\nruntime = 'swapper:Swapping'",
    )
    finished = project.xpmatrix(*QUICK, "--backend", "mine", "--op", "cos", "--option=victim=Cos")
    assert finished.status == 0, finished.err
    found = read_results(project.root / "out")
    assert found.run.runtimes["mine"].name == "swapper"
    blames = {(each.blame.party, each.blame.kernel) for each in found.cells[0].findings}
    assert blames == {("swapper", "Cos")}
    assert script_status(project, "math/cos/float32/mine") == 1
    assert script_status(project, "math/cos/float32/mine", "--bare") == 1
    project.write("swapper.py", RUNTIME.replace('"Sin"', '"Cos"'))
    assert project.python("bug.py").status == 0


def test_library_loads_all_of_onert_from_one_build(project):
    wheel, build = Path(importlib.util.find_spec("onert").origin).parent, project.root / "build"
    shutil.copytree(wheel, build)
    project.write(
        "mapped.py",
        """
        import json, sys
        import numpy as np
        from xpmatrix import call
        from xpmatrix.backends.registry import load_backend
        from xpmatrix.model.program import Program

        backend = load_backend("onert", {"library": sys.argv[1]})
        assert backend.execute(Program.of(call("negative", np.ones(1, "float32")))).value == -1
        import onert
        files = {line.split()[-1] for line in open("/proc/self/maps")}
        print(json.dumps([backend.versions()["onert"], sorted(files)]))
        """,
    )
    finished = project.python("mapped.py", build)
    assert finished.status == 0, finished.err
    version, files = json.loads(finished.out)
    own = {Path(file).name for file in files if Path(file).is_relative_to(build)}
    assert own >= {"libonert.so", "libonert_core.so", "libbackend_cpu.so", "libnnfw_api_pybind.so"}
    assert [file for file in files if Path(file).is_relative_to(wheel)] == []

    with next(build.rglob("libbackend_cpu.so")).open("ab") as file:
        file.write(b"rebuilt")
    chosen = ("--backend", "onert", "--suite", "dtypes", "--op", "onert.tensorinfo")
    project.xpmatrix(*QUICK, *chosen, "--option", "library=build")
    run = read_results(project.root / "out").run
    assert run.options == {"onert": {"library": str(build)}}
    rebuilt = run.versions["onert"]["onert"]
    assert rebuilt != version
    assert rebuilt.partition("+")[0] == version.partition("+")[0]
    script = project.xpmatrix("repro", "out", "dtypes/onert.tensorinfo/float32/onert", "--bare").out
    assert (str(build) in script, rebuilt in script, "metadata" in script) == (True, True, False)


def with_options(op="cos", **options):
    return results(cell(op=op), options={"lib": options} if options else {})


def test_merge_joins_only_runs_of_the_same_options(project):
    write_results(project.root / "a.json", with_options("cos", threads="2"))
    write_results(project.root / "b.json", with_options("sin", threads="2"))
    write_results(project.root / "c.json", with_options("tan"))
    assert project.xpmatrix("merge", "a.json", "b.json", "--output", "all.json").status == 0
    assert read_results(project.root / "all.json").run.options == {"lib": {"threads": "2"}}
    refused = project.xpmatrix("merge", "a.json", "c.json", "--output", "all.json")
    assert (refused.status, "options of lib" in refused.err) == (2, True)


def test_diff_and_gate_name_an_option_that_changed(project):
    write_results(project.root / "old.json", with_options(threads="2"))
    write_results(project.root / "new.json", with_options())
    change = "lib: threads is unset, was 2"
    assert change in project.xpmatrix("diff", "old.json", "new.json").out

    def gate(name, *more):
        return project.xpmatrix("gate", name, "--baseline", "base.json", *more).out

    gate("old.json", "--update")
    assert "option" not in gate("old.json")
    assert change in gate("new.json")
    gate("new.json", "--update")
    assert "options" not in json.loads((project.root / "base.json").read_text())


def release(options=None, **versions):
    return results(
        cell(backend="ndonnx"),
        versions={"ndonnx": {"ndonnx": "0.23", "onnxruntime": "1.2", "onnx": "1.0", **versions}},
        runtimes={"ndonnx": RuntimeInfo("onnxruntime", [])},
        options={"ndonnx": options or {}},
    )


@pytest.mark.parametrize(
    ("runs", "labels"),
    [
        (
            [release(brainunit="0.5.2"), release(onnxruntime="1.3", onnx="1.1")],
            ["ndonnx with onnxruntime 1.2", "ndonnx with onnxruntime 1.3"],
        ),
        (
            [release({"threads": "2", "optimisation": level}) for level in ("none", "all")],
            ["ndonnx with optimisation=none", "ndonnx with optimisation=all"],
        ),
        ([release(), release({"runtime": "openvino"})], ["ndonnx", "ndonnx with runtime=openvino"]),
        ([release(), release(ndonnx="0.24", onnx="1.1")], ["ndonnx 0.23", "ndonnx 0.24"]),
        ([release(), release(onnx="1.1")], ["ndonnx with onnx 1.0", "ndonnx with onnx 1.1"]),
        ([release(), release()], ["ndonnx (run 1)", "ndonnx (run 2)"]),
    ],
)
def test_columns_are_named_by_what_differs(runs, labels):
    assert [column.label for column in Survey(runs).columns] == labels
