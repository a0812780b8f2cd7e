"""Second bugs for ndonnx, each in a cell that is red already. None is tuned to the gate."""

import math
from collections.abc import Callable
from typing import Any

from benchmarks.planted.fault import Fault, in_function


def _answers(cell: str, what: str, value: float, where: Callable[..., Any]) -> Fault:
    """An elementwise function gives `value` where its operands meet a condition."""

    def wrong(xp: Any, right: Any, *args: Any) -> Any:
        result = right(*args)
        met = where(*args)
        # ndonnx's `where` has faults of its own, which must not be what is caught.
        return _replaced(xp, result, xp.broadcast_to(xp.asarray(met), result.dynamic_shape), value)

    return in_function(cell, what, wrong)


def _replaced(xp: Any, array: Any, mask: Any, value: float) -> Any:
    flat = xp.reshape(array, (-1,))
    padded = xp.concat([flat, xp.asarray([value], dtype=array.dtype)])
    count = flat.dynamic_shape[0]
    places = xp.where(xp.reshape(mask, (-1,)), count, xp.arange(0, count, 1, dtype=xp.int64))
    return xp.reshape(xp.take(padded, places), array.dynamic_shape)


def _ignores(cell: str, keyword: str) -> Fault:
    def wrong(xp: Any, right: Any, *args: Any, **kwargs: Any) -> Any:
        kwargs.pop(keyword, None)
        return right(*args, **kwargs)

    return in_function(cell, f"{keyword} is ignored", wrong)


def _without_step_of_two(xp: Any, right: Any, x: Any, key: Any) -> Any:
    def every(part: Any) -> Any:
        return slice(None) if isinstance(part, slice) and part == slice(None, None, 2) else part

    return right(x, tuple(map(every, key)) if isinstance(key, tuple) else every(key))


_BUGS = (
    in_function("__getitem__/float64", "x[::2] is every element", _without_step_of_two),
    _answers("cos/float64", "cos(pi) is +1", 1, lambda x: x == math.pi),
    _answers("sin/float64", "0 below -100", 0, lambda x: x < -100),
    _answers("acos/float64", "acos(-1) is 0", 0, lambda x: x == -1),
    _answers("tanh/float64", "1 above 5", 1, lambda x: x > 5),
    _answers("cosh/float64", "inf above 20", math.inf, lambda x: x > 20),
    _answers("expm1/float32", "expm1(-inf) is 0", 0, lambda x: x == -math.inf),
    _answers("log1p/float32", "log1p(-1) is nan", math.nan, lambda x: x == -1),
    _answers("logaddexp/float32", "0 for equal operands", 0, lambda x, y: x == y),
    _answers("remainder/float32", "x % x is 1", 1, lambda x, y: x == y),
    _answers("pow/int64", "x ** 0 is 0", 0, lambda x, y: y == 0),
    _answers("bitwise_right_shift/int32", "x >> 0 is 0", 0, lambda x, y: y == 0),
    _ignores("sort/uint64", "descending"),
    _ignores("std/float32", "correction"),
    _ignores("sum/int64", "keepdims"),
    _ignores("cumulative_prod/float64", "include_initial"),
    in_function("can_cast/float64", "never to itself", lambda xp, f, a, b: a != b and f(a, b)),
    in_function("max/uint64", "an even result", lambda xp, f, *a, **k: f(*a, **k) // 2 * 2),
)

SECOND_BUGS = {fault.name: fault for fault in _BUGS}
