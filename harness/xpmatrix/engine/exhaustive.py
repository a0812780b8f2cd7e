"""All 2**32 inputs of a unary function on float32, one stretch of bit patterns at a time.

A stretch leaves only its telling inputs. They become one case of the cell, so its faults are
shrunk, blamed and gated like any others.
"""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from xpmatrix.engine.plan import Stretch
from xpmatrix.engine.runner import Runner
from xpmatrix.model import Answer, Array, call
from xpmatrix.model.cases import STRETCH_MARK
from xpmatrix.model.program import Program
from xpmatrix.ops import Case, Op
from xpmatrix.oracle import is_subnormal
from xpmatrix.oracle.expectation import faults_in
from xpmatrix.oracle.large import of_large_call
from xpmatrix.oracle.screen import Screen

DTYPE = "float32"
STRETCHES = 256
STRETCH_SIZE = 2**32 // STRETCHES
CALL_SIZE = 2**18
_BLOCK = 2**15
"""The screen's arrays stay in the processor's cache."""
_BINADE = 2**23
_WIDTH = 64
"""Of a stretch's case: no element is left to the scalar tail of a vector loop."""


def is_scanned(op: Op, dtype: str) -> bool:
    return dtype == DTYPE and op.screen is not None


def inputs(start: int, count: int) -> Array:
    return np.arange(start, start + count, dtype=np.uint32).view(DTYPE)


def scan(op: Op, number: int, runners: Mapping[str, Runner]) -> list[Stretch]:
    """One stretch for each cell's address. The backends share inputs and reference."""
    assert op.screen
    scans = [_Scan(runner, Stretch(address, number)) for address, runner in runners.items()]
    with np.errstate(all="ignore"):
        for start in range(number * STRETCH_SIZE, (number + 1) * STRETCH_SIZE, CALL_SIZE):
            x = inputs(start, CALL_SIZE)
            program = Program.of(call(op.name, x))
            answers = [(each, each.answer(program)) for each in scans if each.whole]
            for at in range(0, CALL_SIZE, _BLOCK) if any(each.whole for each in scans) else ():
                block = slice(at, at + _BLOCK)
                screen = Screen(op.screen, x[block])
                for each, got in answers:
                    if got is not None and each.whole:
                        each.judge(screen, x[block], got[block])
        return [each.finished() for each in scans]


class _Scan:
    """Of one stretch on one backend."""

    def __init__(self, runner: Runner, stretch: Stretch) -> None:
        self._runner, self._op, self._stretch = runner, runner.op, stretch
        self.whole = True
        self._failing: list[int] = []
        """Inputs, as bits, on which the op's own expectation has found a fault."""
        self._worst: dict[tuple[int, bool], tuple[float, int]] = {}
        """By binade, and by whether the error is finite: the largest, and its input."""

    def answer(self, program: Program) -> Array | None:
        outcome, (x,) = self._runner.execute(program), program.inputs
        got = outcome.value if isinstance(outcome, Answer) else None
        if isinstance(got, np.ndarray) and got.shape == x.shape:
            return got
        self._give_up(x)
        return None

    def _give_up(self, x: Array) -> None:
        self.whole = False
        self._stretch.span = self._narrowed(x)

    def judge(self, screen: Screen, x: Array, got: Array) -> None:
        if got.dtype != screen.dtype:
            self._give_up(x)
            return
        screened = screen(got)
        suspects, errors = screened.suspects, screened.errors
        if suspects.size and not self._failing:
            self._failing = self._failing_among(x[suspects], got[suspects])
        if errors is None:
            return
        if suspects.size:
            counted = suspects[screen.is_normal(suspects) & ~is_subnormal(x[suspects])]
            unbounded = counted[~np.isfinite(errors[counted])]
            if unbounded.size:
                self._keep(np.inf, x[unbounded[0]])
            own = errors[counted]
            errors[suspects] = 0
            errors[counted] = own
        at = int(np.argmax(errors))
        if not np.isfinite(errors[at]):
            at = int(np.argmax(errors := np.where(errors < np.inf, errors, 0)))
        self._keep(float(errors[at]), x[at])

    def _keep(self, error: float, x: np.float32) -> None:
        key = _bits(x) // _BINADE, error < np.inf
        if key not in self._worst or error > self._worst[key][0]:
            self._worst[key] = error, _bits(x)

    def _failing_among(self, x: Array, got: Array) -> list[int]:
        case = self._op.prepare(call(self._op.name, x))
        faults = faults_in(self._runner.judge.remarks(case, Answer(got)))
        return [_bits(x[fault.index or 0]) for fault in faults]

    def _fails(self, x: Array) -> bool:
        return bool(faults_in(self._runner.run(self._op.prepare(call(self._op.name, x)))[1]))

    def _narrowed(self, x: Array) -> tuple[int, int]:
        """The first input and the length of a part that still fails."""
        # An op that the backend lacks fails on any part.
        if not self._runner.hung and self._fails(x[:_WIDTH]):
            x = x[:_WIDTH]
        while len(x) > _WIDTH and not self._runner.hung:
            if (half := next(filter(self._fails, np.split(x, 2)), None)) is None:
                break
            x = half
        return _bits(x[0]), len(x)

    def finished(self) -> Stretch:
        stretch = self._stretch
        stretch.whole = self.whole
        stretch.inputs = [*self._failing, *(bits for _, bits in self._worst.values())]
        # A fault may need the array that it was seen in.
        if self._failing and not stretch.span and not self._fails(_kept_inputs(stretch)):
            start = self._failing[0] // CALL_SIZE * CALL_SIZE
            stretch.span = self._narrowed(inputs(start, CALL_SIZE))
        return stretch


def _bits(x: np.float32) -> int:
    return int(x.view(np.uint32))


def _kept_inputs(stretch: Stretch) -> Array:
    chosen = stretch.inputs or [stretch.number * STRETCH_SIZE]
    return np.resize(np.array(chosen, np.uint32), _WIDTH).view(DTYPE)


def cases_of(op: Op, stretches: Iterable[Stretch]) -> Iterator[Case]:
    """One for each. Its id is that of the stretch, whichever inputs are the worst in it."""
    for stretch in stretches:
        x = inputs(*stretch.span) if stretch.span else _kept_inputs(stretch)
        case = op.prepare(call(op.name, x))
        case.expectation = of_large_call(case.expectation)
        case.expectation.judged = STRETCH_SIZE if stretch.whole else None
        case.id = f"{STRETCH_MARK}{stretch.number:02x}"
        yield case
