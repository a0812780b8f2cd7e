"""What runtimes fuse into one kernel, and near misses that they must leave alone."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from xpmatrix.model import Call, Shape, call
from xpmatrix.ops import require
from .build import (
    FLOATS,
    Build,
    Sketch,
    Value,
    astype,
    family,
    placed,
    shape_of,
    together,
    with_array_constants,
    with_specials,
)
from .pairs import CUBE, EDGE_SHAPES, SQUARE
from .steps import STEPS, applying, chain

_GELU_SCALE = math.sqrt(2 / math.pi)


def _varied(idiom: Callable[..., Value], **options: Sequence[Any]) -> Iterator[Sketch]:
    """The usual form, which is each option's first; then with one or two options changed."""
    changes = [(name, value) for name, values in options.items() for value in values[1:]]
    pairs = [pair for pair in itertools.combinations(changes, 2) if pair[0][0] != pair[1][0]]
    usual: Mapping[str, Any] = {name: values[0] for name, values in options.items()}
    for changed in ((), *((change,) for change in changes), *pairs):
        yield placed(functools.partial(idiom, **{**usual, **dict(changed)}), CUBE, SQUARE)
    # A fused kernel may take less than the ops that it stands for.
    plain = functools.partial(idiom, **usual)
    yield from (placed(plain, shape) for shape in (*EDGE_SHAPES, (5,)))
    yield with_specials(placed(plain, CUBE, SQUARE))
    for shape, of_constants in (((), (1,)), (SQUARE, (1,)), (SQUARE, (1, 1, 1))):
        yield with_array_constants(placed(plain, shape), of_constants)


def _shifted_or_scaled(b: Build, x: Value, values: str) -> Value:
    """Ordinary values hide a lost shift, and a wrong epsilon."""
    if values == "ordinary":
        return x
    far = 8.0 if b.dtype == "float16" else 300.0
    return call("add", x, far) if values == "offset" else call("multiply", x, 2.0**-8)


def _softmax(
    b: Build, x: Value, *, axis: int, summed: Any, shift: str, then: str, values: str
) -> Value:
    x = _shifted_or_scaled(b, x, values)
    peak = call("max", x, axis={"own": axis, "other": axis + 1}.get(shift), keepdims=True)
    shifted = x if shift == "none" else call("subtract", x, peak)
    powers = call("exp", shifted)
    terms = call("exp", b.beside(x)) if summed == "another array" else powers
    along = {"other axis": axis + 1, "all": None}.get(summed, axis)
    total = call("sum", terms, axis=along, keepdims=summed != "dropped")
    total = call("add", total, 0.125) if then == "guarded" else total
    if then == "log-sum":
        return call("subtract", shifted, call("log", total))
    if then == "reciprocal":
        return call("multiply", powers, call("divide", 1.0, total))
    shares = call("divide", powers, total)
    if then == "shared":
        return call("add", shares, powers)
    return call("log", shares) if then == "log" else shares


def _softmaxes() -> Iterator[Sketch]:
    return _varied(
        _softmax,
        axis=(-1, 0, -2),
        summed=("own", "other axis", "all", "dropped", "another array"),
        shift=("own", "none", "other", "all"),
        then=("divide", "reciprocal", "log", "log-sum", "guarded", "shared"),
        values=("ordinary", "offset"),
    )


def _squared(y: Value, square: str) -> Call:
    if square == "product":
        return call("multiply", y, y)
    powers = {"pow": 2.0, "fourth": 4.0}
    return call("pow", y, powers[square]) if square in powers else call(square, y)


