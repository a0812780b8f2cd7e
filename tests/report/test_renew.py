"""reports/renew, in a copy of the tree whose tox and xpmatrix only log their arguments."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from xpmatrix.engine.suites import load_suite

ROOT = Path(__file__).parents[2]
BACKENDS = ("numpy", "ndonnx", "onert")
TOOL = """#!/bin/sh
echo "$@"
case "$*" in *--notest*) exit "${INSTALL_STATUS-0}" ;; *--profile*) exit "${RUN_STATUS-0}" ;; esac
"""


@pytest.fixture
def renew(tmp_path):
    (tmp_path / "reports").mkdir()
    script = shutil.copy(ROOT / "reports/renew", tmp_path / "reports")
    for name in ("toxw", *(f".tox/{env}/bin/xpmatrix" for env in (*BACKENDS, "bench"))):
        tool = tmp_path / name
        tool.parent.mkdir(parents=True, exist_ok=True)
        tool.write_text(TOOL)
        tool.chmod(0o755)
    return lambda *words: subprocess.run([script, *words], capture_output=True, text=True)


def test_every_table_but_that_of_units_comes_from_the_default_profile(renew):
    sources = [f"xpmatrix-results/default/{backend}" for backend in BACKENDS]
    accuracy, units, *commands = [line.split() for line in renew("tables").stdout.splitlines()]
    assert accuracy == ["report", *sources, "--view", "accuracy", "--output", "reports/accuracy.md"]
    for backend in BACKENDS:
        sources += ["--baseline", f"reports/baselines/{backend}/"]
    assert all(words[:-4] == ["report", *sources] for words in commands)
    assert units[1] == renew("run", "units").stdout.split()[-1]
    committed = {f"reports/{page.name}" for page in (ROOT / "reports").glob("*.md")}
    made_otherwise = {"reports/README.md", "reports/dtype-mapping.md"}
    written = {words[-1] for words in (accuracy, units, *commands)}
    assert written == committed - made_otherwise


def test_the_exhaustive_run_feeds_the_accuracy_table_alone(renew, tmp_path):
    words = renew("run", "exhaustive").stdout.splitlines()[-1].split()
    assert words[:5] == ["run", "--backend", ",".join(BACKENDS), "--profile", "exhaustive"]
    ops = words[words.index("--op") + 1].split(",")
    assert set(ops) < {op.name for op in load_suite("math").ops}
    assert " --op cos,tan " in renew("run", "exhaustive", "cos,tan").stdout
    (tmp_path / words[-1]).mkdir(parents=True)
    (tmp_path / words[-1] / "results.json").touch()
    [line] = [line for line in renew("tables").stdout.splitlines() if words[-1] in line]
    assert line.endswith("reports/accuracy.md")


@pytest.mark.parametrize(
    ("known", "failure", "status"),
    [
        (True, ("RUN_STATUS", "1"), 0),
        (True, ("RUN_STATUS", "2"), 2),
        (True, ("RUN_STATUS", "3"), 3),
        (True, ("INSTALL_STATUS", "1"), 1),
        (False, ("RUN_STATUS", "1"), 1),
    ],
)
def test_only_a_failed_gate_lets_a_run_go_on(renew, tmp_path, monkeypatch, known, failure, status):
    baseline = Path("reports/baselines/numpy/quick.json")
    if known:
        (tmp_path / baseline).parent.mkdir(parents=True)
        (tmp_path / baseline).touch()
    assert (f"--baseline {baseline} " in renew("run", "quick", "numpy").stdout) == known
    monkeypatch.setenv(*failure)
    done = renew("run", "quick", "numpy", "numpy")
    assert (done.returncode, done.stdout.count("--notest")) == (status, 1 if status else 2)


def test_the_whole_is_its_steps(renew):
    steps = [(s, p, b) for p in ("quick", "default") for b in BACKENDS for s in ("run", "accept")]
    assert renew().stdout == "".join(
        renew(*step).stdout for step in [*steps, ["run", "units"], ["tables"]]
    )
    assert renew("accept", "quick").stdout.count("gate xpmatrix-results/quick/") == len(BACKENDS)


@pytest.mark.parametrize(
    "words",
    [
        ["run"],
        ["run", "numpy"],
        ["tables", "quick"],
        ["all"],
        ["accept", "exhaustive"],
        ["run", "exhaustive", "cos", "tan"],
    ],
)
def test_other_words_get_the_usage(renew, words):
    done = renew(*words)
    assert (done.returncode, done.stdout, done.stderr[:6]) == (2, "", "usage:")


@pytest.mark.parametrize("profile", ["quick", "default"])
@pytest.mark.parametrize("backend", BACKENDS)
def test_each_bug_of_a_committed_baseline_has_its_reason(backend, profile):
    path = ROOT / f"reports/baselines/{backend}/{profile}.json"
    bugs = json.loads(path.read_bytes())["bugs"]
    assert bugs
    assert [bug["id"] for bug in bugs if not bug.get("reason")] == []
