"""Judging the answers to large calls: quickly, and with faults that stay small."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xpmatrix.model import Answer, Array, Call, Kind, Named, Traits, arrays_in, call, map_leaves
from xpmatrix.model.calls import with_arrays
from xpmatrix.model.cyclic import recipe_of
from xpmatrix.model.wanted import Output
from xpmatrix.oracle.expectation import (
    Errors,
    Expectation,
    Fault,
    Remark,
    Unspecified,
    mapped,
    wrong,
)

_MOST_STORED = 4096
"""Elements of a right answer that a finding keeps."""


def _standing_for(inner: Expectation, outer: Expectation) -> Expectation:
    if isinstance(inner, Unspecified):
        return inner
    outer.since, outer.refusable, outer.judged = inner.since, inner.refusable, inner.judged
    return outer


def of_large_call(inner: Expectation) -> Expectation:
    if isinstance(inner, Unspecified):
        return _Open(inner.why, inner)
    return _standing_for(inner, _Large(inner))


@dataclass(eq=False)
class _Open(Unspecified):
    inner: Expectation

    def judge(self, value: Any, traits: Traits) -> Iterator[Remark]:
        with np.errstate(all="ignore"):
            return iter(list(self.inner.drift(value)))


@dataclass(eq=False)
class _Large(Expectation):
    inner: Expectation

    @property
    def ndim(self) -> int:
        return self.inner.ndim

    def judge(self, value: Any, traits: Traits) -> Iterator[Remark]:
        remarks = list(self.inner.judge(value, traits))
        yield from (_narrowed(each) if isinstance(each, Fault) else each for each in remarks)
        if not any(isinstance(remark, Fault) for remark in remarks):
            yield from self.inner.drift(value)

    def errors(self, value: Any) -> Errors | None:
        return self.inner.errors(value)


def _narrowed(fault: Fault) -> Fault:
    """With one element of the right answer, and without a mark for each element."""
    marginal = np.all(
        fault.marginal if fault.elements is None else fault.marginal | ~fault.elements
    )
    fault = replace(fault, elements=None, marginal=bool(marginal), behind=None)
    wanted, at = fault.wanted, fault.index
    if at is None or np.size(wanted.value) <= _MOST_STORED:
        return fault
    shape = wanted.value.shape
    allowed = wanted.tolerance
    allowed = None if allowed is None else float(np.broadcast_to(allowed, shape)[at])
    one = call("take", wanted.of, int(np.ravel_multi_index(at, shape)))
    wanted = replace(wanted, of=one, value=np.asarray(wanted.value[at]), tolerance=allowed)
    return replace(fault, wanted=wanted, message=f"at {list(at)}: {fault.message}")


def by_period(reference: Callable[[Call], Expectation], made: Call) -> Expectation:
    """For a call whose first axis is a batch: the reference need see one period of it alone."""
    arrays = arrays_in(made)
    rank = max(array.ndim for array in arrays)
    length = max(len(array) for array in arrays if array.ndim == rank)
    batched = [array.ndim == rank and len(array) == length for array in arrays]
    rows = math.lcm(*(_period(x) for x, cut in zip(arrays, batched, strict=True) if cut))
    if 2 * rows > length:
        return reference(made)
    heads = [np.array(x[:rows] if cut else x) for x, cut in zip(arrays, batched, strict=True)]
    inner = reference(with_arrays(made, heads))
    periodic = _standing_for(inner, _Periodic(inner, rows, length))
    if inner.judged is not None:
        periodic.judged = inner.judged * length // rows
    return periodic


def _period(array: Array) -> int:
    """After how many rows it repeats."""
    recipe = recipe_of(array)
    if not recipe or recipe.step or recipe.places:
        return len(array)
    return recipe.period.size // math.gcd(recipe.period.size, array[0].size)


@dataclass(eq=False)
class _Periodic(Expectation):
    """Each block of so many `rows` meets `inner`. Blocks need not be equal: tails round apart."""

    inner: Expectation
    rows: int
    length: int

    @property
    def ndim(self) -> int:
        return self.inner.ndim

    def judge(self, value: Any, traits: Traits) -> Iterator[Remark]:
        arrays = Answer(value).arrays
        if any(array.shape[:1] != (self.length,) for array in arrays):
            shapes = ", ".join(str(array.shape) for array in arrays)
            message = f"shape {shapes}, though the first axis has the length {self.length}"
            first = value if isinstance(value, np.ndarray) else None
            yield wrong(
                message,
                Kind.SHAPE,
                of=call("take", call("shape", Output(() if first is not None else (0,))), 0),
                value=np.asarray(self.length),
            )
            return
        sorts = set()
        for rows in self._distinct_blocks(arrays):
            block = _with_arrays(value, lambda array, rows=rows: array[rows])  # type: ignore[misc]
            for remark in self.inner.judge(block, traits):
                if not isinstance(remark, Fault):
                    yield remark
                elif (remark.verdict, remark.kind) not in sorts:
                    sorts.add((remark.verdict, remark.kind))
                    yield self._placed(remark, rows)

    def _distinct_blocks(self, arrays: list[Array]) -> Iterator[Array]:
        """The rows of each. A last block that is cut short ends as the one before it does."""
        seen = set()
        for start in range(0, self.length, self.rows):
            rows = np.arange(start, start + self.rows)
            whole = rows[-1] < self.length
            key = slice(start, start + self.rows)
            if (bits := tuple(array[key].tobytes() for array in arrays)) not in seen:
                seen.add(bits)
                yield rows if whole else np.where(rows < self.length, rows, rows - self.rows)

    def _placed(self, fault: Fault, rows: Array) -> Fault:
        if fault.kind is Kind.DTYPE:
            return fault
        at = f"at {[int(rows[fault.index[0]]), *fault.index[1:]]}" if fault.index else ""
        label = at or f"from row {rows[0]} on"
        (placed,) = mapped([fault], label, lambda output: call("take", output, rows, axis=0))
        assert isinstance(placed, Fault)
        # The gate tells failures apart by their part, which must not follow the place.
        return replace(placed, part=fault.part, index=None)


def _with_arrays(value: Any, change: Callable[[Array], Array]) -> Any:
    if isinstance(value, Named):
        return Named(value.fields, _with_arrays(value.values, change))
    return map_leaves(value, lambda leaf: change(leaf) if isinstance(leaf, np.ndarray) else leaf)
