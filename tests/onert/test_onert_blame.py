"""Whose fault a wrong result is. Faults are planted, so that no test needs a faulty wheel."""

import numpy as np
import pytest

from benchmarks.planted.effects import WrongKernel, reversed_order
from benchmarks.planted.runtimes import WrongCircleKernel
from support import judge, record
from xpmatrix.backends.experiments import dissect
from xpmatrix.backends.onert import OnertBackend
from xpmatrix.backends.onert.interpreter import evaluate, known_values, read
from xpmatrix.backends.onert.lowerings.elementwise import exp
from xpmatrix.backends.onert.namespace import xp
from xpmatrix.backends.onert.runtime import CircleRuntime, filler_like
from xpmatrix.engine.cell import Address
from xpmatrix.engine.plan import Plan
from xpmatrix.engine.pool import run_cell
from xpmatrix.engine.transport import Transport
from xpmatrix.model import call
from xpmatrix.model.program import Program


class Planted(CircleRuntime):
    """A runtime whose kernels are right, but for what a function does to a builtin's output."""

    name = "onert"

    def __init__(self, **faults):
        self.faults = faults

    def run(self, model, inputs):
        graph = read(model)
        values = known_values(graph, inputs)
        for node in graph.nodes:
            spoil = self.faults.get(node.builtin, lambda output: output)
            outputs = (np.asarray(spoil(output)) for output in evaluate(node, values))
            values.update(zip(node.outputs, outputs, strict=True))
        return [values[tensor] for tensor in graph.outputs]


def cell_of(op, **faults):
    backend = OnertBackend()
    backend.runtime = Planted(**faults)
    return judge(op, "float32", backend)


def causes(cell):
    return {finding.cause for finding in cell.findings}


def test_a_wrong_builtin_inside_a_recipe_is_named():
    cell = cell_of("cosh", EXP=lambda y: y * np.float32(0.999))
    assert cell.checks["ordinary"] == "inexact"
    assert causes(cell) == {"onert's EXP gives wrong values, also when it runs alone"}
    blamed = {(f.blame.party, f.blame.layer, f.blame.kernel) for f in cell.findings}
    assert blamed == {("onert", "kernel", "EXP")}


def test_a_wrong_builtin_whose_result_is_not_used_is_passed_over():
    cell = cell_of("log1p", LOG=lambda y: y * np.float32(1.5), DIV=lambda y: np.nan_to_num(y))
    assert causes(cell) == {"onert's LOG gives wrong values, also when it runs alone"}


def test_a_lawful_error_that_a_recipe_magnifies_is_not_charged(monkeypatch):
    monkeypatch.setattr(xp, "expm1", lambda x: exp(x) - 1)
    cell = cell_of("expm1", EXP=lambda y: np.nextafter(y, y * 2))
    assert cell.verdict == "partial"
    assert causes(cell) == {"a limit of how xpmatrix composes this op from builtins, not of onert"}
    assert {(f.blame.party, f.blame.layer) for f in cell.findings} == {("xpmatrix", "frontend")}


def test_a_builtin_at_the_edge_of_its_budget_is_not_charged_for_a_sound_recipe():
    def four_ulps_off(y):
        return np.where(np.isfinite(y) & (y != 0), y + 4 * np.spacing(y), y)

    cell = cell_of("log10", LOG=four_ulps_off)
    assert cell.verdict == "partial"


@pytest.mark.parametrize(
    ("op", "builtin"), [("equal", "EQUAL"), ("isinf", "EQUAL"), ("expm1", "LESS"), ("sin", "SIN")]
)
def test_an_unwritten_output_is_always_a_wrong_value(op, builtin):
    cell = cell_of(op, **{builtin: filler_like})
    assert {(finding.verdict, finding.kind) for finding in cell.findings} == {("wrong", "value")}
    assert causes(cell) == {
        f"onert's {builtin} leaves part of its output unwritten, so the result is garbage"
    }


def test_builtins_that_clamp_infinity_share_one_bug():
    def clamped(y):
        return np.clip(y, np.finfo(y.dtype).min, np.finfo(y.dtype).max)

    cells = [cell_of("add", ADD=clamped), cell_of("divide", DIV=clamped)]
    assert [{f.bug for f in cell.findings if f.verdict.red} for cell in cells] == [
        {"onert-elementwise-clamps-infinity"}
    ] * 2


def test_a_real_crash_is_traced_to_its_builtin(worker):
    address = Address("math", record("math", "remainder"), "int64", "onert")
    cell = run_cell(address, worker, Transport(worker), Plan(profile="quick"))
    crashes = [finding for finding in cell.findings if finding.verdict == "crash"]
    if not crashes:
        pytest.skip("this wheel survives an integer division by zero")
    assert "onert-floor-mod-crash" in {finding.bug for finding in crashes}
    assert {(f.blame.party, f.blame.kernel, f.bare_model.format) for f in crashes} == {
        ("onert", "FLOOR_MOD", "circle")
    }


def test_a_kernel_is_suspected_of_what_its_symptoms_do_together():
    wrong = WrongCircleKernel(kernel=WrongKernel("CONCATENATION", reversed_order))
    backend = OnertBackend().on(wrong)
    # The second of two joins is wrong in a zero's sign alone, and only after a wrong first.
    program = Program.of(call("cumulative_prod", np.float32([-2, 1, 0])))
    suspects = dissect(backend, program, "", False, None).suspects
    spoilt = backend.execute(program, "").value.tobytes()
    assert {s.kernel for s in suspects if s.answer.value.tobytes() == spoilt} == {"CONCATENATION"}
