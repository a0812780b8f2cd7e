"""Shrinking a failure to the fewest elements that still fail in the same way."""

import numpy as np

from xpmatrix.engine.bench import Bench
from xpmatrix.engine.tally import Witness
from xpmatrix.engine.trials import UNSPECIFIED, valid_trial
from xpmatrix.model.call import Call, Case, map_leaves
from xpmatrix.model.outcome import Refusal
from xpmatrix.model.verdict import Verdict
from xpmatrix.oracle.expectation import Fault

_CALLS = {Verdict.HANG: 0, Verdict.CRASH: 30, Verdict.PARTIAL: 20}
_CALLS_OTHERWISE = 120
_CLEARLY_OVER = 1.5


def minimise(bench: Bench, witness: Witness, *, keep_check: bool = False) -> Witness:
    """The smallest witness found, filed under the check that it then falls under."""
    limit = bench.calls + _CALLS.get(witness.fault.verdict, _CALLS_OTHERWISE)
    shrink = bench.assessor.op.shrink
    tried = {_identity(witness.seen.trial.case.call)}
    while bench.calls < limit:
        for candidate in shrink(witness.seen.trial.case.call, witness.fault.index):
            if bench.calls >= limit:
                break
            if (identity := _identity(candidate)) in tried:
                continue
            tried.add(identity)
            if smaller := _still_fails(bench, witness, candidate, keep_check):
                witness = smaller
                break
        else:
            break
    return witness


def _identity(call: Call) -> int:
    def plain(leaf: object) -> object:
        if isinstance(leaf, np.ndarray):
            return leaf.dtype.str, leaf.shape, hash(leaf.tobytes())
        return leaf

    return hash(repr(map_leaves(call, plain)))


def _still_fails(bench: Bench, witness: Witness, call: Call, keep_check: bool) -> Witness | None:
    before = witness.seen
    trial = valid_trial(bench.assessor.op, Case(call, before.trial.case.check))
    if trial is None:
        return None
    check = witness.check if before.variant and trial.check != UNSPECIFIED else trial.check
    # A cut that leaves nothing of the result adds a feature, and may meet another fault.
    emptied = check == "empty" and before.trial.features[0] != "empty"
    if check != witness.check and (keep_check or emptied or check == UNSPECIFIED):
        return None
    seen = bench.observe(trial, before.variant)
    if _exception(seen.outcome) != _exception(before.outcome):
        return None
    sort = (witness.fault.verdict, witness.fault.kind)
    alike = (fault for fault in seen.faults if (fault.verdict, fault.kind) == sort)
    clear = (fault for fault in alike if _margin(fault) >= _margin(witness.fault))
    return next((Witness(check, seen, fault) for fault in clear), None)


def _margin(fault: Fault) -> float:
    """An example that shrank to just over its budget would convince nobody."""
    if fault.verdict is not Verdict.INEXACT or not fault.error or not fault.budget:
        return _CLEARLY_OVER
    return min(fault.error / fault.budget, _CLEARLY_OVER)


def _exception(outcome: object) -> str:
    return outcome.exception if isinstance(outcome, Refusal) else ""
