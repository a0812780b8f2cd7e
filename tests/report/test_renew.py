"""reports/renew, in a copy of the tree whose tox and xpmatrix only log their arguments."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BACKENDS = ("numpy", "ndonnx", "onert")


@pytest.fixture
def renew(tmp_path):
    (tmp_path / "reports").mkdir()
    script = shutil.copy(ROOT / "reports/renew", tmp_path / "reports")
    for name in ("toxw", *(f".tox/{backend}/bin/xpmatrix" for backend in BACKENDS)):
        tool = tmp_path / name
        tool.parent.mkdir(parents=True, exist_ok=True)
        tool.write_text('#!/bin/sh\necho "$@"\n')
        tool.chmod(0o755)
    return lambda *words: subprocess.run([script, *words], capture_output=True, text=True)


def test_every_table_comes_from_the_default_profile(renew):
    sources = [f"xpmatrix-results/default/{backend}" for backend in BACKENDS]
    commands = [line.split() for line in renew("tables").stdout.splitlines()]
    for backend in BACKENDS:
        sources += ["--baseline", f"reports/baselines/{backend}/"]
    assert all(words[:-4] == ["report", *sources] for words in commands)
    committed = {f"reports/{page.name}" for page in (ROOT / "reports").glob("*.md")}
    made_otherwise = {"reports/README.md", "reports/dtype-mapping.md"}
    written = {words[-1] for words in commands}
    assert written == committed - made_otherwise | {"reports/bugs.md", "reports/kernels.md"}


def test_the_whole_is_its_steps(renew):
    steps = [(s, p, b) for p in ("quick", "default") for b in BACKENDS for s in ("run", "accept")]
    assert renew().stdout == "".join(renew(*step).stdout for step in [*steps, ["tables"]])
    assert renew("accept", "quick").stdout.count("gate xpmatrix-results/quick/") == len(BACKENDS)


@pytest.mark.parametrize("words", [["run"], ["run", "numpy"], ["tables", "quick"], ["all"]])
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
