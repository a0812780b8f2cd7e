import ml_dtypes
import numpy as np
import pytest

from xpmatrix.model.dtype import dtype_info

KINDS = ("boolean", "text", "signed", "unsigned", "real_floating", "complex")


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("bool", "boolean"),
        ("<U3", "text"),
        ("int8", "signed"),
        ("int4", "signed"),
        ("uint64", "unsigned"),
        ("uint4", "unsigned"),
        ("float16", "real_floating"),
        ("bfloat16", "real_floating"),
        ("float8_e4m3fn", "real_floating"),
        ("longdouble", "real_floating"),
        ("complex64", "complex"),
        ("V4", None),
        ("object", None),
        ("datetime64[s]", None),
    ],
)
def test_a_dtype_is_of_one_kind(name, kind):
    assert [each for each in KINDS if getattr(dtype_info(name), each)] == [kind] * bool(kind)


def test_limits_are_those_of_the_format():
    assert float(dtype_info(np.zeros(1, ml_dtypes.bfloat16)).limits.eps) == 2**-7
    assert float(dtype_info("float16").limits.max) == 65504
    assert dtype_info("int4").limits.min == -8
