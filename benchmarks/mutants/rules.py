"""Breaches of what the standard says must hold, other than of values."""

import array
import functools
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from benchmarks.mutants.calls import FORMS, Arguments
from benchmarks.mutants.formulas import Function
from benchmarks.mutants.patterns import Mutation

OPS = ("asarray", "from_dlpack", "broadcast_shapes", "__int__", "__float__", "__index__")
"""Those that have no call forms, and no mutants but these."""


class _Index:
    def __index__(self) -> int:
        return 1


def _calls(*calls: tuple[Any, ...], **kwargs: Any) -> Callable[[], list[Arguments]]:
    return lambda: [(args, kwargs) for args in calls]


_X = np.arange(6.0).reshape(2, 3)
_NEEDS_NO_COPY: dict[str, dict[str, tuple[Any, ...]]] = {
    "asarray": {"of an array": (_X,), "of a buffer": (array.array("d", [1, 2]),)},
    "from_dlpack": {"": (_X,)},
    "reshape": {"": (_X, (6,))},
    "astype": {"": (_X, _X.dtype)},
}
_NEEDS_A_COPY = {
    "asarray": _calls((_X,), dtype=np.dtype("float32"), copy=False),
    "reshape": _calls((_X.T, (6,)), copy=False),
}
_MASK = np.ones(5, bool)
_NAMED: dict[str, dict[str, tuple[type[Exception], str, Callable[[], list[Arguments]]]]] = {
    "asarray": {"a needed copy": (ValueError, "copy", _NEEDS_A_COPY["asarray"])},
    "__getitem__": {
        "two ellipses": (IndexError, "ellipsis", _calls((_X, (..., ...)))),
        "a mask that does not fit": (IndexError, "boolean", _calls((_X, _MASK))),
    },
    "__int__": {
        "infinity": (OverflowError, "", _calls((np.array(np.inf),))),
        "nan": (ValueError, "", _calls((np.array(np.nan),))),
        "a complex number": (TypeError, "", _calls((np.array(1j),))),
    },
    "__float__": {"a complex number": (TypeError, "", _calls((np.array(1j),)))},
    "__index__": {"a float": (TypeError, "", _calls((np.array(1.0),)))},
}
"""The exceptions that the standard names with "must", and a word of NumPy's message for each."""


def _outcome(function: Function, call: Arguments) -> Any:
    try:
        return function(*call[0], **call[1])
    except Exception as error:
        return error


def _unlike(trait: Callable[[Any, Any], Any]) -> Callable[[Function, Function, Arguments], bool]:
    """By a trait of the outcome, given the first argument."""

    def shows(right: Function, wrong: Function, call: Arguments) -> bool:
        good, bad = (trait(_outcome(each, call), call[0][0]) for each in (right, wrong))
        return bool(good != bad)

    return shows


_IN_TYPE = _unlike(lambda outcome, _: type(outcome))
_IN_SHARING = _unlike(np.shares_memory)


def _with_copy(
    right: Function, asked: bool | None, instead: Function, like: Any = None
) -> Function:
    """Calls `instead` where `copy` is as `asked`, on objects that are arrays if `like` is one."""

    def changed(x: Any, /, *args: Any, **kwargs: Any) -> Any:
        alike = like is None or isinstance(x, np.ndarray) == isinstance(like, np.ndarray)
        return (instead if alike and kwargs.get("copy") is asked else right)(x, *args, **kwargs)

    return changed


def _refuse(*args: Any, **kwargs: Any) -> Any:
    raise ValueError("a copy is needed")


