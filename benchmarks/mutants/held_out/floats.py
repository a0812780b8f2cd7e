"""Held out: faults at infinities, nans, zeros and tiny values, real and complex."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.mutants.calls import Arguments
from benchmarks.mutants.held_out.pattern import (
    COMPARISONS,
    TRUTH_TESTS,
    Call,
    Pattern,
    kind_of,
    on_pairs,
)
from benchmarks.mutants.samples import map_arrays, samples

_LOGARITHMS = "log log10 log1p log2"
_APPROXIMATED = f"{_LOGARITHMS} acosh asinh atan atan2 cosh exp expm1 hypot logaddexp pow sinh tanh"
_ROUNDING = "ceil floor round trunc"
_LANES = 16
_EPSILON = 1e-12


def _from_a_wrong_start(c: Call) -> Any:
    """A maximum must start from -inf, and an absent bound must be an infinity."""
    if c.detail == "zero":
        if c.name == "argmax":
            return c.on(lambda a: np.maximum(a, 0))
        return np.maximum(c.good, 0) if c.name == "max" else None
    if c.good.dtype.kind != "f":
        return None
    largest = np.finfo(c.good.dtype).max
    absent = {key for key in ("min", "max") if c.name == "clip" and c.kwargs.get(key) is None}
    low = -largest if c.name == "max" or "min" in absent else None
    return np.clip(c.good, low, largest if c.name == "min" or "max" in absent else None)


def _of_one_sign(op: str, _: str) -> Iterator[Arguments]:
    return on_pairs(op, "float64", *((x, x) for x in ([-3, -1], [-np.inf] * 2, [np.inf] * 2)))


def _nan_for_infinity(c: Call) -> Any:
    if c.good.dtype.kind != "f" or any(map(np.iscomplexobj, c.args)):
        return None
    return np.where(functools.reduce(np.logical_or, map(np.isinf, c.args)), np.nan, c.good)


def _with_infinities(op: str, _: str) -> Iterator[Arguments]:
    x, y = [[1, np.inf], [-np.inf, 2]], [[3, 4], [5, 6]]
    return on_pairs(op, "float64", (x, y), (y, x))


def _masked_by_a_product(c: Call) -> Any:
    """What is left out is multiplied by zero, which gives nan unless it is finite."""
    if c.good.dtype.kind != "f":
        return None
    if c.name == "where":
        left_out = np.where(c.x, c.args[2], c.args[1])
    elif c.name in ("maximum", "minimum"):
        left_out = (np.minimum if c.name == "maximum" else np.maximum)(*c.args)
    elif c.name == "trace":
        kept = np.eye(c.x.shape[-2], c.x.shape[-1], k=c.kwargs.get("offset", 0), dtype=bool)
        left_out = np.where(kept, 0, c.x * 0).sum((-2, -1))
    else:
        left_out = np.where(c.on(np.ones_like), 0, c.x)
    return np.where(np.isfinite(left_out), c.good, np.nan)


def _is_a_test(c: Call) -> bool:
    return c.name != "astype" or c.good.dtype == bool


def _by_bits(c: Call) -> Any:
    def apart(a: Any) -> Any:
        if kind_of(a) != "f":
            return a
        return np.where((a == 0) & np.signbit(a), -np.finfo(a.dtype).smallest_subnormal, a)

    return c.on(apart) if _is_a_test(c) else None


def _with_both_zeros(op: str, _: str) -> Iterator[Arguments]:
    return on_pairs(op, "float64", ([-0.0, 0.0], [0.0, -0.0]), ([-0.0], [0.0]))


def _real_part_alone(c: Call) -> Any:
    return c.on(np.real) if _is_a_test(c) else None


def _with_telling_imaginary_parts(op: str, _: str) -> Iterator[Arguments]:
    odd = [complex(1, np.nan), complex(1, np.inf)]
    return on_pairs(op, "complex128", ([1j, 2j], [3j, 4j]), (odd, odd))


def _above_the_cut(c: Call) -> Any:
    """The side is told by `imag < 0`. The standard asks that f(conj(x)) be conj(f(x))."""
    if c.x.dtype.kind != "c":
        return None
    x = np.array(c.x)
    x.imag += 0.0
    return c.right(x)


def _just_below_the_cut(op: str, _: str) -> Iterator[Arguments]:
    x = [complex(-2, -0.0), complex(2, -0.0)]
    return on_pairs(op, "complex128", (x, x))


def _absolute_epsilon(c: Call) -> Any:
    return c.on(lambda a: np.where(abs(a) < _EPSILON, a * 0, a) if kind_of(a) in "fc" else a)


def _tiny(op: str, _: str) -> list[Arguments]:
    scaled: list[Arguments] = map_arrays(samples(op, "ordinary")[:1], lambda a: abs(a) * 1e-15)
    return scaled


def _without_nan_in_vectors(c: Call) -> Any:
    """The scalar loop, which takes short arrays and the tail, is right."""

    def read(a: Any) -> Any:
        if kind_of(a) != "f" or a.size < _LANES:
            return a
        in_a_vector = np.arange(a.size).reshape(a.shape) < a.size - a.size % _LANES
        return np.where(in_a_vector & np.isnan(a), 0, a)

    return c.on(read)


def _with_an_early_nan(op: str, _: str) -> Iterator[Arguments]:
    y = np.linspace(0.1, 0.9, 2 * _LANES + 3)
    return on_pairs(op, "float64", (np.where(y == y[1], np.nan, y), y))


PATTERNS = (
    Pattern(
        "wrong initial extreme",
        "argmax clip max min",
        _from_a_wrong_start,
        _of_one_sign,
        ("zero", "largest finite"),
    ),
    Pattern(
        "nan for an infinite input",
        f"{_APPROXIMATED} {_ROUNDING} divide reciprocal sign sqrt",
        _nan_for_infinity,
        _with_infinities,
    ),
    Pattern(
        "masked by a product",
        "maximum minimum trace tril triu where",
        _masked_by_a_product,
        _with_infinities,
    ),
    Pattern(
        "negative zero compared by its bits",
        f"{COMPARISONS} {TRUTH_TESTS} equal not_equal sign",
        _by_bits,
        _with_both_zeros,
    ),
    Pattern(
        "imaginary part overlooked",
        f"{TRUTH_TESTS} equal isfinite isinf isnan not_equal",
        _real_part_alone,
        _with_telling_imaginary_parts,
    ),
    Pattern(
        "wrong side of a branch cut",
        f"{_LOGARITHMS} acos acosh asin atanh sqrt",
        _above_the_cut,
        _just_below_the_cut,
    ),
    Pattern(
        "absolute epsilon",
        """atan2 det divide eigvalsh log log10 log2 matrix_norm matrix_rank pinv reciprocal sign
        sqrt std svdvals var vector_norm""",
        _absolute_epsilon,
        _tiny,
    ),
    Pattern(
        "nan lost in the vector loop",
        f"""{_APPROXIMATED} {_ROUNDING} acos asin atanh clip cos max maximum min minimum sign sin
        tan""",
        _without_nan_in_vectors,
        _with_an_early_nan,
    ),
)
