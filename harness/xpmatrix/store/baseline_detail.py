"""The findings and the cases of one cell of a baseline, in one line that no person need read."""

import collections
import re
from typing import Any

from msgspec import Struct

from xpmatrix.model import Kind, Verdict
from xpmatrix.model.baseline import Entry
from xpmatrix.model.cases import CaseLog, Failure, LeftOut, unpack_elements, worst_errors
from xpmatrix.model.results import Key

_KEY = re.compile(rf"(.+?) ({'|'.join(Verdict)}) ({'|'.join(Kind)})(?:/(.+))?", re.DOTALL)
_MARGINAL = "~"


class Replay(Struct, omit_defaults=True, forbid_unknown_fields=True):
    call: Any
    variant: str = ""


class Detail(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """The keys of `findings`, `errors`, `replay` and `failing` read ``check verdict kind``."""

    findings: dict[str, str] = {}
    """The bug of each."""
    errors: dict[str, float] = {}
    replay: dict[str, Replay] = {}
    failing: dict[str, str] = {}
    """A key may end in ``/part``. Each case reads ``[~]id[+variant][:elements]``."""
    worst: dict[str, float] = {}
    """By check, the worst error of its cases."""
    erratic: dict[str, str] = {}
    left_out: str = ""
    cut_short: bool = False
    random: str = ""
    fixed: str | None = None
    """Absent where the cases are not known."""


def detail_of(entries: list[Entry], log: CaseLog | None) -> Detail:
    named = {" ".join(entry.key): entry for entry in sorted(entries, key=lambda e: e.key)}
    detail = Detail(
        {key: entry.bug for key, entry in named.items()},
        {key: entry.error for key, entry in named.items() if entry.error},
        {key: Replay(entry.call, entry.variant) for key, entry in named.items() if entry.call},
    )
    if log is None:
        return detail
    failing = collections.defaultdict(list)
    for failure in log.failures:
        key = " ".join(failure.key) + (failure.part and f"/{failure.part}")
        elements = failure.elements and f":{failure.elements}"
        failing[key].append(f"{_MARGINAL * failure.marginal}{failure.case}{elements}")
    detail.failing = {key: " ".join(cases) for key, cases in sorted(failing.items())}
    detail.worst = dict(sorted(worst_errors(log).items()))
    detail.erratic = {check: " ".join(cases) for check, cases in sorted(log.erratic.items())}
    detail.left_out = " ".join(sorted(log.left_out_ids))
    detail.cut_short, detail.random, detail.fixed = log.cut_short, log.random, log.fixed
    return detail


def entries_in(detail: Detail, address: str) -> list[Entry]:
    errors = {_key(key)[0]: error for key, error in detail.errors.items()}
    replays = {_key(key)[0]: replay for key, replay in detail.replay.items()}
    entries = []
    for text, bug in detail.findings.items():
        key = _key(text)[0]
        replay = replays.get(key, Replay(None))
        bug = bug.casefold()
        entries.append(Entry(address, *key, bug, errors.get(key), replay.variant, replay.call))
    return entries


def log_in(detail: Detail) -> CaseLog | None:
    """Raises ValueError on what `detail_of` did not write."""
    if detail.fixed is None:
        return None
    worst = {check.casefold(): error for check, error in detail.worst.items()}
    failures = []
    for text, cases in detail.failing.items():
        (check, verdict, kind), part = _key(text)
        error = worst.get(check) if verdict is Verdict.INEXACT else None
        for word in cases.split():
            case, _, elements = word.removeprefix(_MARGINAL).partition(":")
            unpack_elements(elements)
            marginal = word.startswith(_MARGINAL)
            failures.append(Failure(case, check, verdict, kind, part, marginal, elements, error))
    left_out = [LeftOut("", detail.left_out.split())]
    erratic = {check.casefold(): cases.split() for check, cases in detail.erratic.items()}
    return CaseLog(detail.fixed, detail.random, detail.cut_short, failures, left_out, erratic)


def _key(text: str) -> tuple[Key, str]:
    if not (match := _KEY.fullmatch(text.casefold())):
        raise ValueError(f"{text[:80]!r} is not a check, a verdict and a kind")
    return (match[1], Verdict(match[2]), Kind(match[3])), match[4] or ""
