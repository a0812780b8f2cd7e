"""Cases together with their references, made once and shared by the backends."""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from xpmatrix.engine.features import shape_class, value_class, with_result
from xpmatrix.engine.plan import Plan
from xpmatrix.engine.record import Op
from xpmatrix.inputs.draw import draw_batch
from xpmatrix.inputs.fill import Fill, seed_of
from xpmatrix.model import codec
from xpmatrix.model.call import Array, Call, Case, DType, arrays_in, walk
from xpmatrix.model.dtype import storage_name
from xpmatrix.model.results import Example
from xpmatrix.oracle.expectation import Expectation, Unspecified

UNSPECIFIED = "unspecified"
_BATCH = 24


class Trial:
    """A case and what is right for it."""

    def __init__(self, op: Op, case: Call | Case, *, drawn: bool = False) -> None:
        self.case = case if isinstance(case, Case) else Case(case)
        self.drawn = drawn
        self.variant = ""
        self.arrays: list[Array] = arrays_in(self.case.call)
        self.size = sum(array.size for array in self.arrays)
        self._op = op

    @functools.cached_property
    def expectation(self) -> Expectation:
        """Raises if the reference rejects the call."""
        with np.errstate(all="ignore"):
            return self._op.reference(self.case.call)

    @functools.cached_property
    def check(self) -> str:
        if isinstance(self.expectation, Unspecified):
            return UNSPECIFIED
        return self.case.check or with_result(self._op.classify(self.case.call), self.expectation)

    @functools.cached_property
    def features(self) -> tuple[str, str]:
        return shape_class(self.arrays), value_class(self.arrays)

    @functools.cached_property
    def dtypes(self) -> list[str]:
        named = {node.name for node in walk(self.case.call) if isinstance(node, DType)}
        if any(isinstance(argument, complex) for argument in self.case.call.args):
            named.add("complex64")
        return sorted(named | {storage_name(array.dtype) for array in self.arrays})

    @property
    def judged(self) -> int:
        if isinstance(self.expectation, Unspecified):
            return 0
        return self.size if self.expectation.judged is None else self.expectation.judged


@dataclass(frozen=True)
class _Source:
    op: Op
    dtype: str
    depth: int


@functools.lru_cache(maxsize=1)
def _swept(source: _Source) -> list[Trial]:
    fill = Fill(source.dtype, seed_of("sweep", source.op.name, source.dtype), source.depth)
    with np.errstate(all="ignore"):
        return [Trial(source.op, case) for case in source.op.sweep(fill)]


@functools.lru_cache(maxsize=2)
def _drawn(source: _Source, seed: int, count: int) -> list[Trial]:
    assert source.op.draw
    with np.errstate(all="ignore"):
        cases = draw_batch(source.op.draw, source.dtype, seed, source.depth, count)
    return [Trial(source.op, case, drawn=True) for case in cases]


def fixed_trials(op: Op, dtype: str, plan: Plan) -> list[Trial]:
    return _swept(_Source(op, dtype, plan.depth))


def random_trials(op: Op, dtype: str, plan: Plan) -> Iterator[Trial]:
    """In batches, so that memory stays flat however many cases are asked for."""
    total = math.ceil(plan.random_cases * op.random_share) if op.draw else 0
    for start in range(0, total, _BATCH):
        seed = seed_of(plan.seed, op.name, dtype, start)
        count = min(_BATCH, total - start)
        yield from _drawn(_Source(op, dtype, plan.depth), seed, count)


def replayed_trials(op: Op, examples: list[tuple[str, Example]]) -> Iterator[Trial]:
    """Stored counterexamples. They come from a file, so they may name this op's calls alone."""
    for check, example in examples:
        try:
            call = codec.decode(example.call)
        except ValueError:
            continue
        # For an input that is valid no longer, the gate lists the entry as stale.
        if op.admits(call) and (trial := valid_trial(op, Case(call, check))):
            trial.variant = example.variant
            yield trial


def valid_trial(op: Op, case: Case) -> Trial | None:
    """None if the reference rejects a case that the record did not make itself."""
    trial = Trial(op, case)
    try:
        return trial if trial.check else None
    except Exception:
        return None
