"""The functions that answer questions about dtypes."""

import functools
from typing import Any

import numpy as np

from xpmatrix.dtypes import _standard as standard
from xpmatrix.inputs import Fill
from xpmatrix.model import Array, Call, DType, Kind, arrays_in, call
from xpmatrix.ops import Case, Op, declare, require
from xpmatrix.ops.argument import Argument, Chooser, Features, Given
from xpmatrix.ops.kinds import Choice
from xpmatrix.oracle import Equals, Expectation
from ..surface.record import NoProblems
from ..surface.standard import KINDS
from .rules import as_tuple, common_dtype

SECTION = "data types"
_LIMIT_TYPES = "surface:limit_types"


# The bits of the significand, and the largest exponent.
_FORMATS = {"float32": (24, 127), "float64": (53, 1023), "float16": (11, 15), "bfloat16": (8, 127)}


def _name(given: DType | Array) -> str:
    return given.name if isinstance(given, DType) else given.dtype.name


def can_cast(from_: DType | Array, to: DType, /) -> Expectation:
    return Equals(common_dtype([_name(from_), to.name]) == to.name)


def _is_of(dtype: str, kind: str) -> bool:
    """The standard lets a library count its own dtypes into a kind, and users expect it to."""
    return ("float32" if dtype in standard.HALF else dtype) in KINDS[kind]


def isdtype(dtype: DType, kind: Any) -> Expectation:
    kinds = as_tuple(kind)
    return Equals(any(dtype == k if isinstance(k, DType) else _is_of(dtype.name, k) for k in kinds))


def _kinds(dtype: str, given: Given) -> Features[Any]:
    foreign = tuple(kind for kind in KINDS if not _is_of(dtype, kind))
    home = next(kind for kind in KINDS if kind not in foreign)
    unions = (foreign, (*foreign, home), (home, *foreign), (foreign[0], DType(dtype)), ())
    return {repr(kind): [kind] for kind in (*KINDS, *map(DType, standard.ALL), *unions)}


def result_type(*given: Any) -> Expectation:
    scalars = [item for item in given if not isinstance(item, DType | np.ndarray)]
    names = [_name(item) for item in given if isinstance(item, DType | np.ndarray)]
    right = Equals(DType(common_dtype(names, scalars)), Kind.DTYPE)
    return right.needing("2024.12" if scalars else "")


def _forms(dtype: str, given: Given) -> Features[Any]:
    # Small values fit any dtype, and must not sway the answer. Nor must the lack of an axis.
    return {"dtype": [DType(dtype)], "array": [np.ones(2, dtype)], "0-d": [np.ones((), dtype)]}


class _Promoted(Argument):
    """The cell's dtype, then other dtypes or a scalar."""

    def choose(self, chooser: Chooser, given: Given) -> Any:
        dtype, others = chooser.dtype, standard.partners(chooser.dtype)
        rests: Features[Any] = {
            "same": [[dtype]],
            "none": [[]],
            **{other: [[other]] for other in others},
            "two": list(map(list, zip(others, others[1:] + others[:1], strict=True))),
            **{repr(scalar): [[scalar]] for scalar in (True, 1, 1.5, 1j)},
        }
        items = [chooser.choose("first", _forms(dtype, given))]
        for other in chooser.choose("others", rests):
            named = isinstance(other, str)
            items.append(chooser.choose("other form", _forms(other, given)) if named else other)
        return items[:: chooser.choose("order", {"first": [1], "last": [-1]})]

    def check(self, given: Given) -> str:
        items = given[self.name]
        if not all(isinstance(item, DType | np.ndarray) for item in items):
            return "scalar"
        return "promotion" if len(set(map(_name, items))) > 1 else ""


def _float_limits(dtype: str) -> dict[str, Any]:
    real = standard.real_of(dtype)
    digits, exponent = _FORMATS[real]
    eps = 2.0 ** (1 - digits)
    largest = (2 - eps) * 2.0**exponent
    sizes = {"eps": eps, "max": largest, "min": -largest, "smallest_normal": 2.0 ** (1 - exponent)}
    return {"bits": standard.bits(real), **sizes, "dtype": DType(real)}


def _integer_limits(dtype: str) -> dict[str, Any]:
    bits = standard.bits(dtype)
    lowest = -(2 ** (bits - 1)) if dtype in standard.SIGNED else 0
    return {"bits": bits, "max": lowest + 2**bits - 1, "min": lowest, "dtype": DType(dtype)}


def _limits(name: str, dtypes: tuple[str, ...]) -> Op:
    """Values are read through Python's conversions, so that a wrong type hides no wrong value."""
    limits_of = _float_limits if name == "finfo" else _integer_limits
    types = {attribute: type(value).__name__ for attribute, value in limits_of(dtypes[0]).items()}
    numbers = {attribute: kind for attribute, kind in types.items() if attribute != "dtype"}

    def reference(node: Call) -> Expectation:
        if node.op == _LIMIT_TYPES:
            return NoProblems()
        attribute = node if node.op.startswith(".") else node.args[0]
        (info,) = attribute.args
        require(info.op == name, "not this op")
        value = limits_of(_name(info.args[0]))[attribute.op[1:]]
        if isinstance(value, DType):
            return Equals(value, Kind.DTYPE).needing("2022.12")
        return Equals(value)

    def read(fill: Fill, made: Call) -> Call:
        attribute = made.kwargs["attribute"]
        value = call(f".{attribute}", call(name, *made.args))
        return call(f"__{numbers[attribute]}__", value) if attribute in numbers else value

    attributes = Choice("attribute", {attribute: [attribute] for attribute in types})
    return Op(
        name,
        dtypes,
        reference,
        lambda fill: [Case(call(_LIMIT_TYPES, name, DType(fill.dtype), numbers), "python-types")],
        section=SECTION,
        arguments=(Choice("type", _forms, passed="position"), attributes),
        constrain=read,
        classify=lambda node: "of-array" if arrays_in(node) else "",
        shrinks=False,
        vocabulary=frozenset({"__int__", "__float__", _LIMIT_TYPES, *(f".{a}" for a in types)}),
    )


_query = functools.partial(declare, section=SECTION)
_TO = Choice("to", {name: [DType(name)] for name in standard.ALL}, passed="position")
_OWN = Choice("dtype", lambda dtype, given: {"own": [DType(dtype)]}, passed="either")
OPS = (
    _query("can_cast", can_cast, Choice("from_", _forms, passed="position"), _TO),
    _limits("finfo", standard.FLOATING),
    _limits("iinfo", standard.INTEGER),
    _query("isdtype", isdtype, _OWN, Choice("kind", _kinds, passed="either"), since="2022.12"),
    _query("result_type", result_type, _Promoted("given", passed="spread")),
)
