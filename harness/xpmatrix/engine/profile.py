"""What a profile pays for: which of a cell's cases run, and which repeats of them."""

import itertools
from collections.abc import Iterator

from xpmatrix.engine.cases import fixed_cases, large_cases, random_cases
from xpmatrix.engine.plan import Plan
from xpmatrix.inputs.fill import DEFAULT, QUICK, THOROUGH
from xpmatrix.model import Origin, Traits, Variant
from xpmatrix.ops import Case, Cost, Op, memory
from xpmatrix.ops.checks import LARGE
from xpmatrix.ops.graph import GraphOp

_SHAPE_CHECKS = ("empty", "zero-dim", "high-rank", "broadcast")
_PLAIN_CHECKS = ("ordinary", "keywords", "broadcast")
_OTHER_INTEGERS = ("int8", "int16", "int32", "uint8", "uint16", "uint32", "uint64")
_SPARED_SHARE = 4
_PAIRS = (Cost.VALUES, Cost.PAIR)


class Profile:
    def __init__(self, op: Op, dtype: str, plan: Plan, traits: Traits) -> None:
        self._op, self._dtype, self._plan, self._traits = op, dtype, plan, traits
        self._depth = plan.depth
        self._repeated: set[tuple[str, bool, object]] = set()
        # Where each new shape costs a model, int64 takes the shapes for all integer dtypes.
        follows = dtype in _OTHER_INTEGERS and "int64" in op.dtypes and not isinstance(op, GraphOp)
        self._spares_shapes = follows and traits.costly_shapes and self._depth < THOROUGH

    def fixed(self) -> Iterator[Case]:
        quick = Cost.VALUES if self._traits.costly_shapes else Cost.PAIR
        limit = (quick, Cost.EXTRA, Cost.THOROUGH)[self._depth]
        cases = fixed_cases(self._op, self._dtype, self._depth)
        for case in itertools.takewhile(lambda case: case.cost <= limit, cases):
            spared = self._spares_shapes and (self._depth == QUICK or case.cost in _PAIRS)
            # The arrays of a model hold no memory.
            moot = self._traits.runtime and case.named_check in memory.CHECKS
            if not (moot or (spared and case.check in _SHAPE_CHECKS)):
                yield case

    def large(self) -> Iterator[Case]:
        return large_cases(self._op, self._dtype, self._depth)

    def gives_up(self, case: Case) -> bool:
        """Whether a cell ends here if each feature alone was refused. Two seldom fare better."""
        thrifty = self._depth == QUICK or (self._depth == DEFAULT and self._traits.costly_shapes)
        return thrifty and bool(case.features) and case.cost > Cost.BASIC

    def random(self) -> Iterator[Case]:
        count = self._plan.random_cases_of(self._op.random_share)
        if self._spares_shapes and self._depth == QUICK:
            return iter(())
        cases = random_cases(self._op, self._dtype, self._depth, self._plan.seed, count)
        return itertools.islice(cases, 0, None, _SPARED_SHARE if self._spares_shapes else 1)

    def variants(self, case: Case, held: bool) -> list[Variant]:
        """The other ways in which to repeat a case that was answered."""
        if case.named_check in memory.CHECKS:
            return []
        rank = max((array.ndim for array in case.arrays), default=0)
        fitting = [variant for variant in self._traits.variants if rank >= variant.min_rank]
        if case.named_check == LARGE:
            # One layout, of the first matrix that holds.
            cheap = [variant for variant in fitting if held and rank > 1 and not variant.costly]
            once = bool(cheap) and self._is_first(cheap[0], case, held, LARGE)
            return [cheap[case.digest[0] % len(cheap)]] if once else []
        if self._depth == THOROUGH:
            return fitting
        # A layout shows only in an array of several elements.
        telling = case.size > 3
        if not self._op.varies_all:
            return [v for v in fitting if self._is_first(v, case, held, v.costly or telling)]
        cheap = [variant for variant in fitting if not variant.costly]
        if case.cost in _PAIRS and self._depth == QUICK:
            return []
        if cheap and (self._depth == QUICK or case.cost in _PAIRS):
            # By the case itself, so that the choice does not follow which others held.
            turn = cheap[case.digest[0] % len(cheap)]
            cheap = [v for v in cheap if v is turn or (telling and self._is_first(v, case, held))]
        return cheap + [v for v in fitting if v.costly and self._pays_for(v, case, held)]

    def variants_of_a_graph(self, case: Case) -> list[Variant]:
        """Memory layouts concern single kernels, but an optimiser sees what is static."""
        if self._depth < THOROUGH and case.digest[0] % _SPARED_SHARE:
            return []
        return [variant for variant in self._traits.variants if variant.costly]

    def _pays_for(self, costly: Variant, case: Case, held: bool) -> bool:
        if self._depth == DEFAULT and held and not self._spares_shapes:
            return case.origin is Origin.FIXED and case.cost not in _PAIRS
        if self._depth == QUICK and (self._spares_shapes or case.check not in _PLAIN_CHECKS):
            return False
        return self._is_first(costly, case, held, case.check)

    def _is_first(self, variant: Variant, case: Case, held: bool, sort: object = None) -> bool:
        """Whether this is the first fixed case of its sort to ask for the variant."""
        first = (variant.name, held, sort) not in self._repeated
        self._repeated.add((variant.name, held, sort))
        return first and case.origin is Origin.FIXED