def _norm(
    b: Build, x: Value, *, centre: str, axis: Any, square: str, mean: str, **rest: Any
) -> Value:
    x = _shifted_or_scaled(b, x, rest["values"])
    other = 0 if axis == -1 else -1
    x = astype(x, "float32") if rest["widened"] else x
    middle = call("mean", x, axis=other if centre == "other axis" else axis, keepdims=True)
    centred = x if centre == "none" else call("subtract", x, middle)
    squares = _squared(x if centre == "numerator" else centred, square)
    if mean in ("var", "sample"):
        power = call("var", x, axis=axis, keepdims=True, correction=int(mean == "sample"))
    else:
        along = other if mean == "other axis" else axis
        power = call("sum" if mean == "sum" else "mean", squares, axis=along, keepdims=True)
    epsilon, root = rest["epsilon"], rest["root"]
    if root == "outside":
        size = call("add", call("sqrt", power), epsilon)
    else:
        size = call("sqrt", call("add", power, epsilon))
    top = x if centre == "denominator" else centred
    inverse = root == "reciprocal"
    y = call("multiply", top, call("divide", 1.0, size)) if inverse else call("divide", top, size)
    return _affine(b, astype(y, b.dtype) if rest["widened"] else y, rest["affine"])


def _affine(b: Build, y: Value, affine: str) -> Value:
    row: Shape = shape_of(y)[-1:]
    shape = {"by rows": (*row, 1), "scalar": ()}.get(affine, row)
    if affine == "bias first":
        return call("multiply", call("add", y, b.constant(row)), b.constant(row))
    y = y if affine == "none" else call("multiply", y, b.constant(shape))
    return y if affine in ("none", "scale") else call("add", y, b.constant(shape))


def _norms(centres: tuple[str, ...], means: tuple[str, ...], affine: str) -> Iterator[Sketch]:
    return _varied(
        _norm,
        centre=centres,
        axis=(-1, 0, (-2, -1)),
        square=("pow", "product", "square", "abs", "fourth"),
        mean=("mean", "other axis", "sum", *means),
        epsilon=(1e-5, 0.25, 0.0),
        root=("inside", "outside", "reciprocal"),
        affine=(affine, "none", "by rows", "bias first", "scalar"),
        values=("ordinary", "offset", "small"),
        widened=(False, True),
    )


def _gelu(b: Build, x: Value, *, cube: str, order: str, gate: str, **constants: float) -> Value:
    x = call("add", x, b.constant(shape_of(x)[-1:])) if gate == "biased" else x
    inner = b.beside(x) if gate == "another array" else x
    cubic, scale, half, one = (constants[key] for key in ("cubic", "scale", "half", "one"))
    if cube == "factored":
        factor = call("add", call("multiply", call("multiply", inner, cubic), inner), 1.0)
        argument = call("multiply", call("multiply", inner, scale), factor)
    else:
        power = call("pow", inner, 2.0 if cube == "square" else 3.0)
        if cube == "product":
            power = call("multiply", call("multiply", inner, inner), inner)
        argument = call("multiply", call("add", inner, call("multiply", power, cubic)), scale)
    gated = call("add", call("tanh", argument), one)
    if order == "half first":
        return call("multiply", call("multiply", x, half), gated)
    if order == "half last":
        return call("multiply", call("multiply", x, gated), half)
    return call("multiply", x, call("multiply", gated, half))


def _sigmoid_gate(slope: float, one: float, own: bool, b: Build, x: Value) -> Call:
    power = call("exp", call("negative", call("multiply", x if own else b.beside(x), slope)))
    return call("multiply", x, call("divide", 1.0, call("add", power, one)))


def _gelus() -> Iterator[Sketch]:
    yield from _varied(
        _gelu,
        cube=("pow", "product", "factored", "square"),
        order=("half first", "half last", "half inside"),
        gate=("own", "biased", "another array"),
        # The first miss of each is within the slack that a pattern's constant is often given.
        cubic=(0.044715, 0.044715 * (1 + 8e-6), 0.045, 0.06),
        scale=(_GELU_SCALE, _GELU_SCALE * (1 + 8e-6), 0.8, 1.0),
        half=(0.5, 0.5 * (1 + 8e-6), 0.6),
        one=(1.0, 1 + 8e-6, 1.1),
    )
    for options in itertools.product((1.702, 1.0, 1.7), (1.0, 1.1), (True, False)):
        yield placed(functools.partial(_sigmoid_gate, *options), SQUARE)


