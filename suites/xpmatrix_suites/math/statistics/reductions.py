"""Records of the statistical functions, and of ``all`` and ``any``."""

from collections.abc import Sequence
from dataclasses import replace

from xpmatrix.dtypes._standard import ALL, FLOATING, NUMERIC, REAL, REAL_FLOATING
from xpmatrix.inputs.lanes import Lanes, out_of_range
from xpmatrix.model.call import Call
from xpmatrix.ops.checks import ERRORS
from xpmatrix.ops.record import Op
from xpmatrix.oracle.expectation import Expectation, Raises
from xpmatrix_suites.math.statistics import values
from xpmatrix_suites.math.statistics.cases import AlongAxes, Keywords, dtype_options, shrink_lanes
from xpmatrix_suites.math.statistics.checks import set_apart
from xpmatrix_suites.math.statistics.references import REFERENCES

NO_FREEDOM = "degrees-of-freedom"
"""A `correction` that is at least the number of elements."""


def own_check(call: Call) -> str:
    x, axis = call.args[0], call.kwargs.get("axis")
    if out_of_range(axis, x.ndim):
        return ERRORS if x.ndim else ""
    correction = call.kwargs.get("correction")
    if not correction or not x.size:
        return ""
    return NO_FREEDOM if Lanes(x.shape, axis).length <= correction else ""


def _record(
    cases: AlongAxes,
    dtypes: tuple[str, ...],
    section: str = "statistics",
    since: str = "2021.12",
    strict_since: str = "2025.12",
) -> Op:
    """`strict_since` is the version that first says that an invalid axis must be refused."""

    def reference(call: Call) -> Expectation:
        if own_check(call) == ERRORS:
            return Raises("the axis is out of range").needing(strict_since)
        return REFERENCES[cases.name](*call.args, **call.kwargs)

    op = Op(cases.name, dtypes, reference, cases.sweep, cases.draw, section, since)
    return set_apart(replace(op, simpler=shrink_lanes), own_check)


def _corrections(dtype: str) -> Sequence[Keywords]:
    # The sweep takes these over three elements.
    return [{"correction": correction} for correction in (1.5, 3, 1, 0, 4.5)]


def _scan(cases: AlongAxes, since: str) -> Op:
    name = f"cumulative_{cases.name}"
    scan = replace(cases, name=name, flag="include_initial", one_axis=True)
    return _record(scan, NUMERIC, since=since)


_SUM = AlongAxes("sum", values.TERMS, dtype_options)
_PROD = AlongAxes("prod", values.FACTORS, dtype_options)

OPS = (
    _scan(_PROD, "2024.12"),
    _scan(_SUM, "2023.12"),
    _record(AlongAxes("max", values.ranked(1)), REAL),
    _record(AlongAxes("mean", values.TERMS), FLOATING),
    _record(AlongAxes("min", values.ranked(-1)), REAL),
    _record(_PROD, NUMERIC),
    _record(AlongAxes("std", values.DEVIATIONS, _corrections, 2), REAL_FLOATING),
    _record(_SUM, NUMERIC),
    _record(AlongAxes("var", values.DEVIATIONS, _corrections, 2), REAL_FLOATING),
    _record(AlongAxes("all", values.truths(True)), ALL, "utility", strict_since="2021.12"),
    _record(AlongAxes("any", values.truths(False)), ALL, "utility", strict_since="2021.12"),
)
