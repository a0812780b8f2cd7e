"""The other dtypes of a case, and whether the op takes each of them by itself."""

import functools
import itertools

from xpmatrix.dtypes._standard import ALL, HALF, complex_of, promote
from xpmatrix.engine.cases import sweep_fill
from xpmatrix.engine.runner import Runner
from xpmatrix.inputs.fill import QUICK
from xpmatrix.model import DType, Refusal, dtype_info, walk
from xpmatrix.model.dtype import storage_name
from xpmatrix.ops import Case, Cost, memory
from xpmatrix.ops.argument import bind
from xpmatrix.ops.checks import ERRORS, UNSPECIFIED

_TRIALS = 12


def dtypes_met(case: Case) -> set[str]:
    """Those that a case holds or names, and those that they promote to."""
    met = {node.name for node in walk(case.call) if isinstance(node, DType)}
    met.update(storage_name(array.dtype) for array in case.arrays)
    standard = met.intersection(ALL + HALF)
    if _has_complex_scalar(case):
        met.update(complex_of(name) for name in standard if dtype_info(name).floating)
    return met.union(filter(None, itertools.starmap(promote, itertools.combinations(standard, 2))))


def _has_complex_scalar(case: Case) -> bool:
    return any(isinstance(node, complex) for node in walk(case.call))


def _converts(case: Case) -> bool:
    """Whether it takes an array to another dtype that it names by position, as ``astype`` does."""
    named = {each.name for each in case.call.args if isinstance(each, DType)}
    return bool(case.arrays and named - {storage_name(array.dtype) for array in case.arrays})


class Partners:
    def __init__(self, runner: Runner) -> None:
        self._runner, self._op = runner, runner.op
        self._is_refused_alone = functools.cache(self._try_alone)

    def lacking(self, case: Case) -> str:
        """A partner in this refused case that the op refuses by itself too, or ""."""
        own = self._runner.dtype
        if own not in ALL + HALF or not self._mixes(case):
            return ""
        others = sorted(dtypes_met(case).intersection(self._op.dtypes, ALL + HALF) - {own})
        partners = (other for other in others if promote(own, other) or _converts(case))
        return next(filter(self._is_refused_alone, partners), "")

    def _mixes(self, case: Case) -> bool:
        """Indices and conditions have other dtypes too, but are no partners."""
        arguments = self._op.arguments_of(case.call)
        given = bind(arguments, case.call)
        checks = {case.check, *(argument.check(given) for argument in arguments)}
        named = "dtype" in case.call.kwargs or _converts(case)
        return "promotion" in checks or named or _has_complex_scalar(case)

    def _try_alone(self, dtype: str) -> bool:
        """On the first cases of that dtype's own cell, which need not be among those selected."""
        cases = self._op.fixed_cases(sweep_fill(self._op, dtype, QUICK))
        basic = itertools.takewhile(lambda case: case.cost is Cost.BASIC, cases)
        basic = itertools.takewhile(lambda case: case.named_check not in memory.CHECKS, basic)
        plain = (c for c in basic if c.check not in (UNSPECIFIED, ERRORS) and not self._mixes(c))
        refused = False
        for case in itertools.islice(plain, _TRIALS):
            if not (refused := isinstance(self._runner.execute(case.program), Refusal)):
                break
        return refused
