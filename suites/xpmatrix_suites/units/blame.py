"""Whether a fault is brainunit's or the backend's."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from xpmatrix.model import Blame, Call, Death, Kind, Refusal, Traits, Verdict, dtype_info
from xpmatrix.model.traits import Opinion
from xpmatrix.ops import Attempt, Plainer
from xpmatrix.oracle import Expectation, Fault, Holds, Remark, Unspecified, wrong
from xpmatrix.oracle.expectation import ANY_ANSWER, Raises
from . import spelling
from .expect import reference
from .parts import left_backend
from .program import UnitProgram
from .refusals import explain_refusal, on_brainunit
from .tables import ROWS
from .tolerance import precision
from .without_units import conversions, numpy_call, promised_call, standard_record

_UNDECIDED = Blame("brainunit or the backend: no call without units was shown to be wrong")
_OWN_HANDLING = "brainunit's own handling of units"


def explain(call: Call, attempt: Attempt) -> Blame | Plainer | None:
    check, outcome = spelling.check_of(call), attempt.outcome(call)
    if isinstance(outcome, Refusal):
        return explain_refusal(call, outcome, attempt)
    if isinstance(outcome, Death):
        # Only a valid call has a counterpart without units.
        valid = not isinstance(reference(call), Raises | Unspecified)
        calls = _plain_calls(UnitProgram(call.args[0])) if valid else ()
        return next((each for each in calls if isinstance(attempt.outcome(each.call), Death)), None)
    if check == spelling.MISMATCH:
        return _wrong_answer(_OWN_HANDLING, call)
    if check == spelling.STAYS or not attempt(call, Holds(_unreadable)):
        return _dispatch(call)
    units_only = spelling.checking(spelling.DIMENSION, call.args[0])
    if not attempt(units_only, reference(units_only)):
        return _wrong_answer(_OWN_HANDLING, call)
    return _explain_value(call, attempt)


def _function(call: Call) -> str:
    """A function and the method of its name count as one, since either calls the other."""
    return ROWS[call.args[0].op].plain_name


def _wrong_answer(cause: str, call: Call, *, party_only: bool = True) -> Blame:
    """An operand's unit that is ignored shows as a wrong unit, a wrong value or a missing error."""
    return on_brainunit(cause, "wrong-answer", _function(call), party_only=party_only)


def _unreadable(parts: Any, traits: Traits) -> Iterator[Remark]:
    return (left_backend(part) for part in parts if part["mantissa"] is None)


def _dispatch(call: Call) -> Blame:
    if reference(call).foreign_operand:
        why = "given one NumPy operand, brainunit computes the whole call with NumPy"
        return on_brainunit(why, "leaves-backend", family="numpy-operand")
    why = "brainunit computes the result with another library than the input's"
    return on_brainunit(why, "leaves-backend", _function(call))


def _explain_value(call: Call, attempt: Attempt) -> Blame | Plainer | None:
    """None leaves it to the experiments on the model."""
    expectation = reference(call)
    slight = attempt(call, _only_gross_errors(expectation))
    programs = [UnitProgram(inner) for inner in call.args]
    if slight and _narrows_outside_the_standard(call, programs[0], attempt):
        why = "brainunit loses the dtype in a call that the Array API does not define"
        return _wrong_answer(why, call, party_only=False)
    tried = False
    for plain in (each for program in programs for each in _plain_calls(program)):
        if attempt(plain.call, ANY_ANSWER):
            tried = True
            # A backend that is a little off does not excuse a result that is far off.
            wanted = plain.expectation if slight else _only_gross_errors(plain.expectation)
            if not attempt(plain.call, wanted):
                return plain
    on_numpy = spelling.on_numpy(call)
    if attempt(on_numpy, ANY_ANSWER) and not attempt(on_numpy, expectation):
        return _wrong_answer("brainunit, since the call is wrong on NumPy's arrays too", call)
    if len(programs[0].steps) > 1 or (slight and not tried):
        # An eager backend has no model to experiment on, and so would be charged by default.
        return None if attempt(call, Holds(_builds_models)) else _UNDECIDED
    return _wrong_answer("brainunit, not the backend", call)


def _builds_models(parts: Any, traits: Traits) -> Iterator[Remark]:
    if not (traits.runtime or Opinion.MODEL in traits.second_opinions):
        yield wrong("it computes eagerly", Kind.VALUE)


def _narrows_outside_the_standard(call: Call, program: UnitProgram, attempt: Attempt) -> bool:
    """Whether the result has a coarser dtype than the call, where no rule holds the backend to it.

    NumPy's `full` takes the dtype of an array of one element; the standard's takes no array.
    """
    if len(program.steps) > 1 or not standard_record(program.last.row.plain_name):
        return False

    def coarser(parts: Any, traits: Traits) -> Iterator[Remark]:
        for info in (dtype_info(np.asarray(part["mantissa"])) for part in parts):
            if info.floating and info.limits.eps > precision(program):
                yield wrong("a coarser dtype", Kind.DTYPE)

    return not promised_call(program) and not attempt(call, Holds(coarser))


def _plain_calls(program: UnitProgram) -> Iterator[Plainer]:
    """What brainunit needs of the backend: the op without units, and a product to convert them."""
    if promised := promised_call(program):
        yield promised
    elif named := numpy_call(program):
        bare, plain = named
        wanted = reference(spelling.checking(spelling.VALUE, plain))
        yield Plainer(bare, wanted, program.last.row.plain_name)
    yield from conversions(program)


def _only_gross_errors(expectation: Expectation) -> Expectation:
    def gross(value: Any, traits: Traits) -> Iterator[Remark]:
        for remark in expectation.judge(value, traits):
            if isinstance(remark, Fault) and remark.verdict is Verdict.WRONG:
                yield remark

    return Holds(gross)
