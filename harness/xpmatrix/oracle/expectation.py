"""What a reference returns: an object that judges any backend's answer to one call."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from xpmatrix.model import Array, Call, Kind, Named, Topic, Traits, Verdict, dtype_info, map_leaves
from xpmatrix.model.outcome import unnamed
from xpmatrix.model.text import show
from xpmatrix.model.wanted import Output, Wanted

MAX_ERROR = 1e300
"""Errors are capped here, so that they stay finite when rounded and stored."""


@dataclass(frozen=True, eq=False)
class Fault:
    verdict: Verdict
    kind: Kind
    message: str
    wanted: Wanted = field(default_factory=Wanted)
    index: tuple[int, ...] | None = None
    """Where in the result it shows, as a hint for shrinking."""
    error: float | None = None
    budget: float | None = None
    measure: str = ""
    points: tuple[tuple[float, float], ...] = ()
    """Pairs of input and error, for a plot."""
    right: str = ""
    """The right value where the fault shows, as a person reads it."""
    needs: str = ""
    """The version of the standard that the call needs, if the backend declares an earlier one."""
    since: str = ""
    """The version that first asks for what was missed, where that is later than the op."""
    part: str = ""
    """Where a call has several things to judge, the one that failed."""
    elements: Array | None = None
    """Marks those of the result that fail so, where they can be told apart."""
    marginal: Array | bool = False
    """Marks those that a change in the last digit could take under this verdict's limit."""
    behind: "Callable[[], Iterable[Remark]] | None" = None
    """Gives the further faults that this one would hide. The gate sees them, but no finding."""

    def hiding(self, further: "Callable[[], Iterable[Remark]]") -> "Fault":
        """With `further` faults behind it. They are looked for only when a case is logged."""
        earlier = self.behind or tuple
        return replace(self, behind=lambda: (*earlier(), *further()))

    def right_answer(self, answer: Any = None) -> str:
        """In the dtype of the `answer`, though the reference is more precise."""
        wanted = self.wanted
        if wanted.raises:
            return "an error"
        if isinstance(wanted.value, list) and not wanted.value:
            # A probe lists what is amiss.
            return "no such problem"
        if wanted.value is not None:
            if isinstance(wanted.of, Call) or (self.right and isinstance(wanted.value, str)):
                # The value is that of a condition on the result, and says nothing by itself.
                return self.right or "a result without the fault described"
            for step in wanted.of.path if isinstance(wanted.of, Output) else ():
                answer = _part(answer, step)
            return show(rounded_like(answer, wanted.value))
        if wanted.dtypes:
            return f"dtype {' or '.join(wanted.dtypes)}"
        if wanted.shape is not None:
            return f"an array of shape {wanted.shape}"
        if wanted.fields:
            return f"a named tuple of {', '.join(wanted.fields)}"
        return "an answer" if wanted.length is None else f"{wanted.length} results"


def _part(answer: Any, step: int | str) -> Any:
    if isinstance(answer, Named):
        answer = dict(zip(answer.fields, answer.values, strict=False)) | dict(
            enumerate(answer.values)
        )
    elif isinstance(answer, tuple | list):
        answer = dict(enumerate(answer))
    return answer.get(step) if isinstance(answer, dict) else None


def rounded_like(answer: Any, right: Any) -> Any:
    """`right` in the dtype of `answer`, where both are arrays of one floating kind."""
    if not (isinstance(answer, np.ndarray) and isinstance(right, np.ndarray)):
        return right
    own, other = dtype_info(answer), dtype_info(right)
    if not (own.floating and other.floating and own.complex == other.complex):
        return right
    with np.errstate(over="ignore"):
        return right.astype(answer.dtype)


def wrong(message: str, kind: Kind = Kind.VALUE, right: str = "", **wanted: Any) -> Fault:
    """`wanted` has the fields of `Wanted`."""
    return Fault(Verdict.WRONG, kind, message, Wanted(**wanted), right=right)


@dataclass(frozen=True)
class Note:
    """Something lawful that a reader of the table would want to know."""

    text: str
    topic: Topic = Topic.OTHER
    values: Mapping[str, str] = field(default_factory=dict, hash=False)
    """What reports need of the `text`, as the topic lists it."""


