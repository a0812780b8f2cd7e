"""The ops that optimisers commonly fuse, each as a step from one array to the next."""

import numpy as np

from xpmatrix.model import Call, Constant, DType, call, dtype_info
from xpmatrix.ops import require
from .build import Build, Chain, Value, astype, dtype_of, number, shape_of

_WIDER = {"float16": "float32", "float32": "float64", "int32": "int64", "int64": "float64"}
_NARROWER = {"float64": "float32", "float32": "float16", "int64": "int32", "int32": "float32"}


def applying(name: str, *args: object, **keywords: object) -> Chain:
    return lambda b, y: call(name, y, *args, **keywords)


def casting(dtype: str) -> Chain:
    return lambda b, y: astype(y, dtype)


def _with_input(name: str) -> Chain:
    return lambda b, y: call(name, y, b.beside(y))


def _with_vector(name: str) -> Chain:
    return lambda b, y: call(name, y, b.constant(shape_of(y)[-1:], dtype_of(y)))


def with_scalar(name: str, real: float, whole: int, *, first: bool = False) -> Chain:
    """The scalar is the second operand, or the `first`."""
    return lambda b, y: call(name, *(y, number(y, real, whole))[:: -1 if first else 1])


def clipping(low: int | None, high: int | None) -> Chain:
    def step(b: Build, y: Value) -> Call:
        bounds = (x if x is None else number(y, float(x), x) for x in (low, high))
        return call("clip", y, *bounds)

    return step


def concatenating(axis: int) -> Chain:
    return lambda b, y: call("concat", [y, b.beside(y)], axis=axis)


def _taken(*indices: int) -> Chain:
    return lambda b, y: call("take", y, Constant(np.array(indices, "int32")), axis=-1)


def _division(y: Value) -> str:
    return "divide" if dtype_info(dtype_of(y)).floating else "floor_divide"


def _cast_by(targets: dict[str, str]) -> Chain:
    def step(b: Build, y: Value) -> Call:
        require(dtype_of(y) in targets, "there is no such dtype")
        return astype(y, targets[dtype_of(y)])

    return step


def reducing(name: str, **keywords: object) -> Chain:
    """A sum of integers names its dtype, or it would take the backend's default."""

    def step(b: Build, y: Value) -> Call:
        widens = name in ("sum", "prod", "cumulative_sum") and not dtype_info(dtype_of(y)).floating
        return call(name, y, **keywords, **({"dtype": DType(dtype_of(y))} if widens else {}))

    return step


def _rotated(b: Build, y: Value) -> Call:
    axes = tuple(range(len(shape_of(y))))
    return call("permute_dims", y, axes[1:] + axes[:1])


def _side(y: Value, axis: int) -> int:
    require(len(shape_of(y)) >= -axis, "it has no such axis")
    return shape_of(y)[axis]


def _times_weights(b: Build, y: Value) -> Call:
    return call("matmul", y, b.constant((_side(y, -1),) * 2, dtype_of(y)))


def _times_from_the_left(b: Build, y: Value) -> Call:
    return call("matmul", b.input((_side(y, -2),) * 2, dtype_of(y)), y)


def _chosen(b: Build, y: Value) -> Call:
    return call("where", call("greater", y, number(y, 0.0, 0)), y, b.beside(y))


ARITHMETIC: dict[str, Chain] = {
    "add": _with_input("add"),
    "add a bias": _with_vector("add"),
    "add a scalar": with_scalar("add", 0.75, 3),
    "subtract": _with_input("subtract"),
    "subtract from a scalar": with_scalar("subtract", 1.0, 1, first=True),
    "multiply": _with_input("multiply"),
    "scale": with_scalar("multiply", -1.7, -2),
    "scale by a vector": _with_vector("multiply"),
    "divide": lambda b, y: call(_division(y), y, b.beside(y)),
    "divide by a scalar": lambda b, y: call(_division(y), y, number(y, 3.0, 2)),
    "invert": lambda b, y: call("divide", 1.0, y),
    "negative": applying("negative"),
}
FUNCTIONS: dict[str, Chain] = {
    **{name: applying(name) for name in ("abs", "sqrt", "exp", "log", "tanh", "floor")},
    "square": lambda b, y: call("multiply", y, y),
    "pow": with_scalar("pow", 2.0, 2),
    "relu": with_scalar("maximum", 0.0, 0),
    "minimum": with_scalar("minimum", 1.5, 4),
    "clip": lambda b, y: call("clip", y, number(y, -1.0, -3), number(y, 2.0, 5)),
    "where": _chosen,
    "widen": _cast_by(_WIDER),
    "narrow": _cast_by(_NARROWER),
}
MOVES: dict[str, Chain] = {
    "permute": _rotated,
    "transpose": applying("matrix_transpose"),
    "reshape": lambda b, y: call("reshape", y, (_side(y, -1), -1)),
    "slice": applying("__getitem__", (..., slice(1, None))),
    "expand": applying("expand_dims", axis=0),
    "broadcast": lambda b, y: call("broadcast_to", y, (2, *shape_of(y))),
    "concat": concatenating(-1),
}
REDUCTIONS: dict[str, Chain] = {
    "matmul": _times_weights,
    "matmul from the left": _times_from_the_left,
    "sum": reducing("sum", axis=0),
    "mean": applying("mean", axis=-1, keepdims=True),
    "max": applying("max", axis=-1),
}
ELEMENTWISE = ARITHMETIC | FUNCTIONS
STEPS = ELEMENTWISE | MOVES | REDUCTIONS
RARER: dict[str, Chain] = {
    **{name: applying(name) for name in ("ceil", "round", "sign")},
    **{f"to {name}": casting(name) for name in ("int32", "float32", "bool")},
    "enlarge": with_scalar("multiply", 2.0, 2),
    "below": with_scalar("less", 1.5, 2),
    "at least": with_scalar("greater_equal", -1.0, -2),
    "floor-divide": with_scalar("floor_divide", 2.0, 2),
    "floor-divide by a negative": with_scalar("floor_divide", -2.0, -3),
    "remainder": with_scalar("remainder", 1.5, 3),
    "clip from zero": clipping(0, 1),
    "clip to zero": clipping(-1, 0),
    "flip": applying("flip", axis=0),
    "roll": applying("roll", 1, axis=-1),
    "head": applying("__getitem__", (slice(2), ...)),
    "row": applying("__getitem__", (-1, ...)),
    "take": _taken(1, 0, 1),
    "take in reverse": _taken(2, 1),
    "cube": with_scalar("pow", 3.0, 3),
    "times a vector": _with_vector("matmul"),
    "vector times": lambda b, y: call("matmul", b.input((_side(y, -2),), dtype_of(y)), y),
    "sort": applying("sort", axis=-1),
    "argmax": applying("argmax", axis=-1),
    "min": applying("min", axis=0, keepdims=True),
    "prod": reducing("prod", axis=-1),
    "running sum": reducing("cumulative_sum", axis=-1),
}
"""Steps that optimisers seldom fuse, but move, drop or merge with others."""


def chain(*steps: Chain) -> Chain:
    def whole(b: Build, y: Value) -> Value:
        for step in steps:
            y = step(b, y)
        return y

    return whole
