"""The whole promotion table, as `result_type` tells it and as an operator applies it."""

from collections.abc import Iterator

import numpy as np

from xpmatrix.dtypes._standard import ALL
from xpmatrix.inputs import Fill
from xpmatrix.model import TOGETHER, Array, Call, DType, arrays_in, call, dtype_info
from xpmatrix.ops import Case, Cost, Right, by_arguments, declare
from xpmatrix.oracle import Expectation, Form, Unspecified
from xpmatrix_suites.math.arrays.data_types import result_type
from xpmatrix_suites.math.arrays.rules import common_dtype

_SCALAR_KINDS = (True, 1, 1.5, 1j)


def _applied(*operands: Array | complex) -> Expectation:
    """Only the form of the result: the math suite judges its values."""
    arrays = arrays_in(operands)
    scalars = [operand for operand in operands if not isinstance(operand, np.ndarray)]
    dtype = common_dtype([array.dtype.name for array in arrays], scalars)
    form = Form(np.broadcast_shapes(*(array.shape for array in arrays)), dtype)
    widens = scalars and dtype != arrays[0].dtype.name
    return form.needing("2024.12" if widens else "")


_RIGHTS: dict[str, Right] = {"result_type": result_type, "__or__": _applied, "__mul__": _applied}
_reference = by_arguments(_RIGHTS)


def _cases(x: Array, named: DType | complex, *others: Array | complex) -> Iterator[Call]:
    """`named` is the other side for `result_type`, and each of `others` is it for an operator."""
    told = call("result_type", DType(x.dtype.name), named)
    yield told
    operator = "__or__" if x.dtype == bool else "__mul__"
    if isinstance(_reference(told), Unspecified):
        yield call(operator, x, others[0])
    else:
        pairs = [pair for other in others for pair in ((x, other), (other, x))]
        yield call(TOGETHER, *(call(operator, *pair) for pair in pairs))


def _sweep(fill: Fill) -> Iterator[Case]:
    dtype, info, x = fill.dtype, dtype_info(fill.dtype), np.ones(2, fill.dtype)
    for other in ALL:
        # A zero-dimensional array promotes like any other, however small its value.
        for asked in _cases(x, DType(other), np.ones(2, other), np.ones((), other)):
            cost = Cost.EXTRA if isinstance(_reference(asked), Unspecified) else Cost.BASIC
            yield Case(asked, "ordinary" if other == dtype else "promotion", cost)
    for scalar in _SCALAR_KINDS:
        # A scalar's value has no say in the dtype, as long as it fits.
        limits = (info.limits.min, info.limits.max) if info.integer else ()
        alike = limits if type(scalar) is int else ()
        yield from (Case(asked, "scalar") for asked in _cases(x, scalar, scalar, *alike))


OPS = (
    declare("promotion", _RIGHTS, sweep=_sweep, section="rules", shrinks=False, varies_all=False),
)
