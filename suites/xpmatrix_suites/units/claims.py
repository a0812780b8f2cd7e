"""A cell for each promise of brainunit's ndonnx page."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import NONE
from xpmatrix.model import Interface, Kind, Topic, Traits, Verdict, call
from xpmatrix.model.wanted import Output, Wanted
from xpmatrix.ops import Case, Op, declare
from xpmatrix.oracle import Expectation, Fault, Note, Remark
from .refusals import on_brainunit

_NUMBERS = [1.0, 2.0]
_X = np.array(_NUMBERS, np.float32)
_SHARED_NAMES = {
    1: "abs conj cumsum imag median real signbit sin",
    2: "add copysign hypot kron nextafter power",
}
"""By the number of operands: functions that ndonnx has, has as a stub, or lacks."""
_BROKEN = on_brainunit("brainunit does not do what its documentation on ndonnx says", "claim")


@dataclass(eq=False)
class _Promise(Expectation):
    promised: str
    in_part: bool = False
    """Breaking it here leaves it true of other inputs, and gives no wrong value."""

    def judge(self, value: Any, traits: Traits) -> Iterator[Remark]:
        if "library" in value:
            yield Note(f"judged on {value['library']}", Topic.COVERAGE)
        if value["seen"] != self.promised:
            sort = (Verdict.PARTIAL, Kind.REFUSAL) if self.in_part else (Verdict.WRONG, Kind.VALUE)
            message = (
                f"the documentation promises {self.promised}, but the call gives {value['seen']}"
            )
            yield Fault(*sort, message, Wanted(Output(("seen",)), self.promised))


def _claim(
    name: str,
    probe: str,
    promise: _Promise,
    *cases: tuple[str, tuple[Any, ...]],
    needs: Interface = Interface.ONNX_MODELS,
) -> Op:
    """Each of `cases` is a check with the probe's arguments."""
    op = f"units:claim.{probe}"

    return declare(
        f"claim.{name}",
        {op: lambda *args: promise},
        dtypes=NONE,
        sweep=lambda _: [
            Case(call(op, *args), check) for check, args in cases or [("ordinary", ())]
        ],
        section="promises of the ndonnx page",
        since="",
        shrinks=False,
        needs=needs,
        explain=lambda asked, attempt: _BROKEN,
    )


_BOTH_MANTISSAS = (("constant", (_NUMBERS,)), ("symbolic", (_X,)))

OPS = (
    _claim("extra_suffices", "import_with_extra", _Promise("no error")),
    _claim("backend_name", "backend_names", _Promise("ndonnx and ndonnx"), ("ordinary", (_X,))),
    _claim("symbolic", "evaluation", _Promise("a symbolic sum", in_part=True), *_BOTH_MANTISSAS),
    _claim(
        "mismatch_raises",
        "mismatch_error",
        _Promise("UnitMismatchError"),
        ("mismatch", (_X, _X)),
        needs=Interface.NONE,
    ),
    _claim(
        "to_numpy_unwraps",
        "materialised",
        _Promise(f"numpy {_NUMBERS} m, and a 0-d object array"),
        *_BOTH_MANTISSAS,
    ),
    _claim(
        "own_errors",
        "missing_op_error",
        _Promise("no error but ndonnx's own"),
        *(
            ("ordinary", (_X, name, n))
            for n, names in _SHARED_NAMES.items()
            for name in names.split()
        ),
    ),
    _claim("no_units_in_graph", "graph_contents", _Promise("no unit and no helper")),
)
