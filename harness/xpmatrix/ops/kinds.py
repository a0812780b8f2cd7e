"""The kinds of argument that many ops have, each with its features."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, TypeGuard

import numpy as np

from xpmatrix.dtypes._standard import partners, promote
from xpmatrix.inputs import MAX_RANK, MOVED, Draw, Lanes, Values, out_of_range
from xpmatrix.inputs import Axis as AxisValue
from xpmatrix.model import Array, Shape, dtype_info, map_leaves
from xpmatrix.ops.argument import ABSENT, Argument, Chooser, Features, Given, Passed
from xpmatrix.ops.checks import value_class

LARGE = "large"
"""The one feature whose pairs cost more than others."""
SHAPES: Features[Shape] = {
    "block": [(3, 4, 5), (4, 4), (2, 3, 2, 3)],
    "vector": [(7,), (1,)],
    "0-d": [()],
    "empty": [(2, 0, 3), (0,), (0, 3), (3, 0)],
    "rank 5": [(3, 4, 2, 3, 2), (2, 1, 3, 2, 2), (2, 3, 1, 2, 2, 3)],
    LARGE: [(8193,), (2, 4100), (129, 65)],
}


def is_array(value: Any) -> TypeGuard[Array]:
    return isinstance(value, np.ndarray)


def blank(shape: Shape, dtype: str) -> Array:
    """An array that is yet to be filled."""
    return np.zeros(shape, dtype_info(dtype).dtype)


@dataclass(frozen=True, eq=False)
class Data(Argument):
    """An array of the cell's dtype, unless an earlier argument has settled its form."""

    name: str = "x"
    values: Values = MOVED
    _: KW_ONLY
    shapes: Features[Shape] = field(default_factory=lambda: SHAPES)
    min_rank: int = 0
    max_rank: int = MAX_RANK
    along: Callable[[Given], AxisValue] | None = None
    """The axes of its lanes. Its `values` then make one lane in each row of a matrix."""

    operand = True

    def choose(self, chooser: Chooser, given: Given) -> Any:
        if self.name in given:
            return given[self.name]
        ranks = range(self.min_rank, self.max_rank + 1)
        shapes = {name: [s for s in each if len(s) in ranks] for name, each in self.shapes.items()}
        shape = chooser.choose(
            f"{self.name} shape", shapes, lambda draw: draw.shape(self.min_rank, self.max_rank)
        )
        return blank(shape, chooser.dtype)

    def fill(self, chooser: Chooser, given: Given) -> Any:
        x = given[self.name]
        if not is_array(x) or not x.size:
            return x
        fill = chooser.fill.of(x.dtype.name)
        make = chooser.choose("values", self.values.of(fill.dtype))
        if self.along is None:
            return make(fill, x.shape)
        axis = self.along(given)
        lanes = Lanes(x.shape, None if out_of_range(axis, x.ndim) else axis)
        return lanes.scatter(make(fill, (lanes.count, lanes.length)))

    def check(self, given: Given) -> str:
        x = given.get(self.name)
        with_zeros = self.values.zero_is_special and is_array(x)
        return value_class([np.asarray(x)], zero_is_special=True) if with_zeros else ""


@functools.cache
def partner_dtypes(dtype: str, among: tuple[str, ...]) -> Features[str]:
    """The dtypes that `dtype` promotes with, the farthest from it first."""
    own = dtype_info(dtype)
    others = [dtype_info(name) for name in partners(dtype, among)]
    alike = [o.name for o in others if (o.signed, o.complex) == (own.signed, own.complex)]
    return {
        "same dtype": [dtype],
        "wider": [name for name in reversed(alike) if promote(dtype, name) == name],
        "narrower": [name for name in alike if promote(dtype, name) == dtype],
        "other kind": [other.name for other in reversed(others) if other.name not in alike],
    }


