"""From a zero-dimensional array to a Python scalar."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import ALL, BOOL, INTEGER, REAL, REAL_FLOATING, complex_of
from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import Fill, extreme_values, special_values
from xpmatrix.model.call import Array, Call, arrays_in, call
from xpmatrix.ops.case import Case
from xpmatrix.ops.checks import value_class
from xpmatrix.oracle.expectation import Equals, Expectation, Unspecified
from xpmatrix.oracle.ulp import is_subnormal
from xpmatrix_suites.math.surface.record import NoProblems, probe, surface_op

_CONVERSIONS: dict[str, tuple[Callable[[Any], Any], tuple[str, ...], str]] = {
    "__bool__": (bool, ALL, "b"),
    "__int__": (int, BOOL + REAL, "iu"),
    "__float__": (float, BOOL + REAL, "f"),
    "__complex__": (complex, ALL, ""),
    "__index__": (int, INTEGER, "iu"),
}
"""Python's own conversion, the dtypes taken, and the kinds of dtype taken before 2022.12."""


def _reference(node: Call) -> Expectation:
    if node.dialect:
        return NoProblems().needing("2022.12")
    (x,), (convert, _, first_kinds) = node.args, _CONVERSIONS[node.op]
    value = x.item()
    if is_subnormal(x):
        return Unspecified("a subnormal may be flushed to zero")
    if convert is complex and isinstance(value, float):
        if value == 0 and math.copysign(1, value) < 0:
            return Unspecified("-0 + 0j has either sign, depending on how it is added")
        value = complex(value, value if math.isnan(value) else 0)
    return Equals(convert(value)).needing("" if x.dtype.kind in first_kinds else "2022.12")


def _values(fill: Fill) -> Array:
    special, extreme = special_values(fill.dtype), extreme_values(fill.dtype)
    if not fill.depth:
        special = special[:: 2 if len(special) > 7 else 1]
    spread = np.linspace(0, len(extreme) - 1, (8, 24, 400)[fill.depth]).round().astype(int)
    ordinary = fill.ordinary(2 + 4 * fill.depth)
    if fill.dtype in REAL_FLOATING:
        # Cutting off the fraction differs here from each way to round it.
        ordinary = np.append(ordinary, np.array([1.75, -1.75, -0.25], fill.dtype))
    return np.concatenate([ordinary, special, extreme[np.unique(spread)]])


def _sweep(name: str, fill: Fill) -> Iterator[Call | Case]:
    def must_raise(invalid: Array, error: str) -> Case:
        valid = np.ones((), fill.dtype)
        return Case(probe("conversion_error", name, valid, invalid, error), "required-error")

    for x in {value.tobytes(): np.asarray(value) for value in _values(fill)}.values():
        if name != "__int__" or np.isfinite(x):
            yield call(name, x)
        else:
            yield must_raise(x, "ValueError" if np.isnan(x) else "OverflowError")
    # A dtype that must be refused has no cell, so it is tried in that of its nearest relative.
    if name in ("__int__", "__float__") and fill.dtype in REAL_FLOATING:
        yield must_raise(np.array(1 + 2j, complex_of(fill.dtype)), "TypeError")
    if name == "__index__" and fill.dtype in ("int32", "int64"):
        yield must_raise(np.ones((), fill.dtype.replace("int", "float")), "TypeError")


def _draw(name: str, draw: Draw) -> Call:
    return call(name, draw.choice((draw.ordinary, draw.extreme))(()))


OPS = tuple(
    surface_op(
        name,
        partial(_sweep, name),
        [":conversion_error"],
        _reference,
        dtypes,
        draw=partial(_draw, name),
        since="2021.12" if first_kinds else "2022.12",
        own_check=lambda node: value_class(arrays_in(node)) or "ordinary",
    )
    for name, (_, dtypes, first_kinds) in _CONVERSIONS.items()
)
