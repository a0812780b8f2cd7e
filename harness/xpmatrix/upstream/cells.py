"""From the outcomes of tests to cells."""

import collections
import re
from collections.abc import Iterable

from xpmatrix.dtypes._standard import ALL
from xpmatrix.engine.suites import load_suite
from xpmatrix.model import Kind, Topic, Verdict, combine
from xpmatrix.model.bugs import name_bugs
from xpmatrix.model.errors import without_addresses
from xpmatrix.model.results import MAX_TEXT, Cell, Example, Finding, NoteData, Reason
from xpmatrix.selection import STANDARD_SUITES, UPSTREAM
from xpmatrix.upstream.names import HAS_NAMES, subject_of
from xpmatrix.upstream.outcomes import ReportedTest

_ABSENT = re.compile(r"NotImplementedError|AssertionError: \S+ is not defined in ")
_NO_DTYPE = re.compile(rf"AttributeError: module \S+ has no attribute '({'|'.join(ALL)})'")
_GAVE_UP = re.compile(r"hypothesis\.errors\.(FailedHealthCheck|DeadlineExceeded|Unsatisfiable)")
_RAISED = re.compile(r"(?!AssertionError|Failed:)[\w.]+(:|$)")
_SKIP_REASON = re.compile(r"Skipped: (.*)['\"]\)$")


def cells_of(tests: Iterable[ReportedTest], backend: str) -> list[Cell]:
    sections = {op.name: op.section for s in STANDARD_SUITES for op in load_suite(s).ops}
    grouped: dict[tuple[str, str], dict[str, ReportedTest]] = collections.defaultdict(dict)
    for test in tests:
        # A test that was run again counts by its last outcome.
        grouped[subject_of(test.id, sections)][test.id] = test
    cells = []
    for (op, dtype), own in sorted(grouped.items()):
        counted = _counted(list(own.values()))
        findings = [_finding(test) for test in counted if not test.passed]
        findings.sort(key=lambda finding: (-finding.verdict.severity, finding.check))
        checks = {_check(test): Verdict.PASS for test in counted}
        checks |= {finding.check: finding.verdict for finding in reversed(findings)}
        skipped = sum(map(_skipped, own.values()))
        cells.append(
            Cell(
                *(UPSTREAM, op, dtype, backend, combine(checks.values())),
                calls=len(own) - skipped,
                values=0,
                checks=dict(sorted(checks.items())),
                findings=findings,
                notes=[f"{skipped} of {len(own)} tests were skipped"] if skipped else [],
                note_data=[NoteData(Topic.COVERAGE)] if skipped else [],
                section=sections.get(op, ""),
            )
        )
        name_bugs(cells[-1])
    return cells


def _counted(tests: list[ReportedTest]) -> list[ReportedTest]:
    """The tests that say most: that a name exists, or that a test was skipped, says little."""
    names = [test for test in tests if _check(test).startswith(HAS_NAMES)]
    others = [test for test in tests if test not in names]
    missing = [test for test in names if test.outcome in ("failed", "xfailed")]
    ran = [test for test in others if not _skipped(test)]
    if len(names) == len(missing) > 0:
        return missing
    return missing + ran or others or names


def _skipped(test: ReportedTest) -> bool:
    """Some tests use a dtype that the suite was told to leave out, and fail before the op."""
    return test.outcome == "skipped" or bool(_NO_DTYPE.match(test.stopped_at.crash.message))


def _check(test: ReportedTest) -> str:
    return _encodable(test.id.partition("::")[2] or test.id).casefold()


def _finding(test: ReportedTest) -> Finding:
    stage = test.stopped_at
    message = (stage.crash.message or stage.longrepr).strip() or test.outcome
    if _skipped(test):
        reason = _SKIP_REASON.search(message)
        verdict, message = Verdict.UNSUPPORTED, f"skipped: {reason[1]}" if reason else message
    elif test.outcome == "error":
        verdict = Verdict.ERROR
    elif _check(test).startswith(HAS_NAMES) or _ABSENT.match(message) or _GAVE_UP.match(message):
        verdict = Verdict.UNSUPPORTED
    elif "ExceptionGroup" in message.partition(":")[0]:
        asserted = re.search(r"\| (AssertionError.*)", stage.longrepr)
        verdict, message = (Verdict.WRONG, asserted[1]) if asserted else (Verdict.PARTIAL, message)
    else:
        raised = _RAISED.match(stage.crash.message.partition("\n")[0])
        verdict = Verdict.PARTIAL if raised else Verdict.WRONG
    kind = Kind.VALUE if verdict.red else Kind.REFUSAL
    shown = _encodable(without_addresses(" ".join(message.split()))[:MAX_TEXT])
    why = None if verdict.red or verdict is Verdict.ERROR else Reason(raised=shown)
    return Finding(
        _check(test), verdict, kind, shown, Example(text=_encodable(test.id)), reason=why
    )


def _encodable(text: str) -> str:
    """Without halves of surrogate pairs, which no UTF-8 file can hold."""
    return text.encode(errors="backslashreplace").decode()
