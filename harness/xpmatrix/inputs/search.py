"""Random cases under Hypothesis's ``@given``: generating a batch, and shrinking one of it.

The two are separate runs from one seed. Hypothesis would stop at the first failure, and the
cases of a batch are shared by backends that fail on different ones.
"""

import contextlib
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from xpmatrix.inputs.draw import SMALL, Draw
from xpmatrix.inputs.fill import seed_of

T = TypeVar("T")


class _Fails(Exception):
    """Tells Hypothesis that a case fails."""


@dataclass(frozen=True)
class Search(Generic[T]):
    make: Callable[[Draw], T | None]
    """Gives None where the draws make no valid case."""
    dtype: str
    seed: int
    depth: int
    count: int

    def generate(self) -> dict[int, T]:
        """The cases by their number in Hypothesis's run."""
        cases: dict[int, T] = {}
        self._run(lambda number, seed, case: cases.update({number: case}), shrinks=False)
        return cases

    def shrink(self, failing: int, fails: Callable[[T], bool]) -> None:
        """Put ever simpler forms of case number `failing` to `fails`, which may raise to stop."""
        from hypothesis.errors import Flaky

        seeds = []

        def test(number: int, seed: int, case: T) -> None:
            if number == failing:
                seeds.append(seed)
            # Another seed gives no simpler values, so it is not worth a call.
            if number == failing or (seed in seeds and fails(case)):
                raise _Fails

        # A backend that reads stray memory fails on a case one time, and not the next.
        with contextlib.suppress(_Fails, Flaky):
            self._run(test, shrinks=True)

    def _run(self, test: Callable[[int, int, T], None], *, shrinks: bool) -> None:
        import hypothesis
        from hypothesis import Phase, strategies

        numbers = itertools.count()

        # Not `data()`, which saves and compares the state of `random` around each draw.
        @strategies.composite
        def cases(draw: strategies.DrawFn) -> tuple[int, int, T | None]:
            seed, number = draw(strategies.integers(1 - SMALL, SMALL - 1)), next(numbers)
            source = Draw(draw, self.dtype, seed_of(self.seed, seed), self.depth)
            return number, seed, self.make(source)

        @hypothesis.seed(self.seed)
        @hypothesis.settings(
            max_examples=self.count + 1,
            phases=[Phase.generate, Phase.shrink] if shrinks else [Phase.generate],
            database=None,
            deadline=None,
            backend="hypothesis",
            print_blob=False,
            report_multiple_bugs=False,
            suppress_health_check=list(hypothesis.HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
        )
        @hypothesis.given(cases())
        def holds(drawn: tuple[int, int, T | None]) -> None:
            number, seed, case = drawn
            # Hypothesis begins with the simplest case, which is the same under every seed.
            if number:
                test(number, seed, hypothesis.reject() if case is None else case)

        holds()
