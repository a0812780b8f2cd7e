"""A case: a call, what is right for it, and how it is filed and paid for."""

import functools
import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from xpmatrix.model import Array, Call, Constant, DType, Origin, dtype_info, walk
from xpmatrix.model.cyclic import recipe_of
from xpmatrix.model.dtype import storage_name
from xpmatrix.model.program import Program
from xpmatrix.oracle import Expectation, Unspecified


class Cost(IntEnum):
    """How far down the list a fixed case stands. `engine/profile.py` says who pays for each."""

    BASIC = 0
    """One feature alone, or a hard input."""
    VALUES = 1
    """One feature with unusual values, for which a backend needs no further model."""
    PAIR = 2
    """Any other two features together."""
    EXTRA = 3
    """A further instance of a feature, or a pair with a large array."""
    THOROUGH = 4


@dataclass(eq=False)
class Case:
    call: Call
    named_check: str = ""
    """Empty where the check follows from the call's own features."""
    cost: Cost = Cost.BASIC
    origin: Origin = Origin.FIXED
    features: dict[str, str] = field(default_factory=dict)
    """Of a case made from an op's arguments: the feature that it has for each choice."""
    shrink: Callable[[Callable[["Case"], bool]], None] | None = None
    """Of a random case: has Hypothesis put ever simpler ones to a test that says if they fail."""
    simpler: Callable[[], Iterable["Case"]] = tuple
    """Unprepared cases, of other checks too, of which the first that fails alike replaces it."""
    id: str = ""
    """Names it within its cell, for the gate. `engine/cases.py` sets it."""

    # `Op.prepare` sets these.
    expectation: Expectation = field(init=False)
    check: str = field(init=False)
    rank: int = field(init=False)
    """The place of its check in `checks.ORDER`. Shrinking never lowers it."""

    @functools.cached_property
    def program(self) -> Program:
        return Program.of(self.call)

    @property
    def arrays(self) -> list[Array]:
        return list(self.program.inputs)

    @property
    def identity(self) -> int:
        inputs = [(array.dtype.name, array.shape, _bits(array)) for array in self.arrays]
        return hash((repr(self.program.nodes), *inputs))

    @functools.cached_property
    def digest(self) -> bytes:
        """The same in every process, and where an input's last digit follows the CPU."""
        digest = hashlib.blake2b(repr(self.program.nodes).encode(), digest_size=8)
        for array in self.arrays:
            digest.update(f"{storage_name(array.dtype)}{array.shape}".encode())
            recipe = recipe_of(array)
            digest.update(repr((recipe.step, recipe.places)).encode() if recipe else b"")
            digest.update(_leading_digits(recipe.period if recipe else array))
        return digest.digest()

    @property
    def size(self) -> int:
        return sum(array.size for array in self.program.inputs)

    @functools.cached_property
    def dtypes(self) -> list[str]:
        nodes = list(walk(self.call))
        named = {node.name for node in nodes if isinstance(node, DType)}
        named |= {node.values.dtype.name for node in nodes if isinstance(node, Constant)}
        if any(isinstance(argument, complex) for argument in self.call.args):
            named.add("complex64")
        return sorted(named | {storage_name(array.dtype) for array in self.arrays})

    @property
    def judged(self) -> int:
        """How many input elements a verdict on it speaks for."""
        if isinstance(self.expectation, Unspecified):
            return 0
        return self.size if self.expectation.judged is None else self.expectation.judged


def _bits(array: Array) -> bytes:
    recipe = recipe_of(array)
    return (recipe.period if recipe else array).tobytes()


def _leading_digits(array: Array) -> bytes:
    """Of floats, each rounded to the first 16 bits of a double."""
    info = dtype_info(array)
    if not info.floating:
        return array.tobytes()
    with np.errstate(invalid="ignore"):
        doubles = array.astype(np.complex128 if info.complex else np.float64).ravel().view(float)
    # Not a half, on which round numbers would lie.
    nearly_half = np.uint64(0x7531_0000_0000)
    bits = np.where(np.isnan(doubles), np.nan, doubles).view(np.uint64)
    return ((bits + nearly_half) >> np.uint64(48)).astype("<u2").tobytes()
