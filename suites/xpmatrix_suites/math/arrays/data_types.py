"""The functions that answer questions about dtypes."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from xpmatrix.dtypes import _standard as standard
from xpmatrix.inputs.fill import Fill
from xpmatrix.model.call import Array, Call, DType, call
from xpmatrix.model.verdict import Kind
from xpmatrix.ops.case import Case
from xpmatrix.ops.record import Op
from xpmatrix.ops.reference import require
from xpmatrix.oracle.expectation import Equals, Expectation
from xpmatrix_suites.math.arrays.records import Function, record, reference_of
from xpmatrix_suites.math.arrays.rules import common_dtype
from xpmatrix_suites.math.surface.record import NoProblems
from xpmatrix_suites.math.surface.standard import KINDS

SECTION = "data types"
_LIMIT_TYPES = "surface:limit_types"

# IEEE 754 binary32 and binary64: the bits of the significand, and the largest exponent.
_FORMATS = {"float32": (24, 127), "float64": (53, 1023)}


def _name(given: DType | Array) -> str:
    return given.name if isinstance(given, DType) else given.dtype.name


def can_cast(from_: DType | Array, to: DType, /) -> Expectation:
    return Equals(common_dtype([_name(from_), to.name]) == to.name)


def _can_cast_cases(f: Function, fill: Fill) -> Iterator[Call | Case]:
    for other in standard.ALL:
        yield f(DType(fill.dtype), DType(other))
    for other in (fill.dtype, *standard.partners(fill.dtype)):
        # Small values fit any of these dtypes, and must not sway the answer.
        yield from (f(np.ones(shape, fill.dtype), DType(other)) for shape in ((2,), ()))


def isdtype(dtype: DType, kind: Any) -> Expectation:
    kinds = kind if isinstance(kind, tuple) else (kind,)
    return Equals(
        any(dtype.name in ([k.name] if isinstance(k, DType) else KINDS[k]) for k in kinds)
    )


def _isdtype_cases(f: Function, fill: Fill) -> Iterator[Call]:
    own = DType(fill.dtype)
    foreign = tuple(kind for kind, members in KINDS.items() if fill.dtype not in members)
    home = next(kind for kind in KINDS if kind not in foreign)
    unions = (foreign, (*foreign, home), (home, *foreign), (foreign[0], own), ())
    yield from (f(own, kind) for kind in (*KINDS, *map(DType, standard.ALL), *unions))
    yield f(dtype=own, kind=home)


def result_type(*given: Any) -> Expectation:
    scalars = [item for item in given if not isinstance(item, DType | np.ndarray)]
    names = [_name(item) for item in given if isinstance(item, DType | np.ndarray)]
    right = Equals(DType(common_dtype(names, scalars)), Kind.DTYPE)
    return right.needing("2024.12" if scalars else "")


def _result_type_cases(f: Function, fill: Fill) -> Iterator[Call | Case]:
    own, x = DType(fill.dtype), fill.ordinary(2)
    yield from (f(own), f(x), f(own, x), f(x[0, ...]))
    partners = standard.partners(fill.dtype)
    for other in partners:
        # A zero-dimensional array promotes like any other.
        for given in ((own, DType(other)), (x, np.ones((), other)), (DType(other), x)):
            yield Case(f(*given), "promotion")
    for second, third in zip(partners, partners[1:] + partners[:1], strict=True):
        yield Case(f(own, DType(second), DType(third)), "promotion")
    for scalar in (True, 1, 1.5, 1j):
        yield from (Case(f(*given), "scalar") for given in ((own, scalar), (scalar, x)))


def _float_limits(dtype: str) -> dict[str, Any]:
    real = standard.real_of(dtype)
    digits, exponent = _FORMATS[real]
    eps = 2.0 ** (1 - digits)
    largest = (2 - eps) * 2.0**exponent
    return {
        "bits": standard.bits(real),
        "eps": eps,
        "max": largest,
        "min": -largest,
        "smallest_normal": 2.0 ** (1 - exponent),
        "dtype": DType(real),
    }


def _integer_limits(dtype: str) -> dict[str, Any]:
    bits = standard.bits(dtype)
    lowest = -(2 ** (bits - 1)) if dtype in standard.SIGNED else 0
    return {"bits": bits, "max": lowest + 2**bits - 1, "min": lowest, "dtype": DType(dtype)}


def _limits(name: str, dtypes: tuple[str, ...]) -> Op:
    """Values are read through Python's conversions, so that a wrong type hides no wrong value."""
    limits_of = _float_limits if name == "finfo" else _integer_limits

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

    def sweep(fill: Fill) -> Iterator[Case]:
        for check, given in (("ordinary", DType(fill.dtype)), ("of-array", fill.ordinary(2))):
            for attribute, value in limits_of(fill.dtype).items():
                read = call(f".{attribute}", call(name, given))
                plain = isinstance(value, DType)
                yield Case(read if plain else call(f"__{type(value).__name__}__", read), check)
        numbers = {k: v for k, v in limits_of(fill.dtype).items() if not isinstance(v, DType)}
        types = {attribute: type(value).__name__ for attribute, value in numbers.items()}
        yield Case(call(_LIMIT_TYPES, name, DType(fill.dtype), types), "python-types")

    words = {"__int__", "__float__", *(f".{attribute}" for attribute in limits_of(dtypes[0]))}
    return Op(
        name,
        dtypes,
        reference,
        sweep,
        None,
        SECTION,
        shrinks=False,
        vocabulary=frozenset({*words, _LIMIT_TYPES}),
    )


OPS = (
    record("can_cast", SECTION, reference_of(can_cast), _can_cast_cases),
    _limits("finfo", standard.FLOATING),
    _limits("iinfo", standard.INTEGER),
    record("isdtype", SECTION, reference_of(isdtype), _isdtype_cases, since="2022.12"),
    record("result_type", SECTION, reference_of(result_type), _result_type_cases),
)
