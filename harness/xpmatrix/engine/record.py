"""The one record that says everything about an op."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeAlias

from xpmatrix.engine.features import Features
from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import Fill
from xpmatrix.inputs.shrink import Index, shrink_arrays
from xpmatrix.model.call import TOGETHER, Call, Case, walk
from xpmatrix.oracle.expectation import Expectation

Reference: TypeAlias = Callable[[Call], Expectation]
Attempt: TypeAlias = Callable[[Call, Expectation], bool]
"""Runs one more call on the backend at hand, and says whether it was answered rightly."""


@dataclass(frozen=True, eq=False)
class Op:
    name: str
    dtypes: tuple[str, ...]
    """One cell for each."""
    reference: Reference
    """Must raise on an invalid call: shrinking and replay rely on that."""
    sweep: Callable[[Fill], Iterable[Call | Case]]
    """The fixed cases, the same under every seed."""
    draw: Callable[[Draw], Call | Case] | None = None
    """One random case."""
    section: str = ""
    since: str = "2021.12"
    """The version of the standard that added it; empty for an op from elsewhere."""
    classify: Callable[[Call], str] = field(default_factory=Features)
    """The check that a call falls under, unless its `Case` names one."""
    shrink: Callable[[Call, Index], Iterable[Call]] = shrink_arrays
    mutates: bool = False
    """It may change its first input."""
    vocabulary: frozenset[str] = frozenset()
    """Other ops that its calls hold. A stored example with any further op is not replayed."""
    backends: tuple[str, ...] = ()
    """The only backends that it has cells on; () for all."""
    tests_transport: bool = False
    """It judges how data gets in and out, so it runs even where a dtype does not survive that."""
    explain: Callable[[Call, Attempt], str] | None = None
    """Names the cause of a fault on this call, or gives "" to leave that to the backend."""
    random_share: float = 1.0
    """Of the profile's random cases, for an op whose every case is a new model to build."""
    varies_all: bool = True
    """False where only one case need be repeated in a backend's other ways, short of thorough."""

    def admits(self, call: object) -> bool:
        """Whether a call from a file holds only ops that this record's own calls do."""
        named = {node.op for node in walk(call) if isinstance(node, Call)}
        return isinstance(call, Call) and named <= {self.name, TOGETHER, *self.vocabulary}


def by_arguments(reference: Callable[..., Expectation]) -> Reference:
    """A reference from a function with the op's own signature."""
    return lambda call: reference(*call.args, **call.kwargs)
