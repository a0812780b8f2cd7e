import math
from fractions import Fraction

import numpy as np
import pytest

from xpmatrix.dtypes import QuantizedDType, quantize
from xpmatrix.inputs.fill import Fill
from xpmatrix.model.calls import call
from xpmatrix.model.dtype import storage_dtype
from xpmatrix.model.traits import Traits
from xpmatrix.oracle.quantization import GRIDS, TIE_RULES, Affine
from xpmatrix_suites.quantization import inputs, references


def by_fractions(value, scheme, rule):
    steps, grid = Fraction(value) / Fraction(scheme["scale"]), GRIDS[scheme["storage"]]
    away = math.floor(abs(steps) + Fraction(1, 2)) * (1 if steps > 0 else -1)
    code = (round(steps) if rule == "half_even" else away) + scheme["zero_point"]
    return min(max(code, grid.low), grid.high)


@pytest.mark.parametrize("rule", TIE_RULES)
@pytest.mark.parametrize("storage", ["int4", "uint8", "int16", "uint16"])
def test_codes_are_those_of_rational_arithmetic(storage, rule):
    fill = Fill(storage, 0, 1)
    for scheme in (inputs.per_tensor(storage, 0.25, 3), inputs.make_scheme(fill, offset=True)):
        for values in (inputs.near_ties, inputs.in_range, inputs.huge, inputs.zeros):
            x = values(fill, scheme, (300,)).astype("float64")
            exact = Affine(scheme, x.shape).codes(x, (rule,))[0]
            assert exact.tolist() == [by_fractions(value, scheme, rule) for value in x.tolist()]


@pytest.mark.parametrize("rule", TIE_RULES)
@pytest.mark.parametrize("storage", GRIDS)
def test_the_public_function_divides_in_float32(storage, rule):
    fill = Fill(storage, 0, 1)
    scheme = inputs.make_scheme(fill, offset=True)
    x = inputs.near_ties(fill, scheme, (2000,))
    _, in_float32 = Affine(scheme, x.shape).codes(x.astype("float64"), (rule,))
    codes = quantize(x, QuantizedDType(**scheme), rounding=rule)
    np.testing.assert_array_equal(codes.astype("float64"), in_float32)


@pytest.mark.parametrize("storage", ["float8_e4m3fn", "float8_e5m2"])
def test_the_float8_grids_are_those_of_ml_dtypes(storage):
    with np.errstate(invalid="ignore"):
        values = np.arange(256, dtype="uint8").view(storage_dtype(storage)).astype("float64")
    np.testing.assert_array_equal(GRIDS[storage].codes(), np.unique(values[np.isfinite(values)]))


@pytest.mark.parametrize(
    "change",
    [{"scale": 0.0}, {"scale": 0.1}, {"zero_point": 128}, {"scale": [1.0] * 3, "axis": 0}],
)
def test_an_invalid_scheme_is_rejected(change):
    with pytest.raises(ValueError, match=r"scale|zero point"):
        Affine(inputs.per_tensor("int8", 1) | change, (2,))


def test_a_long_chain_of_round_trips_gives_what_one_does():
    y, scheme = np.float32([0.3, -100, 1.9]), inputs.per_tensor("int8", 0.5)
    for _ in range(600):
        y = call(references.DEQUANTIZE, call(references.QUANTIZE, y, scheme), scheme)
    expectation = references.chained(y)
    assert not list(expectation.judge(np.float32([0.5, -64, 2]), Traits()))
    assert list(expectation.judge(np.float32([0.5, -64, 1.5]), Traits()))