@dataclass(frozen=True)
class Advice:
    """A lawful answer that the standard advises against. A cell keeps one for each topic."""

    topic: str
    message: str
    since: str = ""
    """The later version of the standard by which it would be a fault, if there is one."""
    share: float = 0
    """How far off the answer is. A cell keeps the worst."""

    @classmethod
    def ahead_of(cls, version: str, fault: Fault) -> "Advice":
        """For what is a fault only from this version on."""
        return cls(f"needs-{version}", f"a fault from {version} on: {fault.message}", version)


@dataclass(frozen=True, eq=False)
class Waived:
    """A fault on a call that the standard does not ask of this backend."""

    fault: Fault
    remark: Note | Advice
    """What the cell says in its place."""


Remark: TypeAlias = Fault | Note | Advice | Waived


def faults_in(remarks: Iterable[Remark]) -> list[Fault]:
    return [remark for remark in remarks if isinstance(remark, Fault)]


def hiding(remarks: Iterable[Remark], further: Callable[[], Iterable[Remark]]) -> list[Remark]:
    """With `further` faults behind the worst of their faults, which a budget excuses last."""
    remarks = list(remarks)
    worst = max(faults_in(remarks), key=lambda fault: fault.verdict.severity, default=None)
    return [worst.hiding(further) if worst and each is worst else each for each in remarks]


def hidden_by(remarks: Iterable[Remark]) -> Iterator[Fault]:
    """The faults behind these, and those behind them in turn."""
    for remark in remarks:
        if isinstance(remark, Fault) and remark.behind:
            further = faults_in(remark.behind())
            yield from (replace(each, behind=None) for each in further)
            yield from hidden_by(further)


@dataclass(frozen=True, eq=False)
class Errors:
    """How far off each element of an answer is."""

    sizes: Array
    """Flat. Infinite where only one of answer and truth is finite, and nan where not measured."""
    measure: str = "bounds"
    budget: float = 1.0
    operands: Sequence[Array] = ()
    """Of an elementwise function: flat too."""
    dtype: str = ""
    """Whose ULP is meant."""


def joined_errors(parts: Iterable[Errors | None]) -> Errors | None:
    found = [part for part in parts if part]
    if len(found) < 2 or found[0].operands:
        return found[0] if found else None
    return Errors(np.concatenate([part.sizes for part in found]))


class Expectation:
    since: str = ""
    """The version of the standard that first asks for this, where that is later than the op."""
    judged: int | None = None
    """How many input elements it judges, where that is not all of them."""
    refusable: bool = False
    """The standard lets a library refuse the call, but an answer must be right."""
    foreign_operand: bool = False
    """The call has an array of another library beside the backend's."""
    changes_inputs: bool = False
    """The call may write to any of its inputs."""

    def judge(self, value: Any, traits: Traits) -> Iterable[Remark]:
        """Remarks on `value`: the worst fault of each verdict and kind, and the rest `behind`."""
        raise NotImplementedError

    def errors(self, value: Any) -> Errors | None:
        """None where nothing is rounded, or `value` has another form."""
        return None

    def drift(self, value: Any) -> Iterable[Advice]:
        """On a lawful `value` that is further off than a user would expect."""
        return ()

    @property
    def ndim(self) -> int:
        """The most dimensions of an array in the right answer, as far as that is known."""
        return 0

    def needing(self, version: str) -> "Expectation":
        """Mark the call as a feature of this version of the standard."""
        self.since = max(self.since, version)
        return self


@dataclass(eq=False)
class Unspecified(Expectation):
    """The standard leaves the call open: any answer or refusal passes, but a crash does not."""

    why: str
    elements: Array | None = field(default=None, kw_only=True)
    """Of an elementwise call: marks those that are the cause."""

    def judge(self, value: Any, traits: Traits) -> Iterable[Remark]:
        return ()


class Discouraged(Unspecified):
    """An error is recommended, so an answer passes with advice."""

    def judge(self, value: Any, traits: Traits) -> Iterator[Remark]:
        yield Advice("no-error", f"no error, though one is recommended where {self.why}")


@dataclass(eq=False)
class Raises(Expectation):
    """The call must be refused."""

    why: str
    kind: Kind = Kind.VALUE

    def judge(self, value: Any, traits: Traits) -> Iterator[Remark]:
        yield wrong(f"no error, though {self.why}", self.kind, raises=True)


