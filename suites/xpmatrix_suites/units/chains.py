"""Programs of several ops: dimensionally valid ones, and invalid ones that must raise."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from xpmatrix.dtypes._standard import REAL_FLOATING
from xpmatrix.inputs import Draw, Fill
from xpmatrix.model import Call, arrays_in
from xpmatrix.model.calls import map_arguments
from xpmatrix.ops import Case, Cost, Index
from xpmatrix.oracle.unit_names import parse_unit, spell_coherent
from . import sample_units, spelling
from .program import UnitProgram
from .records import units_op
from .sample_units import Choose
from .tables import ROWS

_LONGEST = 6
_MOST_SQUARES = 2
# Mild scales, so that a product of six stays well inside float32.
_STARTS = ("cmeter", "minute", "cvolt", "foot second^-1", "pound^1/2", "calorie kelvin^-1")
_CHANGES = ("cmeter meter^-1", "minute second^-1", "foot inch^-1")
_MATCHING = ("math.add", "math.subtract", "math.maximum", "Quantity.__add__", "Quantity.__sub__")


@dataclass(frozen=True)
class _Chain:
    call: Any
    text: str
    """A unit of the result's dimension, and of about its size."""
    fill: Fill
    choose: Choose

    def then(self, name: str, *args: Any, text: str | None = None, **kwargs: Any) -> "_Chain":
        text = self.text if text is None else text
        # brainunit gives a plain array where dimensions cancel.
        text = text if parse_unit(text).dimension else ""
        return replace(self, call=Call(f"units:{name}", (self.call, *args), kwargs), text=text)

    def leaf(self, text: str, size: Any = 1) -> Any:
        mantissa = (self.fill.rng.uniform(0.5, 2, (2, 3)) * size).astype(self.fill.dtype)
        return spelling.quantity(mantissa, text or None)

    def other_unit(self) -> str:
        return self.text and f"{self.text} {self.choose(_CHANGES)}"

    def like(self) -> Any:
        """An operand of the same dimension and physical size, in another unit."""
        text = self.other_unit()
        return self.leaf(text, (parse_unit(self.text) / parse_unit(text)).size)

    def times(self, name: str, power: int) -> "_Chain":
        text = self.choose(_STARTS)
        return self.then(
            name, self.leaf(text), text=f"{self.text} {sample_units.raised(text, power)}"
        )

    def raised(self, name: str, power: int | str, *args: Any) -> "_Chain":
        return self.then(name, *args, text=sample_units.raised(self.text, power))


def _matching(name: str) -> Callable[[_Chain], _Chain]:
    return lambda chain: chain.then(name, chain.like())


def _converted(chain: _Chain) -> _Chain:
    unit = Call(spelling.UNIT, (chain.other_unit(),))
    return chain.then("Quantity.to", unit) if chain.text else chain.then("math.negative")


_SQUARING: tuple[Callable[[_Chain], _Chain], ...] = (
    lambda chain: chain.raised("math.square", 2),
    lambda chain: chain.raised("Quantity.__pow__", 2, 2),
    lambda chain: chain.raised("Quantity.__mul__", 2, chain.call),
)
_STEPS: tuple[Callable[[_Chain], _Chain], ...] = (
    *map(_matching, _MATCHING),
    *_SQUARING,
    _converted,
    lambda chain: chain.times("math.multiply", 1),
    lambda chain: chain.times("Quantity.__mul__", 1),
    lambda chain: chain.times("math.divide", -1),
    lambda chain: chain.times("Quantity.__truediv__", -1),
    lambda chain: chain.then("math.abs").raised("math.sqrt", "1/2"),
    lambda chain: chain.then("math.mean", axis=0, keepdims=True),
    lambda chain: chain.then("math.sum", axis=-1, keepdims=True),
    lambda chain: chain.then("math.divide", chain.like(), text="").then("math.tanh"),
    lambda chain: chain.then("Quantity.__add__", chain.call),
    lambda chain: chain.then("math.add", _converted(chain).call),
)


def _build(steps: Sequence[Any], valid: bool, fill: Fill, choose: Choose) -> Call:
    chain = _Chain(None, choose(_STARTS), fill, choose)
    chain = replace(chain, call=chain.leaf(chain.text))
    for step in steps:
        chain = step(chain)
    if valid:
        return spelling.checking(spelling.VALUE, chain.call)
    misfit = chain.leaf(sample_units.unlike(chain.text, choose))
    return spelling.checking(spelling.MISMATCH, chain.then(choose(_MATCHING), misfit).call)


def _sweep(fill: Fill) -> Iterator[Case]:
    """Every step before each other one, and before one whose dimensions do not fit."""

    def choose(options: Sequence[Any]) -> Any:
        return options[int(fill.rng.integers(len(options)))]

    costs = {offset: Cost.THOROUGH if offset % 5 else Cost.EXTRA for offset in range(len(_STEPS))}
    for offset, cost in sorted((costs | {5: Cost.BASIC}).items(), key=lambda pair: pair[1]):
        for position, step in enumerate(_STEPS):
            following = _STEPS[(position + offset) % len(_STEPS)]
            yield Case(_build([step, following], True, fill, choose), cost=cost)
            yield Case(_build([step], False, fill, choose), cost=cost)


def _draw(source: Draw) -> Call:
    steps: list[Any] = []
    for _ in range(source.integer(2, _LONGEST)):
        squared_enough = sum(step in _SQUARING for step in steps) >= _MOST_SQUARES
        steps.append(source.choice([s for s in _STEPS if not (squared_enough and s in _SQUARING)]))
    return _build(steps, source.integer(0, 3) < 3, source, source.choice)


def _is_step(node: Any) -> bool:
    return isinstance(node, Call) and node.op in ROWS


def _folded(call: Call, at: Index) -> Iterator[Call]:
    """The last step on the values of those before it, since dropping one may change a unit."""
    (last,), dtype = call.args, arrays_in(call)[0].dtype

    def value(node: Any) -> Any:
        if not _is_step(node):
            return node
        step = UnitProgram(node).last
        return spelling.quantity(
            step.values()[0].astype(dtype), spell_coherent(step.units[0]) or None
        )

    yield Call(call.op, (map_arguments(last, value),))


_FIELDS = {"section": "chains", "shrink": _folded, "vocabulary": spelling.VOCABULARY | ROWS.keys()}
OPS = (units_op("chain", REAL_FLOATING, _sweep, _draw, **_FIELDS),)
