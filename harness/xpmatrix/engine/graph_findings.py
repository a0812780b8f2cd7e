"""The findings of a cell of graphs: one for each op that fails alone, and each other bug."""

import collections
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from msgspec import structs

from xpmatrix.engine.cell import Address
from xpmatrix.engine.everyday import is_everyday
from xpmatrix.engine.findings import explained, findings_of
from xpmatrix.engine.runner import Runner
from xpmatrix.engine.shrink import shrink
from xpmatrix.engine.steps import FailedNode
from xpmatrix.engine.tally import Counterexample, Tally
from xpmatrix.model import TOGETHER, Call, Kind, Layer, Refusal, Verdict
from xpmatrix.model.calls import calls_in
from xpmatrix.model.operators import function_of
from xpmatrix.model.outcome import HARNESS
from xpmatrix.model.results import Finding
from xpmatrix.model.source import Line
from xpmatrix.ops import Case
from xpmatrix.ops.graph import Traced
from xpmatrix.oracle import Fault

_MOST_SHRUNK = 8
"""Of the failing graphs of a cell, beside one more for each bug that they show."""
_MOST_NAMED_OPS = 4


@dataclass
class NodeFault:
    """One way in which one op fails, with its best example."""

    whole: Case
    failed: FailedNode
    example: Counterexample
    lines: set[Line] = field(default_factory=set)


class NodeFaults:
    def __init__(self, address: Address) -> None:
        self._address = address
        self.found: dict[tuple[str, Verdict, Kind], NodeFault] = {}

    def add(self, whole: Case, variant: str, failed: FailedNode) -> None:
        case = failed.case
        case.origin = whole.origin
        for fault in failed.faults:
            example = Counterexample(case, variant, case.check, failed.outcome, fault)
            key = failed.runner.op.name, fault.verdict, fault.kind
            known = self.found.setdefault(key, NodeFault(whole, failed, example))
            if _preference(whole, example) < _preference(whole, known.example):
                known.whole, known.failed, known.example = whole, failed, example
            known.lines.update(filter(None, [failed.node.line]))

    def findings(self) -> Iterator[Finding]:
        return (finding for _, finding in self.explained())

    def explained(self) -> Iterator[tuple[NodeFault, Finding]]:
        """Each is found as in the op's own cell, and so gets the same bug."""
        filed = set()
        for each in self.found.values():
            runner, example, tally = each.failed.runner, each.example, Tally()
            tally.add(
                example.case, example.variant, example.check, example.outcome, [example.fault]
            )
            finding = findings_of(runner, tally)[0]
            own = replace(self._address, op=runner.op, dtype=runner.dtype)
            own.cell({finding.check: finding.verdict}, [finding])
            finding = structs.replace(finding, check=runner.op.name, source=sorted(each.lines))
            if finding.key not in filed:
                filed.add(finding.key)
                yield each, finding


def _preference(whole: Case, example: Counterexample) -> tuple[bool, tuple[int, float, int, int]]:
    """Everyday input first. In a user's function, all within their ranges counts alike."""
    return not (isinstance(whole, Traced) or is_everyday(example.case)), example.preference


def whole_findings(
    runner: Runner, tally: Tally, address: Address
) -> list[tuple[Counterexample, Finding]]:
    """Each with its unshrunk case. Its check is its bug's id, so that no bug hides another."""
    waiting = tally.counterexamples() + tally.counterexamples(others=True)
    seen: collections.Counter[str] = collections.Counter()
    found: dict[tuple[str, Verdict, Kind], tuple[Counterexample, Finding]] = {}
    shrunk = 0
    while waiting and shrunk < _MOST_SHRUNK + len(found):
        # A graph that shares little with the culprits so far is the likeliest to show another.
        first = min(waiting, key=lambda each: sum(seen[step] for step in _steps(each.case.call)))
        waiting.remove(first)
        example, shrunk = shrink(runner, first), shrunk + 1
        seen.update(_steps(example.case.call))
        finding = _of_the_whole(runner, example, first.fault)
        address.cell({finding.check: finding.verdict}, [finding])
        finding.check = finding.bug
        if finding.key not in found or (finding.everyday and not found[finding.key][1].everyday):
            found[finding.key] = first, finding
    return list(found.values())


def _steps(call: Call) -> set[str]:
    return {f"{n.op}{[x for x in n.args if isinstance(x, float | int)]}" for n in calls_in(call)}


def _of_the_whole(runner: Runner, example: Counterexample, unshrunk: Fault) -> Finding:
    finding = explained(runner, example, unshrunk)
    nodes = [node for node in calls_in(example.case.call) if node.op != TOGETHER]
    finding.source = sorted({node.line for node in nodes if node.line})
    blame = finding.blame
    if not blame or blame.kernel or blame.family:
        return finding
    ops = sorted({function_of(node.op) for node in nodes})[:_MOST_NAMED_OPS]
    blame = structs.replace(blame, family="-".join(ops))
    eager = blame.layer is Layer.FRONTEND and not runner.worker.parties.runtime
    joined = eager and blame.party != HARNESS and len(nodes) > 1
    # A lazy library optimises only once its result is read.
    if joined and isinstance(example.outcome, Refusal) and example.outcome.stage == "call":
        finding.cause = "each op runs alone, but one refuses what another returns"
    elif joined or blame.layer is Layer.OPTIMISER:
        blame = structs.replace(blame, layer=Layer.OPTIMISER, family=f"optimiser-{blame.family}")
        finding.cause = finding.cause or "each op is right alone, so the fault lies in joining them"
    return structs.replace(finding, blame=blame)
