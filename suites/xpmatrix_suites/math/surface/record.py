"""What the records of the surface share."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from xpmatrix.dtypes._standard import NONE
from xpmatrix.inputs.fill import Fill
from xpmatrix.model.call import Array, Call
from xpmatrix.model.traits import Traits
from xpmatrix.model.verdict import Kind, Topic, Verdict
from xpmatrix.model.wanted import Wanted
from xpmatrix.ops.case import Case
from xpmatrix.ops.record import Op
from xpmatrix.ops.reference import Reference
from xpmatrix.oracle.expectation import Expectation, Fault, Note, Remark


def probe(name: str, /, *args: Any, **kwargs: Any) -> Call:
    """A call of a function in ``xpmatrix.dialects.surface``."""
    return Call(f"surface:{name}", args, kwargs)


@dataclass(eq=False)
class NoProblems(Expectation):
    """A probe's list of problems is empty. None stands for what it could not look at."""

    def judge(self, value: Any, traits: Traits) -> Iterator[Remark]:
        if value is None:
            yield Note(
                "functions that are absent, or cannot be introspected, are left out", Topic.COVERAGE
            )
        elif value:
            yield Fault(Verdict.WRONG, Kind.VALUE, "; ".join(value), Wanted(value=[]))


def surface_op(
    name: str,
    sweep: Callable[[Fill], Iterable[Call | Case]],
    vocabulary: Iterable[str],
    reference: Reference = lambda _: NoProblems(),
    dtypes: tuple[str, ...] = NONE,
    **fields: Any,
) -> Op:
    """`vocabulary` spells a probe as ``:name``. Fixed cases are small, and so not shrunk."""
    spelt = frozenset(f"surface{op}" if op.startswith(":") else op for op in vocabulary)
    fields = {"section": "surface", "shrinks": False, **fields}
    return Op(name, dtypes, reference, sweep, vocabulary=spelt, **fields)


def samples(fill: Fill) -> Iterator[Array]:
    """One array of each feature, for ops that hand elements on unchanged."""
    for shape in ((2, 3), (), (2, 0), (2, 1, 3, 1, 2, 2), (8193,)):
        yield fill.ordinary(shape)
    yield fill.special((12, 8))
    yield fill.extreme((12, 8))
