"""Private. Tables and pages, made from results and nothing else."""

from collections.abc import Sequence

from xpmatrix.errors import unknown_name
from xpmatrix.model.results import Results
from xpmatrix.report.markdown import write_markdown
from xpmatrix.report.page import page
from xpmatrix.report.survey import Survey


def render(
    results: Sequence[Results], format: str, *, views: Sequence[str] = (), fragment: bool = False
) -> str:
    if format != "markdown":
        raise unknown_name("format", format, ["markdown"])
    return write_markdown(page(Survey(results), views), fragment=fragment)
