import json
from pathlib import Path

import pytest

from xpmatrix.cli import main
from xpmatrix.store.results import read_results

# Stands in for pytest-json-report too, and records what the suite was told.
CONFTEST = """
import json, os, pathlib

tests = []

def pytest_addoption(parser):
    parser.addoption("--json-report", action="store_true")
    for name in ("--json-report-file", "--skips-file", "--xfails-file", "--max-examples"):
        parser.addoption(name)

def pytest_runtest_logreport(report):
    if report.when == "call":
        tests.append({"nodeid": report.nodeid, "outcome": report.outcome})

def pytest_sessionfinish(session, exitstatus):
    option = session.config.getoption
    told = {key[16:]: v for key, v in os.environ.items() if key.startswith("ARRAY_API_TESTS_")}
    told["skips"] = option("--skips-file") and pathlib.Path(option("--skips-file")).read_text()
    told["examples"] = option("--max-examples")
    report = {"tests": tests, "exitcode": exitstatus, "environment": told}
    pathlib.Path(option("--json-report-file")).write_text(json.dumps(report))
"""
TESTS = """
import importlib, os

xp = importlib.import_module(os.environ["ARRAY_API_TESTS_MODULE"])

def test_sin():
    assert xp.sin(0.0) == 0

def test_cos():
    assert xp.cos(0.0) == 0
"""
LIBRARY = """
import numpy

def __getattr__(name):
    if name.startswith("complex"):
        raise AttributeError(name)
    return getattr(numpy, name)
"""


@pytest.fixture(autouse=True)
def checkout(project, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    files = {"conftest.py": CONFTEST, "array_api_tests/test_a.py": TESTS, "array-api/spec/a": ""}
    for name, text in files.items():
        Path("peer", name).parent.mkdir(parents=True, exist_ok=True)
        Path("peer", name).write_text(text)


def upstream(*options):
    return main(["upstream", "--checkout", "peer", "--out", "out", *options])


def told():
    return json.loads(Path("out/array-api-tests.json").read_text())["environment"]


def test_the_suite_is_run_and_told_about_the_backend(monkeypatch, capsys):
    Path("reallib.py").write_text(LIBRARY)
    Path("skips.txt").write_text("array_api_tests/test_gone.py\n", encoding="utf-8-sig")
    monkeypatch.setenv("ARRAY_API_TESTS_MODULE", "reallib")
    monkeypatch.setenv("ARRAY_API_TESTS_VERSION", "2023.12")
    monkeypatch.setenv("ARRAY_API_TESTS_SKIP_DTYPES", "uint64")
    assert upstream("--skips-file", "skips.txt", "--", "--max-examples", "3") == 0
    assert told() == {
        "MODULE": "reallib",
        "VERSION": "2023.12",
        "SKIP_DTYPES": "complex128,complex64,uint64",
        "skips": "array_api_tests/test_gone.py\n",
        "examples": "3",
    }
    assert {cell.address: cell.verdict for cell in read_results(Path("out")).cells} == {
        "upstream/cos/none/reallib": "wrong",
        "upstream/sin/none/reallib": "pass",
    }
    assert "test_gone.py matches no test" in capsys.readouterr().out


def test_a_path_narrows_the_run():
    assert upstream("--backend", "numpy", "--", "array_api_tests/test_a.py::test_sin") == 0
    assert [cell.op for cell in read_results(Path("out")).cells] == ["sin"]
    assert told()["MODULE"] == "numpy"


@pytest.mark.parametrize(
    ("gone", "advice"),
    [
        ("peer", "git clone"),
        ("peer/array_api_tests", "no directory array_api_tests"),
        ("peer/array-api/spec", "git submodule update --init"),
    ],
)
def test_a_missing_or_incomplete_checkout_exits_2(gone, advice, capsys):
    Path(gone).rename("elsewhere")
    assert upstream("--backend", "numpy") == 2
    assert advice in capsys.readouterr().err


@pytest.mark.parametrize(
    ("conftest", "advice"),
    [
        ("max(())", "another commit"),
        ("raise ModuleNotFoundError(\"No module named 'ndindex'\")", "pip install"),
        ("", "pip install"),
    ],
)
def test_a_checkout_that_cannot_start_exits_2(conftest, advice, capsys):
    Path("peer/conftest.py").write_text(conftest)
    assert upstream("--backend", "numpy") == 2
    assert advice in capsys.readouterr().err
    assert not Path("out/results.json").exists()


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (("--backend", "onert"), "xpmatrix run"),
        (("--backend", "numpy,ndonnx"), "one backend"),
        (("--backend", "no_such_library"), "no_such_library"),
        (("--backend", "numpy", "--skips-file", "absent.txt"), "absent.txt"),
        (("--backend", "numpy", "--", "--no-such-option"), "arguments after --"),
        (("--backend", "numpy", "--", "-k", "nothing"), "selected no test"),
    ],
)
def test_a_wrong_call_exits_2(options, complaint, capsys):
    assert upstream(*options) == 2
    assert complaint in capsys.readouterr().err


def test_a_death_names_its_test(capsys):
    Path("peer/array_api_tests/test_b.py").write_text("import os\ndef test_tan(): os._exit(7)")
    assert upstream("--backend", "numpy") == 3
    assert "in array_api_tests/test_b.py::test_tan" in capsys.readouterr().err
