"""Which of a cell's cases, and which repeats of them, a profile pays for."""

import collections
import itertools
from collections.abc import Iterable, Iterator

from xpmatrix.dtypes._standard import INTEGER
from xpmatrix.engine.record import Op
from xpmatrix.engine.trials import Trial
from xpmatrix.inputs.fill import QUICK, THOROUGH
from xpmatrix.model.traits import Traits, Variant

_SHAPE_CHECKS = ("empty", "zero-dim", "high-rank", "broadcast")
_QUICKLY_VARIED = ("ordinary", "keywords", "broadcast")
_LEADING_INTEGER = "int64"
_FOLLOWER_SHARE = 4


class Effort:
    def __init__(self, op: Op, dtype: str, depth: int, traits: Traits) -> None:
        self._op, self._depth, self._variants = op, depth, traits.variants
        self._repeats: collections.Counter[tuple[str, object]] = collections.Counter()
        self._turns = itertools.count()
        # Where each new shape costs a model, int64 takes the shapes for all integer dtypes.
        leader = _LEADING_INTEGER in op.dtypes and dtype != _LEADING_INTEGER
        self._follows = traits.costly_shapes and leader and dtype in INTEGER and depth < THOROUGH

    def fixed(self, trials: Iterable[Trial]) -> Iterator[Trial]:
        spared = _SHAPE_CHECKS if self._follows and self._depth == QUICK else ()
        return (trial for trial in trials if not spared or trial.check not in spared)

    def random(self, trials: Iterator[Trial]) -> Iterator[Trial]:
        if not self._follows:
            return trials
        if self._depth == QUICK:
            return iter(())
        return itertools.islice(trials, 0, None, _FOLLOWER_SHARE)

    def variants(self, trial: Trial) -> list[Variant]:
        """The other ways in which to repeat a case that held."""
        rank = max((array.ndim for array in trial.arrays), default=0)
        fitting = [variant for variant in self._variants if rank >= variant.min_rank]
        if self._depth == THOROUGH:
            return fitting
        if not self._op.varies_all:
            # A layout shows only in an array of several elements.
            return [v for v in fitting if self._is_first(v, trial, v.costly or trial.size > 3)]
        cheap = [variant for variant in fitting if not variant.costly]
        if self._depth == QUICK and cheap:
            turn = cheap[next(self._turns) % len(cheap)]
            cheap = [v for v in cheap if v is turn or (trial.size > 3 and self._is_first(v, trial))]
        return cheap + [v for v in fitting if v.costly and self._repays(v, trial)]

    def _repays(self, variant: Variant, trial: Trial) -> bool:
        if self._depth == QUICK:
            varied = trial.check in _QUICKLY_VARIED and not self._follows
            return varied and self._is_first(variant, trial, trial.check)
        return self._is_first(variant, trial, trial.check) if self._follows else not trial.drawn

    def _is_first(self, variant: Variant, trial: Trial, sort: object = None) -> bool:
        self._repeats[variant.name, sort] += 1
        return self._repeats[variant.name, sort] == 1 and not trial.drawn
