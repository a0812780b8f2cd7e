"""The commands that 0.1.0 had still start, in both spellings."""

import runpy
import sys

import pytest

RELEASED = ("speed", "scale", "mutation", "lawful", "seeds", "peer", "releases", "scripts")


@pytest.mark.parametrize("name", RELEASED)
@pytest.mark.parametrize("spelling", ["benchmarks {}", "benchmarks.{}"])
def test_a_benchmark_starts(monkeypatch, capsys, spelling, name):
    module, *arguments = spelling.format(name).split()
    monkeypatch.setattr(sys, "argv", [module, *arguments, "--help"])
    # runpy warns of a module that another test has imported.
    monkeypatch.delitem(sys.modules, f"benchmarks.{name}", raising=False)
    with pytest.raises(SystemExit) as ended:
        runpy.run_module(module, run_name="__main__")
    assert ended.value.code == 0
    assert capsys.readouterr().out.startswith("usage:")
