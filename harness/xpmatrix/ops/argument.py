"""What every kind of argument does, and how declared arguments make up a call."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Literal, TypeAlias, TypeVar

import numpy as np

from xpmatrix.inputs import Draw, Fill
from xpmatrix.model import Call
from xpmatrix.ops.reference import require

T = TypeVar("T")
Features: TypeAlias = Mapping[str, Sequence[T]]
"""The instances of each feature, the plainest first. A feature without any is not on offer."""
Given: TypeAlias = dict[str, Any]
"""The arguments of a call by name, without those that it leaves out."""
Passed: TypeAlias = Literal["position", "keyword", "either", "spread"]

ABSENT: Any = type("Absent", (), {"__repr__": lambda self: "ABSENT"})()
"""The value of an argument that a call leaves out."""
_BY_NAME = {"in place": [False], "by name": [True]}


class Chooser:
    """Makes the choices of one case: by a plan for a fixed case, by Hypothesis for a random one."""

    def __init__(self, fill: Fill, dtypes: tuple[str, ...]) -> None:
        self.fill = fill
        self.dtype = fill.dtype
        """The cell's."""
        self.dtypes = dtypes
        """All that the op takes."""
        self.chosen: dict[str, tuple[str, int]] = {}
        """For each choice so far, the feature and the number of its instance."""

    def choose(
        self, name: str, features: Features[T], anywhere: Callable[[Draw], T] | None = None
    ) -> T:
        """An instance of one of `features`, or in a random case maybe one from `anywhere`.

        Arguments that make a choice of the same `name` share its feature, where they have it.
        """
        offered = {feature: instances for feature, instances in features.items() if instances}
        require(offered, f"no {name} suits the other arguments")
        if name not in self.chosen:
            return self.decide(name, offered, anywhere)
        feature, number = self.chosen[name]
        instances = offered.get(feature) or next(iter(offered.values()))
        return instances[number % len(instances)]

    def decide(self, name: str, offered: Features[T], anywhere: Callable[[Draw], T] | None) -> T:
        raise NotImplementedError


class RandomChooser(Chooser):
    fill: Draw

    def decide(self, name: str, offered: Features[T], anywhere: Callable[[Draw], T] | None) -> T:
        draw, features = self.fill, list(offered)
        if anywhere and draw.integer(0, 2) < 2:
            return anywhere(draw)
        # The plain feature gets a larger share, or few cases would be of an everyday sort.
        feature = draw.choice(features[:1] * (len(features) // 2) + features)
        number = draw.integer(0, len(offered[feature]) - 1)
        self.chosen[name] = feature, number
        return offered[feature][number]


@dataclass(frozen=True, eq=False)
class Argument:
    """One parameter of an op. A kind overrides what it needs; this one takes what it is given."""

    name: str
    _: KW_ONLY
    passed: Passed = "position"
    """``spread`` is for ``*args``, whose value is a sequence."""
    required: bool = False
    """A keyword that every plain call has, which is then no feature of the call."""

    vocabulary: ClassVar[frozenset[str]] = frozenset()
    """The ops that its values may hold."""
    operand: ClassVar[bool] = False
    """It holds elements, as an array or as a Python scalar."""

    def choose(self, chooser: Chooser, given: Given) -> Any:
        """Its value, or `ABSENT`; for an array, a blank one. It may change others in `given`."""
        return given.get(self.name, ABSENT)

    def fill(self, chooser: Chooser, given: Given) -> Any:
        """Its final value, once every argument is chosen and the earlier ones are filled."""
        return given[self.name]

    def seen(self, value: Any) -> Any:
        """The arrays whose shapes and values decide the check."""
        return value

    def check(self, given: Given) -> str:
        """A check that this argument puts the call under, or ""."""
        return ""

    def simpler(self, given: Given) -> Iterator[Given]:
        """The arguments without a feature of this one, for the reducer. They need not be valid."""
        return iter(())

    def fit(self, given: Given) -> Any:
        """Its value, mended to suit arrays that the reducer has cut."""
        return given[self.name]


def build(op: str, arguments: Sequence[Argument], chooser: Chooser) -> Call:
    """One call. Raises `Invalid` where the choices do not go together."""
    given: Given = {}
    by_name: set[str] = set()
    for argument in arguments:
        name = argument.name
        given[name] = argument.choose(chooser, given)
        if given[name] is ABSENT:
            del given[name]
        elif argument.passed == "either":
            by_name.update([name] * chooser.choose(f"{name} passed", _BY_NAME))
    blanks = dict(given)
    filled: dict[int, Any] = {}
    for argument in (each for each in arguments if each.name in given):
        blank = blanks[argument.name]
        # One blank array in two places stays one array.
        if id(blank) not in filled or not isinstance(blank, np.ndarray):
            filled[id(blank)] = argument.fill(chooser, given)
        given[argument.name] = filled[id(blank)]
    return spell(op, arguments, given, by_name)


def spell(op: str, arguments: Sequence[Argument], given: Given, by_name: set[str]) -> Call:
    args: list[Any] = []
    kwargs: Given = {}
    in_place = True
    for argument in arguments:
        name, positional = argument.name, argument.passed != "keyword"
        in_place &= not positional or (name in given and name not in by_name)
        if in_place and positional:
            args += given[name] if argument.passed == "spread" else [given[name]]
        elif name in given:
            kwargs[name] = given[name]
    return Call(op, tuple(args), kwargs)


def bind(arguments: Sequence[Argument], call: Call) -> Given:
    """The inverse of `spell`."""
    given: Given = {}
    for position, argument in enumerate(a for a in arguments if a.passed != "keyword"):
        if argument.passed == "spread":
            given[argument.name] = call.args[position:]
            break
        if position < len(call.args):
            given[argument.name] = call.args[position]
    return given | dict(call.kwargs)


def fitted(arguments: Sequence[Argument], call: Call) -> Call:
    """The call with each argument mended to suit the others."""
    given = bind(arguments, call)
    # Some cuts leave nothing that could be mended, such as an axis that is gone.
    with contextlib.suppress(ValueError, IndexError):
        for argument in (each for each in arguments if each.name in given):
            given[argument.name] = argument.fit(given)
        return spell(call.op, arguments, given, set(call.kwargs)) if arguments else call
    return call