@dataclass(eq=False)
class Equals(Expectation):
    """Plain data of the same type: a Python scalar, a `DType`, a shape."""

    value: Any
    kind: Kind = Kind.VALUE

    def judge(self, value: Any, traits: Traits) -> Iterator[Remark]:
        # Text tells 1 from True and 0.0 from -0.0, and lets nan equal itself.
        if show(value) != show(self.value):
            message = f"{show(value)} in place of {show(self.value)}"
            fault = wrong(message, self.kind, value=self.value)
            yield replace(fault, elements=_unequal_items(value, self.value))


def _unequal_items(got: Any, right: Any) -> Array | None:
    """Of tuples alone: a list may hold stray memory, which only in an array is seen as erratic."""
    if not (isinstance(got, tuple) and isinstance(right, tuple) and len(got) == len(right)):
        return None
    marks = np.array([show(one) != show(other) for one, other in zip(got, right, strict=True)])
    return marks if marks.any() else None


@dataclass(eq=False)
class Holds(Expectation):
    """A property of the whole answer, for results that have more than one right value."""

    rule: Callable[[Any, Traits], Iterable[Remark]]

    def judge(self, value: Any, traits: Traits) -> Iterable[Remark]:
        return self.rule(value, traits)


ANY_ANSWER = Holds(lambda value, traits: ())


@dataclass(eq=False)
class Parts(Expectation):
    """A tuple or list of results, or a named tuple with these `fields`."""

    parts: Sequence[Expectation]
    fields: tuple[str, ...] = ()

    @property
    def ndim(self) -> int:
        return max((part.ndim for part in self.parts), default=0)

    def errors(self, value: Any) -> Errors | None:
        items = unnamed(value)
        pairs = zip(self.parts, items, strict=False) if isinstance(items, tuple | list) else ()
        return joined_errors(part.errors(item) for part, item in pairs)

    def judge(self, value: Any, traits: Traits) -> Iterator[Remark]:
        items = unnamed(value)
        if not isinstance(items, tuple | list) or len(items) != len(self.parts):
            message = f"not a sequence of {len(self.parts)} results"
            yield wrong(message, Kind.SHAPE, length=len(self.parts))
            return
        if self.fields and getattr(value, "fields", ()) != self.fields:
            message = f"not a named tuple of {', '.join(self.fields)}"
            yield wrong(message, Kind.SHAPE, fields=self.fields)
        for position, (part, item) in enumerate(zip(self.parts, items, strict=True)):
            label = self.fields[position] if self.fields else f"result {position}"
            yield from within(position, label, part.judge(item, traits))


@dataclass(eq=False)
class Either(Expectation):
    """Two lawful readings of one call. A fault is told by the `first`."""

    first: Expectation
    second: Expectation

    def judge(self, value: Any, traits: Traits) -> Iterable[Remark]:
        remarks = list(self.first.judge(value, traits))
        if not any(isinstance(remark, Fault) for remark in remarks):
            return remarks
        others = list(self.second.judge(value, traits))
        return remarks if any(isinstance(remark, Fault) for remark in others) else others


def restated(remarks: Iterable[Remark], label: str, subject: Any) -> Iterator[Remark]:
    """Remarks on `subject`, a NumPy call on a result, as remarks on the result itself."""
    return mapped(remarks, label, lambda output: subject)


def within(step: int | str, label: str, remarks: Iterable[Remark]) -> Iterator[Remark]:
    """Remarks on a part of a result, as remarks on the whole."""
    return mapped(remarks, label, lambda output: Output((step, *output.path)))


def mapped(remarks: Iterable[Remark], label: str, move: Callable[..., Any]) -> Iterator[Remark]:
    """Remarks whose conditions hold of what `move` makes of each `Output`."""

    def behind(fault: Fault) -> Iterator[Remark]:
        return mapped(hidden_by([fault]), label, move)

    for remark in remarks:
        if isinstance(remark, Fault):
            further = partial(behind, remark) if remark.behind else None
            of = map_leaves(remark.wanted.of, lambda x: move(x) if isinstance(x, Output) else x)
            message = f"{label}: {remark.message}" if label else remark.message
            part, wanted = f"{label} {remark.part}".strip(), replace(remark.wanted, of=of)
            remark = replace(remark, message=message, wanted=wanted, part=part, behind=further)
        yield remark
