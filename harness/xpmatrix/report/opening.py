"""The title and the introduction of a support page that stands by itself."""

from collections.abc import Sequence

from xpmatrix.report.document import Block, Code, Line, Paragraph
from xpmatrix.report.sections import suite_title
from xpmatrix.report.survey import Column, Survey
from xpmatrix.report.wording import TITLE
from xpmatrix.selection import UNITS

_MOST_NAMES = 3
_TRIED = "Each entry comes from real calls, whose {} xpmatrix compared with independent references."
_READING = (
    "A number in brackets links to a note with the cause, and the simplest failing call that was "
    "found. Where that has a keyword, calls without it may well be right."
)
_ADAPTED = (
    " brainunit itself cannot use {}. That column shows what works through xpmatrix's adapter, "
    "which builds the models and poses as cupy."
)
_QUICK = " The run was a quick one; a longer one may find more faults."


def title_of(survey: Survey) -> str:
    """A page of several suites has no one subject."""
    if len(survey.ops) != 1:
        return TITLE
    (suite,) = survey.ops
    subject = "brainunit's functions" if suite == UNITS else suite_title(suite)
    labels = [survey.short_label(column) for column in survey.columns]
    if len(labels) > _MOST_NAMES:
        return f"{subject} on each backend"
    return f"{subject} on {_and(labels)}"


def introduction(survey: Survey) -> list[Block]:
    if len(survey.ops) != 1:
        return []
    backends = _and([_release(survey, column) for column in survey.columns])
    if UNITS in survey.ops:
        versions = {
            c.versions.get("brainunit") or c.versions.get("saiunit") for c in survey.columns
        }
        library = f"brainunit {_and(sorted(filter(None, versions)))}".strip()
        about: Line = [
            f"This page tells which functions of {library} work on the arrays of {backends}. A "
            "plain name is in ",
            Code("brainunit.math"),
            ", and the calls in the notes follow ",
            Code("import brainunit as u"),
            f". {_TRIED.format('values and units')}",
            *(_ADAPTED.format(survey.short_label(c)) for c in survey.columns if _is_adapted(c)),
        ]
    else:
        compared = _TRIED.format("values, shapes and dtypes")
        about = [f"This page tells what works on {backends}, and what to avoid. {compared}"]
    quick = _QUICK * any(run.profile == "quick" for run in survey.runs)
    return [Paragraph(about), Paragraph([_READING + quick])]


def _is_adapted(column: Column) -> bool:
    """Only the harness's own lowerings have a route."""
    return any(cell.route for cell in column.cells())


def _release(survey: Survey, column: Column) -> str:
    label = survey.short_label(column)
    library = label.partition(".")[0]
    text = f"{library} {column.versions[library]}" if library in column.versions else label
    beneath = sorted(column.runtimes & column.versions.keys() - {library})
    return text + "".join(f" (with {name} {column.versions[name]})" for name in beneath)


def _and(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
