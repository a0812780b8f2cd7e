"""Small results, for the tests of what reads them."""

from xpmatrix.model.results import Cell, Example, Finding, Results, Run
from xpmatrix.model.verdict import Kind, Verdict, combine


def finding(check="ordinary", verdict="wrong", kind="value", message="2 for 1", **more):
    return Finding(
        check, Verdict(verdict), Kind(kind), message, more.pop("example", Example()), **more
    )


def cell(*findings, op="cos", dtype="float32", backend="numpy", verdict=None):
    checks = {"empty": Verdict.PASS} | {found.check: found.verdict for found in findings}
    overall = Verdict(verdict) if verdict else combine(checks.values())
    return Cell("math", op, dtype, backend, overall, 3, 10, checks, list(findings))


def unsupported(verdict="unsupported", **where):
    return cell(finding(verdict=verdict, kind="refusal"), verdict=verdict, **where)


def results(*cells, **run):
    facts = {
        "seed": 0,
        "profile": "quick",
        "complete": True,
        "versions": {"numpy": {"numpy": "2.0"}},
    }
    return Results(1, Run(**facts | run), list(cells))
