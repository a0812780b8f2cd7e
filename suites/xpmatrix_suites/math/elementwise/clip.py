"""`clip`, the one elementwise function with keywords."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import INTEGER
from xpmatrix.inputs.fill import Fill, extreme_values, special_values
from xpmatrix.model.call import Array, Call, call
from xpmatrix.ops.case import Case
from xpmatrix.ops.reference import by_arguments
from xpmatrix.oracle.expectation import Expectation, Unspecified
from xpmatrix_suites.math.elementwise.functions import FUNCTIONS
from xpmatrix_suites.math.elementwise.operands import common_dtype
from xpmatrix_suites.math.elementwise.ordinary import ordinary
from xpmatrix_suites.math.elementwise.reference import expect
from xpmatrix_suites.math.elementwise.spellings import Spelling

_NAN_SINCE = "2024.12"
_POSITIONAL = Spelling(FUNCTIONS["clip"])


def _reference(x: Array, /, min: Any = None, max: Any = None) -> Expectation:
    bounds = [bound for bound in (min, max) if bound is not None]
    arrays_agree = all(getattr(bound, "dtype", x.dtype) == x.dtype for bound in bounds)
    if not arrays_agree or common_dtype((x, *bounds)) != x.dtype.name:
        return Unspecified("a bound that is not of the dtype of x")
    if len(bounds) == 2:
        expectation = expect("clip", (x, min, max))
    else:
        expectation = expect("minimum" if min is None else "maximum", (x, *(bounds or [x])))
    has_nan = x.dtype.kind == "f" and any(np.isnan(operand).any() for operand in (x, *bounds))
    return expectation.needing(_NAN_SINCE) if has_nan else expectation


def _sweep(fill: Fill) -> Iterator[Call | Case]:
    yield from _POSITIONAL.sweep(fill)
    x, low, high = (ordinary(fill, "clip", i, (33,), fill.dtype) for i in range(3))
    lowest, highest = (20, 100) if fill.dtype in INTEGER else (-0.1, 2)
    yield call("clip", x, min=low)
    yield call("clip", x, max=high)
    yield call("clip", x, lowest, highest)
    yield call("clip", x)
    yield Case(call("clip", x, low), "positional-min")
    if not fill.depth:
        return
    yield call("clip", x, min=low, max=high)
    # A bound of zero is falsy, and must not be taken for an absent one.
    yield call("clip", x, 0, None)
    yield call("clip", x, None, 0)
    edges = np.concatenate([special_values(fill.dtype), extreme_values(fill.dtype)])
    yield call("clip", edges, None, None)
    yield call("clip", edges, min=edges[::-1].copy())
    yield call("clip", edges, max=edges[::-1].copy())
    if fill.dtype in INTEGER:
        limits = np.iinfo(fill.dtype)
        yield call("clip", edges, limits.min + 1, limits.max - 1)
        yield call("clip", x, limits.min - 1, limits.max + 1)


CLIP = replace(_POSITIONAL.record(), reference=by_arguments(_reference), sweep=_sweep)
