"""Writing a reference as a function with the op's own signature."""

from collections.abc import Callable
from typing import TypeAlias

from xpmatrix.model.call import TOGETHER, Call
from xpmatrix.oracle.expectation import Expectation, Parts, Raises, Unspecified

Reference: TypeAlias = Callable[[Call], Expectation]


class Invalid(ValueError):
    """The arguments make no call of the op, so there is no such case."""


class LeftOpen(Exception):
    """The standard leaves this call to the implementation."""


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


def by_arguments(right: Callable[..., Expectation]) -> Reference:
    """`right` may raise `LeftOpen` or `MustRaise`. Calls made `TOGETHER` get it in turn."""

    def reference(node: Call) -> Expectation:
        if node.op == TOGETHER:
            parts = [reference(part) for part in node.args]
            require(not any(isinstance(p, Raises | Unspecified) for p in parts), "needs own call")
            return Parts(parts).needing(max(part.since for part in parts))
        try:
            return right(*node.args, **node.kwargs)
        except LeftOpen as why:
            return Unspecified(str(why))
        except MustRaise as why:
            return Raises(str(why)).needing(why.since)

    return reference
