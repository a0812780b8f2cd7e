"""Records of ``matmul``, ``tensordot``, ``vecdot`` and the ``@`` operators."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import FLOATING, NUMERIC, promote
from xpmatrix.inputs.lanes import Lanes
from xpmatrix.model.call import Array, Call
from xpmatrix.ops.checks import ERRORS
from xpmatrix.ops.record import Op
from xpmatrix.ops.reference import by_arguments
from xpmatrix.oracle import integer_sums, sums
from xpmatrix.oracle.expectation import Expectation, Raises, Unspecified
from xpmatrix_suites.math.statistics import layouts
from xpmatrix_suites.math.statistics.checks import set_apart
from xpmatrix_suites.math.statistics.pairs import Layout, Pairs, classifier, side

SECTION = "linear algebra"
_NOT_BROADCAST = "a contracted axis must not be broadcast"


def contract(first: Array, second: Array, arrange: Callable[[Array], Array]) -> Expectation:
    """The product of two stacks of matrices, put into the result's shape by `arrange`."""
    dtype = promote(first.dtype.name, second.dtype.name)
    if dtype is None:
        return Unspecified("the standard does not promote these dtypes")
    if dtype not in FLOATING:
        return integer_sums.matrix_product(first, second).rearranged(arrange).expect(dtype)
    estimate = sums.matrix_product(first, second, dtype).rearranged(arrange)
    return estimate.expect(dtype, first.size + second.size)


def matmul(x1: Array, x2: Array, /) -> Expectation:
    if not x1.ndim or not x2.ndim:
        raise ValueError("a matrix product takes no zero-dimensional array")
    first, second = x1[None] if x1.ndim == 1 else x1, x2[:, None] if x2.ndim == 1 else x2
    added = (-2,) * (x1.ndim == 1) + (-1,) * (x2.ndim == 1)
    return contract(first, second, lambda product: product.squeeze(added))


def _matmul_in_place(x1: Array, x2: Array, /) -> Expectation:
    stack = x1.shape[:-2]
    square = x2.shape[-2:] == x1.shape[-1:] * 2
    if not square or np.broadcast_shapes(stack, x2.shape[:-2]) != stack:
        raise ValueError("the product does not have the shape of the first operand")
    if promote(x1.dtype.name, x2.dtype.name) != x1.dtype.name:
        return Unspecified("the product does not have the dtype of the first operand")
    return matmul(x1, x2)


def _paired_axes(axes: Any) -> tuple[Sequence[int], Sequence[int]]:
    return (range(-axes, 0), range(axes)) if isinstance(axes, int) else axes


def _tensordot_check(call: Call) -> str:
    (x1, x2), (first, second) = call.args, _paired_axes(call.kwargs.get("axes", 2))
    try:
        sides = [(x1.shape[i], x2.shape[j]) for i, j in zip(first, second, strict=True)]
    except IndexError:
        return ""
    return ERRORS if any(a != b and 1 in (a, b) for a, b in sides) else ""


def tensordot(x1: Array, x2: Array, /, *, axes: Any = 2) -> Expectation:
    first, second = _paired_axes(axes)
    left, right = Lanes(x1.shape, tuple(first)), Lanes(x2.shape, tuple(second))
    if [x1.shape[axis] for axis in first] != [x2.shape[axis] for axis in second]:
        raise ValueError("the contracted axes differ in length")
    rows = x1.transpose(*left.across, *first).reshape(left.count, left.length)
    columns = x2.transpose(*second, *right.across).reshape(right.length, right.count)
    shape = left.reduced(False) + right.reduced(False)
    expectation = contract(rows, columns, lambda product: product.reshape(shape))
    backwards = not isinstance(axes, int) and min([*first, *second], default=0) < 0
    return expectation.needing("2023.12") if backwards else expectation


