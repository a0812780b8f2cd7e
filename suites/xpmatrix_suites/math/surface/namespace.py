"""The namespace's constants, its version and its inspection API."""

import math
from collections.abc import Iterator

from xpmatrix.dtypes import _standard as dtypes
from xpmatrix.inputs.fill import Fill
from xpmatrix.model.call import Call
from xpmatrix.ops.case import Case
from xpmatrix.ops.record import Op
from xpmatrix.oracle.expectation import Equals, Expectation
from xpmatrix_suites.math.surface.record import NoProblems, probe, surface_op
from xpmatrix_suites.math.surface.standard import KINDS

_CONSTANTS = {"e": math.e, "inf": math.inf, "nan": math.nan, "newaxis": None, "pi": math.pi}
_DEFAULTS = {
    dtypes.DEFAULT_FLOAT: dtypes.REAL_FLOATING,
    dtypes.DEFAULT_COMPLEX: dtypes.COMPLEX,
    dtypes.DEFAULT_INT: ("int32", "int64"),
    dtypes.INDEX: ("int32", "int64"),
}
_RANK = ("max dimensions",)


def _constant_op(name: str) -> Op:
    def reference(node: Call) -> Expectation:
        return Equals(_CONSTANTS[node.args[0]])

    return surface_op(name, lambda _: [probe("attribute", name)], [":attribute"], reference)


def _inspection_sweep(fill: Fill) -> Iterator[Case]:
    for keys in (("boolean indexing", "data-dependent shapes"), _RANK):
        yield Case(probe("capabilities", keys), "capabilities")
    yield Case(probe("default_device"), "default_device")
    for flag in (False, True):
        yield Case(probe("devices", as_tuple=flag), "devices")
        yield Case(probe("default_dtypes", _DEFAULTS, placed=flag), "default_dtypes")
        yield Case(probe("listed_dtypes", dtypes.ALL, placed=flag), "dtypes")
    unions = {
        ("bool", "real floating"): dtypes.BOOL + dtypes.REAL_FLOATING,
        ("integral", "signed integer"): dtypes.INTEGER,
        None: dtypes.ALL,
    }
    for kind, names in (*KINDS.items(), *unions.items()):
        yield Case(probe("listed_dtypes", names, kind=kind), "dtypes")


def _inspection_reference(node: Call) -> Expectation:
    if node.kwargs.get("as_tuple"):
        return NoProblems().needing("2025.12")
    return NoProblems().needing("2024.12" if node.args == (_RANK,) else "")


OPS = (
    *map(_constant_op, _CONSTANTS),
    surface_op(
        "__array_api_version__", lambda _: [probe("declared_version")], [":declared_version"]
    ),
    surface_op(
        "__array_namespace_info__",
        _inspection_sweep,
        [":capabilities", ":default_device", ":devices", ":default_dtypes", ":listed_dtypes"],
        _inspection_reference,
        since="2023.12",
    ),
)
