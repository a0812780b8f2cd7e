"""Loaded into array-api-tests: runs the tests of each mutant's op, all in one session.

Starting and collecting cost several times what the tests of an op do.
"""

import pytest

from benchmarks.mutants import for_peer
from benchmarks.mutants.formulas import Function
from benchmarks.mutants.kinds import named
from benchmarks.mutants.namespace import right_function
from benchmarks.mutants.patterns import Mutation
from benchmarks.peer_plugin import REQUEST, failed, op_of, tally


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> bool | None:
    # pytest's own loop reports errors of collection.
    if session.testsfailed:
        return None
    for name in REQUEST["mutants"]:
        op = name.partition(":")[0]
        own = [item for item in session.items if op_of(item) == op]
        tally["verdicts"][name] = _verdict(op, named(name), own)
    return True


def _verdict(op: str, mutation: Mutation, items: list[pytest.Item]) -> str:
    """Caught by the first test that fails with the mutant and, on the same seed, not without."""
    verdict = "missed" if items else "missed, with no test of the op"
    for item in items:
        if _fails(item, op, mutation.function):
            if not _fails(item, op, mutation.right or right_function(op)):
                return "caught"
            verdict = "missed, with a test that fails on NumPy too"
    return verdict


def _fails(item: pytest.Item, op: str, function: Function) -> bool:
    before = len(failed)
    for_peer.planted[op] = function
    item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
    del for_peer.planted[op]
    return len(failed) > before