def _copying(op: str, right: Function) -> Iterator[Mutation]:
    def if_needed(*args: Any, **kwargs: Any) -> Any:
        return right(*args, **kwargs | {"copy": False if op == "astype" else None})

    def copied(*args: Any, **kwargs: Any) -> Any:
        return right(*args, **kwargs).copy()

    for detail, args in _NEEDS_NO_COPY.get(op, {}).items():
        for pattern, asked, instead in (
            ("copy=False copies", False, copied),
            ("copy=True does not copy", True, if_needed),
        ):
            wrong, calls = _with_copy(right, asked, instead, args[0]), _calls(args, copy=asked)
            yield Mutation(pattern, detail, wrong, calls=calls, shows=_IN_SHARING)
        if op in _NEEDS_A_COPY:
            wrong, calls = _with_copy(right, False, _refuse, args[0]), _calls(args, copy=False)
            pattern = "copy=False raises needlessly"
            yield Mutation(pattern, detail, wrong, calls=calls, shows=_IN_TYPE, refuses=True)
        if op != "astype":
            wrong = _with_copy(right, None, copied, args[0])
            yield Mutation("copy=None copies", detail, wrong, calls=_calls(args), shows=_IN_SHARING)
    if op in _NEEDS_A_COPY:
        wrong, detail = _with_copy(right, False, if_needed), "where it should raise"
        yield Mutation("copy=False copies", detail, wrong, calls=_NEEDS_A_COPY[op], shows=_IN_TYPE)


def _raising_another(right: Function, named: type[Exception], word: str) -> Function:
    def changed(*args: Any, **kwargs: Any) -> Any:
        try:
            return right(*args, **kwargs)
        except named as error:
            if word in str(error):
                raise RuntimeError(error) from None
            raise

    return changed


def _as_list(right: Function) -> Function:
    def changed(*args: Any, **kwargs: Any) -> Any:
        result = right(*args, **kwargs)
        return list(result) if isinstance(result, tuple) else result

    return changed


def _indexing(right: Function, read: Function, *, in_tuple: bool) -> Function:
    def part(index: Any) -> Any:
        foreign = hasattr(index, "__index__") and not isinstance(index, int | np.ndarray)
        return read(index) if foreign else index

    def changed(x: Any, key: Any, *value: Any) -> Any:
        if isinstance(key, tuple) == in_tuple:
            key = tuple(map(part, key)) if in_tuple else part(key)
        return right(x, key, *value)

    return changed


def _refuse_index(index: Any) -> Any:
    raise IndexError("only integers, slices and arrays are indices")


def _of_indices(op: str, right: Function) -> Iterator[Mutation]:
    value = (-1.0,) * (op == "__setitem__")
    for detail, key in (("alone", _Index()), ("in a tuple", (0, _Index()))):
        calls = _calls((_X, key, *value))
        reading = functools.partial(_indexing, right, in_tuple=isinstance(key, tuple))
        refusing, misreading = reading(_refuse_index), reading(lambda i: ~operator.index(i) % 2)
        yield Mutation(
            "__index__ refused", detail, refusing, calls=calls, shows=_IN_TYPE, refuses=True
        )
        yield Mutation("__index__ misread", detail, misreading, calls=calls)


def _complex_diagonal(right: Function) -> Function:
    def changed(x: Any, /, **kwargs: Any) -> Any:
        found = right(x, **kwargs)
        return found._replace(Q=found.Q * 1j, R=found.R * -1j) if np.iscomplexobj(x) else found

    return changed


def mutations(op: str, right: Function) -> Iterator[Mutation]:
    yield from _copying(op, right)
    for detail, (named, word, calls) in _NAMED.get(op, {}).items():
        wrong = _raising_another(right, named, word)
        yield Mutation("wrong exception type", detail, wrong, calls=calls, shows=_IN_TYPE)
    if op in FORMS or op == "broadcast_shapes":
        own = None if op in FORMS else _calls(((2, 1), (3,)))
        yield Mutation("list for tuple", "", _as_list(right), calls=own, shows=_IN_TYPE)
    if op in ("__getitem__", "__setitem__"):
        yield from _of_indices(op, right)
    if op == "linalg.qr":
        calls = _calls((_X + 1j,))
        yield Mutation("complex diagonal in R", "", _complex_diagonal(right), calls=calls)
