"""A script that fails by a mistake of its own shows no bug."""

import pytest

from benchmarks.endings import ending_of

IN_A_CHILD = """
import os
if child := os.fork():
    raise SystemExit(os.waitpid(child, 0)[1])
"""


@pytest.mark.parametrize("start", ["", IN_A_CHILD])
@pytest.mark.parametrize(
    ("line", "broken"), [("import no_such_module", True), ("x", True), ("assert False", False)]
)
def test_a_mistake_is_told_from_a_finding_also_in_the_child_of_a_crash(start, line, broken):
    assert ending_of(start + line).broken is broken
