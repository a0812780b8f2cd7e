"""Cases about memory, which follow from a plain call of any op.

The backend makes each view itself, so the check holds on whatever memory that library has.
"""

import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from xpmatrix.model import TOGETHER, Array, Call, Shape, Topic, Traits, arrays_in, call
from xpmatrix.model.calls import calls_in, map_arguments, with_arrays
from xpmatrix.ops.case import Case, Cost
from xpmatrix.ops.reference import Reference, refusable, require
from xpmatrix.oracle import (
    Advice,
    Close,
    Equals,
    Exactly,
    Expectation,
    Fault,
    Form,
    Note,
    Parts,
    Remark,
    Unspecified,
    wrong,
)
from xpmatrix.oracle.elementwise import Computed, Predicate
from xpmatrix.oracle.expectation import ANY_ANSWER, Raises

ZERO_STRIDE, OVERLAP, LATER_CALL, SHARED = "zero-stride", "overlap", "later-call", "shared-memory"
REWRITTEN = "rewritten-input"
CHECKS = (ZERO_STRIDE, OVERLAP, LATER_CALL, SHARED, REWRITTEN)
_PROBE = "surface:shared_results"
_HEAD, _TAIL, _BACKWARDS, _FIRST_ROW = ((part, ...) for part in np.s_[:-1, 1:, ::-1, :1])
_LONG = 3001
"""A loop may read a whole block before it writes."""
_ONE_RESULT = (Exactly, Close, Form, Computed, Predicate, Equals)


def _rewritten(array: Array, key: Any, value: Any) -> Array:
    array = array.copy()
    array[key] = value
    return array


_VIEWS: dict[str, Callable[..., Any]] = {
    "__getitem__": np.ndarray.__getitem__,
    "__setitem__": _rewritten,
    "broadcast_to": np.broadcast_to,
    "matrix_transpose": np.matrix_transpose,
}
"""The steps that prepare an input, and what each must give."""
VOCABULARY = frozenset([_PROBE, *_VIEWS])


def view(array: Array, key: Any) -> Call:
    return call("__getitem__", array, key)


def views_in(made: Call) -> list[Call]:
    """Not the calls that are judged, though they be subscripts too."""
    judged = {id(each) for each in (made, *(made.args if made.op in (TOGETHER, _PROBE) else ()))}
    return [node for node in calls_in(made) if node.op in _VIEWS and id(node) not in judged]


def viewed(node: Call) -> Array:
    """The elements of a view."""
    return np.array(_VIEWS[node.op](*node.args))


def without_views(made: Call) -> Call:
    """The same call on arrays of their own."""

    def copied(leaf: Any) -> Any:
        if isinstance(leaf, Call) and leaf.op in _VIEWS:
            return viewed(leaf)
        return leaf.copy() if isinstance(leaf, np.ndarray) else leaf

    return map_arguments(made, copied)


def plainer(case: Case) -> Iterator[Case]:
    """The calls of a case, with nothing shared."""
    if case.named_check in (ZERO_STRIDE, OVERLAP):
        yield Case(without_views(case.call))
    else:
        yield from (Case(without_views(part)) for part in case.call.args)


def expectation_of(case: Case, reference: Reference, mutates: bool) -> Expectation:
    made = case.call
    if case.named_check in (ZERO_STRIDE, OVERLAP):
        right = reference(without_views(made))
        if case.named_check == ZERO_STRIDE or not mutates or isinstance(right, Unspecified):
            return right
        # Whether an index gives a view is the library's choice, and so is a write through one.
        # An answer of an in-place operator must still equal that of the plain one.
        plain = made.op == "__setitem__" and not isinstance(right, Customary)
        return refusable(Customary(right) if plain else right)
    parts = [reference(without_views(part)) for part in made.args]
    require(not any(isinstance(part, Raises | Unspecified) for part in parts), "needs own call")
    # A result may be a view of its call's input, so that a write to either changes the other.
    rights = {LATER_CALL: Parts(parts), REWRITTEN: Parts([ANY_ANSWER, parts[1]]), SHARED: _Apart()}
    both = rights[case.named_check]
    both.changes_inputs = mutates or case.named_check != LATER_CALL
    both.refusable = any(part.refusable for part in parts)
    return both.needing(max(part.since for part in parts))


@dataclass(eq=False)
class Customary(Expectation):
    """An assignment that the standard leaves open. Users expect its operands to be read first."""

    right: Expectation
    judged = 0
    refusable = True

    def judge(self, value: Any, traits: Traits) -> Iterator[Remark]:
        for remark in self.right.judge(value, traits):
            if isinstance(remark, Fault):
                yield Advice(OVERLAP, f"not as if its operands were read first: {remark.message}")


