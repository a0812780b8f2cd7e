"""The ops that optimisers commonly fuse, each as a step from one array to the next."""

from xpmatrix.model import Call, call, dtype_info
from xpmatrix.ops import require
from .build import Build, Chain, Value, astype, dtype_of, number, shape_of

_WIDER = {"float16": "float32", "float32": "float64", "int32": "int64", "int64": "float64"}
_NARROWER = {"float64": "float32", "float32": "float16", "int64": "int32", "int32": "float32"}


def unary(name: str) -> Chain:
    return lambda b, y: call(name, y)


def _with_input(name: str) -> Chain:
    return lambda b, y: call(name, y, b.beside(y))


def _with_vector(name: str) -> Chain:
    return lambda b, y: call(name, y, b.constant(shape_of(y)[-1:], dtype_of(y)))


def _with_scalar(name: str, real: float, whole: int) -> Chain:
    return lambda b, y: call(name, y, number(y, real, whole))


def _division(y: Value) -> str:
    return "divide" if dtype_info(dtype_of(y)).floating else "floor_divide"


def _cast(targets: dict[str, str]) -> Chain:
    def step(b: Build, y: Value) -> Call:
        require(dtype_of(y) in targets, "there is no such dtype")
        return astype(y, targets[dtype_of(y)])

    return step


def reduced(name: str, y: Value, **keywords: object) -> Call:
    """A sum of integers would else take the backend's default dtype."""
    if name in ("sum", "prod", "cumulative_sum") and not dtype_info(dtype_of(y)).floating:
        keywords["dtype"] = astype(y, dtype_of(y)).args[1]
    return call(name, y, **keywords)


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
    "add a scalar": _with_scalar("add", 0.75, 3),
    "subtract": _with_input("subtract"),
    "subtract from a scalar": lambda b, y: call("subtract", number(y, 1.0, 1), y),
    "multiply": _with_input("multiply"),
    "scale": _with_scalar("multiply", -1.7, -2),
    "scale by a vector": _with_vector("multiply"),
    "divide": lambda b, y: call(_division(y), y, b.beside(y)),
    "divide by a scalar": lambda b, y: call(_division(y), y, number(y, 3.0, 2)),
    "invert": lambda b, y: call("divide", 1.0, y),
    "negative": unary("negative"),
}
FUNCTIONS: dict[str, Chain] = {
    **{name: unary(name) for name in ("abs", "sqrt", "exp", "log", "tanh", "floor")},
    "square": lambda b, y: call("multiply", y, y),
    "pow": _with_scalar("pow", 2.0, 2),
    "relu": _with_scalar("maximum", 0.0, 0),
    "minimum": _with_scalar("minimum", 1.5, 4),
    "clip": lambda b, y: call("clip", y, number(y, -1.0, -3), number(y, 2.0, 5)),
    "where": _chosen,
    "widen": _cast(_WIDER),
    "narrow": _cast(_NARROWER),
}
MOVES: dict[str, Chain] = {
    "permute": _rotated,
    "transpose": unary("matrix_transpose"),
    "reshape": lambda b, y: call("reshape", y, (_side(y, -1), -1)),
    "slice": lambda b, y: call("__getitem__", y, (..., slice(1, None))),
    "expand": lambda b, y: call("expand_dims", y, axis=0),
    "broadcast": lambda b, y: call("broadcast_to", y, (2, *shape_of(y))),
    "concat": lambda b, y: call("concat", [y, b.beside(y)], axis=-1),
}
REDUCTIONS: dict[str, Chain] = {
    "matmul": _times_weights,
    "matmul from the left": _times_from_the_left,
    "sum": lambda b, y: reduced("sum", y, axis=0),
    "mean": lambda b, y: call("mean", y, axis=-1, keepdims=True),
    "max": lambda b, y: call("max", y, axis=-1),
}
ELEMENTWISE = ARITHMETIC | FUNCTIONS
STEPS = ELEMENTWISE | MOVES | REDUCTIONS


def chain(*steps: Chain) -> Chain:
    def whole(b: Build, y: Value) -> Value:
        for step in steps:
            y = step(b, y)
        return y

    return whole


def applying(name: str, *args: object, **keywords: object) -> Chain:
    return lambda b, y: call(name, y, *args, **keywords)
