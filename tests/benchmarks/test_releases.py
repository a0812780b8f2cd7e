import pytest

from benchmarks.changelogs import FIXES, Bug
from benchmarks.releases import outcome
from made_results import cell, finding
from support import record

WRONG, REFUSED = finding("empty"), finding("empty", "partial", "refusal")


def test_each_bug_names_a_cell():
    for bug in (bug for fix in FIXES for bug in fix.bugs):
        suite, op, dtype, _ = bug.cell.split("/")
        assert dtype in record(suite, op).dtypes, bug


@pytest.mark.parametrize(
    ("before", "after", "shown"),
    [
        ([WRONG, REFUSED], [REFUSED], "red before, gone after"),
        ([WRONG, REFUSED], [WRONG], "refused before, gone after"),
        ([WRONG], [WRONG], "not gone"),
        ([finding("ordinary")], [], "missed"),
    ],
)
def test_only_a_finding_that_the_fix_removes_counts(before, after, shown):
    assert outcome(Bug("", "empty", ""), cell(*before), cell(*after))[0] == shown
