"""A project's record may use each argument that `Op` had in 0.1.0."""

RECORDS = """
import numpy as np
from xpmatrix import Exactly, Op, call

OPS = [
    Op(
        "fabs",
        ("float64",),
        lambda made: Exactly(made.args[0]),
        lambda fill: [call("fabs", np.array([1.0, -2.0]))],
        None,
        "mine",
        "",
        lambda made: "own",
        shrink=lambda made, at: (),
        backends=("numpy",),
    )
]
"""


def test_a_record_names_its_check_and_its_backends(project):
    project.write("own_ops.py", RECORDS)
    project.write("pyproject.toml", '[tool.xpmatrix]\nrecords = "own_ops"\n')
    cells = ("--backend", "numpy,array_api_strict", "--suite", "math", "--op", "fabs")
    project.xpmatrix("run", *cells, "--profile", "quick")
    (cell,) = project.results().cells
    assert (cell.backend, cell.checks["own"]) == ("numpy", "wrong")
