"""A fault as a change to one call, and the mutants that it makes."""

import contextlib
import functools
import inspect
import operator
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import array_api_strict
import numpy as np

from benchmarks.mutants.calls import Arguments
from benchmarks.mutants.differences import differ
from benchmarks.mutants.formulas import Function
from benchmarks.mutants.patterns import Change, Mutation
from benchmarks.mutants.samples import arrays_of, calls_on, map_arrays, valid

COMPARISONS = "greater greater_equal less less_equal"
TRUTH_TESTS = "all any astype count_nonzero nonzero"
_BOUNDS = ("min", "max")
_EITHER_WAY = ("axis", "axes", "shift", *_BOUNDS)
"""Parameters that a caller may give by position or by name."""


def short_name(op: str) -> str:
    return op.rpartition(".")[2]


@dataclass(frozen=True)
class Call:
    name: str
    """Of the function, without its extension."""
    detail: str
    right: Function
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    good: Any

    @property
    def x(self) -> Any:
        return self.args[0]

    @property
    def operands(self) -> list[Any]:
        bounds = (self.kwargs.get(key) for key in _BOUNDS)
        return [each for each in (*self.args, *bounds) if _is_number(each)]

    def on(self, change: Change) -> Any:
        """The right result for changed operands, be they arrays or Python scalars."""

        def changed(value: Any) -> Any:
            return change(value) if _is_number(value) else map_arrays(value, change)

        bounds = {key: changed(value) for key, value in self.kwargs.items() if key in _BOUNDS}
        return self.right(*map(changed, self.args), **self.kwargs | bounds)

    def given(self, **keywords: Any) -> Any:
        return self.right(*self.args, **self.kwargs | keywords)


@dataclass(frozen=True)
class Pattern:
    name: str
    ops: str
    """The short names of the functions that it fits, or none if it fits any."""
    fault: Callable[[Call], Any]
    """The wrong result, or None where the call is not touched."""
    calls: Callable[[str, str], Iterable[Arguments]]
    """Where to look for a witness, given an op and a detail."""
    details: tuple[str, ...] = ("",)

    def mutations(self, op: str, right: Function) -> Iterator[Mutation]:
        if not self.ops or short_name(op) in self.ops.split():
            for detail in self.details:
                wrong = self._planted(op, detail, right)
                calls = functools.partial(self.calls, op, detail)
                yield Mutation(self.name, detail, wrong, calls=calls, shows=_shows)

    def _planted(self, op: str, detail: str, right: Function) -> Function:
        """It raises and warns only as the right function does, and keeps the result's dtype.

        So a tool has to find the fault itself, and not a side effect of how it is written here.
        """

        def changed(*args: Any, **kwargs: Any) -> Any:
            good = right(*args, **kwargs)
            with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
                call = Call(short_name(op), detail, right, *_by_name(op, args, kwargs), good)
                with np.errstate(all="ignore"):
                    if (bad := self.fault(call)) is not None:
                        return _in_place_of(good, bad)
            return good

        return changed


def kind_of(value: Any) -> str:
    """A Python scalar has none."""
    return str(value.dtype.kind) if hasattr(value, "dtype") else "-"


def call(*args: Any, **kwargs: Any) -> Arguments:
    return args, kwargs


def checked(op: str, *calls: Arguments) -> Iterator[Arguments]:
    return valid(op, (functools.partial(call, *args, **kwargs) for args, kwargs in calls))


def on_pairs(op: str, dtype: Any, *pairs: tuple[Any, Any]) -> Iterator[Arguments]:
    """The op's usual forms on each pair of values, and casts to another dtype."""
    for pair in pairs:
        x, y = (np.array(values, dtype) for values in pair)
        yield from calls_on(op, x, y)
        if op == "astype":
            yield call(x, np.dtype("bool"))
            yield from checked(op, call(x, np.dtype("float64")))


def _is_number(value: Any) -> bool:
    return isinstance(value, np.ndarray | np.generic | int | float | complex)


@functools.cache
def parameters_of(op: str) -> list[str]:
    return list(inspect.signature(operator.attrgetter(op)(array_api_strict)).parameters)


def _by_name(op: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Arguments:
    pairs = zip(parameters_of(op), args, strict=False)
    named = {name: value for name, value in pairs if name in _EITHER_WAY}
    return args[: len(args) - len(named)], named | kwargs


def _in_place_of(good: Any, bad: Any) -> Any:
    others = iter(arrays_of(bad))

    def replaced(a: Any) -> Any:
        b = np.asarray(next(others)).astype(a.dtype)
        if (a.shape, a.tobytes()) == (b.shape, b.tobytes()):
            return a
        return b[()] if isinstance(a, np.generic) else b

    # Only `unstack` has no fixed number of results.
    return map_arrays(good, replaced) if len(arrays_of(good)) == len(arrays_of(bad)) else bad


def _shows(right: Function, wrong: Function, arguments: Arguments) -> bool:
    """`differ` alone passes over an infinite result."""
    good, bad = (arrays_of(each(*arguments[0], **arguments[1])) for each in (right, wrong))
    return differ(good, bad) or any(
        (np.isinf(a) != np.isinf(b)).any() for a, b in zip(good, bad, strict=True)
    )
