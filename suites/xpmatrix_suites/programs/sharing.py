"""Results with several users, and nodes that are nearly the same."""

import functools
import itertools
from collections.abc import Callable, Iterator

from xpmatrix.model import Array, Call, Constant, call
from .build import Build, Chain, Sketch, Value, family, together
from .pairs import CUBE, SQUARE
from .steps import STEPS, applying, casting, reducing, with_scalar

_ABSORBED = (
    *("add a bias", "scale", "divide by a scalar", "invert", "negative", "exp", "relu", "clip"),
    *("widen", "permute", "transpose", "reshape", "slice", "matmul"),
)
"""Steps that an optimiser merges into the next, which it must not where others need them."""
_ABSORBING = (*_ABSORBED, "add", "multiply", "narrow", "sum")
_SAME_ATTRIBUTES: tuple[tuple[tuple[str, ...], dict[str, int]], ...] = (
    (("max", "min", "mean", "var", "argmax", "argmin", "sort", "flip"), {"axis": -1}),
    (("exp", "tanh", "abs", "negative", "floor", "ceil"), {}),
)
_SAME_BYTES: tuple[Callable[[Array], Array], ...] = (
    lambda values: values[:, None],
    lambda values: values[None, None],
    lambda values: values[::-1].copy(),
)


def _also_used(first: Chain, second: Chain, b: Build) -> Call:
    """The first step is an output once, and once has a second user."""
    shown, used = first(b, b.input(SQUARE)), first(b, b.input(CUBE))
    return together(second(b, shown), shown, second(b, used), call("abs", used))


def _side_by_side(first: Chain, second: Chain, b: Build) -> Call:
    y = call("negative", b.input(CUBE))
    x = b.input(CUBE)
    inner = (call("abs", step(b, y)) for step in (first, second))
    return together(first(b, x), second(b, x), *inner)


def _plus_vector(last: int, b: Build, y: Value) -> Call:
    values = b.full(CUBE[-1:], 2).values
    values[-1] = last
    return call("add", y, Constant(values))


def _both_orders(name: str, b: Build) -> Call:
    x, y = b.input(SQUARE), call("abs", b.input(SQUARE))
    pair = (x, y), (y, x)
    return together(*(call(name, *([each] if name == "concat" else each)) for each in pair))


def _alike() -> Iterator[tuple[Chain, Chain]]:
    for name in ("sum", "max", "mean", "var", "argmax"):
        for other in ({"axis": 1}, {"axis": 0, "keepdims": True}):
            yield reducing(name, axis=0), reducing(name, **other)
    yield applying("var", axis=0), applying("var", axis=0, correction=1)
    yield applying("sort", axis=0), applying("sort", axis=0, descending=True)
    yield applying("flip", axis=0), applying("flip", axis=1)
    yield applying("permute_dims", (1, 0, 2)), applying("permute_dims", (0, 2, 1))
    yield applying("reshape", (3, 9)), applying("reshape", (9, 3))
    yield applying("clip", 0, 2), applying("clip", 0, 3)
    yield applying("clip", min=1), applying("clip", max=1)
    yield applying("maximum", 1), applying("minimum", 1)
    yield applying("triu"), applying("triu", k=1)
    for part in (slice(0, 2), slice(1, None, 2), slice(None, 0, -1)):
        yield applying("__getitem__", (..., slice(1, None))), applying("__getitem__", (..., part))
    for real, whole in ((3.0, 3), (-2.0, -2), (2.0005, 4), (2 + 2e-10, 5)):
        yield with_scalar("multiply", 2.0, 2), with_scalar("multiply", real, whole)
    yield functools.partial(_plus_vector, 2), functools.partial(_plus_vector, 3)
    yield casting("float32"), casting("int32")


def _repeated(step: Chain, b: Build) -> Call:
    """One node as two outputs and as both operands, beside the input itself."""
    y = step(b, x := b.input(SQUARE))
    return together(y, y, call("add", y, y), x)


def _constants_of_the_same_bytes(name: str, other: Callable[[Array], Array], b: Build) -> Call:
    x, values = b.input(SQUARE), b.constant(SQUARE[-1:]).values
    return together(*(call(name, x, Constant(each)) for each in (values, other(values))))


def _shared_weights(name: str, step: Chain, order: int, b: Build) -> Call:
    """A step that is folded into the weights must not reach their other user."""
    weights = b.constant(SQUARE)
    changed, plain = (call(name, b.input(SQUARE), weights) for _ in range(2))
    return together(*(step(b, changed), plain)[::order])


def _sketches() -> Iterator[Sketch]:
    for first, second in itertools.product(_ABSORBED, _ABSORBING):
        yield functools.partial(_also_used, STEPS[first], STEPS[second])
    yield from (functools.partial(_side_by_side, *pair) for pair in _alike())
    for step in STEPS.values():
        yield functools.partial(_side_by_side, step, step)
        yield functools.partial(_repeated, step)
    for name in ("subtract", "divide", "pow", "less", "matmul", "concat", "atan2", "remainder"):
        yield functools.partial(_both_orders, name)
    for names, keywords in _SAME_ATTRIBUTES:
        for one, another in itertools.combinations([applying(n, **keywords) for n in names], 2):
            yield functools.partial(_side_by_side, one, another)
    for name, other in itertools.product(("add", "multiply", "matmul"), _SAME_BYTES):
        yield functools.partial(_constants_of_the_same_bytes, name, other)
    for name, then, order in itertools.product(("matmul", "multiply"), _ABSORBING, (1, -1)):
        yield functools.partial(_shared_weights, name, STEPS[then], order)


OPS = (family("sharing", _sketches, ("float32", "float64", "int32"), section="rewrites"),)
