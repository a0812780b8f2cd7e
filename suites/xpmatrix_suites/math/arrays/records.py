"""What the records of this package share: their sweeps, draws and checks."""

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import ALL
from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import THOROUGH, Fill, special_values
from xpmatrix.inputs.values import shuffled
from xpmatrix.model.call import TOGETHER, Array, Call, Shape, arrays_in, call
from xpmatrix.ops.case import Case
from xpmatrix.ops.checks import ERRORS, shape_class, value_class
from xpmatrix.ops.record import Op
from xpmatrix.ops.reference import LeftOpen, MustRaise, Reference, require
from xpmatrix.oracle.expectation import Expectation, Parts, Raises, Unspecified
from xpmatrix_suites.math.arrays.shrink import Candidates, shrinker, smaller_arrays
from xpmatrix_suites.math.arrays.values import MOVED, Values

Function = Callable[..., Call]
"""Describes a call of the op at hand."""
Cases = Callable[[Function, Fill], Iterable[Call | Case]]
Forms = Callable[[Function, Array, Fill], Iterable[Call]]
"""Each way to call an op on this array, the plainest first."""
Drawn = Callable[[Function, Array, Draw], Call]

INDEX_DTYPES = ("int64", "int32")
DEVICE_VOCABULARY = frozenset({".device"})
LARGE = (2, 4100)
HIGH_RANK = (2, 1, 3, 2, 2)

_EVERY = slice(None)
_FIRST, _SECOND, _BOTH, _LATER = slice(1), slice(1, 2), slice(2), slice(2, 4)
# For each depth: the shapes beside an op's main one, and which of its forms they run in.
_SHAPES: tuple[dict[Shape, slice], ...] = (
    {(7,): _FIRST, (): _FIRST, (2, 0, 3): _SECOND, HIGH_RANK: _SECOND, LARGE: _FIRST},
    {(7,): _BOTH, (): slice(3), (2, 0, 3): _EVERY, HIGH_RANK: _BOTH, LARGE: _FIRST}
    | {(0,): _FIRST, (1, 1): _SECOND, (3, 2, 1, 2): _LATER, (8193,): _SECOND}
    | {(2, 2, 1, 2, 3, 2): slice(-1, None)},
)
_THOROUGH_SHAPES = (*_SHAPES[1], (1,), (0, 3), (3, 0), (4, 4), (33, 65), (4100, 2), (0, 1, 2, 1, 2))


def reference_of(function: Callable[..., Expectation]) -> Reference:
    """A reference from a function with the op's signature, which may raise its verdict."""

    def reference(node: Call) -> Expectation:
        if node.op == TOGETHER:
            parts = [reference(part) for part in node.args]
            require(not any(isinstance(p, Raises | Unspecified) for p in parts), "needs own call")
            return Parts(parts).needing(max(part.since for part in parts))
        try:
            return function(*node.args, **node.kwargs)
        except LeftOpen as why:
            return Unspecified(str(why))
        except MustRaise as why:
            return Raises(str(why)).needing(why.since)

    return reference


@dataclass(frozen=True)
class Checks:
    """A classifier for ops whose operands promote without broadcasting, or the reverse."""

    promoting: slice | None = None
    broadcasting: slice | None = None
    plain: Callable[[Call], str] = lambda node: "keywords" if node.kwargs else "ordinary"

    def __call__(self, node: Call) -> str:
        arrays = arrays_in(node)
        operands = node.args[self.promoting or slice(0)]
        if shape := shape_class(arrays):
            return shape
        if any(isinstance(operand, int | float | complex) for operand in operands):
            return "scalar"
        if len({array.dtype for array in arrays_in(operands)}) > 1:
            return "promotion"
        # Values come before broadcasting: a fault that needs them must not move with the shapes.
        shapes = {array.shape for array in arrays_in(node.args[self.broadcasting or slice(0)])}
        return value_class(arrays) or ("broadcast" if len(shapes) > 1 else self.plain(node))


