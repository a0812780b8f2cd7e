"""From a zero-dimensional array to a Python scalar."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import ALL, BOOL, INTEGER, REAL, REAL_FLOATING, complex_of
from xpmatrix.inputs import Fill, Values, extreme_values, special_values
from xpmatrix.model import Array, Call, call, dtype_info
from xpmatrix.ops import Capability, Case, Cost, Op
from xpmatrix.ops.kinds import Data
from xpmatrix.oracle import Equals, Expectation, Unspecified, is_subnormal
from ..arrays.probed import probe
from .record import NoProblems, surface_op


class _Element(Data):
    def seen(self, value: Any) -> Any:
        """Every call is zero-dimensional, so its value decides the check."""
        return value.ravel()


def _must_raise(name: str, dtype: str, invalid: Array, error: str) -> Call:
    return probe("conversion_error", name, np.ones((), dtype), invalid, error)


def _raising_if_due(fill: Fill, made: Call) -> Call:
    (x,) = made.args
    if made.op != "__int__" or np.isfinite(x):
        return made
    return _must_raise(made.op, fill.dtype, x, "ValueError" if np.isnan(x) else "OverflowError")


def _hard_inputs(name: str, fill: Fill) -> Iterator[Call | Case]:
    values = list(special_values(fill.dtype))
    if dtype_info(fill.dtype).real_floating:
        # Cutting off the fraction differs here from each way to round it.
        values += [1.75, -1.75, -0.25]
    yield from (_raising_if_due(fill, call(name, np.array(x, fill.dtype))) for x in values)
    extreme = extreme_values(fill.dtype)
    few, more = (np.linspace(0, len(extreme) - 1, count).round() for count in (8, 24))
    for place, x in enumerate(extreme):
        cost = Cost.BASIC if place in few else Cost.EXTRA if place in more else Cost.THOROUGH
        yield Case(call(name, np.asarray(x)), cost=cost)
    # A dtype that must be refused has no cell, so it is tried in that of its nearest relative.
    if name in ("__int__", "__float__") and fill.dtype in REAL_FLOATING:
        yield _must_raise(name, fill.dtype, np.array(1 + 2j, complex_of(fill.dtype)), "TypeError")
    if name == "__index__" and fill.dtype in ("int32", "int64"):
        floating = np.ones((), fill.dtype.replace("int", "float"))
        yield _must_raise(name, fill.dtype, floating, "TypeError")


def _conversion(name: str, convert: type, dtypes: tuple[str, ...], at_first: tuple[str, ...]) -> Op:
    """`convert` is Python's own. `at_first` are the dtypes that were taken before 2022.12."""

    def right(x: Array) -> Expectation:
        value = x.item()
        if is_subnormal(x):
            return Unspecified("a subnormal may be flushed to zero")
        if convert is complex and isinstance(value, float):
            if value == 0 and math.copysign(1, value) < 0:
                return Unspecified("-0 + 0j has either sign, depending on how it is added")
            value = complex(value, value if math.isnan(value) else 0)
        return Equals(convert(value)).needing("" if x.dtype.name in at_first else "2022.12")

    return surface_op(
        name,
        {name: right, ":conversion_error": lambda *_: NoProblems().needing("2022.12")},
        _Element("x", Values(hard={"any size": Fill.extreme}), max_rank=0),
        dtypes=dtypes,
        since="2021.12" if at_first else "2022.12",
        constrain=_raising_if_due,
        sweep=partial(_hard_inputs, name),
        classify=lambda node: "required-error" if node.dialect else "",
        # One element is as small as it gets, and another value may show another fault.
        shrinks=False,
        capability=lambda call: Capability.PYTHON_SCALARS,
    )


OPS = (
    _conversion("__bool__", bool, ALL, BOOL),
    _conversion("__int__", int, BOOL + REAL, INTEGER),
    _conversion("__float__", float, BOOL + REAL, REAL_FLOATING),
    _conversion("__complex__", complex, ALL, ()),
    _conversion("__index__", int, INTEGER, INTEGER),
)
