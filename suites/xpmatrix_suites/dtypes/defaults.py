"""Default dtypes: lawful ones, and the same in every function that picks one."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from xpmatrix.dtypes import _standard as standard
from xpmatrix.inputs import Fill
from xpmatrix.model import Call, Topic, Traits, call
from xpmatrix.model.text import show
from xpmatrix.ops import Case, Op
from xpmatrix.oracle import Expectation, Form, Holds, Note, Remark

_X = np.array([2, 1], np.float32)
_CALLS = {
    "bool": (call("asarray", True), call("full", (2,), True)),
    standard.DEFAULT_INT: (
        *(call("asarray", 1), call("asarray", [True, 2]), call("full", (2,), 1)),
        call("arange", 2),
    ),
    standard.DEFAULT_FLOAT: (
        *(call("asarray", 1.5), call("asarray", [1, 1.5]), call("full", (2,), 1.5)),
        *(call(name, (2,)) for name in ("zeros", "ones", "empty")),
        *(call("eye", 2), call("arange", 2.0), call("linspace", 0, 1, 2)),
    ),
    standard.DEFAULT_COMPLEX: (call("asarray", 1j), call("full", (2,), 1j)),
    standard.INDEX: tuple(call(name, _X) for name in ("argmax", "argmin", "argsort")),
}


def _lawful(role: str, traits: Traits) -> tuple[str, ...]:
    """By the standard's section "Default Data Types"."""
    if role == standard.DEFAULT_COMPLEX:
        return (standard.complex_of(traits.default_dtypes[standard.DEFAULT_FLOAT]),)
    return standard.REAL_FLOATING if role == standard.DEFAULT_FLOAT else ("int32", "int64")


def _reference(asked: Call) -> Expectation:
    (role,) = (role for role, calls in _CALLS.items() if show(asked) in map(show, calls))

    def judge(value: Any, traits: Traits) -> Iterator[Remark]:
        shape = getattr(value, "shape", ())
        if faults := list(Form(shape, role).judge(value, traits)):
            yield from faults
        elif role != "bool":
            yield from Form(shape, _lawful(role, traits)).judge(value, traits)
            yield Note(f"the default {role} dtype is {value.dtype.name}", Topic.DTYPE)

    expectation = Holds(judge)
    # A library without complex dtypes has that said in their own cells.
    expectation.refusable = role == standard.DEFAULT_COMPLEX
    return expectation.needing("2022.12" if expectation.refusable else "")


def _sweep(fill: Fill) -> Iterator[Case]:
    for role, calls in _CALLS.items():
        yield from (Case(asked, role.replace(" ", "-")) for asked in calls)


_RULES: dict[str, Any] = {"section": "rules", "shrinks": False}
_VOCABULARY = frozenset(asked.op for calls in _CALLS.values() for asked in calls)
OPS = (Op("default_dtypes", standard.NONE, _reference, _sweep, vocabulary=_VOCABULARY, **_RULES),)