def record(
    name: str,
    section: str,
    reference: Reference,
    cases: Cases,
    drawn: Callable[[Function, Draw], Call | Case] | None = None,
    *,
    dtypes: tuple[str, ...] = ALL,
    candidates: Candidates = smaller_arrays,
    **fields: Any,
) -> Op:
    function = functools.partial(call, name)
    return Op(
        name,
        dtypes,
        reference,
        functools.partial(cases, function),
        functools.partial(drawn, function) if drawn else None,
        section,
        simpler=shrinker(reference, candidates),
        **fields,
    )


@dataclass(frozen=True)
class OnArray:
    """The cases of an op that takes an array of any shape."""

    forms: Forms
    drawn: Drawn | None = None
    """Without it, and at the quick profile, a random case is one of the `forms`."""
    extras: Sequence[Cases] = ()
    min_rank: int = 0
    values: Values = MOVED
    shape: Shape = (3, 4, 5)
    computes: bool = False
    """Its forms may treat unusual values differently, so even a quick sweep tries each."""

    def sweep(self, function: Function, fill: Fill) -> Iterator[Call | Case]:
        sources = self.values(fill.dtype)
        filled = [self.forms(function, source(fill, self.shape), fill) for source in sources]
        # Calls of one form follow each other, so that a graph backend builds their model once.
        for position, alike in enumerate(zip(*filled, strict=True)):
            yield from alike if fill.depth or self.computes or not position else alike[:1]
        for shape, chosen in self._shapes(fill.depth).items():
            if len(shape) >= self.min_rank:
                forms = list(self.forms(function, sources[0](fill, shape), fill))
                yield from forms[chosen] or forms[:1]
        for extra in self.extras:
            yield from extra(function, fill)

    def draw(self, function: Function, draw: Draw) -> Call:
        """Keeps to features that the sweep has at this depth, so that no finding needs luck."""
        shape = draw.shape(max(self.min_rank, 1), (3, 4, 6)[draw.depth], 1 if draw.depth else 2)
        sources = self.values(draw.dtype)
        x = draw.choice(sources if draw.depth or self.computes else sources[:1])(draw, shape)
        if self.drawn and draw.depth:
            return self.drawn(function, x, draw)
        return draw.choice(list(self.forms(function, x, draw)))

    @staticmethod
    def _shapes(depth: int) -> Mapping[Shape, slice]:
        return _SHAPES[depth] if depth < THOROUGH else dict.fromkeys(_THOROUGH_SHAPES, _EVERY)


def array_record(
    name: str, section: str, right: Callable[..., Expectation], cases: OnArray, **fields: Any
) -> Op:
    return record(name, section, reference_of(right), cases.sweep, cases.draw, **fields)


def inner(x: Array) -> int:
    """A negative axis that is neither the first nor the last, where `x` has one."""
    return -min(2, x.ndim)


def bad_axes(build: Callable[[Function, Array, int], Call], added: int = 0) -> Cases:
    """The axes just outside either end of a result or input with ``2 + added`` of them."""

    def cases(function: Function, fill: Fill) -> Iterator[Case]:
        for axis in (2 + added, -3 - added)[: fill.depth + 1]:
            yield Case(build(function, fill.ordinary((1, 1)), axis), ERRORS)

    return cases


BAD_AXIS = bad_axes(lambda f, x, axis: f(x, axis=axis))


def on_device(fill: Fill) -> dict[str, Call]:
    """The `device` keyword, naming the device that arrays are on anyway."""
    return {"device": call(".device", np.ones(1, fill.dtype))}


def unordered(function: Function, fill: Fill) -> Iterator[Call]:
    """Nan and both zeros, whose order is open, but which must not end the process."""
    if np.dtype(fill.dtype).kind == "f":
        yield function(shuffled(fill, special_values(fill.dtype), (40,)))
