"""The seeds benchmark on a library with a fault that only a random case can reach."""

import subprocess
import sys
from pathlib import Path

import pytest

RECORD = """
import numpy as np
from xpmatrix import Exactly, Op, call

OPS = [
    Op(
        "fabs",
        ("float64",),
        lambda made: Exactly(made.args[0]),
        lambda fill: [call("fabs", np.array({fixed}))],
        lambda draw: call("fabs", np.array([-2.0 if draw.integer(0, 1) else 2.0])),
    )
]
"""


@pytest.mark.parametrize(("fixed", "steady"), [([1.0], 0), ([-1.0], 1)])
def test_a_finding_that_the_sweep_lacks_follows_the_seed(tmp_path, fixed, steady):
    (tmp_path / "own_ops.py").write_text(RECORD.format(fixed=fixed))
    (tmp_path / "pyproject.toml").write_text('[tool.xpmatrix]\nrecords = "own_ops"\n')
    (tmp_path / "benchmarks").symlink_to(Path(__file__).parents[2] / "benchmarks")
    options = "--backend numpy --suite math --op fabs --profile quick --jobs 1"
    command = [sys.executable, "-m", "benchmarks", "seeds", *options.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert f"{steady} cells kept their verdict\n{steady} cells kept every finding" in done.stdout