_TURNS = {
    "none": chain(),
    "last two": STEPS["transpose"],
    "first two": lambda b, y: call("permute_dims", y, (1, 0, 2)[: len(shape_of(y))]),
    "rotated": STEPS["permute"],
    "rotated back": chain(STEPS["permute"], STEPS["permute"]),
}
_SCALES = {
    "none": chain(),
    "times": applying("multiply", 0.3),
    "divided": applying("divide", 3.0),
    "divides": lambda b, y: call("divide", 3.0, y),
    "vector": STEPS["scale by a vector"],
    "raises the rank": lambda b, y: call("multiply", y, b.full((1, 1, 1, 1), 0.3)),
}
_BIASES: dict[str, Callable[[Shape], Shape]] = {
    "row": lambda shape: shape[-1:],
    "column": lambda shape: (shape[-1], 1),
    "whole": lambda shape: shape,
    "scalar": lambda shape: (),
    "raises the rank": lambda shape: (2, 1, 1, shape[-1]),
}


def _product(b: Build, x: Value, *, weights: str, bias: str, joined: str, **steps: str) -> Value:
    require(shape_of(x), "it is no matrix")
    shape = shape_of(x) if weights == "stack" else (shape_of(x)[-1],) * 2
    w: Value = b.constant(shape) if weights == "constant" else b.input(shape)
    w = x if weights == "itself" else w
    x = chain(_TURNS[steps["left"]], _SCALES[steps["before"]])(b, x)
    w = chain(_TURNS[steps["right"]], _SCALES[steps["on_weights"]])(b, w)
    y = chain(_SCALES[steps["after"]], _TURNS[steps["turned"]])(b, call("matmul", x, w))
    if bias != "none":
        added: Value = (b.input if joined == "input" else b.constant)(_BIASES[bias](shape_of(y)))
        operands = (added, y) if joined == "subtracted from" else (y, added)
        y = call("subtract" if joined.startswith("subtracted") else "add", *operands)
    return y if steps["then"] == "none" else STEPS[steps["then"]](b, y)


def _on_vectors(first: Shape, second: Shape, name: str, b: Build) -> Call:
    y = call("matmul", b.input(first), b.constant(second))
    return together(call("negative", STEPS[name](b, y)))


def _products() -> Iterator[Sketch]:
    yield from _varied(
        _product,
        weights=("constant", "input", "stack", "itself"),
        bias=(*_BIASES, "none"),
        joined=("constant", "input", "subtracted", "subtracted from"),
        left=tuple(_TURNS),
        right=("none", "last two", "rotated"),
        turned=("none", "last two"),
        before=("none", "times", "vector"),
        on_weights=("none", "divided", "vector"),
        after=tuple(_SCALES),
        then=("none", "relu", "scale", "add a bias", "tanh"),
    )
    shapes = [((3,), (3, 3)), ((3, 3), (3,)), ((3,), (3,)), ((1, 3), (3, 1)), ((2, 0), (0, 3))]
    for pair, name in itertools.product(shapes, ("add a bias", "add", "scale")):
        yield functools.partial(_on_vectors, *pair, name)


_LAYER = ("own", "other axis", "numerator", "denominator"), ("var", "sample"), "both"
IDIOMS: dict[str, Callable[[], Iterator[Sketch]]] = {
    "matmul_fusions": _products,
    "softmax": _softmaxes,
    "layer_norm": functools.partial(_norms, *_LAYER),
    "rms_norm": functools.partial(_norms, ("none",), (), "scale"),
    "gelu": _gelus,
}
"""The first sketch of each is its usual form."""
OPS = tuple(family(name, sketches, FLOATS, section="idioms") for name, sketches in IDIOMS.items())
