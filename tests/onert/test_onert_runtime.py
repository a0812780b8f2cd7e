"""The real runtime: it agrees with the interpreter, and says why it refuses."""

import dataclasses
from pathlib import Path

import numpy as np
import pytest

from xpmatrix.backends.onert import runtime
from xpmatrix.backends.onert.array import Tracer, emit
from xpmatrix.backends.onert.errors import OnertError
from xpmatrix.backends.onert.graph import Graph, Quantization, Tensor
from xpmatrix.backends.onert.interpreter import interpret, read
from xpmatrix.backends.onert.kernels import KERNELS
from xpmatrix.backends.onert.writer import write
from xpmatrix.dtypes._table import NNFW
from xpmatrix.model.calls import DType, call
from xpmatrix.model.outcome import Answer, Named, Refusal
from xpmatrix.model.program import Program
from xpmatrix.model.traits import Opinion

X = np.float32([[0.3, 1.7, 2.2], [3.4, 0.9, 1.1]])
Y = np.float32([2.5, 0.9, -1.3])
SPD = np.float32([[1, 2, 0], [2, 9, 1], [0, 1, 3]])
N = np.int32([[5, -7, 11], [-2, 0, 9]])
MASK = X > 1

UNARY = "abs negative sqrt square exp log sin cos tanh floor round ceil trunc sign tan log1p expm1"
UNARY += " sinh cosh asinh atan isinf zeros_like ones_like matrix_transpose flip unstack tril"
UNARY += " sum prod mean max min var argmax argmin count_nonzero linalg.vector_norm linalg.qr"
BINARY = "add subtract multiply divide floor_divide remainder pow maximum minimum equal not_equal"
BINARY += " less less_equal greater greater_equal atan2 hypot logaddexp nextafter matmul isin"
BENIGN = [
    *(call(name, X) for name in UNARY.split()),
    *(call(name, X, Y) for name in BINARY.split()),
    *(call(f"logical_{name}", MASK, MASK[0]) for name in ("and", "or")),
    *(call(name, MASK, axis=0) for name in ("all", "any")),
    *(call(f"bitwise_{name}", N, 3) for name in ("and", "left_shift", "right_shift")),
    *(call(f"linalg.{name}", SPD) for name in ("inv", "det", "cholesky")),
    *(call(name, [X, X], axis=1) for name in ("concat", "stack")),
    call("logical_not", MASK),
    call("matmul", np.uint8([[1, 2, 3], [9, 0, 7]]), np.uint8([[4], [5], [6]])),
    call("__getitem__", np.uint8([[1, 2, 3], [9, 0, 7]]), (1, slice(1, None))),
    call("astype", X, DType("int32")),
    call("arange", 2, 11, 3),
    call("eye", 2, 3, k=1),
    call("broadcast_to", Y, (2, 3)),
    call("tile", X, (2, 1)),
    call("squeeze", call("expand_dims", X, 1), 1),
    call("cumulative_sum", X, axis=1),
    call("take_along_axis", X, np.int32([[2], [-3]])),
    call("__setitem__", X, (0, slice(1, None)), 4.0),
]


def arrays(value):
    value = value.values if isinstance(value, Named) else value
    return value if isinstance(value, tuple) else (value,)


@pytest.mark.parametrize("benign", BENIGN, ids=lambda benign: benign.op)
def test_the_interpreter_agrees_with_the_runtime(worker, benign):
    real, interpreted = (worker.run(Program.of(benign), "", o) for o in (None, Opinion.REFERENCE))
    assert isinstance(real, Answer), real
    for got, right in zip(arrays(real.value), arrays(interpreted.value), strict=True):
        np.testing.assert_allclose(got, right, rtol=1e-5, strict=True)


def test_those_calls_reach_the_interpreters_kernels(backend):
    graphs = (read(backend.build(Program.of(benign)).content) for benign in BENIGN)
    reached = {node.builtin for graph in graphs for node in graph.nodes}
    assert set(KERNELS) - reached == {"QUANTIZE", "DEQUANTIZE", "LOGISTIC", "PAD", "TOPK_V2"}


def test_sorting_agrees_where_the_wheel_has_the_kernel(worker):
    outcome = worker.run(Program.of(call("argsort", np.float32([2, 1, 2, 0]))))
    if isinstance(outcome, Refusal):
        assert "TopKV2" in outcome.message.replace("TOPK_V2", "TopKV2")
    else:
        assert outcome.value.tolist() == [3, 1, 0, 2]


def test_quantized_tensors_run_and_are_described(backend):
    x, parameters = Tracer(Tensor(Y.shape, "float32")), Quantization((0.25,), (128,))
    codes = emit("QUANTIZE", [x], x.shape, "uint8", quantization=parameters)
    squashed = emit("LOGISTIC", [emit("DEQUANTIZE", [codes], x.shape, "float32")], x.shape)
    model = write(Graph([x.tensor], [codes.tensor, squashed.tensor]))
    for outputs in (backend.runtime.run(model, [Y]), interpret(model, [Y])):
        assert outputs[0].tolist() == [138, 132, 123]
        np.testing.assert_allclose(outputs[1], 1 / (1 + np.exp([-2.5, -1, 1.25])), rtol=1e-5)
    info = backend.runtime.tensorinfo(model)[1][0]
    assert (info.type, info.shape) == (NNFW["quint8"][1], (3,))


def test_a_refusal_carries_the_runtimes_words_and_leaks_nothing(backend, capfd):
    inputs = [Y.astype("complex128")]
    model = backend.build(Program.of(call("negative", *inputs))).content
    descriptors = len(list(Path("/proc/self/fd").iterdir()))
    for _ in range(3):
        with pytest.raises(OnertError, match="COMPLEX128") as refusal:
            backend.runtime.run(model, inputs)
    assert refusal.value.stage == "load"
    assert len(list(Path("/proc/self/fd").iterdir())) == descriptors
    assert not capfd.readouterr().err


def test_a_write_past_an_output_shows_in_its_shape(backend, monkeypatch):
    """The runtime is told the true size of a buffer that we take to be an element shorter."""
    whole = runtime._Buffer.read
    monkeypatch.setattr(
        runtime._Buffer,
        "read",
        lambda buffer, info: whole(buffer, dataclasses.replace(info, shape=(1, 5))),
    )
    model, inputs = backend.build(Program.of(call("negative", X))).content, [X]
    assert backend.runtime.run(model, inputs)[0].tolist() == (-X).ravel().tolist()
