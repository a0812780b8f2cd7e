"""Made-up results, as input for the reports."""

from xpmatrix.dtypes._standard import ALL
from xpmatrix.model.results import SCHEMA, Cell, Example, Finding, Results, Run
from xpmatrix.model.verdict import Kind, Verdict

BACKENDS = ("numpy", "ndonnx", "ndonnx-constant", "onert")
HOSTILE = (
    "=1+1 <script>window.hacked=1</script></script><!-- <img src=x onerror=window.hacked=1> a|b "
    "\\| `tick` ``two`` *em* _u_ **b** [l](http://x.invalid) ref_ |sub| :raw:`x` [1]_ &amp; "
    "{{7*7}} [red]r[/red] \x1b[2J\x00\x07\u202e ]]> \r\n.. include:: nowhere\n\n# head ::"
)


def finding(verdict="wrong", check="ordinary", kind=None, message="3 in place of 2", **more):
    verdict = Verdict(verdict)
    example = Example(text="f(float64([1.0]))", returned="float64([3.0])", right="float64([2.0])")
    more.setdefault("example", example if verdict.red else Example())
    kind = Kind(kind or ("value" if verdict.red else "refusal"))
    return Finding(check, verdict, kind, message, **more)


def cell(op="cos", dtype="float64", backend="lib", *findings, suite="math", **more):
    checks = {"ordinary": Verdict.PASS} | {found.check: found.verdict for found in findings}
    verdict = max(checks.values(), key=lambda v: (v.severity, v is not Verdict.PASS))
    more = {"since": "2021.12", "section": "elementwise", **more}
    return Cell(suite, op, dtype, backend, verdict, 5, 50, checks, list(findings), **more)


def results(*cells, version="1.0", **run):
    versions = {one.backend: {one.backend: version} for one in cells}
    run = {"seed": 7, "profile": "quick", "complete": True, "versions": versions, **run}
    return Results(SCHEMA, Run(**run), list(cells))


def hostile(text=HOSTILE):
    """Results with `text` in every place that a backend or a user fills."""
    example = Example(text=text, returned=text, right=text, variant=text)
    found = finding("wrong", text, message=text, example=example, cause=text, error=9, measure=text)
    refusal = finding("unsupported", message=text)
    return results(
        cell(text, text, text, found, notes=[text, f"ties round {text}"], section=text, route=text),
        cell(text, "none", text, refusal, suite=text, since=text),
        cell(text, "none", text, suite="upstream"),
        version=text,
        profile=text,
    )


def large(ops=230, backends=BACKENDS):
    """As many cells and findings as a run of every suite has."""
    sorts = ("wrong", "partial", "inexact", "crash")
    cells = []
    for number in range(ops):
        for position, dtype in enumerate(ALL):
            for order, backend in enumerate(backends):
                found = [
                    finding(sorts[(number + i) % 4], check, message=f"fault {'x' * (number % 9)}")
                    for i, check in enumerate(("special", "extreme", "empty", "scalar"))
                    if order and (number + position + order) % 2
                ]
                cells.append(cell(f"op_{number:03}", dtype, backend, *found))
    return results(*cells)
