"""A subclass of a built-in backend, under another name, is judged as its base is."""

import pytest

ADAPTERS = """
import numpy as np

import xpmatrix
from xpmatrix.backends.ndonnx import ConstantBackend, GraphBackend
from xpmatrix.backends.onert import OnertBackend


class Eager(xpmatrix.Backend):
    def __init__(self):
        super().__init__(np)


class Graph(GraphBackend):
    pass


class Constant(ConstantBackend):
    pass


class Circle(OnertBackend):
    pass
"""
SUBCLASSES = {"numpy": "Eager", "ndonnx": "Graph", "ndonnx-constant": "Constant", "onert": "Circle"}
OPS = "std,max,quantize,transfer*,mapping.*,onert.tensorinfo,claim.symbolic"
each_backend = pytest.mark.parametrize(("base", "name"), SUBCLASSES.items())


@each_backend
def test_it_has_the_same_cells(project, base, name):
    project.write("mine.py", ADAPTERS)
    theirs, ours = (
        project.python("-m", "xpmatrix", "list", "--backend", backend).out.split()
        for backend in (base, f"mine:{name}")
    )
    assert len(theirs) > 3000
    assert [cell.replace(f"/mine:{name}", f"/{base}") for cell in ours] == theirs


@each_backend
def test_it_has_the_same_findings_and_scripts_that_show_them(project, base, name):
    project.write("mine.py", ADAPTERS)
    selection = ("--backend", f"{base},mine:{name}", "--op", OPS)
    run = project.xpmatrix("run", *selection, "--dtype", "float32,none", "--profile", "quick")
    assert run.status == 0
    cells = project.results().cells
    theirs, ours = ([cell for cell in cells if (cell.backend == base) == own] for own in (1, 0))
    assert list(map(judgement, ours)) == list(map(judgement, theirs))

    red = {cell.suite: cell for cell in ours if cell.verdict.red}
    assert red
    for cell in red.values():
        script = project.xpmatrix("repro", "xpmatrix-results", cell.address).out
        ended = project.python("-c", script)
        assert ended.status == 1
        assert any(sign in ended.err for sign in ("AssertionError", "no error", "child ended"))


def judgement(cell):
    findings = [(f.key, f.example.call, f.blame and f.blame.layer) for f in cell.findings]
    return cell.suite, cell.op, cell.dtype, cell.verdict, cell.checks, cell.route, findings


OWN_NAMES = """
import array_api_strict as xp
import numpy as np

import xpmatrix


class Adapter(xpmatrix.Backend):
    def __init__(self):
        super().__init__(xp)
        self._device = self._host = self._compiler = self.constant = xp.Device("device1")
        self.options = {"device": self._device}

    def configure(self):
        raise AssertionError("only its author calls this")

    _enter = _leave = _evaluate = configure

    def from_numpy(self, array):
        return xp.asarray(array, device=self.options["device"])

    def to_numpy(self, array):
        return np.from_dlpack(array.to_device(xp.Device("CPU_DEVICE")))
"""


def test_an_adapter_s_own_names_are_left_alone(project):
    project.write("mine.py", OWN_NAMES)
    cells = ("--suite", "math,programs", "--op", "cos,constants", "--dtype", "float32")
    project.xpmatrix("run", "--backend", "mine:Adapter", "--profile", "quick", *cells)
    assert [cell.verdict for cell in project.results().cells] == ["pass", "pass"]
