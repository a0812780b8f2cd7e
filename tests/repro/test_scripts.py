import ast

import msgspec
import pytest

from made_results import cell, finding
from xpmatrix.model import codec
from xpmatrix.model.calls import call
from xpmatrix.model.results import Example
from xpmatrix.model.wanted import Output, Wanted
from xpmatrix.repro import script_for

FAULTS = """
import ctypes
def sin(x):
    return ctypes.string_at(0) if x.size == 0 else np.sin(x)
def negative(x):
    return 0 - x
def exp(x):
    return np.exp(x) * x.dtype.type(1.00001)
def floor(x):
    return np.floor(x, out=x if x.ndim else None)
def tanh(x):
    return np.tanh(x).astype("float64")
def ceil(x):
    return np.ceil(x.ravel("K")).reshape(x.shape)
def sum(x, axis=None, dtype=None, keepdims=False):
    return np.sum(x, axis=axis, dtype=dtype)
def mean(x, axis=None):
    return np.mean(x, axis=axis)
def unique_counts(x):
    return tuple(np.unique_counts(x))
def unique_all(x):
    right = np.unique_all(x)
    return right._replace(counts=right.counts + 1)
"""


def test_a_script_of_each_kind_exits_1_until_the_fault_is_fixed(project):
    project.library(FAULTS)
    ops = [line.split()[1].split("(")[0] for line in FAULTS.splitlines() if line.startswith("def")]
    selection = ("--suite", "math", "--op", ",".join(ops), "--dtype", "float32")
    project.xpmatrix("run", "--backend", "mylib", *selection, "--profile", "quick")
    for found in project.results().cells:
        project.write(f"bug_{found.op}.py", script_for(found, found.findings[0]))
    assert {op: project.python(f"bug_{op}.py").status for op in ops} == dict.fromkeys(ops, 1)
    project.library()
    assert {op: project.python(f"bug_{op}.py").status for op in ops} == dict.fromkeys(ops, 0)


def stored(made, wanted=None, **more):
    example = Example(codec.encode(made), wanted=codec.encode(wanted or Wanted()))
    return finding(example=example, **more)


def test_a_message_stays_text():
    hostile = '"""\nimport os\r\x0c\u2028os.system("x") # coding: rot13 \\'
    found = stored(call("cos", hostile), Wanted(Output((hostile,)), hostile), message=hostile)
    tree = ast.parse(script_for(cell(found), msgspec.structs.replace(found, cause=hostile)))
    assert "os" not in {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


@pytest.mark.parametrize(
    ("found", "where"),
    [
        (stored(call("save", "file")), {}),
        (stored(call("save", "file")), {"op": "save"}),
        (stored(call("cos", call(".__class__", 1))), {}),
        (stored(call("cos", 1), Wanted(call("load", "file"), 1)), {}),
        (stored(call("cos", 1), Wanted(length="1 or exit()")), {}),
        (stored(call("cos", 1)), {"backend": "os; os.system('x'); import numpy"}),
    ],
)
def test_a_file_cannot_put_its_own_code_in_a_script(found, where):
    assert script_for(cell(found, **where), found) is None


def test_the_script_of_a_probe_that_crashes_exits_0_once_that_is_fixed(project):
    probed = call("surface:buffered", [1, 2], "int16")
    found = stored(probed, check="foreign", verdict="crash")
    project.write("bug.py", script_for(cell(found, op="asarray", backend="mylib"), found))
    project.library("import os\ndef asarray(*args, **kwargs):\n    os.abort()")
    assert "the child ended with status -6" in project.python("bug.py").err
    project.library()
    assert project.python("bug.py").status == 0
