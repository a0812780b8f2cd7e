"""Whether a fault is brainunit's or the backend's."""

from collections.abc import Iterator
from typing import Any

from xpmatrix.dialects.units.names import BACKEND_AT_FAULT
from xpmatrix.model import Blame, Call, Layer, Traits, Verdict
from xpmatrix.model.outcome import THE_BACKEND
from xpmatrix.ops import Attempt
from xpmatrix.oracle import Expectation, Fault, Holds, Remark
from . import spelling
from .expect import reference
from .parts import left_backend
from .program import UnitProgram
from .without_units import numpy_call, standard_call

_ANY_ANSWER = Holds(lambda value, traits: ())


def on_brainunit(why: str, symptom: str = "", step: str = "") -> Blame:
    return Blame(f"brainunit: {why}", "brainunit", Layer.FRONTEND, step=step, symptom=symptom)


_WRONG_UNITS = on_brainunit("it alone knows the units", "units")
_UNTRIED = Blame(
    "brainunit or the backend: the backend has no like op to try without units", symptom="untried"
)


def _roughly(expectation: Expectation) -> Expectation:
    def gross(value: Any, traits: Traits) -> Iterator[Remark]:
        for remark in expectation.judge(value, traits):
            if isinstance(remark, Fault) and remark.verdict is Verdict.WRONG:
                yield remark

    return Holds(gross)


def _unreadable(parts: Any, traits: Traits) -> Iterator[Remark]:
    return (left_backend(part) for part in parts if part["mantissa"] is None)


def explain(call: Call, attempt: Attempt) -> Blame:
    check = spelling.check_of(call)
    if check == spelling.MISMATCH:
        return _WRONG_UNITS
    answered = attempt(call, _ANY_ANSWER)
    if answered:
        if check == spelling.STAYS or not attempt(call, Holds(_unreadable)):
            return on_brainunit("it chooses the library that computes", "dispatch")
        units_only = spelling.checking(spelling.DIMENSION, call.args[0])
        if not attempt(units_only, reference(units_only)):
            return _WRONG_UNITS
    program = UnitProgram(call.args[0])
    if not (bare := standard_call(program)):
        if not (named := numpy_call(program)):
            return _UNTRIED
        bare = named[0], reference(spelling.checking(spelling.VALUE, named[1]))
    # A backend that is a little off does not excuse a result that is far off.
    slight = answered and attempt(call, _roughly(reference(call)))
    name = program.last.row.plain_name if bare[0].dialect else bare[0].op
    if attempt(bare[0], bare[1] if slight else _roughly(bare[1])):
        return on_brainunit(f"the backend's {name} is right without units", step=name)
    if answered and not attempt(bare[0], _ANY_ANSWER):
        why = f"it answers wrongly where the backend's {name} refuses"
        return on_brainunit(why, "answers-refused-call", name)
    return Blame(f"{BACKEND_AT_FAULT}: its {name} fails without units too", THE_BACKEND, step=name)
