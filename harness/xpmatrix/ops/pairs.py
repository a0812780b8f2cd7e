"""The fixed cases of declared arguments: each feature alone, and then each pair of features.

A case has two features, and is plain in all else that they allow. Packing more into one would take
fewer cases, but a feature that a backend refuses or gets wrong would hide the pairs beside it.
"""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

from xpmatrix.inputs import Draw, Fill, seed_of
from xpmatrix.ops.argument import Chooser, Features
from xpmatrix.ops.case import Case, Cost
from xpmatrix.ops.checks import UNSPECIFIED
from xpmatrix.ops.kinds import LARGE
from xpmatrix.ops.reference import Invalid, require
from xpmatrix.oracle.expectation import Raises

T = TypeVar("T")
Plan: TypeAlias = dict[str, tuple[str, int]]
"""For some choices, the feature and the number of its instance. The others are plain."""
_Key: TypeAlias = tuple[str, str]
"""A choice and one of its features."""

_EXTRA_INSTANCES = 6
"""Of each feature. Any further one is left to the thorough profile and to random cases."""
_THOROUGH_INSTANCES = 3


class PlannedChooser(Chooser):
    def __init__(self, fill: Fill, dtypes: tuple[str, ...], plan: Plan) -> None:
        super().__init__(fill, dtypes)
        self.plan = plan
        self.offered: dict[_Key, int] = {}
        """How many instances each feature of each choice had."""

    def decide(self, name: str, offered: Features[T], anywhere: Callable[[Draw], T] | None) -> T:
        self.offered |= {(name, feature): len(each) for feature, each in offered.items()}
        feature, number = self.chosen[name] = self.plan.get(name, (next(iter(offered)), 0))
        require(number < len(offered.get(feature, ())), "the other choices rule this one out")
        return offered[feature][number]


@dataclass
class _Feature:
    choice: str
    name: str
    needs: Plan
    """The choices under which it was first on offer."""
    instances: int
    raises: bool = False
    unusual: bool = False
    """It takes a case of its own, and a small one."""

    @property
    def key(self) -> _Key:
        return self.choice, self.name


class PairwiseCases:
    """Learns an op's features from the choices that its arguments offer."""

    def __init__(
        self, make: Callable[[Chooser], Case], fill: Fill, dtypes: tuple[str, ...]
    ) -> None:
        self._make, self._fill, self._dtypes = make, fill, dtypes
        self._features: dict[_Key, _Feature] = {}
        self._tried: set[frozenset[object]] = set()
        self._made: set[frozenset[object]] = set()
        self._covered: dict[frozenset[_Key], set[str]] = {}
        """For each feature and pair that has a case, the choices that it leaves to make."""

    def __iter__(self) -> Iterator[Case]:
        """In order of cost, so that a profile can stop where its means end."""
        yield from self._case({}, Cost.BASIC)
        singles: list[_Feature] = []
        # A feature may bring further ones on offer.
        while fresh := list(self._features.values())[len(singles) :]:
            singles += fresh
            for feature in fresh:
                for case in self._cover(Cost.BASIC, feature):
                    feature.raises = isinstance(case.expectation, Raises)
                    feature.unusual = feature.name != LARGE
                    yield case
        crossed = [feature for feature in singles if not feature.raises]
        pairs = [(a, b) for a, b in itertools.combinations(crossed, 2) if a.choice != b.choice]
        for pair in sorted(pairs, key=_cost):
            yield from self._cover(_cost(pair), *pair)
        # Some pairs take a third feature: `max` of an empty array is defined along a full axis.
        for (a, b), third in itertools.product(pairs, [f for f in crossed if f.unusual]):
            if self._allows(a, third, b) and self._allows(b, third, a):
                yield from self._cover(Cost.EXTRA, a, b, third)
        for cost, most in ((Cost.EXTRA, _EXTRA_INSTANCES), (Cost.THOROUGH, None)):
            for feature in singles:
                for plan in _plans([feature], most):
                    yield from self._case(plan, cost)
        for plan in (plan for pair in pairs for plan in _plans(list(pair), _THOROUGH_INSTANCES)):
            yield from self._case(plan, Cost.THOROUGH)

    def _allows(self, a: _Feature, b: _Feature, other: _Feature) -> bool:
        return other.choice in self._covered.get(frozenset([a.key, b.key]), ())

    def _cover(self, cost: Cost, *features: _Feature) -> Iterator[Case]:
        """The first instances that give these features a specified result, if any do."""
        wanted = frozenset(feature.key for feature in features[:2])
        # One case that is left open is enough to see that such a call ends no process.
        open_cases = (_EXTRA_INSTANCES, 1, 0)[len(features) - 1]
        plans = _plans(list(features), _EXTRA_INSTANCES if open_cases else 2)
        for plan in itertools.takewhile(lambda _: wanted not in self._covered, plans):
            for case in self._case(plan, cost):
                open_cases -= case.check == UNSPECIFIED
                if case.check != UNSPECIFIED or open_cases >= 0:
                    yield case

    def _case(self, plan: Plan, cost: Cost) -> Iterator[Case]:
        """The case of a plan, unless there is none or it was made before."""
        if (tried := frozenset(plan.items())) in self._tried:
            return
        self._tried.add(tried)
        # By the plan alone, so that a function and its operators get the same arrays.
        fill = Fill(self._fill.dtype, seed_of(sorted(plan.items())), self._fill.depth)
        chooser = PlannedChooser(fill, self._dtypes, plan)
        try:
            case = self._make(chooser)
        except Invalid:
            case = None
        for key, count in chooser.offered.items():
            feature = self._features.setdefault(key, _Feature(*key, plan, count))
            feature.instances = max(feature.instances, count)
        made = frozenset(chooser.chosen.items())
        if case is None or plan.keys() - chooser.chosen.keys() or made in self._made:
            return
        self._made.add(made)
        case.cost = cost
        case.features = {choice: feature for choice, (feature, _) in chooser.chosen.items()}
        # A call that is left open shows nothing, and one that must raise nothing of a pair.
        most = 0 if case.check == UNSPECIFIED else 1 if isinstance(case.expectation, Raises) else 2
        for count in range(1, most + 1):
            for held in itertools.combinations(case.features.items(), count):
                self._covered.setdefault(frozenset(held), {"values"}).update(case.features)
        yield case


def _cost(pair: tuple[_Feature, _Feature]) -> Cost:
    if any(feature.name == LARGE for feature in pair):
        return Cost.EXTRA
    return Cost.VALUES if any(feature.choice == "values" for feature in pair) else Cost.PAIR


def _plans(features: list[_Feature], most: int | None) -> Iterator[Plan]:
    """The ways to have all of `features`, by their earliest instances first."""
    needs = {choice: wanted for feature in features for choice, wanted in feature.needs.items()}
    numbers = itertools.product(*(range(feature.instances)[:most] for feature in features))
    for each in sorted(numbers, key=sum):
        yield needs | {f.choice: (f.name, number) for f, number in zip(features, each, strict=True)}
