"""Whether the keyword `copy` is obeyed, as a write to one of the two arrays shows."""

from typing import Any

import numpy as np

from xpmatrix.inputs import Fill
from xpmatrix.model import Call, call
from xpmatrix.ops import Case, Right, refusable, require
from xpmatrix.oracle import Exactly, Expectation
from .probed import Obeys, probe, rule

_BUFFER = "surface:buffer"
_CHECKS = {True: "copy-true", False: "copy-false", None: "copy-none"}


def written(made: Call, fill: Fill, check: str = "keywords") -> Case:
    """Overwrite the result of `made`. The engine sees to it that inputs stay unchanged."""
    value = not made.args[0].flat[0] if fill.dtype == "bool" else 101
    return Case(call("__setitem__", made, ..., value), check)


def copying(right: Right) -> dict[str, Right]:
    """The references of the op that is named as `right`, and of the calls that `written` makes."""

    def overwritten(made: Call, key: object, value: complex) -> Expectation:
        cast = made.op == "astype"
        converts = cast and made.args[0].dtype.name != made.args[1].name
        require(converts or made.kwargs.get("copy", cast), "the result may be a view")
        copy = right(*made.args, **made.kwargs)
        assert isinstance(copy, Exactly)
        # A library of immutable arrays needs no copy, and refuses the assignment.
        return refusable(Exactly(np.full_like(copy.values, value)))

    return {right.__name__: right, "__setitem__": overwritten}


def buffer(dtype: str, *, bare: bool = False) -> Call:
    """A NumPy array, or a `bare` memoryview, that the backend has not taken in."""
    return call(_BUFFER, dtype, bare)


def is_buffer(source: Any) -> bool:
    return isinstance(source, Call) and source.op == _BUFFER


def shared(made: Call, *copies: bool | None) -> list[Case]:
    """`made` with each of these values for `copy`."""
    source, *args = made.args
    given = made.op, source, args, dict(made.kwargs)
    return [Case(probe("sharing", *given, copy), _CHECKS[copy]) for copy in copies]


def sharing(since: str = "") -> dict[str, Right]:
    """The references of the calls that `shared` makes."""

    def right(name: str, source: Any, *rest: Any) -> Expectation:
        obeys = Obeys()
        obeys.changes_inputs, obeys.foreign_operand = True, is_buffer(source)
        return obeys.needing(since)

    def no_case(*args: Any) -> Any:
        require(False, "a buffer is only an argument")

    return {**rule("sharing", right), _BUFFER: no_case}
