"""Made-up results, for the tests of what reads them."""

from xpmatrix.model.results import SCHEMA, Cell, Example, Finding, Results, Run
from xpmatrix.model.verdict import Kind, Verdict, combine

EXAMPLE = Example(text="f(float64([1.0]))", returned="float64([3.0])", right="float64([2.0])")


def finding(check="ordinary", verdict="wrong", kind=None, message="2 for 1", **more):
    red = Verdict(verdict).red
    more.setdefault("example", EXAMPLE if red else Example())
    kind = kind or ("value" if red else "refusal")
    return Finding(check, Verdict(verdict), Kind(kind), message, **more)


def cell(*findings, suite="math", op="cos", dtype="float64", backend="lib", verdict=None, **more):
    checks = {"ordinary": Verdict.PASS} | {found.check: found.verdict for found in findings}
    overall = Verdict(verdict) if verdict else combine(checks.values())
    more.setdefault("since", "2021.12")
    return Cell(suite, op, dtype, backend, overall, 5, 50, checks, list(findings), **more)


def results(*cells, version="1.0", **run):
    versions = {one.backend: {one.backend: version} for one in cells}
    run = {"seed": 7, "profile": "quick", "complete": True, "versions": versions, **run}
    return Results(SCHEMA, Run(**run), list(cells))
