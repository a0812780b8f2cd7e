"""Parts of a run that need no backend."""

import re
import sys
import tomllib
from pathlib import Path

from xpmatrix.session.options import build_plan, with_defaults
from xpmatrix.session.progress import progress


def test_a_resumed_run_counts_its_earlier_cells(capsys):
    with progress(3, 2, "cells") as advance:
        advance("math/tan", "2 red")
    assert capsys.readouterr().err == "3/3 cells, 2 red\n"


def test_a_terminal_gets_a_bar(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with progress(3, 1, "cells") as advance:
        advance("math/tan", "0 red")
    assert "math/tan" in capsys.readouterr().err


def test_the_lowest_constraints_are_the_declared_bounds():
    root = Path(__file__).parents[2]
    declared = tomllib.loads((root / "pyproject.toml").read_text())["project"]
    lines = [*declared["dependencies"], *declared["optional-dependencies"]["onert"]]
    bounds = {re.split("[,;]", line)[0].replace(">=", "==") for line in lines}
    assert bounds <= set((root / "constraints-lowest.txt").read_text().splitlines())


def test_an_interpreter_in_this_directory_is_not_looked_up_on_the_path(project, monkeypatch):
    for name in ("python", "bin/python"):
        project.write(name, "").chmod(0o755)
    monkeypatch.setenv("PATH", str(project.root / "bin"))
    assert build_plan({"python": "./python"}).python == str(project.root / "python")
    assert build_plan({"python": "python"}).python == str(project.root / "bin/python")


def test_options_override_the_environment_and_that_the_settings(project, monkeypatch):
    settings = 'backend = "a"\napi-version = "2022.12"\nseed = 5\ncases = 9\nbaseline = "known"'
    project.write("pyproject.toml", f"[tool.xpmatrix]\n{settings}")
    monkeypatch.setenv("ARRAY_API_TESTS_MODULE", "b")
    monkeypatch.setenv("ARRAY_API_TESTS_VERSION", "2023.12")
    given = {"backend": [], "api_version": "2024.12", "seed": 0, "cases": None, "baseline": ""}
    assert with_defaults(given) == given | {"backend": ["b"], "cases": 9, "root": str(project.root)}