def vectors_along(x1: Array, x2: Array, axis: int) -> tuple[Array, Array]:
    """Both operands with their vectors along the last axis."""
    if not -min(x1.ndim, x2.ndim) <= axis < 0 or x1.shape[axis] != x2.shape[axis]:
        raise ValueError(f"axis {axis} does not hold vectors of one length in both operands")
    return np.moveaxis(x1, axis, -1), np.moveaxis(x2, axis, -1)


def vector_check(call: Call) -> str:
    (x1, x2), axis = call.args, call.kwargs.get("axis", -1)
    if -axis > min(x1.ndim, x2.ndim):
        return ""
    sides = {x1.shape[axis], x2.shape[axis]}
    return ERRORS if len(sides) == 2 and 1 in sides else ""


def vecdot(x1: Array, x2: Array, /, *, axis: int = -1) -> Expectation:
    first, second = vectors_along(x1, x2, axis)
    return contract(first.conj()[..., None, :], second[..., None], lambda dots: dots[..., 0, 0])


def _stacks_differ(call: Call) -> bool:
    return bool(call.args[0].shape[:-2] != call.args[1].shape[:-2])


def shapes_differ(call: Call) -> bool:
    return bool(call.args[0].shape != call.args[1].shape)


def pair_record(
    pairs: Pairs,
    reference: Callable[..., Expectation],
    broadcasts: Callable[[Call], bool],
    section: str,
    own_check: Callable[[Call], str] = lambda call: "",
) -> Op:
    """`own_check` tells the calls that would broadcast a contracted axis."""
    judge = by_arguments(reference)
    op = Op(
        pairs.name,
        pairs.dtypes,
        lambda call: Raises(_NOT_BROADCAST).needing("2022.12") if own_check(call) else judge(call),
        pairs.sweep,
        pairs.draw,
        section,
        own_check=classifier(broadcasts),
        mutates=pairs.in_place,
    )
    return set_apart(op, own_check)


_MATMUL = Pairs(
    "matmul", NUMERIC, layouts.matmul_layouts, layouts.random_matmul, Layout((48, 1), (1, 2), 1)
)
_TENSORDOT = Pairs(
    "tensordot",
    NUMERIC,
    layouts.tensordot_layouts,
    layouts.random_tensordot,
    Layout((48, 1, 1), (1, 1, 2), 1),
    refused=(Layout((2, 3), (1, 2), 3, {"axes": 1}),),
)
_VECDOT = Pairs(
    "vecdot",
    FLOATING,
    layouts.vecdot_layouts,
    lambda draw: layouts.random_vectors(draw, side(draw, 257)),
    Layout((6, 1), (6, 1), 1),
    refused=(Layout((2, 3), (2, 1), 3),),
)


def products(prefix: str, section: str) -> tuple[Op, ...]:
    """The functions that both the main namespace and the linalg extension have."""
    matrices, tensors, vectors = (
        replace(pairs, name=prefix + pairs.name) for pairs in (_MATMUL, _TENSORDOT, _VECDOT)
    )
    return (
        pair_record(matrices, matmul, _stacks_differ, section),
        pair_record(tensors, tensordot, lambda call: False, section, _tensordot_check),
        pair_record(vectors, vecdot, shapes_differ, section, vector_check),
    )


_IN_PLACE = Pairs(
    "__imatmul__",
    NUMERIC,
    layouts.in_place_layouts,
    layouts.random_in_place,
    Layout((48, 1), (1, 1), 1),
    in_place=True,
)
_OPERATORS: tuple[tuple[Pairs, Callable[..., Expectation]], ...] = (
    (replace(_MATMUL, name="__matmul__"), matmul),
    (replace(_MATMUL, name="__rmatmul__", reflected=True), lambda x2, x1: matmul(x1, x2)),
    (_IN_PLACE, _matmul_in_place),
)

OPS = (
    *products("", SECTION),
    *(pair_record(pairs, right, _stacks_differ, "operators") for pairs, right in _OPERATORS),
)
