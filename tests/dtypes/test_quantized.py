import dataclasses
import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xpmatrix.dtypes import ConversionError, QuantizedDType, dequantize, join, quantize, split
from xpmatrix.dtypes._quantized import STORAGES, has_zero_point

brief = settings(max_examples=40)
scales = st.floats(2.0**-60, 2.0**60)
storages = st.sampled_from(list(STORAGES))


@st.composite
def quantized_dtypes(draw):
    storage = draw(storages)
    points = st.integers(*STORAGES[storage]) if has_zero_point(storage) else st.just(0)
    zero_point, row = draw(st.just(0) | points), draw(st.lists(scales, min_size=1, max_size=3))
    forms = [(row[0], None, None), (row, 0, None), (row, -1, None), ([row, row], 1, 4)]
    scale, axis, block_size = draw(st.sampled_from(forms))
    return QuantizedDType(storage, scale, zero_point, axis, block_size)


@brief
@given(quantized_dtypes())
def test_join_undoes_split(dtype):
    held = []
    for system in ("numpy", "onnx", "array_api", "circle", "nnfw"):
        try:
            tag, parameters = split(dtype, system)
        except ConversionError:
            continue
        held.append(system)
        assert {join(tag, system, **parameters), pickle.loads(pickle.dumps(dtype))} == {dtype}
    assert held[:2] == ["numpy", "onnx"]


@pytest.mark.parametrize(
    ("dtype", "system", "says"),
    [
        (QuantizedDType("int16", 1, 5), "nnfw", "zero point 5"),
        (QuantizedDType("uint16", 1), "nnfw", "no quantized uint16"),
        (QuantizedDType("int8", [1, 2], axis=0), "nnfw", "one scale"),
        (QuantizedDType("int8", [1, 2], axis=0, block_size=2), "circle", "no blocks"),
        (QuantizedDType("int8", [1, 2], axis=-1), "circle", "no axis -1"),
    ],
)
def test_split_loses_nothing(dtype, system, says):
    with pytest.raises(ConversionError, match=says):
        split(dtype, system)


def test_plain_uint8_takes_no_scale_where_there_is_a_quantized_one():
    with pytest.raises(ConversionError, match="no quantized codes"):
        join("UINT8", "nnfw", scale=1)


def test_it_is_immutable():
    with pytest.raises(dataclasses.FrozenInstanceError):
        QuantizedDType("int8", 1).scale = 2


@brief
@given(storages, st.floats(max_value=0) | st.sampled_from([math.nan, math.inf, 1e-50, 1e50]))
def test_a_bad_scale_is_refused(storage, scale):
    with pytest.raises(ValueError, match="scale must be positive and finite"):
        QuantizedDType(storage, [1, scale], axis=0)


@brief
@given(storages, st.integers(1, 2**80), st.booleans())
def test_a_zero_point_out_of_range_is_refused(storage, excess, above):
    low, high = STORAGES[storage]
    with pytest.raises(ValueError, match=f"zero point of {storage} must be"):
        QuantizedDType(storage, 1, high + excess if above else low - excess)


@brief
@given(st.integers(1, 5), st.integers(1, 5))
def test_a_wrong_length_is_refused(length, more):
    with pytest.raises(ValueError, match="zero_point has shape"):
        QuantizedDType("int8", [1] * length, [0] * (length + more), axis=0)
    for block_size in (None, 1):
        dtype = QuantizedDType("int8", [1] * length, axis=0, block_size=block_size)
        with pytest.raises(ValueError, match="needs scales of shape"):
            quantize(np.ones(length + more), dtype)


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (("float32", 1), "storage must be"),
        (("int8", "1"), "real numbers"),
        (("int8", None), "real numbers"),
        (("int8", [], 0, 0), "empty"),
        (("int8", [[1], [1, 2]], 0, 0, 2), "differ in length"),
        (("int8", 1, 0.5), "an integer"),
        (("float8_e5m2", 1, 1), "must be 0"),
        (("int8", [1, 2]), "needs an axis"),
        (("int8", 1, 0, 0), "1 dimension"),
        (("int8", [1], 0, 0.0), "axis must be an integer"),
        (("int8", [1], 0, 0, 0), "block_size must be positive"),
        (("int8", [1], 0, 1, 2), "no axis 1"),
    ],
)
def test_other_bad_parameters_are_named(arguments, says):
    with pytest.raises((TypeError, ValueError), match=says):
        QuantizedDType(*arguments)


def test_bad_inputs_are_named():
    dtype = QuantizedDType("int8", 1)
    with pytest.raises(ValueError, match="nan"):
        quantize([math.nan], dtype)
    with pytest.raises(ValueError, match="rounding must be"):
        quantize([1], dtype, rounding="up")
    with pytest.raises(TypeError, match="array of int8"):
        dequantize(np.uint8([200]), dtype)


def test_float64_is_not_rounded_to_a_tie_first():
    assert quantize(2.5 + 1e-12, QuantizedDType("int8", 1)) == 3
    assert quantize(1.0625 + 1e-12, QuantizedDType("float8_e4m3fn", 1)) == 1.125
