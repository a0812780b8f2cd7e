"""The suite's references: what each check asks of a result."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from xpmatrix.model import Call, Kind, Traits
from xpmatrix.oracle import Close, Expectation, Fault, Form, Holds, Remark, Unspecified, wrong
from xpmatrix.oracle.expectation import Raises, hiding, restated, within
from . import spelling
from .parts import Judge, Part, left_backend, physical, physical_source, result_eps, unit_faults
from .program import UnitProgram
from .rescaling import rescaling_judge
from .rules import Mismatch
from .step import Open
from .tolerance import bounds, precision
from .without_units import standard_call


def reference(call: Call) -> Expectation:
    check = spelling.check_of(call)
    try:
        programs = [UnitProgram(inner) for inner in call.args]
        judge = _JUDGES[check](*programs)
    except Mismatch as mismatch:
        if check != spelling.MISMATCH:
            raise
        return Raises(str(mismatch), Kind.UNIT)
    except Open as reason:
        return Unspecified(str(reason))
    count = sum(len(program.last.units) for program in programs)

    def holds(parts: list[Part], traits: Traits) -> Iterator[Remark]:
        if len(parts) == count:
            return judge(parts, traits)
        message = f"{len(parts)} results in place of {count}"
        return iter([wrong(message, Kind.SHAPE, length=count)])

    mixed = spelling.has_numpy_operand(call)
    expectation = Holds(holds)
    expectation.refusable = mixed or any(step.optional for each in programs for step in each.steps)
    expectation.foreign_operand = mixed
    return expectation


def _label(position: int, count: int) -> str:
    return f"result {position}" if count > 1 else ""


def _dimension_judge(program: UnitProgram) -> Judge:
    def judge(parts: list[Part], traits: Traits) -> Iterator[Remark]:
        for i, (part, unit) in enumerate(zip(parts, program.last.units, strict=True)):
            yield from within(i, _label(i, len(parts)), unit_faults(part, unit))

    return judge


def _stays_judge(*programs: UnitProgram) -> Judge:
    def judge(parts: list[Part], traits: Traits) -> Iterator[Remark]:
        for i, part in enumerate(parts):
            # A Python number belongs to no library, as the answer of `array_equal` does.
            if part["holder"] not in ("backend", "builtins") or part["mantissa"] is None:
                fault = replace(left_backend(part), part=_label(i, len(parts)))
                yield from within(i, "", [fault])

    return judge


def _value_judge(program: UnitProgram) -> Judge:
    row, usual_eps = program.last.row, precision(program)
    usual = bounds(program, usual_eps)
    coherent = all(not leaf.unit.scale for leaf in program.leaves)
    unconverted = coherent and len(usual) == 1 and not row.leaves_backend
    standard = standard_call(program) if unconverted else None

    def judge_part(i: int, parts: list[Part], traits: Traits) -> Iterator[Remark]:
        part, unit = parts[i], program.last.units[i]
        misfits = list(unit_faults(part, unit, of_scale=row.rule.converts))
        if part["mantissa"] is None:
            yield left_backend(part).hiding(lambda: misfits)
        elif misfits:
            yield from hiding(misfits, lambda: judge_magnitude(i, parts, traits))
        else:
            yield from judge_magnitude(i, parts, traits)

    def judge_magnitude(i: int, parts: list[Part], traits: Traits) -> Iterator[Remark]:
        part, names, eps = parts[i], row.normalisers.get(i, ()), result_eps(program, parts)
        right = (usual if eps == usual_eps else bounds(program, eps))[i]
        tolerance = right.tolerance if row.rule.judges_values else np.inf
        close = Close(right.value, tolerance, ())
        remarks = list(
            restated(close.judge(physical(part, names), traits), "", physical_source(names))
        )
        if remarks:
            yield from hiding(remarks, lambda: judge_mantissa(i, part, traits))
        else:
            yield from judge_mantissa(i, part, traits)

    def judge_mantissa(i: int, part: Part, traits: Traits) -> Iterator[Remark]:
        if part["holder"] != "backend":
            return
        mantissa = part["mantissa"]
        if program.last.dtype and i == 0:
            yield from within(
                "mantissa", "", Form(mantissa.shape, program.last.dtype).judge(mantissa, traits)
            )
        elif standard and part["scale"] == 1:
            # With nothing to convert, the op's own record and its tighter budget apply.
            found = standard.expectation.judge(mantissa, traits)
            values = (r for r in found if isinstance(r, Fault) and r.kind is Kind.VALUE)
            yield from within("mantissa", "", values)

    def judge(parts: list[Part], traits: Traits) -> Iterator[Remark]:
        for i in range(len(parts)):
            yield from within(i, _label(i, len(parts)), judge_part(i, parts, traits))

    return judge


def _unlike_judge(program: UnitProgram) -> Judge:
    """For a comparison across dimensions that answers in place of raising."""
    if not program.last.unlike:
        raise ValueError("the dimensions fit")
    return _value_judge(program)


_JUDGES: dict[str, Callable[..., Judge]] = {
    spelling.DIMENSION: _dimension_judge,
    spelling.VALUE: _value_judge,
    spelling.RESCALING: rescaling_judge,
    spelling.STAYS: _stays_judge,
    spelling.MISMATCH: _unlike_judge,
}
