"""`reshape`: the same elements in the same order, in another shape."""

import math
from collections.abc import Iterator
from typing import Any

from xpmatrix.inputs import Draw, Fill
from xpmatrix.inputs.large import cube
from xpmatrix.model import Array, Shape, call
from xpmatrix.ops import Case, MustRaise, refusable, require
from xpmatrix.ops.argument import Argument, Chooser, Given
from xpmatrix.ops.kinds import SHAPES, Data, keyword
from xpmatrix.oracle import Exactly, Expectation
from .axes import manipulation
from .copies import copying, shared, sharing, written
from .large import form, moving
from .probed import SIZE, raising, recommended_error, sample
from .rules import replaced, reshaped


def reshape(x: Array, /, shape: Shape, *, copy: bool | None = None) -> Expectation:
    if shape.count(-1) > 1:
        raise MustRaise("two sides are to be inferred")
    known = math.prod(side for side in shape if side != -1)
    require(shape.count(-1) <= (known > 0), "a side cannot be inferred")
    result = reshaped(x, tuple(x.size // known if side == -1 else side for side in shape))
    # Only the library knows whether it would have to copy.
    return refusable(Exactly(result), copy is False)


def _factored(size: int, like: Shape) -> Shape:
    """A shape of this size that shares as many factors as it can with `like`."""
    sides = []
    for side in like[:-1]:
        sides.append(math.gcd(size, side))
        size //= sides[-1] or 1
    return (*sides, size)


class _NewShape(Argument):
    def choose(self, chooser: Chooser, given: Given) -> Any:
        x = given["x"]
        shapes = {
            "flat": [(-1,), (x.size,)],
            "rotated": [x.shape[1:] + x.shape[:1]],
            "inferred side": [((x.shape or (1,))[-1] or 1, -1)],
            "new axis": [(1, *x.shape)],
            "0-d": [()] * (x.size == 1),
        }

        def anywhere(draw: Draw) -> Shape:
            shape = _factored(x.size, draw.shape(1, min_side=1))
            return replaced(shape, draw.integer(0, len(shape) - 1), -1) if draw.boolean() else shape

        return chooser.choose(self.name, shapes, anywhere)

    def fit(self, given: Given) -> Any:
        old = given[self.name]
        new = _factored(given["x"].size, old)
        return tuple(-1 if was == -1 else side for was, side in zip(old, new, strict=True))


def _rules(fill: Fill) -> Iterator[Case]:
    yield written(call("reshape", fill.ordinary((2, 3)), (3, 2), copy=True), fill)
    x, flat = sample(fill.dtype), (SIZE,)
    yield from shared(call("reshape", sample(fill.dtype, SIZE), (2, 3)), False, None)
    # In strided memory, one of these two needs a copy.
    turned = call("permute_dims", x, (1, 0))
    for source in (x, turned):
        yield from shared(call("reshape", source, flat), False)
    yield raising(
        "ValueError", call("reshape", turned, flat), call("reshape", turned, flat, copy=False)
    )
    yield Case(call("reshape", x, (-1, -1)), "required-error")


_RESHAPE = manipulation(
    "reshape",
    {**copying(reshape), **sharing(), **recommended_error("2022.12")},
    Data(shapes={**SHAPES, "one element": [(1, 1)]}),
    _NewShape("shape", passed="either"),
    keyword("copy", None, True, False),
    sweep=_rules,
    vocabulary=["permute_dims"],
    large=moving("reshape", form(cube, (-1,))),
)
OPS = (_RESHAPE,)
