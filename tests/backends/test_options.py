"""Each option reaches the library that it is meant for, or is refused with a reason."""

import re
import sys
import types

import array_api_strict
import numpy as np
import pytest

from support import namespace
from xpmatrix import Backend, call
from xpmatrix.backends.eager import find_device, split
from xpmatrix.backends.options import BadOption
from xpmatrix.backends.registry import load_backend
from xpmatrix.model.program import Program

X = np.array([1.0, 2.0, 3.0, 4.0, 5.0], "float32")


def answer(backend, op, *args):
    return backend.execute(Program.of(call(op, *args))).value


@pytest.mark.parametrize(
    ("backend", "key", "value", "reason"),
    [
        ("ndonnx", "optimisation", "most", "none, basic, extended, all"),
        ("ndonnx", "threads", "0", "a whole number from 1"),
        ("ndonnx", "threads", "two", "a whole number from 1"),
        ("ndonnx", "provider", "abacus", "no provider 'abacus'; it has"),
        ("ndonnx", "runtime", "abacus", "onnxruntime, openvino or MODULE:CLASS"),
        ("ndonnx", "runtime", "json:JSONDecoder", "no subclass of xpmatrix.Runtime"),
        ("ndonnx", "runtime", "absent_library:Runtime", "No module named 'absent_library'"),
        ("onert", "kernels", "abacus", "cpu, ruy"),
        ("onert", "library", "/no/such/build", "takes a folder"),
        ("numpy", "device", "gpu", "device=gpu does not work"),
        ("array_api_strict", "device", "gpu", "device1"),
        ("numpy", "compile", "jit", "takes MODULE:NAME"),
        ("numpy", "compile", "json:jit", "has no attribute 'jit'"),
        ("numpy", "compile", "builtins:len", "compile=builtins:len does not work"),
    ],
)
def test_a_bad_value_is_refused_with_its_reason(backend, key, value, reason):
    with pytest.raises(BadOption, match=re.escape(reason)):
        load_backend(backend, {key: value})


def test_a_backend_takes_only_the_keys_that_it_knows():
    offered = {"threads": "2", "device": "cpu", "chunks": "2"}
    assert load_backend("numpy", offered).taken_options == {"device": "cpu"}
    assert load_backend("ndonnx", offered).taken_options == {"threads": "2"}
    assert load_backend("ndonnx-constant", offered).taken_options == {}


def test_options_reach_onnxruntime_s_session(monkeypatch):
    import onnxruntime

    backend = load_backend("ndonnx", {"optimisation": "Basic", "threads": "2", "provider": "cpu"})
    sessions, real = [], onnxruntime.InferenceSession

    def watched(*args, **keywords):
        sessions.append(real(*args, **keywords))
        return sessions[-1]

    monkeypatch.setattr(onnxruntime, "InferenceSession", watched)
    np.testing.assert_array_equal(answer(backend, "negative", X), -X)
    options = sessions[-1].get_session_options()
    assert options.graph_optimization_level == onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    assert options.intra_op_num_threads == 2
    assert (
        sessions[-1].get_providers()
        == [backend.taken_options["provider"]]
        == ["CPUExecutionProvider"]
    )


def test_inputs_and_new_arrays_lie_on_the_device():
    seen = []

    def watched(function):
        def run(*args, **keywords):
            result = function(*args, **keywords)
            seen.append(result.device)
            return result

        return run

    xp = array_api_strict
    backend = Backend(namespace(xp, negative=watched(xp.negative), ones=watched(xp.ones)))
    backend.take_options({"device": "device1"})
    np.testing.assert_array_equal(answer(backend, "negative", X), -X)
    np.testing.assert_array_equal(answer(backend, "ones", 2), [1, 1])
    assert seen == [xp.Device("device1")] * 2


@pytest.mark.parametrize(
    ("name", "found"), [("gpu", "gpu:0"), ("GPU:1", "gpu:1"), ("cpu", "cpu:0"), ("tpu", "tpu")]
)
def test_a_device_is_found_by_its_name_or_its_kind(name, found):
    info = types.SimpleNamespace(devices=lambda: [None, "cpu:0", "gpu:0", "gpu:1"])
    assert find_device(types.SimpleNamespace(__array_namespace_info__=lambda: info), name) == found


def test_an_op_runs_inside_the_compiled_function(monkeypatch):
    def doubling(function):
        return lambda *inputs: function(*(2 * x for x in inputs))

    monkeypatch.setitem(sys.modules, "compilers", types.SimpleNamespace(doubling=doubling))
    backend = load_backend("numpy", {"compile": "compilers:doubling"})
    np.testing.assert_array_equal(answer(backend, "square", X), 4 * X**2)


class Chunked(np.ndarray):
    side = 0

    def rechunk(self, side):
        other = self.view(Chunked)
        other.side = side
        return other


def test_inputs_are_split_into_chunks():
    def asarray(*args, **keywords):
        return np.asarray(*args, **keywords).view(Chunked)

    backend = Backend(namespace(asarray=asarray, max=lambda x: np.asarray(x[: x.side]).max()))
    assert "chunks" in backend.option_keys({"chunks": "2"})
    backend.take_options({"chunks": "2"})
    assert answer(backend, "max", X) == 2
    assert split(asarray(np.zeros((64, 64))), 2).side == 16
