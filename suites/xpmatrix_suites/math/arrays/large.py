"""Large calls of the ops that move elements."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from xpmatrix.inputs import Fill, large
from xpmatrix.model import Call, Shape
from xpmatrix.ops.argument import Given
from xpmatrix.ops.large import LargeCalls

Form: TypeAlias = tuple[Callable[[int], Shape], tuple[Any, ...], Given]


def form(shape: Callable[[int], Shape], *args: Any, **keywords: Any) -> Form:
    """The shape of the first argument at each size, and the other arguments."""
    return shape, args, keywords


def along_both(*args: Any) -> list[Form]:
    """A matrix along each axis: the last is contiguous, and the first is not."""
    return [form(large.matrix, *args, axis=axis) for axis in (0, -1)]


def moving(name: str, *forms: Form) -> LargeCalls:
    def calls(fill: Fill, size: int) -> Iterator[Call]:
        for shape, args, keywords in forms:
            yield Call(name, (large.ordinary(fill, shape(size)), *args), keywords)

    return calls


def stack_of_matrices(size: int) -> Shape:
    return 3, *large.matrix(size // 3)