class _Apart(Expectation):
    judged = 0

    def judge(self, value: Any, traits: Traits) -> Iterator[Remark]:
        if value:
            yield wrong("; ".join(value), value=[])
        elif value is None:
            yield Note("its results could not be read after a write", Topic.COVERAGE)


def candidates(plain: Case, second: Call, mutates: bool) -> Iterator[list[Case]]:
    """From two plain calls of one shape. Of each list, the first specified case is wanted."""
    first, arrays = plain.call, plain.arrays
    yield [Case(call(TOGETHER, first, second), LATER_CALL)]
    yield [_twice(first)]
    several = not isinstance(plain.expectation, _ONE_RESULT)
    if several and len(arrays) == 1 and arrays[0].ndim and plain.cost is Cost.BASIC:
        # Here some results equal others, and one array might stand for both.
        for x in (np.eye(3), np.arange(3), np.ones(1), np.ones((1, 1))):
            yield [_twice(with_arrays(first, [x.astype(arrays[0].dtype)]))]
    if arrays and not mutates and len(others := arrays_in(second)) == len(arrays):
        writes = [call("__setitem__", x, ..., y) for x, y in zip(arrays, others, strict=True)]
        yield [Case(call(TOGETHER, first, with_arrays(second, writes)), REWRITTEN)]
    readable = [i for i, array in enumerate(arrays) if array.ndim and not (mutates and i == 0)]
    if readable:
        yield [_stretching(first, readable, (0,))]
        yield [_stretching(first, readable, None)]
        # A kernel may take one such operand for a scalar.
        for alone in readable[:3]:
            yield [_stretching(first, [alone], axes) for axes in ((-1,), (0,))]
    for one, other in itertools.islice(_alike(arrays), 1):
        yield from _overlapping(first, one, other)
    if len(arrays) == len(first.args) == 2 and plain.cost is Cost.BASIC:
        square, line = (_small(shape, arrays[0]) for shape in ((4, 4), (_LONG,)))
        yield [Case(with_arrays(first, [x, x]), OVERLAP) for x in (square, line)]
        pairs = [(square, call("matrix_transpose", square)), (square, view(square, _FIRST_ROW))]
        for pair in [*pairs, (view(line, _TAIL), view(line, _HEAD))] if mutates else pairs[:1]:
            yield [Case(with_arrays(first, pair), OVERLAP)]


def _twice(made: Call) -> Case:
    """With equal arguments, for which a library may keep a result."""
    return Case(call(_PROBE, made, without_views(made)), SHARED)


def _small(shape: Shape, like: Array) -> Array:
    """Such values suit any place in nearly every op."""
    return np.resize(np.array([1, 2, 3, 1, 3, 2, 2]), shape).astype(like.dtype)


def _stretching(made: Call, chosen: list[int], axes: tuple[int] | None) -> Case:
    """Along one axis, or from a single element."""

    def stretched(array: Array) -> Call:
        kept = array.take([0], *axes) if axes else np.array(array.flat[0])
        return call("broadcast_to", kept, array.shape)

    arrays = [stretched(x) if i in chosen else x for i, x in enumerate(arrays_in(made))]
    return Case(with_arrays(made, arrays), ZERO_STRIDE)


def _alike(arrays: list[Array]) -> Iterator[tuple[int, int]]:
    for one, other in itertools.combinations(range(len(arrays)), 2):
        first, second = arrays[one], arrays[other]
        if first.ndim and (first.dtype, first.shape) == (second.dtype, second.shape):
            yield one, other


def _overlapping(made: Call, one: int, other: int) -> Iterator[list[Case]]:
    arrays = arrays_in(made)
    first, second = arrays[one], arrays[other]
    small = _small((len(first) + 1, *first.shape[1:]), first)
    bases = [np.concatenate([x, y[-1:]]) for x, y in ((first, second), (second, first))]
    # An unsigned difference needs a run that rises.
    bases += [small, np.sort(small, 0)]

    def case(keys: tuple[Any, Any], base: Array) -> Case:
        views = dict(zip((one, other), (view(base, key) for key in keys), strict=True))
        return Case(with_arrays(made, [views.get(i, x) for i, x in enumerate(arrays)]), OVERLAP)

    for keys in ((_TAIL, _HEAD), (_HEAD, _TAIL), ((...,), _BACKWARDS)):
        yield list(map(functools.partial(case, keys), bases))