def python_scalars(dtype: str, among: tuple[str, ...]) -> list[Any]:
    """Libraries keep shortcuts for 0, 1, 2, -1 and 1/2."""
    info = dtype_info(dtype)
    if info.complex:
        return [0.3 - 1.7j, 0.1, 2, 0.5, -1, 1j]
    if info.half:
        return [0.1, 2, 0.5, -0.0, 2**9, np.nan, np.inf, 0, 1, -1, 3, 1e4]
    if info.floating:
        imaginary = [0.3 - 1.7j] if any(dtype_info(name).complex for name in among) else []
        # An integer past 16 bits widens the result where a scalar's value picks its dtype.
        return [0.1, 2, 0.5, -0.0, 2**17, *imaginary, np.nan, np.inf, 0, 1, -1, 3, 1e30]
    if info.integer:
        return [3, int(info.limits.max), *([-2] if info.signed else []), 1, 2, int(info.limits.min)]
    return [True, False]


def thinned(shape: Shape, parity: int) -> Shape:
    """Stretched and kept axes alternate, so that a kernel cannot merge them into a lower rank."""
    return tuple(1 if axis % 2 == parity else side for axis, side in enumerate(shape))


def choose_broadcast(chooser: Chooser, name: str, shape: Shape) -> tuple[Shape, Shape]:
    """Two shapes that broadcast together, into `shape` at most."""
    thin = thinned(shape, 1)[1:] if len(shape) > 1 else (1,) * len(shape)
    crossing = [(thinned(shape, 0), thinned(shape, 1)), (thin, shape)]
    mixed: Features[tuple[Shape, Shape]] = {
        "stretched": [(shape, thin), (shape, shape[-1:])],
        "stretching": crossing,
        "0-d": [(shape, ())],
        "0-d first": [((), shape)],
    }
    return chooser.choose(
        name,
        {"equal": [(shape, shape)]}
        | {f: [p for p in ps if p[0] != p[1]] for f, ps in mixed.items()},
        lambda draw: (draw.broadcastable(shape), draw.broadcastable(shape)),
    )


@dataclass(frozen=True, eq=False)
class Operand(Data):
    """An array or a Python scalar that promotes and broadcasts with the argument `like`."""

    name: str = "x2"
    _: KW_ONLY
    like: str = "x1"
    promotes: bool = True
    broadcasts: bool = True
    """Without it, the shape is a choice of its own."""
    scalars: Literal["neither", "second", "either"] = "either"
    """Which of the two may be a Python scalar."""
    optional: bool = False

    def choose(self, chooser: Chooser, given: Given) -> Any:
        first, dtype = given[self.like], chooser.dtype
        dtypes = partner_dtypes(dtype, chooser.dtypes if self.promotes else ())
        scalars = python_scalars(dtype, chooser.dtypes if self.promotes else ())
        wider = [blank((), name) for name in dtypes["wider"]]
        forms: dict[str, list[tuple[str, Any]]] = {
            **{feature: [("array", name) for name in names] for feature, names in dtypes.items()},
            "scalar": [("second", s) for s in scalars if self.scalars != "neither"],
            "scalar first": [("first", s) for s in scalars if self.scalars == "either"],
            # A library may take a 0-d array for a scalar, which has no say in the dtype.
            "wider 0-d": [("second", x) for x in wider],
            "wider 0-d first": [("first", x) for x in wider if self.scalars == "either"],
            "same array": [("second", first)],
            "absent": [("second", ABSENT), ("second", None)] * self.optional,
        }
        role, value = chooser.choose(self.name, forms)
        if role == "first":
            given[self.like] = value
            return first
        if role == "second":
            return value
        if not self.broadcasts:
            return blank(super().choose(chooser, given).shape, value)
        shapes = choose_broadcast(chooser, f"{self.name} shape", first.shape)
        if shapes[0] != first.shape:
            given[self.like] = blank(shapes[0], dtype)
        return blank(shapes[1], value)

    def check(self, given: Given) -> str:
        first, second = given.get(self.like), given.get(self.name)
        if first is None or second is None:
            return ""
        if not is_array(first) or not is_array(second):
            return "scalar"
        if first.dtype != second.dtype:
            return "promotion"
        differ = self.broadcasts and first.shape != second.shape
        return super().check(given) or ("broadcast" if differ else "")

    def simpler(self, given: Given) -> Iterator[Given]:
        names = (self.like, self.name)
        if any(given.get(name) is None for name in names):
            return
        own = next(given[name] for name in names if is_array(given[name]))
        pair = [given[n] if is_array(given[n]) else np.full(own.shape, given[n]) for n in names]
        if pair[0] is pair[1]:
            yield given | {self.name: own.copy()}
        for like in (given[name] for name in names if is_array(given[name])):
            alike = [(x if np.iscomplexobj(like) else x.real).astype(like.dtype) for x in pair]
            yield given | dict(zip(names, alike, strict=True))
        if self.broadcasts and all(is_array(given[name]) for name in names):
            yield given | dict(zip(names, map(np.array, np.broadcast_arrays(*pair)), strict=True))


