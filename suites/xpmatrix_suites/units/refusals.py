"""Whose fault a refusal is, by where it was raised and by what the standard promises."""

import re
from collections.abc import Iterator
from dataclasses import replace

from xpmatrix.dialects.units.names import UNITS_LIBRARIES
from xpmatrix.model import Blame, Call, Layer, Refusal
from xpmatrix.model.outcome import HARNESS, TRACING_ARRAY, Frame
from xpmatrix.ops import Attempt, Plainer
from xpmatrix.oracle.expectation import ANY_ANSWER
from . import spelling
from .program import UnitProgram
from .without_units import promised_call, standard_record, without_units

# brainunit rewords a failed lookup and a rejected keyword, so only the text tells which it was.
_ABSENT = re.compile(r"(?:has no operation|(?<!'NoneType' object) has no attribute) '([\w.]+)'")
_KEYWORD = re.compile(r"unexpected keyword argument '\w+'")
_SIGNATURE = re.compile(r"unexpected keyword argument|positional argument")
_NEEDS_JAX = re.compile(r"requires (the )?jax", re.IGNORECASE)


def on_brainunit(
    cause: str, symptom: str = "", step: str = "", family: str = "", *, party_only: bool = False
) -> Blame:
    blame = Blame(cause, "brainunit", Layer.FRONTEND, step=step, symptom=symptom, family=family)
    return replace(blame, party_only=party_only)


def explain_refusal(call: Call, refusal: Refusal, attempt: Attempt) -> Blame | Plainer | None:
    """None for a model that was traced, and then refused."""
    if refusal.stage == "lookup" or (refusal.stage == "call" and not refusal.frames):
        return on_brainunit("brainunit does not implement this call for this backend")
    if refusal.stage != "call":
        return None
    program = UnitProgram(call.args[0])
    row, in_harness = program.last.row, refusal.frames[-1].package == HARNESS
    if absent := _absent(program, refusal, attempt):
        return absent
    # A conversion to Python's types ends the tracing, whatever the runtime can do.
    for plain in () if in_harness and row.leaves_backend else _promised(program, refusal):
        if _alike(refusal, attempt.outcome(plain.call)):
            return plain
    on_numpy = attempt.outcome(spelling.on_numpy(call))
    if isinstance(on_numpy, Refusal) and on_numpy.frames:
        return _blame_brainunit(on_numpy, row.plain_name)
    if in_harness and not _is_of_signature(refusal):
        cause = f"a limit of {TRACING_ARRAY}, not of the backend or brainunit"
        return Blame(cause, HARNESS, Layer.FRONTEND, family="tracing-array")
    return _blame_brainunit(refusal, row.plain_name)


def _frames_below(refusal: Refusal) -> tuple[Frame, ...]:
    """The frames of what brainunit called last; none if it raised by itself."""
    own = (i for i, frame in enumerate(refusal.frames) if frame.package in UNITS_LIBRARIES)
    return refusal.frames[max(own, default=-1) + 1 :]


def _absent(program: UnitProgram, refusal: Refusal, attempt: Attempt) -> Blame | Plainer | None:
    """Where brainunit looked a name up in vain."""
    found = _ABSENT.search(refusal.message)
    if refusal.exception != "AttributeError" or not found or _frames_below(refusal):
        return None
    # An extension that is missing as a whole is named in place of its function.
    own = program.last.row.plain_name
    name = own if own.startswith(f"{found[1]}.") else found[1]
    if standard_record(name):
        plain = Call(name, without_units(program).args)
        outcome = attempt.outcome(plain)
        if isinstance(outcome, Refusal) and outcome.stage == "lookup":
            return Plainer(plain, ANY_ANSWER)
    why = (
        "brainunit calls a NumPy function that this backend lacks, and that the Array API does "
        "not require"
    )
    return on_brainunit(why, family="numpy-name")


def _promised(program: UnitProgram, refusal: Refusal) -> Iterator[Plainer]:
    """Calls that the standard defines: of the op, and of each function in the traceback."""
    for name in dict.fromkeys(("", *(frame.function for frame in _frames_below(refusal)))):
        if plain := promised_call(program, name):
            yield plain


def _alike(refusal: Refusal, other: object) -> bool:
    if not isinstance(other, Refusal) or other.exception != refusal.exception:
        return False
    if keyword := _KEYWORD.search(refusal.message):
        return keyword[0] in other.message
    # A function of the harness's is called with no frame of a library before it.
    return bool(_frames_below(refusal)) and other.frames[-1:] in ((), refusal.frames[-1:])


def _is_of_signature(refusal: Refusal) -> bool:
    return refusal.exception == "TypeError" and bool(_SIGNATURE.search(refusal.message))


def _blame_brainunit(refusal: Refusal, function: str) -> Blame:
    if _NEEDS_JAX.search(refusal.message):
        return on_brainunit("brainunit implements this only for jax", family="needs-jax")
    if _is_of_signature(refusal):
        why = "brainunit calls the backend with arguments that do not fit the Array API's signature"
        return on_brainunit(why, family="signature")
    if _frames_below(refusal):
        why = "brainunit calls the backend in a way that the Array API does not define"
        return on_brainunit(why, family=function)
    why, place = "the error arises in brainunit's own code", refusal.frames[-1].function
    # These have a fixed text, which ties together the places that raise it.
    if refusal.exception in ("NotImplementedError", "AttributeError"):
        return on_brainunit(why, party_only=True)
    # Python calls a special method on behalf of many functions.
    return on_brainunit(why, family=function if place.startswith("__") else place, party_only=True)
