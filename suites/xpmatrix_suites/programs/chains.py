"""Ops that an optimiser merges with their like: casts, moves, clips, reductions and conditions."""

import functools
import itertools
from collections.abc import Iterator

import numpy as np

from xpmatrix.model import Call, call, dtype_info, eps_of
from xpmatrix.ops import require
from .build import (
    FLOATS,
    NUMBERS,
    Build,
    Chain,
    Sketch,
    Value,
    astype,
    dtype_of,
    family,
    number,
    placed,
    shape_of,
    with_specials,
)
from .pairs import CUBE, SQUARE
from .steps import (
    MOVES,
    REDUCTIONS,
    STEPS,
    applying,
    casting,
    chain,
    clipping,
    concatenating,
    reducing,
    with_scalar,
)

_CAST_TO = (*NUMBERS, "int8", "uint8", "bool")
_PERMUTATIONS = [*itertools.permutations(range(3))]
_SLICES = [
    *(slice(None), slice(1, None), slice(None, -2), slice(-4, None), slice(1, 5)),
    *(slice(None, None, 2), slice(None, None, -1), slice(-2, 0, -2)),
]
_PHASES = ((0, 1, 2, 3), (0, 2, 1, 3), (3, 0, 1, 2), (0, 1, 2, 2))
_ALONG_ROWS: list[Chain] = [
    reducing("cumulative_sum", axis=1),
    *(applying(name, axis=1) for name in ("sort", "diff")),
    *(applying(name, 2, axis=1) for name in ("roll", "repeat")),
    *(applying("tile", (1, 2)), applying("triu")),
]
_COMPARISONS = ("less", "less_equal", "greater", "greater_equal", "equal", "not_equal")


