"""What a backend is asked: a small expression tree.

A node is a NumPy array, a Python scalar, a string, None, Ellipsis, a slice, a `DType`, a `Call`,
or a tuple, list or dict of nodes. NumPy scalars are not nodes: a backend would see a foreign type.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Shape: TypeAlias = tuple[int, ...]

TOGETHER = "()"
"""The op that returns its arguments as a tuple, so that one call holds several expressions."""


@dataclass(frozen=True)
class DType:
    """The backend's own dtype object of this name."""

    name: str


@dataclass(frozen=True, eq=False)
class Call:
    """One operation. The spelling of `op` says how it is looked up.

    ``add``, ``linalg.det``   a function of the backend's namespace
    ``__add__``               an operator; ``__setitem__`` returns the array that it changed
    ``.mT``, ``.copy()``      an attribute or a method of the first argument
    ``units:math.add``        a name of the dialect ``xpmatrix.worker.dialects.units``
    """

    op: str
    args: tuple[Any, ...] = ()
    kwargs: Mapping[str, Any] = field(default_factory=dict)

    @property
    def dialect(self) -> str:
        """The dialect that resolves `op`, or "" for the backend itself."""
        return self.op.rpartition(":")[0]


def call(op: str, /, *args: Any, **kwargs: Any) -> Call:
    """Describe ``op(*args, **kwargs)``; NumPy arrays become arrays of the backend."""
    return Call(op, args, kwargs)


@dataclass(frozen=True, eq=False)
class Case:
    """A call, and how it is run and filed."""

    call: Call
    check: str = ""
    """Empty where the check follows from the call's own features."""
    variant: str = ""
    """A backend's other way to run the same call, such as strided memory.

    A second opinion follows a plus sign: ``strided+unoptimised``.
    """


def walk(node: Any) -> Iterator[Any]:
    """Every node of a tree, parents first, arguments before keywords."""
    yield node
    if isinstance(node, Call):
        children: Any = (*node.args, *node.kwargs.values())
    elif isinstance(node, dict):
        children = node.values()
    elif isinstance(node, tuple | list):
        children = node
    else:
        return
    for child in children:
        yield from walk(child)


def arrays_in(node: Any) -> list[Array]:
    """The array leaves, in the order of `walk`. Their positions number a call's inputs."""
    return [leaf for leaf in walk(node) if isinstance(leaf, np.ndarray)]


def map_leaves(node: Any, change: Callable[[Any], Any]) -> Any:
    """The same tree with `change` applied to each leaf, in the order of `walk`."""
    if isinstance(node, Call):
        return Call(node.op, map_leaves(node.args, change), map_leaves(dict(node.kwargs), change))
    if isinstance(node, dict):
        return {key: map_leaves(child, change) for key, child in node.items()}
    if isinstance(node, tuple | list):
        return type(node)(map_leaves(child, change) for child in node)
    return change(node)


def with_arrays(original: Call, arrays: list[Any]) -> Call:
    """`original` with its array leaves replaced, in order."""
    supply = iter(arrays)
    changed: Call = map_leaves(
        original, lambda leaf: next(supply) if isinstance(leaf, np.ndarray) else leaf
    )
    return changed


def storage_dtype(name: str) -> np.dtype[Any]:
    """The NumPy dtype of this name; ml_dtypes supplies those that NumPy lacks."""
    try:
        return np.dtype(name)
    except TypeError:
        import ml_dtypes  # noqa: F401  (registers its names with NumPy)

        return np.dtype(name)


def storage_name(dtype: np.dtype[Any]) -> str:
    """The inverse of `storage_dtype`."""
    return dtype.str if dtype.kind in "US" else dtype.name
