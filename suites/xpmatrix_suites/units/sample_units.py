"""The units that operands are given."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

Choose: TypeAlias = Callable[[Sequence[Any]], Any]
Family: TypeAlias = tuple[str, ...]
"""Spellings of one dimension. No two differ more than 4,000-fold, so float32 holds their powers."""

# The first of each is scaled, and the last coherent.
FAMILIES: tuple[Family, ...] = (
    ("kmeter", "foot", "meter"),
    ("minute", "hour", "second"),
    ("mvolt", "cvolt", "volt"),
    ("msecond", "csecond", "second"),
    ("gram", "pound", "kilogram"),
    ("cmeter", "inch", "meter"),
    ("mamp", "camp", "amp"),
    ("kjoule", "calorie", "joule"),
    ("mmole kelvin^-1", "cmole kelvin^-1", "mole kelvin^-1"),
    ("kcandle", "ccandle^-1 candle^2", "candle"),
    ("khertz", "csecond^-1", "hertz"),
)
RATIOS: Family = ("mvolt volt^-1", "degree", "inch foot^-1")
ANGLES: Family = ("degree", "arcmin", "minute hour^-1")
FAR = "nmeter^-1 meter"
"""A factor that moves a mantissa nine decades down, past any absolute threshold."""
REMOTE = "nmeter^2 Mmeter^-2 minute hour^-1"
"""A factor that is no power of ten, and takes a unit beyond every SI prefix."""

_VARYING_POWERS = ("1/2", "-1", "2/3", "-1/2", "1")
_FURTHER_FACTORS = (
    *("msecond^-2 kelvin^1/3", "amp^3/2 mole^-1", "kohm candle^-1/2"),
    *("liter^-1", "gram^2 hour^-1/4"),
)


def raised(text: str, power: Fraction | int | str) -> str:
    factors = (factor.partition("^") for factor in text.split())
    powers = ((name, Fraction(old or 1) * Fraction(power)) for name, _, old in factors)
    return " ".join(name if new == 1 else f"{name}^{new}" for name, new in powers)


def compound(family: Family, choose: Choose) -> Family:
    power, rest = choose(_VARYING_POWERS), choose(_FURTHER_FACTORS)
    return tuple(f"{raised(text, power)} {rest}" for text in family)


def unlike(text: str, choose: Choose) -> str:
    """A unit of another dimension, by as little as half a power of one base."""
    return f"{text} {choose(('second', 'meter^-1', 'kelvin^1/2', 'mole', 'candle', 'amp'))}".strip()
