"""Checking the arguments of a lowering, as the standard asks."""

import operator
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from xpmatrix.backends.onert.array import DataType, Tracer
from xpmatrix.backends.onert.errors import InvalidIndex, InvalidType, InvalidValue
from xpmatrix.dtypes import _standard as standard
from xpmatrix.dtypes._standard import FLOATING
from xpmatrix.model import Shape
from .glue import COMPLEX, FLOAT, INT, cast, constant

Operand: TypeAlias = Tracer | complex
Axes: TypeAlias = int | Sequence[int] | None

_SCALARS = {bool: "bool", int: INT, float: FLOAT, complex: COMPLEX}


def array(x: Any, among: Sequence[str] = (), min_rank: int = 0) -> Tracer:
    """`x`, if it is an array of one of these dtypes."""
    if isinstance(x, np.ndarray | np.generic):
        x = constant(x)
    if not isinstance(x, Tracer):
        raise InvalidType(f"expected a traced array, not {type(x).__name__}")
    if among and x.dtype.name not in among and x.dtype.name in standard.ALL:
        raise InvalidType(f"the standard does not define this function for {x.dtype}")
    if x.ndim < min_rank:
        raise InvalidValue(f"expected at least {min_rank} dimensions, not {x.ndim}")
    return x


def name_of(dtype: Any, default: str | None = None) -> str:
    if dtype is None and default:
        return default
    if not isinstance(dtype, DataType):
        raise InvalidType(f"expected a dtype of the onert namespace, not {dtype!r}")
    return dtype.name


def scalar_dtype(value: Any) -> str | None:
    """The default dtype for a Python scalar; None for anything else."""
    return next((name for kind, name in _SCALARS.items() if isinstance(value, kind)), None)


def common_dtype(dtypes: Sequence[str], scalars: Sequence[complex] = ()) -> str:
    if not dtypes:
        raise InvalidType("at least one operand must be an array")
    # The standard's rules for scalars do not reach the dtypes beyond it.
    beyond = any(dtype not in standard.ALL for dtype in dtypes)
    if not (common := standard.promote_all(dtypes, () if beyond else scalars)):
        raise InvalidType(
            f"the standard does not promote {' with '.join(map(str, (*dtypes, *scalars)))}"
        )
    return common


def promoted(*values: Any, among: Sequence[str] = ()) -> list[Tracer]:
    """Arrays and Python scalars as arrays of one dtype, since no builtin promotes."""
    arrays = {i: array(v, among) for i, v in enumerate(values) if not scalar_dtype(v)}
    dtypes = [x.dtype.name for x in arrays.values()]
    dtype = common_dtype(dtypes, [v for v in values if scalar_dtype(v)])
    return [
        cast(arrays[i], dtype) if i in arrays else constant(v, dtype) for i, v in enumerate(values)
    ]


def operands(*values: Any, among: Sequence[str] = ()) -> list[Tracer]:
    """As `promoted`, for values that must broadcast too."""
    arrays = promoted(*values, among=among)
    common_shape(*(x.shape for x in arrays))
    return arrays


def common_shape(*shapes: Shape) -> Shape:
    if len(set(shapes)) == 1:
        return shapes[0]
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError as error:
        raise InvalidValue(f"shapes {shapes} do not broadcast") from error


def integer(value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError as error:
        raise InvalidType(f"expected an integer, not {type(value).__name__}") from error


def integer_tuple(values: Any) -> tuple[int, ...]:
    return tuple(map(integer, values if isinstance(values, tuple | list) else (values,)))


def shape_of(shape: Any) -> Shape:
    sides = integer_tuple(shape)
    if any(side < 0 for side in sides):
        raise InvalidValue(f"negative length in {sides}")
    return sides


def axis_of(axis: Any, rank: int) -> int:
    if not -rank <= integer(axis) < rank:
        raise InvalidIndex(f"axis {axis} is out of range for {rank} dimensions")
    return integer(axis) % rank


def single_axis(axis: int | None, rank: int) -> int:
    """As `axis_of`, where None stands for the only axis of a vector."""
    if axis is None and rank != 1:
        raise InvalidValue("axis is required unless the array is one-dimensional")
    return axis_of(axis or 0, rank)


def axes_of(axes: Axes, rank: int) -> tuple[int, ...]:
    if axes is None:
        return tuple(range(rank))
    found = tuple(axis_of(axis, rank) for axis in integer_tuple(axes))
    if len(set(found)) < len(found):
        raise InvalidValue(f"repeated axis in {axes}")
    return found


def vector_axis(x1: Tracer, x2: Tracer, axis: int) -> int:
    """Counted from the end, as broadcasting aligns the two."""
    rank = max(x1.ndim, x2.ndim)
    axis = axis_of(axis, rank) - rank
    if x1.shape[axis_of(axis, x1.ndim)] != x2.shape[axis_of(axis, x2.ndim)]:
        raise InvalidValue(f"shapes {x1.shape} and {x2.shape} differ along the axis")
    return axis


def square_matrices(x: Tracer, among: Sequence[str] = FLOATING) -> Tracer:
    x = array(x, among, 2)
    if x.shape[-1] != x.shape[-2]:
        raise InvalidValue(f"expected square matrices, not shape {x.shape}")
    return x
