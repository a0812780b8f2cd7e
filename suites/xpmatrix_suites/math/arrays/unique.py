"""Judging the unique functions, whose elements may come in any order.

The standard only recommends that each nan stands alone and that the zeros are one element. So
the elements are judged in groups: all nans are one, and so are both zeros.
"""

import collections
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import INDEX
from xpmatrix.model import Array, Call, Named, Traits, call
from xpmatrix.model.wanted import Output
from xpmatrix.oracle import Advice, Expectation, Fault, Form, Holds, Parts, Remark, wrong
from xpmatrix.oracle.expectation import within

_NAN = "nan"
_ANY = Holds(lambda value, traits: ())


def _groups(array: Array) -> list[Hashable]:
    return [element if element == element else _NAN for element in array.ravel().tolist()]


def _fault(message: str, of: Call, value: Any, tolerance: float | None = None) -> Fault:
    return wrong(message, of=of, value=np.asarray(value), tolerance=tolerance)


def _other_number(field: str, group: Hashable, got: int, of: Call, due: int) -> Fault:
    right = f"{due} for {group}"
    return replace(_fault(f"{field}: {got} in place of {right}", of, due), right=right)


@dataclass(eq=False)
class Unique(Expectation):
    x: Array
    fields: tuple[str, ...]
    """Of the named tuple; () where the values come alone."""

    def __post_init__(self) -> None:
        self._members = _groups(self.x)
        self._counts = collections.Counter(self._members)

    def judge(self, value: Any, traits: Traits) -> Iterator[Remark]:
        parts = {"values": value}
        if self.fields:
            yield from Parts([_ANY] * len(self.fields), self.fields).judge(value, traits)
            if not isinstance(value, Named) or value.fields != self.fields:
                return
            parts = dict(zip(self.fields, value.values, strict=True))
        if misformed := list(self._forms(parts, traits)):
            yield from misformed
            return
        found = _groups(parts["values"])
        checks = {
            "values": self._values,
            "indices": self._indices,
            "inverse_indices": self._inverse,
            "counts": self._tallies,
        }
        for field, part in parts.items():
            if fault := next(checks[field](found, part.ravel().tolist()), None):
                yield fault
                return
        nans = found.count(_NAN)
        if nans < self._counts[_NAN]:
            yield Advice("merged-nans", "nans are merged, though each should be distinct")
        if len(found) - nans > len(self._counts) - (_NAN in self._counts):
            yield Advice("split-zeros", "signed zeros are kept apart, though they should be one")

    def _forms(self, parts: dict[str, Any], traits: Traits) -> Iterator[Remark]:
        values = parts["values"]
        count = values.size if isinstance(values, np.ndarray) else len(self._counts)
        forms = {
            "values": Form((count,), self.x.dtype.name),
            "inverse_indices": Form(self.x.shape, INDEX),
        }
        for position, (field, part) in enumerate(parts.items()):
            remarks = forms.get(field, Form((count,), INDEX)).judge(part, traits)
            yield from within(position, field, remarks) if self.fields else remarks

    def _output(self, field: str) -> Output:
        return Output((self.fields.index(field),) if self.fields else ())

    def _marks(self, group: Hashable) -> Call:
        """Which of the returned values belong to a group."""
        values = self._output("values")
        if group is _NAN:
            return call("isnan", values)
        return call("equal", values, np.array(group, self.x.dtype))

    def _spellings(self, group: Hashable) -> int:
        """The most entries that a group may have."""
        if group is _NAN:
            return self._counts[group]
        pairs = zip(self.x.ravel(), self._members, strict=True)
        return len({element.tobytes() for element, member in pairs if member == group})

    def _values(self, found: list[Hashable], _: list[Any]) -> Iterator[Fault]:
        entries = collections.Counter(found)
        for group in {**self._counts, **entries}:
            least = int(group in self._counts)
            if entries[group] == least:
                continue
            most = self._spellings(group)
            if not least <= entries[group] <= most:
                due = "is missing" if not entries[group] else f"comes {entries[group]} times"
                message = f"{group} {due if least else 'is not in the input'}"
                of = call("count_nonzero", self._marks(group))
                yield _fault(message, of, (least + most) / 2, (most - least) / 2 + 0.25)

    def _tallies(self, found: list[Hashable], counts: list[int]) -> Iterator[Fault]:
        totals: collections.Counter[Hashable] = collections.Counter()
        for group, count in zip(found, counts, strict=True):
            totals[group] += count
        for group, count in self._counts.items():
            if totals[group] != count:
                of = call("sum", call("extract", self._marks(group), self._output("counts")))
                yield _other_number("counts", group, totals[group], of, count)

    def _indices(self, found: list[Hashable], indices: list[int]) -> Iterator[Fault]:
        output = self._output("indices")
        if _looked_up(self._members, indices) != found:
            yield _unequal(
                "indices: they do not give the values", self.x, output, self._output("values")
            )
        firsts = dict(zip(self._members[::-1], range(self.x.size - 1, -1, -1), strict=True))
        least: dict[Hashable, int] = {}
        for group, index in zip(found, indices, strict=True):
            least[group] = min(index, least.get(group, index))
        for group, first in firsts.items():
            if least[group] != first:
                of = call("min", call("extract", self._marks(group), output))
                yield _other_number("indices", group, least[group], of, first)

    def _inverse(self, found: list[Hashable], inverse: list[int]) -> Iterator[Fault]:
        if _looked_up(found, inverse) != self._members:
            message = "inverse_indices: they do not rebuild the input"
            yield _unequal(message, self._output("values"), self._output("inverse_indices"), self.x)


def _looked_up(table: list[Hashable], indices: list[int]) -> list[Hashable]:
    return [table[i] if -len(table) <= i < len(table) else None for i in indices]


def _unequal(message: str, table: Any, indices: Output, right: Any) -> Fault:
    taken = call("take", table, indices)
    return _fault(message, call("array_equal", taken, right, equal_nan=True), True)
