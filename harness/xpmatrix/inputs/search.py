"""Random cases under Hypothesis's ``@given``: generating a batch, and shrinking one of it.

The two are separate runs from one seed. Hypothesis would stop at the first failure, and the
cases of a batch are shared by backends that fail on different ones.
"""

import contextlib
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import seed_of

T = TypeVar("T")

_DIGITS = 3
"""Of the seed of a case's values, in base 100."""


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

        def keep(number: int, seed: int, make: Callable[[], T]) -> None:
            cases[number] = make()

        self._run(keep, shrinks=False)
        return cases

    def shrink(self, failing: int, fails: Callable[[T], bool]) -> None:
        """Put ever simpler forms of case number `failing` to `fails`, which may raise to stop."""
        values = None

        def test(number: int, seed: int, make: Callable[[], T]) -> None:
            nonlocal values
            if number == failing:
                values = seed
            # Another seed gives no simpler values, so it is not worth a call.
            if number <= failing or seed == values:
                case = make()
                if number == failing or (number > failing and fails(case)):
                    raise _Fails

        self._run(test, shrinks=True)

    def _run(self, test: Callable[[int, int, Callable[[], T]], None], *, shrinks: bool) -> None:
        import hypothesis
        from hypothesis import Phase, errors, strategies

        numbers = itertools.count()
        digits = strategies.tuples(*[strategies.integers(0, 99)] * _DIGITS)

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
        @hypothesis.given(digits, strategies.data())
        def holds(drawn: tuple[int, ...], data: Any) -> None:
            seed = seed_of(self.seed, drawn)

            def make() -> T:
                case = self.make(Draw(data.draw, self.dtype, seed, self.depth))
                return hypothesis.reject() if case is None else case

            # Hypothesis begins with the simplest case, which is the same under every seed.
            if number := next(numbers):
                test(number, seed, make)
            else:
                self.make(Draw(data.draw, self.dtype, seed, self.depth))

        # A backend that reads stray memory fails one time and not the next.
        with contextlib.suppress(_Fails, *[errors.Flaky] * shrinks):
            holds()
