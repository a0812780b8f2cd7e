"""Recording what became of each case of a cell."""

import collections
import hashlib
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from xpmatrix.engine.forms import form_of
from xpmatrix.model import Origin, Verdict
from xpmatrix.model.cases import CaseLog, Failure, LeftOut, pack_elements, with_variant
from xpmatrix.ops import Case
from xpmatrix.oracle import Fault
from xpmatrix.oracle.expectation import MAX_ERROR

_MESSAGE_LENGTH = 120


class CaseRecorder:
    def __init__(self, dtype: str) -> None:
        self._dtype = dtype
        self.cut_short = False
        self._fixed: list[str] = []
        self._random = hashlib.blake2b(digest_size=3)
        self._failures: list[Failure] = []
        self._left_out: dict[tuple[str, str], list[str]] = collections.defaultdict(list)
        self._erratic: dict[str, list[str]] = collections.defaultdict(list)

    def offer(self, case: Case) -> None:
        """Called for each case of the profile, whether or not it then runs."""
        if case.origin is Origin.FIXED:
            self._fixed.append(case.id)
        else:
            self._random.update(case.id.encode() + case.digest)

    def leave_out(self, case: Case, variant: str, check: str, why: str = "") -> None:
        self._left_out[check, why[:_MESSAGE_LENGTH]].append(with_variant(case.id, variant))

    def add(self, case: Case, variant: str, check: str, faults: list[Fault], erratic: bool) -> None:
        name = with_variant(case.id, variant)
        if erratic:
            self._erratic[check].append(name)
        form = form_of(case, self._dtype) if faults else ""
        for fault in faults:
            self._failures += _failures(fault, name, check, form)

    def log(self) -> CaseLog:
        return CaseLog(
            "".join(self._fixed),
            self._random.hexdigest(),
            self.cut_short,
            self._failures,
            [LeftOut(check, cases, why) for (check, why), cases in self._left_out.items()],
            dict(self._erratic),
        )


def whole_if_empty(case: Case, faults: list[Fault]) -> list[Fault]:
    """Values that come from no element may come from any memory, and be right by luck."""
    if case.arrays and not any(array.size for array in case.arrays):
        return [replace(fault, elements=None, marginal=False) for fault in faults]
    return faults


def beyond(faults: list[Fault], known: list[Fault]) -> list[Fault]:
    """Those of a variant with an element that clearly fails, and not as badly in the `known`."""
    covering = [failure for fault in known for failure in _failures(fault)]
    return [
        fault
        for fault in faults
        if any(not each.barely_fails and each.beyond(covering) for each in _failures(fault))
    ]


def _failures(fault: Fault, name: str = "", check: str = "", form: str = "") -> Iterator[Failure]:
    """The elements that clearly fail, and apart from them the marginal ones."""
    error = fault.error if fault.verdict is Verdict.INEXACT else None
    failing = np.asarray(True if fault.elements is None else fault.elements)
    at = np.ravel_multi_index(fault.index, failing.shape) if fault.index and failing.ndim else 0
    for marginal in (False, True):
        marks = failing & (np.asarray(fault.marginal) == marginal)
        if marks.any():
            yield Failure(
                name,
                check,
                fault.verdict,
                fault.kind,
                fault.part.casefold(),
                marginal,
                "" if marks.all() else pack_elements(np.packbits(marks, None, "little").tobytes()),
                error and float(f"{min(error, MAX_ERROR):.2g}"),
                fault.message[:_MESSAGE_LENGTH],
                list(marks.shape),
                int(at),
                form,
            )
