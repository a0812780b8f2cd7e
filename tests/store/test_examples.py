"""The calls that results and baselines hold."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as st_numpy

from xpmatrix.model import codec
from xpmatrix.model.calls import DType, arrays_in, call, calls_in
from xpmatrix.model.text import show
from xpmatrix.store.strict_json import read_json


@given(
    st_numpy.arrays(
        st.sampled_from(["bool", "uint64", "float32", "complex128"]),
        st_numpy.array_shapes(min_dims=0, min_side=0),
    ),
    st.integers() | st.floats() | st.complex_numbers(),
)
def test_an_example_holds_its_inputs_bit_for_bit(array, scalar):
    original = call("f", array, (scalar, slice(None, -1), ..., [None]), dtype=DType("int8"))
    again = codec.decode(json.loads(json.dumps(codec.encode(original), allow_nan=False)))
    assert show(again) == show(original)
    assert arrays_in(again)[0].tobytes() == array.tobytes()


@pytest.mark.parametrize(
    "data",
    [
        {"array": "object", "shape": [1], "hex": "00" * 8},
        {"array": "int8", "shape": [10**12], "zlib": ""},
        {**codec.encode(np.zeros(999)), "shape": [3]},
        {"op": "cos(); import os", "args": [], "kwargs": {}},
        {"op": "cos", "args": [], "kwargs": {"a=1) or print(": 1}},
        {"wanted": {"code": "1"}},
    ],
)
def test_a_malformed_example_is_rejected(data):
    with pytest.raises(ValueError, match=r"."):
        codec.decode(data)


def test_a_numpy_scalar_is_stored_as_an_array():
    assert show(codec.decode(codec.encode(np.int8(3)))) == "int8(3)"


def stored(original):
    return json.loads(json.dumps(codec.encode(original)))


def repeated(step, times):
    y = np.float32([1, 2])
    for _ in range(times):
        y = step(y)
    return y


def test_a_small_tree_is_stored_and_shown_as_nested_calls():
    tree = call("add", call("abs", np.int8([1])), np.int8([1]))
    array = {"array": "int8", "shape": [1], "hex": "01"}
    inner = {"op": "abs", "args": [array], "kwargs": {}}
    assert stored(tree) == {"op": "add", "args": [inner, array], "kwargs": {}}
    assert show(tree) == "add(abs(int8([1])), int8([1]))"


def test_what_is_shared_stays_shared_and_gets_a_name():
    x = np.int8([1])
    y = call("abs", x)
    again = codec.decode(stored(call("clip", call("negative", y), min=[y], max=x)))
    assert again.args[0].args[0] is again.kwargs["min"][0]
    assert again.kwargs["min"][0].args[0] is again.kwargs["max"]
    assert show(again) == "x0 = int8([1]); y0 = abs(x0); clip(negative(y0), min=[y0], max=x0)"


@pytest.mark.parametrize("times", [16, 17, 1000])
@pytest.mark.parametrize("step", [lambda y: call("add", y, y), lambda y: call("concat", (y,))])
def test_a_long_program_fits_a_file_and_a_screen(step, times, tmp_path):
    original = repeated(step, times)
    (path := tmp_path / "example.json").write_text(json.dumps([[[[[[stored(original)]]]]]]))
    again = codec.decode(read_json(path)[0][0][0][0][0][0])
    assert len(calls_in(again)) == times
    assert stored(again) == stored(original)
    assert len(show(again)) < 1500


def node(*args):
    return {"op": "abs", "args": list(args), "kwargs": {}}


@pytest.mark.parametrize(
    "nodes",
    [
        [],
        [7],
        [node({"result": 0})],
        [node({"result": 1}), node({"input": 0})],
        [node({"input": 0}), node({"result": -1})],
        [node({"input": 0}), node({"result": False})],
        [node({"input": 0}), node({"result": "0"})],
        [node({"input": 1})],
        [node({"input": -1})],
        [node(node({"input": 0}))],
    ],
)
def test_a_malformed_graph_is_rejected(nodes):
    with pytest.raises(ValueError, match=r"."):
        codec.decode({"inputs": [codec.encode(np.ones(1))], "nodes": nodes})


@pytest.mark.parametrize(
    "data",
    [
        node({"result": 0}),
        node({"input": 0}),
        {"wanted": {"of": {"result": 0}}},
        {"inputs": [1], "nodes": [node({"input": 0})]},
    ],
)
def test_a_reference_to_nothing_is_rejected(data):
    with pytest.raises(ValueError, match=r"input|result"):
        codec.decode(data)
