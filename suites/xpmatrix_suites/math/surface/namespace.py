"""The namespace's constants, its version and its inspection API."""

import math
from collections.abc import Iterator

from xpmatrix.dtypes import _standard as dtypes
from xpmatrix.inputs import Fill
from xpmatrix.ops import Case, Op, Right
from xpmatrix.oracle import Equals
from ..arrays.probed import probe
from .record import NoProblems, no_problems, surface_op
from .standard import KINDS

_CONSTANTS = {"e": math.e, "inf": math.inf, "nan": math.nan, "newaxis": None, "pi": math.pi}
_DEFAULTS = {
    dtypes.DEFAULT_FLOAT: dtypes.REAL_FLOATING,
    dtypes.DEFAULT_COMPLEX: dtypes.COMPLEX,
    dtypes.DEFAULT_INT: ("int32", "int64"),
    dtypes.INDEX: ("int32", "int64"),
}
_RANK = ("max dimensions",)


def _constant_op(name: str) -> Op:
    rights = {":attribute": lambda name: Equals(_CONSTANTS[name])}
    return surface_op(name, rights, sweep=lambda _: [probe("attribute", name)])


def _inspection_sweep(fill: Fill) -> Iterator[Case]:
    for keys in (("boolean indexing", "data-dependent shapes"), _RANK):
        yield Case(probe("capabilities", keys), "capabilities")
    yield Case(probe("default_device"), "default_device")
    yield Case(probe("usable_dtypes"), "aliased-dtypes")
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


_INSPECTION: dict[str, Right] = {
    ":capabilities": lambda keys: NoProblems().needing("2024.12" if keys == _RANK else ""),
    ":devices": lambda as_tuple: NoProblems().needing("2025.12" if as_tuple else ""),
    **dict.fromkeys(
        (":default_device", ":default_dtypes", ":listed_dtypes", ":usable_dtypes"), no_problems
    ),
}

OPS = (
    *map(_constant_op, _CONSTANTS),
    surface_op(
        "__array_api_version__",
        {":declared_version": no_problems},
        sweep=lambda _: [probe("declared_version")],
        since="2022.12",
    ),
    surface_op("__array_namespace_info__", _INSPECTION, sweep=_inspection_sweep, since="2023.12"),
)