def _with_many_digits(b: Build, y: Value) -> Value:
    """Integers that a narrower float rounds."""
    return y if b.floating else call("multiply", y, 2**24 // 4 + 1)


def _nearly_one(b: Build, y: Value) -> Value:
    """Values that only a narrower float takes for 1."""
    require(b.floating, "it is no float")
    return call("add", call("multiply", y, 64 * eps_of(b.dtype)), 1.0)


def _joined_to_another_dtype(dtype: str, rows: int, order: int, b: Build, y: Value) -> Call:
    return call("concat", [y, b.input((rows, shape_of(y)[1]), dtype)][::order])


def _casts() -> Iterator[Sketch]:
    for first, second in itertools.product(_CAST_TO, repeat=2):
        both = chain(casting(first), casting(second))
        yield placed(both, SQUARE)
        if first == "float32":
            yield placed(chain(_with_many_digits, both), SQUARE)
        if dtype_info(first).unsigned or dtype_info(second).unsigned:
            yield placed(chain(STEPS["abs"], both), SQUARE)
        if first in (*FLOATS, "bool") and second in FLOATS:
            yield with_specials(placed(both, SQUARE))
    inside = ("add", "scale", "divide by a scalar", "relu", "transpose", "matmul", "sum")
    for through, name in itertools.product(NUMBERS, inside):
        yield placed(chain(casting(through), STEPS[name], lambda b, y: astype(y, b.dtype)), SQUARE)
    for name in (*_COMPARISONS, "subtract"):
        yield placed(chain(_nearly_one, STEPS["narrow"], applying(name, 1)), SQUARE)
    for dtype, count, order in itertools.product(NUMBERS, (0, 1), (1, -1)):
        yield placed(functools.partial(_joined_to_another_dtype, dtype, count, order), SQUARE)


def _transposes() -> Iterator[Sketch]:
    permutes = [applying("permute_dims", axes) for axes in _PERMUTATIONS]
    for first, second in itertools.product(permutes, repeat=2):
        yield placed(chain(first, second), CUBE, (2, 3, 4))
    along: list[Chain] = [STEPS["add a bias"], STEPS["add"], STEPS["slice"], STEPS["concat"]]
    along += [reducing("sum", axis=axis, keepdims=keep) for axis, keep in _AXES[:4]]
    along += [applying("argmax", axis=0), applying("flip", axis=0), applying("expand_dims", axis=1)]
    along += [reducing("cumulative_sum", axis=1), applying("reshape", (9, 3))]
    for axes, step in itertools.product(_PERMUTATIONS[1:], along):
        there, back = (applying("permute_dims", each) for each in (axes, _inverse(axes)))
        yield from (placed(chain(*steps), CUBE) for steps in ((there, step), (there, step, back)))
    for first, second in itertools.product(permutes[1:], repeat=2):
        yield placed(functools.partial(_added, first, second), CUBE)


def _inverse(axes: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(map(int, np.argsort(axes)))


def _added(first: Chain, second: Chain, b: Build, y: Value) -> Call:
    return call("add", first(b, y), second(b, b.beside(y)))


def _reshapes() -> Iterator[Sketch]:
    shapes = [(24,), (4, 6), (6, -1), (2, 3, 4), (4, 3, 2), (1, 24, 1), (-1, 2, 2)]
    reshapes = [applying("reshape", shape) for shape in shapes]
    for first, second in itertools.product(reshapes, repeat=2):
        yield placed(chain(first, second), (2, 3, 4))
    for reshape, name in itertools.product(reshapes, ("transpose", "add a bias", "matmul", "max")):
        yield placed(chain(reshape, STEPS[name], reshapes[3]), (2, 3, 4))
        yield placed(chain(STEPS[name], reshape), (2, 3, 4))
    for added, dropped in itertools.product(range(4), repeat=2):
        both = applying("expand_dims", axis=added), applying("squeeze", axis=dropped)
        yield from (placed(chain(*steps), (3, 1, 3, 1)) for steps in (both, both[::-1]))
    # The standard takes a side of 0 literally, where ONNX may copy that of the input.
    for empty in ((0, 6), (6, 0), (3, 2, 0)):
        yield placed(chain(applying("reshape", empty), applying("reshape", empty[::-1])), (2, 0, 3))
    stretches = [
        applying("broadcast_to", shape) for shape in ((3, 1), (3, 4), (2, 3, 1), (2, 3, 4), (3, 0))
    ]
    after = [*stretches, STEPS["add a bias"], STEPS["add a scalar"], applying("reshape", (-1,))]
    after += (MOVES | REDUCTIONS).values()
    for first, second in itertools.product(stretches, after):
        yield placed(chain(first, second), (3, 1))
    emptied = [applying("reshape", shape) for shape in ((0,), (0, 0), (0, 3), (3, 0), (2, 0, 0))]
    yield from (placed(chain(*pair), (2, 0)) for pair in itertools.permutations(emptied, 2))
    raising = [applying("expand_dims", axis=axis) for axis in (0, 1, -1)]
    raising += [applying("reshape", (4, 1)), applying("broadcast_to", (4, 4))]
    raising += [applying("tile", (4, 1)), STEPS["add a bias"]]
    for shape, pair in itertools.product(((4,), (4, 1)), itertools.product(raising, repeat=2)):
        yield placed(chain(*pair), shape)


def _sliced(axis: int, part: slice) -> Chain:
    return applying("__getitem__", (part, slice(None))[:: -1 if axis else 1])


def _slices() -> Iterator[Sketch]:
    for first, second in itertools.product(_SLICES, repeat=2):
        yield placed(chain(_sliced(1, first), _sliced(1, second)), (2, 7))
    for part, axis, own in itertools.product(_SLICES, (0, 1), (0, 1)):
        yield placed(chain(_sliced(own, slice(1, None)), _sliced(axis, part)), (6, 6))
        yield placed(chain(concatenating(own), _sliced(axis, part)), SQUARE)
    for axes in itertools.product((0, 1), repeat=2):
        yield placed(chain(*map(concatenating, axes)), SQUARE)
        for name in ("flip", "roll"):
            steps = (applying(name, *[1] * (name == "roll"), axis=axis) for axis in axes)
            yield placed(chain(*steps), SQUARE)
    halves = [slice(None, 2), slice(2, None), slice(1, 3), slice(3, None)]
    for parts, axis in itertools.product(itertools.product(halves, repeat=2), (0, 1)):
        yield placed(functools.partial(_rejoined, parts, axis), SQUARE)
    for rows in ((0, 1, 2), (2, 1, 0), (0, 1), (-1, 0, 1), (0, 0, 2)):
        yield placed(functools.partial(_restacked, rows), (3, 4))
    for order, axis, stop in itertools.product(_PHASES, (1, -1), (None, 4)):
        yield placed(functools.partial(_space_to_depth, order, axis, stop), (1, 2, 6, 6))
    # An op that commutes with elementwise ones need not with these.
    moved = [_sliced(1, _SLICES[1]), applying("flip", axis=1), STEPS["transpose"], STEPS["scale"]]
    for pair in itertools.product(_ALONG_ROWS, moved):
        yield from (placed(chain(*steps), SQUARE) for steps in (pair, pair[::-1]))


def _rejoined(parts: tuple[slice, ...], axis: int, b: Build, y: Value) -> Call:
    return call("concat", [_sliced(1, part)(b, y) for part in parts], axis=axis)


def _space_to_depth(
    order: tuple[int, ...], axis: int, stop: int | None, b: Build, y: Value
) -> Call:
    keys = [(..., *(slice(start, stop, 2) for start in divmod(phase, 2))) for phase in order]
    return call("concat", [call("__getitem__", y, key) for key in keys], axis=axis)


def _restacked(rows: tuple[int, ...], b: Build, y: Value) -> Call:
    return call("stack", [call("__getitem__", y, (row, ...)) for row in rows])


def _clips() -> Iterator[Sketch]:
    ranges = [(-1, 1), (0, 6), (2, 3), (-3, -2), (0, None), (None, -1), (1, None)]
    steps = [clipping(*bounds) for bounds in ranges]
    limits = [("maximum", 0), ("maximum", 2), ("minimum", 1), ("minimum", -1)]
    steps += [with_scalar(name, float(bound), bound) for name, bound in limits]
    for turn, pair in enumerate(itertools.product(steps, repeat=2)):
        yield placed(chain(*pair), SQUARE)
        if turn % 4 == 0:
            yield with_specials(placed(chain(*pair), SQUARE))


_AXES = [(0, False), (-1, False), (0, True), (1, True), ((0, 1), False), (None, False)]


def _reductions() -> Iterator[Sketch]:
    names = ("sum", "mean", "max", "min")
    for pair in (*itertools.product(names, repeat=2), ("prod", "prod"), ("var", "mean")):
        axes = itertools.product(_AXES[:4], _AXES if pair[0] == pair[1] else _AXES[:2])
        for both in axes:
            steps = (reducing(n, axis=a, keepdims=k) for n, (a, k) in zip(pair, both, strict=True))
            yield placed(chain(*steps), CUBE)
    others = ("min", "prod", "var", "std", "argmax", "argmin")
    before = (
        "negative",
        "scale",
        "add a scalar",
        "abs",
        "exp",
        "log",
        "square",
        "scale by a vector",
    )
    for name, step in itertools.product(others, before):
        yield placed(chain(STEPS[step], reducing(name, axis=-1, keepdims=False)), SQUARE)


def _compared(name: str, b: Build, y: Value) -> Call:
    """With some ties, on which ``<`` and ``<=`` differ."""
    return call(name, call("floor", y), call("floor", b.beside(y)))


def _choice(condition: Chain, b: Build, y: Value) -> Call:
    return call("where", condition(b, y), y, b.beside(y))


def _as_a_limit(name: str, swapped: bool, b: Build, y: Value) -> Call:
    other = b.beside(y)
    return call("where", call(name, y, other), *((other, y) if swapped else (y, other)))


def _masked(name: str, b: Build, y: Value) -> Call:
    mask, zero = b.input(shape_of(y), "bool"), number(y, 0.0, 0)
    if name == "nested":
        return call("where", mask, call("where", mask, y, b.beside(y)), b.beside(y))
    if name == "product":
        return call("multiply", y, astype(mask, dtype_of(y)))
    return call("where", mask, *((y, zero) if name == "kept" else (zero, y)))


def _joined_truths(name: str, b: Build, y: Value) -> Call:
    return call("logical_not", call(name, *(_compared(each, b, y) for each in _COMPARISONS[:2])))


def _of_negated_masks(name: str, negations: tuple[int, int], b: Build, y: Value) -> Call:
    masks = call("less", y, b.beside(y)), b.input(shape_of(y), "bool")
    pairs = zip(masks, negations, strict=True)
    return call(name, *(call("logical_not", mask) if negated else mask for mask, negated in pairs))


def _conditions() -> Iterator[Sketch]:
    negated = applying("logical_not")
    compared: list[Chain] = [functools.partial(_compared, name) for name in _COMPARISONS]
    steps = [chain(each, *[negated] * count) for each in compared for count in (1, 2)]
    steps += [functools.partial(_choice, each) for each in (*compared, *steps)]
    for name, swapped in itertools.product(_COMPARISONS[:4], (False, True)):
        steps.append(functools.partial(_as_a_limit, name, swapped))
    steps += [functools.partial(_masked, n) for n in ("nested", "product", "kept", "dropped")]
    steps += [functools.partial(_joined_truths, f"logical_{n}") for n in ("and", "or", "xor")]
    for name, each in itertools.product(("any", "all"), (compared[0], steps[0])):
        steps.append(chain(each, applying(name, axis=-1), negated))
    for step in ("negative", "scale", "invert", "square", "abs", "narrow", "add a scalar"):
        steps.append(chain(STEPS[step], with_scalar("less", 1.0, 1)))
    for each in steps:
        yield from (placed(each, SQUARE), with_specials(placed(each, SQUARE)))
    for name, negations in itertools.product(("and", "or", "xor"), ((1, 1), (0, 1), (1, 0))):
        yield placed(functools.partial(_of_negated_masks, f"logical_{name}", negations), SQUARE)


_ONE_OF_EACH = ("float32", "int32")
OPS = tuple(
    family(name, sketches, dtypes, section="rewrites")
    for name, sketches, dtypes in (
        ("casts", _casts, NUMBERS),
        ("transposes", _transposes, _ONE_OF_EACH),
        ("reshapes", _reshapes, _ONE_OF_EACH),
        ("slices", _slices, _ONE_OF_EACH),
        ("clips", _clips, (*FLOATS, "int32")),
        ("reductions", _reductions, _ONE_OF_EACH),
        ("conditions", _conditions, _ONE_OF_EACH),
    )
)
