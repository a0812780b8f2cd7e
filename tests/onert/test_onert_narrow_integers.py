"""8-bit and 16-bit integers on the real runtime, which knows them only as quantized types."""

import numpy as np
import pytest

from xpmatrix.model import DType, call
from xpmatrix.model.program import Program


def computed(worker, *args):
    return worker.run(Program.of(call(*args))).value.tolist()


@pytest.mark.parametrize(
    ("op", "dtype", "x", "y", "right"),
    [
        ("add", "int8", [-21, 100], [-49, 27], [-70, 127]),
        ("subtract", "uint8", [255, 7], [1, 7], [254, 0]),
        ("multiply", "int8", [-64, 11], [2, -11], [-128, -121]),
        ("less", "uint8", [254, 3], [255, 3], [True, False]),
        ("bitwise_xor", "int16", [-32768, 12], [-1, 10], [32767, 6]),
        ("bitwise_left_shift", "int8", [-1, 3], [7, 2], [-128, 12]),
    ],
)
def test_arithmetic_is_exact(worker, op, dtype, x, y, right):
    assert computed(worker, op, np.array(x, dtype), np.array(y, dtype)) == right


def test_a_constant_has_a_scale_too(worker):
    assert computed(worker, "add", np.array([-21], "int8"), 5) == [-16]


@pytest.mark.parametrize("dtype", ["int8", "int16"])
def test_casts_keep_the_limits_and_truncate(worker, dtype):
    ends = [np.iinfo(dtype).min, np.iinfo(dtype).max]
    assert computed(worker, "astype", np.array(ends, dtype), DType("int64")) == ends
    floats = np.array([*ends, 1.7, -2.5], "float32")
    assert computed(worker, "astype", floats, DType(dtype)) == [*ends, 1, -2]


@pytest.mark.parametrize(
    ("op", "right"),
    [("sign", [1, 0, 1]), ("sort", [0, 7, 255]), ("argsort", [1, 2, 0])],
)
def test_a_cast_inside_a_lowering_leaves_uint8_fit_for_other_builtins(worker, op, right):
    assert computed(worker, op, np.array([255, 0, 7], "uint8")) == right


def test_a_promoted_uint8_operand_stays_fit_for_other_builtins(worker):
    doubled = call("add", x := np.array([100, 3], "uint8"), x)
    assert computed(worker, "add", doubled, np.array([1000, -7], "int32")) == [1200, -1]
