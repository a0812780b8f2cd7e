"""The calls that results and baselines hold."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as st_numpy

from xpmatrix.model import codec
from xpmatrix.model.call import DType, arrays_in, call
from xpmatrix.model.text import show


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
