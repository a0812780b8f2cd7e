"""The tracing array and namespace, short of running a model."""

import subprocess
import sys

import numpy as np
import pytest

from xpmatrix.backends.onert.array import Tracer, emit
from xpmatrix.backends.onert.errors import guarded
from xpmatrix.backends.onert.graph import Graph, Quantization, Tensor
from xpmatrix.backends.onert.interpreter import interpret, read
from xpmatrix.backends.onert.namespace import xp
from xpmatrix.backends.onert.writer import write
from xpmatrix.model.calls import call
from xpmatrix.model.errors import HarnessBug
from xpmatrix.model.outcome import HarnessError, Refusal
from xpmatrix.model.program import Program
from xpmatrix.model.traits import Opinion
from xpmatrix.worker.service import Execute, handle

MATRIX = np.float32([[1, 2, 3], [4, 5, 6]])


def traced(*shape):
    return Tracer(Tensor(shape, "float32"))


def test_numpy_cannot_compute_on_a_traced_array():
    x = traced(2)
    for escape in (np.asarray, np.sin, np.sum):
        with pytest.raises(TypeError):
            escape(x)
    with pytest.raises(ValueError, match="no value"):
        bool(traced())
    assert isinstance(np.float32([1, 2]) * x, Tracer)
    assert x.__array_namespace__() is xp


def test_the_model_does_not_depend_on_the_values_of_its_inputs(backend):
    models = {backend.build(Program.of(call("sort", x))).content for x in (MATRIX, -MATRIX)}
    assert len(models) == 1


def test_a_model_and_its_trace_give_the_result(backend):
    program = Program.of(call("linalg.slogdet", -2 * np.eye(3, dtype="f")))
    model = backend.build(program)
    result = model.result.unflatten(interpret(model.content, program.inputs))
    assert result.fields == ("sign", "logabsdet")
    np.testing.assert_allclose(result.values, (-1, np.log(8)), rtol=1e-6)


@pytest.mark.parametrize(
    ("refused", "stage", "reason"),
    [
        (call("nonzero", MATRIX), "lookup", "depends on the data"),
        (call("linalg.svd", MATRIX), "lookup", "converges"),
        (call("add", MATRIX, MATRIX.T), "call", "do not broadcast"),
        (call("sum", MATRIX, axis=2), "call", "out of range"),
        (call("sum", MATRIX, where=True), "call", "unexpected keyword"),
        (call("sin", "text"), "call", "expected a traced array"),
        (call("negative", np.zeros((1,) * 7, "f")), "build", "at most 6"),
    ],
)
def test_a_refusal_gives_its_reason(backend, refused, stage, reason):
    outcome = handle(backend, Execute(Program.of(refused)))
    assert isinstance(outcome, Refusal)
    assert outcome.stage == stage
    assert reason in outcome.message


@pytest.mark.parametrize(
    "mistake",
    [lambda x: x.shape[5], lambda x: x + traced(7), lambda x: xp.sum(x, axes=0)],
    ids=["python", "invalid-call", "signature"],
)
def test_a_mistake_in_a_lowering_is_no_refusal(backend, monkeypatch, mistake):
    monkeypatch.setattr(xp, "sin", guarded(mistake))
    assert isinstance(handle(backend, Execute(Program.of(call("sin", MATRIX)))), HarnessError)


def test_the_interpreter_rejects_a_wrongly_declared_shape():
    x = traced(2, 3)
    with pytest.raises(HarnessBug, match="declared"):
        interpret(write(Graph([x.tensor], [emit("NEG", [x], (3, 2)).tensor])), [MATRIX])


def test_the_schema_reads_back_what_was_written():
    x, parameters = traced(2, 3), Quantization((0.5, 2.0), (1, -3), axis=0)
    codes = emit("QUANTIZE", [xp.sum(x, axis=1)], (2,), "int8", quantization=parameters)
    model = write(Graph([x.tensor], [codes.tensor]))
    graph = read(model)
    assert model[4:8] == b"CIR0"
    assert [node.builtin for node in graph.nodes] == ["SUM", "RESHAPE", "QUANTIZE"]
    assert graph.nodes[0].options == {"keepDims": True}
    assert graph.outputs[0].quantization == parameters
    assert interpret(model, [MATRIX])[0].tolist() == [13, 5]


@pytest.mark.parametrize(
    ("routed", "route"),
    [
        (call("sum", MATRIX, axis=0), "native"),
        (call("add", np.int32([1]), np.int64([1])), "native"),
        (call("()", call("sin", MATRIX), call("cos", MATRIX)), "native"),
        (call("tan", MATRIX), "composed"),
    ],
)
def test_glue_does_not_make_a_route_composed(backend, routed, route):
    assert handle(backend, Execute(Program.of(routed), opinion=Opinion.REFERENCE)).route == route


@pytest.mark.parametrize("absent", ["onert", "circle_schema"])
def test_a_missing_package_is_named(absent):
    script = f"""
import sys
sys.modules[{absent!r}] = None
try:
    from xpmatrix.backends.onert import OnertBackend
    OnertBackend().take_options({{}})
except ModuleNotFoundError as error:
    print(error.name)
"""
    finished = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert finished.stdout.strip() == absent
