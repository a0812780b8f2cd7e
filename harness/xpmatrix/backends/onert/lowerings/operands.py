"""Checking arguments, and fitting their dtypes and shapes to a builtin."""

import functools
import math
import operator
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from xpmatrix.backends.onert.array import DataType, Tracer, emit
from xpmatrix.backends.onert.errors import InvalidIndex, InvalidType, InvalidValue, NoRoute
from xpmatrix.backends.onert.graph import Tensor
from xpmatrix.dtypes import _standard as standard
from xpmatrix.model.call import Array, Shape
from xpmatrix.model.dtype import dtype_info

Operand: TypeAlias = Tracer | complex
Axes: TypeAlias = int | Sequence[int] | None

FLOAT, COMPLEX, INT = "float32", "complex64", "int32"
"""The default dtypes: those with the most kernels. Indices are `INT` too."""
_SCALARS = {bool: "bool", int: INT, float: FLOAT, complex: COMPLEX}


def constant(value: Any, dtype: str | None = None) -> Tracer:
    """Python or NumPy data, stored in the model."""
    try:
        if dtype is None and not isinstance(value, np.ndarray | np.generic):
            dtype = _default_dtype(np.asarray(value))
        with np.errstate(over="ignore"):
            data = np.array(value, dtype)
    except (OverflowError, TypeError, ValueError) as error:
        raise InvalidValue(
            f"cannot store this {type(value).__name__} as {dtype or 'an array'}: {error}"
        ) from error
    return Tracer(Tensor(data.shape, data.dtype.name, data=data))


def _default_dtype(data: Array) -> str:
    info = dtype_info(data)
    kinds = {"bool": info.boolean, INT: info.signed, COMPLEX: info.complex, FLOAT: info.floating}
    if not any(kinds.values()):
        raise TypeError(f"NumPy reads it as {data.dtype}")
    return next(name for name, fits in kinds.items() if fits)


def integers(values: Any) -> Tracer:
    """A shape, axis or index operand."""
    return constant(values, INT)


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


def is_floating(x: Tracer) -> bool:
    return x.dtype.info.floating


def scalar_dtype(value: Any) -> str | None:
    """The default dtype for a Python scalar; None for anything else."""
    return next((name for kind, name in _SCALARS.items() if isinstance(value, kind)), None)


def common_dtype(dtypes: Sequence[str], scalars: Sequence[complex] = ()) -> str:
    if not dtypes:
        raise InvalidType("at least one operand must be an array")

    def join(dtype: str, other: Any) -> str:
        if isinstance(other, str):
            joined = standard.promote(dtype, other)
        else:
            joined = standard.promote_scalar(dtype, other) if dtype in standard.ALL else dtype
        if joined is None:
            raise InvalidType(f"the standard does not promote {dtype} with {other}")
        return joined

    return functools.reduce(join, (*dtypes[1:], *scalars), dtypes[0])


def promoted(*values: Any, among: Sequence[str] = ()) -> list[Tracer]:
    """Arrays and Python scalars as arrays of one dtype, since no builtin promotes."""
    arrays = {i: array(v, among) for i, v in enumerate(values) if not scalar_dtype(v)}
    dtypes = [x.dtype.name for x in arrays.values()]
    dtype = common_dtype(dtypes, [v for v in values if scalar_dtype(v)])
    if dtype == "int16" and dtype not in dtypes:
        # The runtime does not refuse such a tensor: it dies, which is no fault of the op at hand.
        raise NoRoute("onert has no plain int16 to promote to")
    return [
        cast(arrays[i], dtype) if i in arrays else constant(v, dtype) for i, v in enumerate(values)
    ]


def operands(*values: Any, among: Sequence[str] = ()) -> list[Tracer]:
    """As `promoted`, for values that must broadcast too."""
    arrays = promoted(*values, among=among)
    common_shape(*(x.shape for x in arrays))
    return arrays


def cast(x: Tracer, dtype: str) -> Tracer:
    return x if x.dtype.name == dtype else emit("CAST", [x], x.shape, dtype, glue=True)


def reshaped(x: Tracer, shape: Sequence[int]) -> Tracer:
    return x if x.shape == tuple(shape) else copied(x, shape)


def copied(x: Tracer, shape: Sequence[int] | None = None) -> Tracer:
    """The same elements through RESHAPE, even where the shape stays."""
    shape = x.shape if shape is None else shape
    return emit("RESHAPE", [x, integers(shape)], shape, glue=True)


def flat(x: Tracer) -> Tracer:
    return reshaped(x, (x.size,))


def stretched(x: Tracer, shape: Shape) -> Tracer:
    return x if x.shape == shape else emit("BROADCAST_TO", [x, integers(shape)], shape)


def transposed(x: Tracer, order: Sequence[int]) -> Tracer:
    return emit("TRANSPOSE", [x, integers(order)], [x.shape[axis] for axis in order])


def reordered(x: Tracer, order: Sequence[int]) -> Tracer:
    """As `transposed`, with no builtin where nothing moves."""
    return x if list(order) == sorted(order) else transposed(x, order)


def gathered(x: Tracer, indices: Tracer, axis: int = 0) -> Tracer:
    shape = (*x.shape[:axis], *indices.shape, *x.shape[axis + 1 :])
    return emit("GATHER", [x, indices], shape, axis=axis)


def positions(shape: Shape) -> Any:
    """The flat index of each element, as a NumPy array to select or rearrange."""
    return np.arange(math.prod(shape)).reshape(shape)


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


def with_side(shape: Shape, axis: int, *sides: int) -> Shape:
    """`shape` with these sides, or none, in place of one."""
    return (*shape[:axis], *sides, *shape[axis + 1 :])


def without_axes(shape: Shape, axes: Sequence[int]) -> Shape:
    return tuple(side for axis, side in enumerate(shape) if axis not in axes)