@dataclass(frozen=True, eq=False)
class Axis(Argument):
    """An axis of the array `of`, counted from either end."""

    name: str = "axis"
    _: KW_ONLY
    passed: Passed = "keyword"
    of: str = "x"
    """Where it is a sequence of arrays, the first counts."""
    added: int = 0
    """How many more axes than that array there are to choose from."""
    optional: bool | Literal["for a vector"] = True
    none: bool = False
    """It may be None."""
    several: bool = False
    """It may be a tuple."""
    checked: bool = True
    """The standard asks for an error where it is out of range."""

    def choose(self, chooser: Chooser, given: Given) -> Any:
        x = given[self.of]
        rank = (x if is_array(x) else x[0]).ndim + self.added
        tuples = [(rank - 1, -rank), (-1, 0, 1)] if rank > 2 else [(-1, 0)[:rank]] * bool(rank)
        features: dict[str, list[Any]] = {
            "absent": [ABSENT]
            * (rank <= 1 if self.optional == "for a vector" else self.optional is True),
            "first": [0] * bool(rank),
            # First one that is neither the last axis, nor the one that its size would name.
            "negative": [a for a in dict.fromkeys((-2 - (rank == 4), -1, -rank)) if -rank <= a < 0],
            "positive": [a for a in dict.fromkeys((1, rank - 1)) if 0 < a < rank],
            "None": [None] * self.none,
            "tuple": tuples * self.several,
            "empty tuple": [()] * self.several,
            "out of range": [rank, -rank - 1] if rank and self.checked else [],
        }

        def anywhere(draw: Draw) -> Any:
            return draw.axes(rank) if self.several and draw.boolean() else draw.axis(rank)

        return chooser.choose(self.name, features, anywhere if rank else None)

    def check(self, given: Given) -> str:
        return "keywords" if self.required and given.get(self.name) != 0 else ""

    def simpler(self, given: Given) -> Iterator[Given]:
        """Along the last axis alone, so that the others can go."""
        x, axis = given[self.of], given.get(self.name)
        if self.added or axis is None or self.passed != "keyword":
            return
        if isinstance(axis, tuple):
            yield given | {self.of: Lanes(x.shape, axis).gather(x).copy(), self.name: -1}
            yield from (given | {self.name: one} for one in axis)
            return
        rank = (x if is_array(x) else x[0]).ndim

        def moved(leaf: Any) -> Any:
            has_axis = is_array(leaf) and leaf.ndim == rank
            return np.moveaxis(leaf, axis, -1).copy() if has_axis else leaf

        yield map_leaves(given, moved) | {self.name: -1}


@dataclass(frozen=True, eq=False)
class Choice(Argument):
    """A plain value. Its features may depend on the cell's dtype and the earlier arguments."""

    features: Features[Any] | Callable[[str, Given], Features[Any]] = field(default_factory=dict)
    anywhere: Callable[[Draw, Given], Any] | None = None
    """Draws from its whole range, where the features' instances are not all of that."""
    _: KW_ONLY
    passed: Passed = "keyword"

    def choose(self, chooser: Chooser, given: Given) -> Any:
        features, anywhere = self.features, self.anywhere
        return chooser.choose(
            self.name,
            features(chooser.dtype, given) if callable(features) else features,
            (lambda draw: anywhere(draw, given)) if anywhere else None,
        )


def keyword(name: str, default: Any, *others: Any) -> Choice:
    """A keyword that takes one of a few values."""
    return Choice(name, {"default": [ABSENT, default]} | {repr(value): [value] for value in others})
