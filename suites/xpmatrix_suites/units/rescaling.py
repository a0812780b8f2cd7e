"""The check `rescaling`: the same input in other units must give the same physical output."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from xpmatrix.model import Call, Kind, Traits, walk
from xpmatrix.oracle import Close, Fault, Remark, position_of, wrong
from xpmatrix.oracle.dimensions import spell_dimension
from xpmatrix.oracle.enclosure import same_elements
from xpmatrix.oracle.expectation import within
from .parts import (
    UNIT_TOLERANCE,
    Judge,
    Part,
    array_at,
    off_by,
    physical,
    physical_source,
    result_eps,
)
from .program import UnitProgram
from .tolerance import Bound, bounds, precision


def rescaling_judge(first: UnitProgram, second: UnitProgram) -> Judge:
    usual_eps, count = precision(first), len(first.last.units)
    _require_same_input(first, second, usual_eps)
    usual = _limits(first, second, usual_eps)

    def judge(parts: list[Part], traits: Traits) -> Iterator[Remark]:
        eps = result_eps(first, parts)
        limits = usual if eps == usual_eps else _limits(first, second, eps)
        for i, limit in enumerate(limits):
            yield from _disagreement(
                parts, (i, count + i), first.last.row.normalisers.get(i, ()), limit, traits
            )

    return judge


def _limits(first: UnitProgram, second: UnitProgram, eps: float) -> list[Bound]:
    limits = bounds(second, eps)
    if not first.last.row.unitless_default:
        return limits
    # The default may be read in a unit of either call.
    pairs = zip(limits, bounds(first, eps), strict=True)
    return [Bound(one.value, np.maximum(one.tolerance, other.tolerance)) for one, other in pairs]


def _disagreement(
    parts: list[Part], pair: tuple[int, int], names: tuple[str, ...], limit: Bound, traits: Traits
) -> Iterator[Fault]:
    one, other = (parts[i] for i in pair)
    label = f"result {pair[0]}" if len(parts) > 2 else ""
    magnitudes = [replace(f, part=label) for f in _apart(parts, pair, names, limit, traits, label)]
    if np.allclose(one["exponents"], other["exponents"], 0, UNIT_TOLERANCE):
        yield from magnitudes
        return
    spelt = [spell_dimension(part["exponents"]) for part in (one, other)]
    gap = Call("subtract", tuple(array_at(i, "exponents") for i in pair))
    message = "dimension {}, but {} in other units".format(*spelt)
    fault = wrong(message, Kind.UNIT, of=gap, value=np.zeros(7), tolerance=UNIT_TOLERANCE)
    part = f"{label} {off_by(one['exponents'], other['exponents'])}".strip()
    yield replace(fault, part=part).hiding(lambda: magnitudes)


def _apart(
    parts: list[Part],
    pair: tuple[int, int],
    names: tuple[str, ...],
    limit: Bound,
    traits: Traits,
    label: str,
) -> Iterator[Fault]:
    one, other = (parts[i] for i in pair)
    if one["mantissa"] is None or other["mantissa"] is None:
        return
    a, b = (physical(part, names) for part in (one, other))
    sources = tuple(physical_source(names, i) for i in pair)
    if a.shape != b.shape:
        shapes = Call("array_equal", tuple(Call("shape", (source,)) for source in sources))
        message = f"shape {a.shape}, but {b.shape} in other units"
        yield wrong(message, Kind.SHAPE, of=shapes, value=True)
        return
    # A result of the wrong shape is the fault of `value`; the two must agree all the same.
    allowed = limit.tolerance if a.shape == limit.value.shape else limit.tolerance.max(initial=0)
    allowed = np.asarray(2 * allowed, np.float64)
    apart = ~(same_elements(a, b) | (abs(a * 1.0 - b) <= allowed) | np.isinf(allowed))
    if apart.any():
        at = position_of(apart)
        message = f"{a[at]!s}, but {b[at]!s} once the same input is given in other units"
        fault = wrong(
            message,
            of=Call("subtract", sources),
            value=np.zeros(a.shape),
            tolerance=np.where(apart, allowed, np.inf),
        )
        # `Close` marks the elements, since it has margins for a last digit.
        close, where = Close(np.asarray(b), allowed, ()), f"{label} elements".strip()
        yield fault.hiding(lambda: within(pair[0], where, close.judge(np.asarray(a), traits)))


def _require_same_input(first: UnitProgram, second: UnitProgram, eps: float) -> None:
    for one, other in zip(walk(first.last.numbers()), walk(second.last.numbers()), strict=True):
        if isinstance(one, np.ndarray | np.generic | float) and not (
            np.shape(one) == np.shape(other) and np.allclose(one, other, 4 * eps, 0, equal_nan=True)
        ):
            raise ValueError("the two calls differ in more than their units")
