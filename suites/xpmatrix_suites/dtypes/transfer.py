"""Each dtype goes into the backend and comes out again, bit for bit."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import ALL, bits
from xpmatrix.dtypes._table import NULLABLE, TIME
from xpmatrix.inputs import Draw, Fill, extreme_values, special_values
from xpmatrix.model import (
    TOGETHER,
    Array,
    Blame,
    Call,
    Interface,
    Kind,
    Layer,
    Refusal,
    Topic,
    Traits,
    call,
)
from xpmatrix.model.dtype import storage_dtype
from xpmatrix.model.outcome import HARNESS
from xpmatrix.ops import Attempt, Right, declare
from xpmatrix.oracle import Equals, Exactly, Expectation, Holds, Note, Parts, Remark

_CARRY = "dtypes:carry"
_NARROW = ("float16", "bfloat16", "float8_e4m3fn", "float8_e5m2", "int4", "uint4")
"""Extensions of so few bits that every pattern is tried."""
_TIMES = ("datetime64", "timedelta64")
_SHAPES = ((3, 5), (), (2, 0), (2, 1, 3, 1, 2, 2), (8193,))
_TEXTS = ["", "a", " spaced ", "line\nbreak", "\u00e9e\u0301", "\u6570\U0001f600", "long" * 80]


def _arrives(x: Array) -> Expectation:
    def judge(value: Any, traits: Traits) -> Iterator[Remark]:
        remarks = list(Exactly(x).judge(value, traits))
        yield from remarks
        if not remarks and value.tobytes() != x.tobytes():
            yield Note("a nan comes back with other bits, which the standard allows", Topic.NANS)

    return Holds(judge)


def _carried(dtype: str, elements: list[Any], nullable: bool) -> Expectation:
    expectation = Parts([Equals(dtype, Kind.DTYPE), Equals(elements)])
    expectation.judged = len(elements)
    return expectation


def _patterns(dtype: str) -> Array:
    stored = storage_dtype(dtype)
    return np.arange(2 ** bits(dtype), dtype=f"u{stored.itemsize}").view(stored)


def _ordinary(fill: Fill, shape: tuple[int, ...]) -> Array:
    if fill.dtype in ALL:
        return fill.ordinary(shape)
    return fill.between(shape, 1, 7, "float32").astype(storage_dtype(fill.dtype))


def _sweep(fill: Fill) -> Iterator[Call]:
    dtype = fill.dtype
    if dtype == "string":
        yield call(_CARRY, "str", _TEXTS, False)
    elif dtype in _TIMES:
        # The lowest count is NaT.
        counts = extreme_values("int64").tolist()
        yield from (call(_CARRY, name, counts, False) for name in TIME if name.startswith(dtype))
    else:
        yield from (call(TOGETHER, x) for x in _arrays(fill))


def _arrays(fill: Fill) -> Iterator[Array]:
    dtype = fill.dtype
    yield from (_ordinary(fill, shape) for shape in _SHAPES)
    if dtype in _NARROW:
        yield _patterns(dtype)
    elif dtype != "bool":
        yield from (special_values(dtype), extreme_values(dtype), fill.extreme(1025))
        yield np.frombuffer(fill.rng.bytes(2**15), dtype)


def _draw(draw: Draw) -> Call:
    if draw.dtype in ALL:
        return call(TOGETHER, draw.values(draw.shape()))
    if draw.dtype in _NARROW:
        return call(TOGETHER, np.asarray(draw.rng.choice(_patterns(draw.dtype), draw.shape())))
    if draw.dtype == "string":
        points = draw.rng.integers(1, 0xD800, (8, draw.integer(1, 9)))
        return call(_CARRY, "str", ["".join(map(chr, row)) for row in points], False)
    name = draw.choice([name for name in TIME if name.startswith(draw.dtype)])
    return call(_CARRY, name, draw.extreme(16, "int64").tolist(), False)


def _nullable_sweep(fill: Fill) -> Iterator[Call]:
    dtype = NULLABLE[fill.dtype].replace("string", "str")
    values = _TEXTS if dtype == "str" else [*fill.ordinary(4, dtype).tolist(), *_edges(dtype)]
    for elements in ([None, *values, None], values, [None]):
        yield call(_CARRY, dtype, elements, True)


def _edges(dtype: str) -> list[Any]:
    return [*special_values(dtype).tolist(), *extreme_values(dtype).tolist()]


def _blame_probe(asked: Call, attempt: Attempt) -> Blame | None:
    """A traceback that never leaves the harness says nothing of the backend."""
    outcome = attempt.outcome(asked) if asked.op == _CARRY else None
    if isinstance(outcome, Refusal) and not outcome.frames:
        return Blame("xpmatrix cannot pass this dtype to the backend", HARNESS, Layer.ADAPTER)
    return None


_RIGHTS: dict[str, Right] = {_CARRY: _carried, TOGETHER: lambda x: Parts([_arrives(x)])}
_transfer = functools.partial(
    declare, section="transfer", since="", tests_transport=True, explain=_blame_probe
)
OPS = (
    _transfer(
        "transfer", _RIGHTS, dtypes=(*ALL, *_NARROW, "string", *_TIMES), sweep=_sweep, draw=_draw
    ),
    _transfer(
        "transfer_nullable",
        _RIGHTS,
        dtypes=tuple(NULLABLE),
        sweep=_nullable_sweep,
        shrinks=False,
        needs=Interface.NULLABLE_ARRAYS,
    ),
)
