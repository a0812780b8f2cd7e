"""Results that are hard on a report: full of markup, or large."""

from made_results import cell, finding, results
from xpmatrix.dtypes._standard import ALL
from xpmatrix.model.results import Example

BACKENDS = ("numpy", "ndonnx", "ndonnx-constant", "onert")
HOSTILE = (
    "=1+1 <script>window.hacked=1</script></script><!-- <img src=x onerror=window.hacked=1> a|b "
    "\\| `tick` ``two`` *em* _u_ **b** [l](http://x.invalid) ref_ |sub| :raw:`x` [1]_ &amp; "
    "{{7*7}} [red]r[/red] \x1b[2J\x00\x07\u202e ]]> \r\n.. include:: nowhere\n\n# head ::"
)


def hostile(text=HOSTILE):
    """Results with `text` in every place that a backend or a user fills."""
    example = Example(text=text, returned=text, right=text, variant=text)
    found = finding(text, message=text, example=example, cause=text, error=9, measure=text)
    refusal = finding(verdict="unsupported", message=text)
    return results(
        cell(
            found,
            op=text,
            dtype=text,
            backend=text,
            notes=[text, f"ties round {text}"],
            section=text,
            route=text,
        ),
        cell(refusal, op=text, dtype="none", backend=text, suite=text, since=text),
        cell(op=text, dtype="none", backend=text, suite="upstream"),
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
                    finding(check, sorts[(number + i) % 4], message=f"fault {'x' * (number % 9)}")
                    for i, check in enumerate(("special", "extreme", "empty", "scalar"))
                    if order and (number + position + order) % 2
                ]
                cells.append(cell(*found, op=f"op_{number:03}", dtype=dtype, backend=backend))
    return results(*cells)
