"""Writing a reference as a function with the op's own signature."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

from xpmatrix.model import TOGETHER, Array, Call
from xpmatrix.oracle import Expectation, Parts, Unspecified
from xpmatrix.oracle.expectation import Discouraged, Raises

Reference: TypeAlias = Callable[[Call], Expectation]
Right: TypeAlias = Callable[..., Expectation]
"""A reference with the op's own signature. It may raise `LeftOpen` or `MustRaise`."""


class Invalid(ValueError):
    """The arguments make no call of the op, so there is no such case."""


class LeftOpen(Exception):
    """The standard leaves this call to the implementation."""

    def __init__(self, why: str, elements: Array | None = None) -> None:
        super().__init__(why)
        self.elements = elements


class ShouldRaise(LeftOpen):
    """The standard recommends an error, but requires none."""


class MustRaise(Exception):
    """The standard asks for an error, from version `since` on."""

    def __init__(self, why: str, since: str = "") -> None:
        super().__init__(why)
        self.since = since


def require(condition: object, why: str) -> None:
    if not condition:
        raise Invalid(why)


def refusable(expectation: Expectation, when: bool = True) -> Expectation:
    expectation.refusable = when
    return expectation


def by_arguments(rights: Mapping[str, Right]) -> Reference:
    """`rights` is by the op that a call ends in. Calls made `TOGETHER` are taken in turn."""

    def reference(node: Call) -> Expectation:
        if node.op == TOGETHER and TOGETHER not in rights:
            parts = [reference(part) for part in node.args]
            require(not any(isinstance(p, Raises | Unspecified) for p in parts), "needs own call")
            return Parts(parts).needing(max(part.since for part in parts))
        try:
            return rights[node.op](*node.args, **node.kwargs)
        except ShouldRaise as why:
            return Discouraged(str(why))
        except LeftOpen as why:
            return Unspecified(str(why), elements=why.elements)
        except MustRaise as why:
            return Raises(str(why)).needing(why.since)

    return reference
