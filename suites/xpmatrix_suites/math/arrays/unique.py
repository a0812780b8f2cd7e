"""Judging the unique functions, whose elements may come in any order.

The standard only recommends that each nan stands alone and that the zeros are one element. So
the elements are judged in groups: all nans are one, and so are both zeros.
"""

import collections
import functools
from collections.abc import Container, Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import INDEX
from xpmatrix.model import Array, Call, Named, Traits, call
from xpmatrix.model.wanted import Output
from xpmatrix.oracle import Advice, Expectation, Fault, Form, Parts, Remark, wrong
from xpmatrix.oracle.expectation import ANY_ANSWER, within

_NAN = "nan"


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
            yield from Parts([ANY_ANSWER] * len(self.fields), self.fields).judge(value, traits)
            if not isinstance(value, Named) or value.fields != self.fields:
                return
            parts = dict(zip(self.fields, value.values, strict=True))
        if misformed := list(self._forms(parts, traits)):
            yield from misformed
            return
        found = _groups(parts["values"])
        listed = {field: part.ravel().tolist() for field, part in parts.items()}
        checks = {
            "values": self._values,
            "indices": self._indices,
            "inverse_indices": self._inverse,
            "counts": self._tallies,
        }
        faults = (fault for field in parts for fault in checks[field](found, listed[field]))
        if first := next(faults, None):
            rest = list(faults)
            yield first.hiding(lambda: [*rest, *self._without_values(listed)])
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

    def _in_groups(self, fault: Fault, part: str, groups: Container[Hashable]) -> Fault:
        return self._at(fault, part, [member in groups for member in self._members])

    def _at(self, fault: Fault, part: str, marks: list[bool]) -> Fault:
        """Its elements are the input's, since those of the result may come in any order."""
        elements = np.reshape(marks, self.x.shape) if any(marks) else None
        return replace(fault, part=part, elements=elements)

    @functools.cached_property
    def _spellings(self) -> collections.Counter[Hashable]:
        """The most entries that each group may have."""
        pairs = zip(self.x.ravel(), self._members, strict=True)
        spelt = {(element.tobytes(), member) for element, member in pairs}
        most = collections.Counter(member for _, member in spelt)
        most[_NAN] = self._counts[_NAN]
        return most

    @functools.cached_property
    def _firsts(self) -> dict[Hashable, int]:
        return dict(zip(self._members[::-1], range(self.x.size - 1, -1, -1), strict=True))

    def _values(self, found: list[Hashable], _: list[Any]) -> Iterator[Fault]:
        entries = collections.Counter(found)

        def fault(group: Hashable) -> Fault:
            least, most = int(group in self._counts), self._spellings[group]
            due = (
                f"comes {entries[group]} times" if entries[group] else "is missing from the result"
            )
            message = f"{group} {due if least else 'is not in the input'}"
            of = call("count_nonzero", self._marks(group))
            return _fault(message, of, (least + most) / 2, (most - least) / 2 + 0.25)

        uneven = [group for group in self._counts if entries[group] != 1]
        missing = [group for group in uneven if not entries[group]]
        repeated = [group for group in uneven if entries[group] > self._spellings[group]]
        sorts = {"missing values": missing, "repeated values": repeated}
        # The finding is of the group that comes first in the input.
        for part in sorted(filter(sorts.get, sorts), key=lambda part: uneven.index(sorts[part][0])):
            yield self._in_groups(fault(sorts[part][0]), part, set(sorts[part]))
        if foreign := [group for group in entries if group not in self._counts]:
            yield replace(fault(foreign[0]), part="foreign values")

    def _tallies(self, found: list[Hashable], counts: list[int]) -> Iterator[Fault]:
        totals: collections.Counter[Hashable] = collections.Counter()
        for group, count in zip(found, counts, strict=True):
            totals[group] += count
        # A group that is missing is the fault of the values.
        if off := [g for g, count in self._counts.items() if totals.get(g, count) != count]:
            of = call("sum", call("extract", self._marks(off[0]), self._output("counts")))
            fault = _other_number("counts", off[0], totals[off[0]], of, self._counts[off[0]])
            yield self._in_groups(fault, "counts", set(off))

    def _indices(self, found: list[Hashable], indices: list[int]) -> Iterator[Fault]:
        output = self._output("indices")
        pairs = zip(found, _looked_up(self._members, indices), strict=True)
        if astray := {group for group, taken in pairs if group != taken}:
            message = "indices: they do not give the values"
            fault = _unequal(message, self.x, output, self._output("values"))
            yield self._in_groups(fault, "indices", astray)
        least: dict[Hashable, int] = {}
        for group, index in zip(found, indices, strict=True):
            least[group] = min(index, least.get(group, index))
        if off := [g for g, first in self._firsts.items() if least.get(g, first) != first]:
            of = call("min", call("extract", self._marks(off[0]), output))
            fault = _other_number("indices", off[0], least[off[0]], of, self._firsts[off[0]])
            yield self._in_groups(fault, "first indices", set(off))

    def _inverse(self, found: list[Hashable], inverse: list[int]) -> Iterator[Fault]:
        if (rebuilt := _looked_up(found, inverse)) != self._members:
            message = "inverse_indices: they do not rebuild the input"
            values, output = self._output("values"), self._output("inverse_indices")
            marks = [one != other for one, other in zip(rebuilt, self._members, strict=True)]
            yield self._at(_unequal(message, values, output, self.x), "inverse_indices", marks)

    def _without_values(self, listed: dict[str, list[Any]]) -> Iterator[Fault]:
        """What the other results must meet even where the values are wrong."""
        if "counts" in listed and sum(listed["counts"]) != self.x.size:
            yield replace(wrong("counts: their sum is not the size"), part="sum of counts")
        if "indices" in listed:
            given = set(listed["indices"])
            if lost := {group for group, first in self._firsts.items() if first not in given}:
                fault = wrong("indices: a first occurrence is not among them")
                yield self._in_groups(fault, "set of indices", lost)
        if inverse := listed.get("inverse_indices"):
            # Each entry stands for the group of the first element that points to it.
            entries = _looked_up(list(range(len(listed["values"]))), inverse)
            owners = dict(zip(entries[::-1], self._members[::-1], strict=True)) | {None: None}
            marks = [owners[e] != member for e, member in zip(entries, self._members, strict=True)]
            if any(marks):
                fault = wrong("inverse_indices: they do not tell the values apart")
                yield self._at(fault, "groups of inverse_indices", marks)


def _looked_up(table: list[Hashable], indices: list[int]) -> list[Hashable]:
    return [table[i] if -len(table) <= i < len(table) else None for i in indices]


def _unequal(message: str, table: Any, indices: Output, right: Any) -> Fault:
    taken = call("take", table, indices)
    return _fault(message, call("array_equal", taken, right, equal_nan=True), True)
