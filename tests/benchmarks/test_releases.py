import pytest

from benchmarks.changelogs import FIXES, Bug
from benchmarks.releases import outcome
from made_results import cell
from support import record
from xpmatrix.model import Kind, Verdict
from xpmatrix.model.cases import CaseLog, Failure, LeftOut


def failure(case, verdict="wrong", check="empty"):
    return Failure(case, check, Verdict(verdict), Kind.VALUE)


def log(*failures, **more):
    return CaseLog(failures=list(failures), **more)


WRONG, REFUSED = failure("abc"), failure("def", "partial")


def test_each_bug_names_a_cell():
    for bug in (bug for fix in FIXES for bug in fix.bugs):
        suite, op, dtype, _ = bug.cell.split("/")
        assert dtype in record(suite, op).dtypes, bug


@pytest.mark.parametrize(
    ("before", "after", "shown"),
    [
        (log(WRONG, REFUSED), log(REFUSED), "red before, gone after"),
        (log(WRONG), log(failure("xyz")), "red before, gone after"),
        (log(WRONG, REFUSED), log(WRONG), "refused before, gone after"),
        (log(WRONG), log(failure("abc", "crash")), "not gone"),
        (log(failure("abc+strided")), log(failure("abc", "partial")), "not gone"),
        (log(WRONG), log(left_out=[LeftOut("empty", ["abc"])]), "not gone"),
        (log(WRONG), None, "not gone"),
        (log(failure("abc", check="ordinary")), log(), "missed"),
    ],
)
def test_only_a_case_that_the_fix_mends_counts(before, after, shown):
    assert outcome(Bug("", "empty", ""), cell(cases=before), cell(cases=after))[0] == shown
