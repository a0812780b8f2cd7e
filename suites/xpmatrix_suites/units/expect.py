"""The suite's references: what each check asks of a result."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from xpmatrix.model.call import Call
from xpmatrix.model.traits import Traits
from xpmatrix.model.verdict import Kind, Verdict
from xpmatrix.model.wanted import Wanted
from xpmatrix.oracle.arrays import Close, Form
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
from xpmatrix_suites.units.parts import (
    Judge,
    Parts,
    dimension_faults,
    eps_of,
    left_backend,
    physical,
    physical_source,
    scale_faults,
)
from xpmatrix_suites.units.rescaling import rescaling_judge
from xpmatrix_suites.units.rules import Mismatch
from xpmatrix_suites.units.tolerance import bounds, precision
from xpmatrix_suites.units.twins import standard_call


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


def _about(source: Call, remarks: Iterator[Remark]) -> Iterator[Remark]:
    """Point each fault's script at `source`."""
    for remark in remarks:
        if isinstance(remark, Fault):
            remark = replace(remark, wanted=replace(remark.wanted, of=source), index=None)
        yield remark


def _is_slight(remark: Remark) -> bool:
    return not isinstance(remark, Fault) or remark.verdict is not Verdict.WRONG


def _dimension_judge(expression: Expression) -> Judge:
    def judge(parts: Parts, traits: Traits) -> Iterator[Remark]:
        for i, (part, unit) in enumerate(zip(parts, expression.units, strict=True)):
            yield from within(i, _label(i, len(parts)), dimension_faults(part, unit))

    return judge


def _stays_judge(*expressions: Expression) -> Judge:
    def judge(parts: Parts, traits: Traits) -> Iterator[Remark]:
        for i, part in enumerate(parts):
            # A Python number belongs to no library, as the answer of `array_equal` does.
            if part["holder"] not in ("backend", "builtins") or part["mantissa"] is None:
                yield from within(i, "", iter([left_backend(part)]))

    return judge


def _value_judge(expression: Expression) -> Judge:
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
        eps = eps_of(expression, parts)
        right = (usual if eps == usual_eps else bounds(expression, eps))[i]
        tolerance = right.tolerance if row.rule.judges_values else np.inf
        close = Close(right.value, tolerance, ())
        remarks = list(_about(physical_source(names), close.judge(physical(part, names), traits)))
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


def _unlike_judge(expression: Expression) -> Judge:
    """For a comparison across dimensions that answers in place of raising."""
    if not expression.unlike:
        raise ValueError("the dimensions fit")
    return _value_judge(expression)


_JUDGES: dict[str, Callable[..., Judge]] = {
    spelling.DIMENSION: _dimension_judge,
    spelling.VALUE: _value_judge,
    spelling.RESCALING: rescaling_judge,
    spelling.STAYS: _stays_judge,
    spelling.MISMATCH: _unlike_judge,
}
