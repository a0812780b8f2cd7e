"""Two ops in a row that an algebraic identity, true or nearly so, would make one or none."""

import itertools
from collections.abc import Iterator

from .build import Sketch, family, inside, placed
from .pairs import SQUARE
from .steps import applying, casting, chain, with_scalar

_BINARY = (
    *("add", "subtract", "multiply", "divide", "floor_divide", "remainder", "pow"),
    *("maximum", "minimum"),
)
_ROUNDING = ("floor", "ceil", "round", "trunc", "sign", "abs", "negative")
_UNSIGNED = chain(applying("abs"), casting("uint8"))
_INVERSES = (
    *((name, f"a{name}") for name in ("sin", "cos", "tan", "cosh")),
    *(("expm1", "log1p"), ("square", "sqrt"), ("reciprocal", "reciprocal")),
)


def _sketches() -> Iterator[Sketch]:
    # An even power loses the sign that a fractional one needs, and neither divides the other.
    for inner, outer in itertools.product(_BINARY, repeat=2):
        for sides in ((False, False), (True, False), (False, True)):
            first = with_scalar(inner, 2.0, 4, first=sides[0])
            second = with_scalar(outer, 1.5, 3, first=sides[1])
            yield placed(chain(first, second), SQUARE)
    inverses = [order for pair in _INVERSES for order in dict.fromkeys((pair, pair[::-1]))]
    for pair in (*itertools.product(_ROUNDING, repeat=2), *inverses):
        yield placed(chain(*map(applying, pair)), SQUARE)
    for inner, outer in itertools.product(_BINARY, repeat=2):
        for sign in (1, -1):
            first = with_scalar(inner, sign * 2.0, sign * 2)
            second = with_scalar(outer, -sign * 1.5, -sign * 3)
            yield inside(chain(first, second), SQUARE)
    # A constant that moves across a comparison may turn it around, round, or wrap.
    for inner, outer, bound in itertools.product(_BINARY, ("less", "greater_equal"), (1, 5)):
        for start, constant in ((chain(), 2), (chain(), -2), (_UNSIGNED, 2)):
            steps = start, applying(inner, constant), applying(outer, bound)
            yield inside(chain(*steps), (9, 9))


OPS = (family("folds", _sketches, ("float32", "int32"), section="rewrites"),)
