"""The suite's references: what each check asks of the records that the dialect returns."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from xpmatrix.model.call import Array, Call, arrays_in, walk
from xpmatrix.model.traits import Traits
from xpmatrix.model.verdict import Kind, Verdict
from xpmatrix.model.wanted import Output, Wanted
from xpmatrix.oracle.arrays import Close, Form, position_of
from xpmatrix.oracle.dimensions import Unit, spell_dimension
from xpmatrix.oracle.expectation import (
    Expectation,
    Fault,
    Holds,
    Raises,
    Remark,
    Unspecified,
    within,
)
from xpmatrix_suites.units import spelling
from xpmatrix_suites.units.expression import Expression, Open
from xpmatrix_suites.units.rules import Mismatch
from xpmatrix_suites.units.tolerance import Bounded, bounds, precision, viewed
from xpmatrix_suites.units.twins import standard_call

Parts: TypeAlias = list[dict[str, Any]]
Judge: TypeAlias = Callable[[Parts, Traits], Iterator[Remark]]

_SLACK = 1e-12
"""Exponents and scales are doubles in brainunit, rounded once for each factor."""
_SINGLE_EPS = float(np.finfo(np.float32).eps)


def reference(call: Call) -> Expectation:
    aspect = spelling.aspect_of(call)
    try:
        expressions = [Expression(inner) for inner in call.args]
        judge = _JUDGES[aspect](*expressions)
    except Mismatch as mismatch:
        if aspect != spelling.MISMATCH:
            raise
        return Raises(str(mismatch), Kind.UNIT)
    except Open as reason:
        return Unspecified(str(reason))
    count = sum(len(expression.units) for expression in expressions)

    def holds(parts: Parts, traits: Traits) -> Iterator[Remark]:
        if len(parts) == count:
            return judge(parts, traits)
        message = f"{len(parts)} results in place of {count}"
        return iter([Fault(Verdict.WRONG, Kind.SHAPE, message, Wanted(length=count))])

    mixed = aspect == spelling.STAYS and len(expressions) > 1
    expectation = Holds(holds)
    expectation.refusable = mixed or any(expression.optional for expression in expressions)
    return expectation


def _label(position: int, count: int) -> str:
    return f"result {position}" if count > 1 else ""


def dimension_faults(part: dict[str, Any], unit: Unit) -> Iterator[Remark]:
    right = tuple(map(float, unit.exponents))
    if any(abs(a - b) > _SLACK for a, b in zip(part["exponents"], right, strict=True)):
        message = f"dimension {spell_dimension(part['exponents'])} in place of "
        wanted = Wanted(_array("exponents"), np.array(right), _SLACK)
        yield Fault(Verdict.WRONG, Kind.UNIT, message + spell_dimension(right), wanted)


def scale_faults(part: dict[str, Any], unit: Unit) -> Iterator[Remark]:
    if abs(part["scale"] - (size := float(unit.size))) > _SLACK * size:
        message = f"a unit of size {part['scale']!r} in place of {size!r}"
        wanted = Wanted(_array("scale"), np.array(size), _SLACK * size)
        yield Fault(Verdict.WRONG, Kind.UNIT, message, wanted)


def _array(*path: int | str) -> Call:
    return Call("asarray", (Output(path),))


def left_backend(part: dict[str, Any]) -> Fault:
    message = f"the result has left the backend: its mantissa is held by {part['holder']}"
    return Fault(Verdict.WRONG, Kind.DTYPE, message, Wanted(Output(("holder",)), "backend"))


def _physical(part: dict[str, Any], names: tuple[str, ...]) -> Array:
    mantissa = np.asarray(part["mantissa"])
    return viewed(mantissa if part["scale"] == 1 else mantissa * np.float64(part["scale"]), names)


def _physical_source(names: tuple[str, ...], *path: int) -> Call:
    source = Call("multiply", (Output((*path, "mantissa")), _array(*path, "scale")))
    for name in names:
        source = Call(name, (source,))
    return source


def _about(source: Call, remarks: Iterator[Remark]) -> Iterator[Remark]:
    for remark in remarks:
        if isinstance(remark, Fault):
            remark = replace(remark, wanted=replace(remark.wanted, of=source), index=None)
        yield remark


def _is_slight(remark: Remark) -> bool:
    return not isinstance(remark, Fault) or remark.verdict is not Verdict.WRONG


def _eps(expression: Expression, parts: Parts) -> float:
    """jax computes in single precision, which `stays-on-backend` reports and no other check."""
    on_jax = any(part["holder"] == "jax" for part in parts)
    # Where no array and no keyword names a dtype, the backend chooses.
    chosen = not (expression.dtype or arrays_in(expression.call)) and any(
        np.asarray(part["mantissa"]).dtype == np.float32 for part in parts
    )
    return max(precision(expression), _SINGLE_EPS if on_jax or chosen else 0)


def _dimension(expression: Expression) -> Judge:
    def judge(parts: Parts, traits: Traits) -> Iterator[Remark]:
        for i, (part, unit) in enumerate(zip(parts, expression.units, strict=True)):
            yield from within(i, _label(i, len(parts)), dimension_faults(part, unit))

    return judge


def _stays(*expressions: Expression) -> Judge:
    def judge(parts: Parts, traits: Traits) -> Iterator[Remark]:
        for i, part in enumerate(parts):
            # A Python number belongs to no library, as the answer of `array_equal` does.
            if part["holder"] not in ("backend", "builtins") or part["mantissa"] is None:
                yield from within(i, "", iter([left_backend(part)]))

    return judge


def _value(expression: Expression) -> Judge:
    row, usual_eps = expression.row, precision(expression)
    usual = bounds(expression, usual_eps)
    coherent = all(not leaf.unit.scale for leaf in expression.leaves())
    twin = standard_call(expression) if coherent and len(usual) == 1 and not row.leaves else None

    def judge_part(i: int, parts: Parts, traits: Traits) -> Iterator[Remark]:
        part, unit, names = parts[i], expression.units[i], row.views.get(i, ())
        if part["mantissa"] is None:
            yield left_backend(part)
            return
        misfits = [*dimension_faults(part, unit)]
        if misfits := misfits or [*(scale_faults(part, unit) if row.rule.converts else ())]:
            yield from misfits
            return
        eps = _eps(expression, parts)
        right = (usual if eps == usual_eps else bounds(expression, eps))[i]
        tolerance = right.tolerance if row.rule.judges_values else np.inf
        close = Close(right.value, tolerance, ())
        remarks = list(_about(_physical_source(names), close.judge(_physical(part, names), traits)))
        # Beside a gross error, a slight one in another element is chance and not a finding.
        yield from sorted(remarks, key=_is_slight)[:1]
        if remarks or part["holder"] != "backend":
            return
        mantissa = part["mantissa"]
        if expression.dtype and i == 0:
            yield from within(
                "mantissa", "", Form(mantissa.shape, expression.dtype).judge(mantissa, traits)
            )
        elif twin and part["scale"] == 1:
            # With nothing to convert, the op's own record and its tighter budget apply.
            found = twin[1].judge(mantissa, traits)
            values = (r for r in found if isinstance(r, Fault) and r.kind is Kind.VALUE)
            yield from within("mantissa", "", values)

    def judge(parts: Parts, traits: Traits) -> Iterator[Remark]:
        for i in range(len(parts)):
            yield from within(i, _label(i, len(parts)), judge_part(i, parts, traits))

    return judge


def _unlike(expression: Expression) -> Judge:
    if not expression.unlike:
        raise ValueError("the dimensions fit")
    return _value(expression)


def _rescaling(first: Expression, second: Expression) -> Judge:
    usual_eps, count = precision(first), len(first.units)
    _require_same_input(first, second, usual_eps)
    usual = bounds(second, usual_eps, either_reading=False)

    def judge(parts: Parts, traits: Traits) -> Iterator[Remark]:
        eps = _eps(first, parts)
        limits = usual if eps == usual_eps else bounds(second, eps, either_reading=False)
        for i, limit in enumerate(limits):
            yield from _disagreement(parts, (i, count + i), first.row.views.get(i, ()), limit)

    return judge


def _disagreement(
    parts: Parts, pair: tuple[int, int], names: tuple[str, ...], limit: Bounded
) -> Iterator[Remark]:
    one, other = (parts[i] for i in pair)
    if not np.allclose(one["exponents"], other["exponents"], 0, _SLACK):
        spelt = [spell_dimension(part["exponents"]) for part in (one, other)]
        gap = Call("subtract", tuple(_array(i, "exponents") for i in pair))
        message = "dimension {}, but {} in other units".format(*spelt)
        yield Fault(Verdict.WRONG, Kind.UNIT, message, Wanted(gap, np.zeros(7), _SLACK))
        return
    if one["mantissa"] is None or other["mantissa"] is None:
        return
    a, b = (_physical(part, names) for part in (one, other))
    sources = tuple(_physical_source(names, i) for i in pair)
    if a.shape != b.shape:
        shapes = Call("array_equal", tuple(Call("shape", (source,)) for source in sources))
        message = f"shape {a.shape}, but {b.shape} in other units"
        yield Fault(Verdict.WRONG, Kind.SHAPE, message, Wanted(shapes, True))
        return
    # A result of the wrong shape is the fault of `value`; the two must agree all the same.
    allowed = limit.tolerance if a.shape == limit.value.shape else limit.tolerance.max(initial=0)
    allowed = np.asarray(2 * allowed, np.float64)
    apart = ~((a == b) | ((a != a) & (b != b)) | (abs(a * 1.0 - b) <= allowed) | np.isinf(allowed))
    if apart.any():
        at = position_of(apart)
        wanted = Wanted(
            Call("subtract", sources), np.zeros(a.shape), np.where(apart, allowed, np.inf)
        )
        message = f"{a[at]!s}, but {b[at]!s} for the same input in other units"
        yield Fault(Verdict.WRONG, Kind.VALUE, message, wanted)


def _require_same_input(first: Expression, second: Expression, eps: float) -> None:
    for one, other in zip(walk(first.numbers()), walk(second.numbers()), strict=True):
        if isinstance(one, np.ndarray | np.generic | float) and not (
            np.shape(one) == np.shape(other) and np.allclose(one, other, 4 * eps, 0, equal_nan=True)
        ):
            raise ValueError("the two calls differ in more than their units")


_JUDGES: dict[str, Callable[..., Judge]] = {
    spelling.DIMENSION: _dimension,
    spelling.VALUE: _value,
    spelling.RESCALING: _rescaling,
    spelling.STAYS: _stays,
    spelling.MISMATCH: _unlike,
}
