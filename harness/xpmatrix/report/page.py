"""The views that make up a page of documentation."""

from collections.abc import Callable, Iterable, Sequence

from xpmatrix.errors import unknown_name
from xpmatrix.report.coverage import coverage
from xpmatrix.report.disagreement import disagreement
from xpmatrix.report.document import Block, Paragraph
from xpmatrix.report.lawful import lawful
from xpmatrix.report.provenance import provenance, warnings
from xpmatrix.report.support import support, totals
from xpmatrix.report.survey import Survey

VIEWS: dict[str, Callable[[Survey], Iterable[Block]]] = {
    "totals": totals,
    "support": support,
    "lawful": lawful,
    "coverage": coverage,
    "upstream": disagreement,
}


def page(survey: Survey, views: Sequence[str] = ()) -> list[Block]:
    """The chosen views, or all. No choice leaves out the warnings or the provenance."""
    for view in views:
        if view.casefold() not in VIEWS:
            raise unknown_name("view", view, VIEWS)
    chosen = dict.fromkeys(view.casefold() for view in views or VIEWS)
    body = [block for view in chosen for block in VIEWS[view](survey)] if survey.columns else []
    body = body or [Paragraph(["These results hold nothing to show here."])]
    return [*map(Paragraph, warnings(survey)), *body, *provenance(survey)]
