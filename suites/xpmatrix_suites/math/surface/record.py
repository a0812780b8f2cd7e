"""What the records of the surface share."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from xpmatrix.dtypes._standard import ALL, NONE
from xpmatrix.inputs import Values
from xpmatrix.model import Call, Topic, Traits
from xpmatrix.ops import Op, Right, declare
from xpmatrix.ops.argument import Argument
from xpmatrix.ops.kinds import Data
from xpmatrix.oracle import Expectation, Note, Remark, wrong

ANY_ARRAY = Data(values=Values(extreme=None, special=()))
"""For a member that does not look at the elements."""


@dataclass(eq=False)
class NoProblems(Expectation):
    """A probe's list of problems is empty. None stands for what it could not look at."""

    def judge(self, value: Any, traits: Traits) -> Iterator[Remark]:
        if value is None:
            yield Note(
                "functions that are absent, or cannot be introspected, are left out", Topic.COVERAGE
            )
        elif value:
            sentences = (each if isinstance(each, str) else each[1] for each in value)
            pairs = [each for each in value if isinstance(each, tuple)]
            yield wrong("; ".join(sentences), value=[]).hiding(
                lambda: [replace(wrong(sentence), part=subject) for subject, sentence in pairs]
            )


def no_problems(*args: Any, **keywords: Any) -> Expectation:
    return NoProblems()


def surface_op(name: str, rights: Mapping[str, Right], *arguments: Argument, **fields: Any) -> Op:
    """In `rights`, ``:name`` spells a probe. The `arguments` make a call of the first."""
    spelt = {f"surface{op}" if op[0] == ":" else op: right for op, right in rights.items()}
    usual: dict[str, Any] = {
        "dtypes": ALL if arguments else NONE,
        "section": "surface",
        "shrinks": bool(arguments),
        "constrain": lambda fill, made: Call(next(iter(spelt)), made.args, made.kwargs),
    }
    return declare(name, spelt, *arguments, **usual | fields)
