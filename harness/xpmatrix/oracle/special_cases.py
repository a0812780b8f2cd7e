"""Tables of special cases: rows of conditions on the parts of the operands, and their results."""

import functools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from xpmatrix.model import Array

Symmetry = Literal["", "conjugate", "odd", "even"]

_CONDITIONS: dict[str, Callable[[Array], Array]] = {
    "any": lambda x: np.ones(x.shape, bool),
    "nan": np.isnan,
    "number": lambda x: x == x,
    "finite": np.isfinite,
    "inf": np.isinf,
    "+inf": lambda x: x == np.inf,
    "-inf": lambda x: x == -np.inf,
    "0": lambda x: x == 0,
    "+0": lambda x: (x == 0) & ~np.signbit(x),
    "-0": lambda x: (x == 0) & np.signbit(x),
    "1": lambda x: x == 1,
    "-1": lambda x: x == -1,
    "!=0": lambda x: x != 0,
    "!=1": lambda x: x != 1,
    ">0": lambda x: x > 0,
    "<0": lambda x: x < 0,
    "<1": lambda x: x < 1,
    "<-1": lambda x: x < -1,
    "abs>1": lambda x: abs(x) > 1,
    "abs=1": lambda x: abs(x) == 1,
    "abs<1": lambda x: abs(x) < 1,
    "odd": lambda x: abs(np.fmod(x, 2)) == 1,
    "whole": lambda x: x == np.floor(x),
    "fraction": lambda x: x > np.floor(x),
}
_ANGLES = {"pi": 1.0, "pi/2": 0.5, "pi/4": 0.25, "3pi/4": 0.75}
_DERIVED: dict[str, Callable[[Array], Array]] = {
    "x1": lambda x: x[:, 0],
    "x2": lambda x: x[:, 1],
    "abs(x1)": lambda x: abs(x[:, 0]),
    "abs(x2)": lambda x: abs(x[:, 1]),
    "0*cos": lambda x: 0.0 * np.cos(x[:, 1]),
    "0*sin": lambda x: 0.0 * np.sin(x[:, 1]),
    "inf*cos": lambda x: np.inf * np.cos(x[:, 1]),
    "inf*sin": lambda x: np.inf * np.sin(x[:, 1]),
}


@dataclass(frozen=True)
class Fixed:
    """What a table says of some elements: one row for each, one column for each part."""

    rows: Array
    """The positions of the elements."""
    value: Array
    also: Array
    """A second lawful value, or the first again."""
    approximate: Array
    """A multiple of pi, which is judged by the budget."""


@dataclass(frozen=True)
class Table:
    """Rows such as ``finite&>0 +inf -> +inf pi/2``; the first that fits an element holds.

    Left of the arrow is a condition on each real operand, or on each part of a complex one. Right
    of it is each part of the result: ``a|b`` allows either, and ``+-a`` either sign.
    """

    rows: tuple[str, ...] = ()
    symmetry: Symmetry = ""
    """f(conj(z)) = conj(f(z)), which ``odd`` and ``even`` include, gives the other quadrants."""
    turn: Literal["", "argument", "both"] = ""
    """The rows are those of g, where f(z) = g(iz), or f(z) = -i g(iz) for ``both``."""
    divisor: float = 1.0
    """The rows are those of this multiple of f."""

    @classmethod
    def of(cls, text: str, symmetry: Symmetry = "") -> "Table":
        """From rows that each end at a semicolon or with their line."""
        return cls(tuple(filter(None, map(str.strip, re.split("[;\n]", text)))), symmetry)

    def look_up(self, parts: Array) -> Fixed:
        """`parts` has a row for each element, and a column for each condition."""
        if self.turn:
            parts = parts[:, ::-1] * np.array([-1, 1], parts.dtype)
        negative = np.signbit(parts) & ~np.isnan(parts)
        if self.symmetry:
            negative[:, 0] &= self.symmetry != "conjugate"
            parts = np.where(negative, -parts, parts)
        found = list(self._matches(parts))
        if not found:
            none = np.zeros((0, 1))
            return Fixed(np.zeros(0, int), none, none, none.astype(bool))
        rows, results = (np.concatenate(pieces) for pieces in zip(*found, strict=True))
        values, approximate = results[..., :2] / self.divisor, results[..., 2] > 0
        if self.symmetry:
            flips = negative[rows]
            if self.symmetry == "even":
                flips = np.stack([np.zeros(len(rows), bool), flips[:, 0] ^ flips[:, 1]], axis=1)
            values = np.where(flips[..., None], -values, values)
        if self.turn == "both":
            values, approximate = values[:, ::-1] * [[1], [-1]], approximate[:, ::-1]
        return Fixed(rows, values[..., 0], values[..., 1], approximate)

    def _matches(self, parts: Array) -> Iterator[tuple[Array, Array]]:
        holds = functools.cache(lambda column, name: _CONDITIONS[name](parts[:, column]))
        left = np.ones(len(parts), bool)
        for conditions, results in map(_parse, self.rows):
            fits = left
            for column, name in conditions:
                fits = fits & holds(column, name)
            if (rows := fits.nonzero()[0]).size:
                left = left & ~fits
                chosen = parts[rows].astype(np.float64)
                filled = np.empty((len(rows), len(results), 3))
                for part, (first, second) in enumerate(results):
                    filled[:, part, 0] = _value(first, chosen)
                    filled[:, part, 1] = _value(second, chosen)
                    filled[:, part, 2] = "pi" in first
                yield rows, filled


@functools.cache
def _parse(row: str) -> tuple[list[tuple[int, str]], list[tuple[str, str]]]:
    left, right = (side.split() for side in row.split(" -> "))
    conditions = [(column, name) for column, word in enumerate(left) for name in word.split("&")]
    choices = [[word[2:], word[1:]] if word.startswith("+-") else word.split("|") for word in right]
    return conditions, [(choice[0], choice[-1]) for choice in choices]


def _value(word: str, parts: Array) -> Array | float:
    if word in _DERIVED:
        return _DERIVED[word](parts)
    if "pi" in word:
        return _ANGLES[word.removeprefix("-")] * (-np.pi if word.startswith("-") else np.pi)
    return float(word)
