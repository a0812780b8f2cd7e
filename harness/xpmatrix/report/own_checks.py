"""Checks of brainunit as a whole, which a page about its functions leaves to other formats."""

from xpmatrix.model import Verdict
from xpmatrix.report.document import Block, Code, Heading, Line, Paragraph, joined
from xpmatrix.report.spellings import CHECKS
from xpmatrix.report.survey import Survey
from xpmatrix.selection import UNITS


def set_aside(survey: Survey) -> tuple[Survey, list[Block]]:
    """The rest, and a line on those that fail. Alone, or among other suites, they stay."""
    if list(survey.ops) != [UNITS] or len({op in CHECKS for op in survey.ops[UNITS]}) == 1:
        return survey, []
    failing: dict[str, dict[str, None]] = {}
    for column in survey.columns:
        for cell in column.cells():
            if cell.op in CHECKS and (cell.verdict.red or cell.verdict is Verdict.ERROR):
                failing.setdefault(cell.op, {})[survey.short_label(column)] = None
    names: list[Line] = [[f'"{CHECKS[op]}" on {", ".join(on)}'] for op, on in failing.items()]
    line = ["These checks of the library as a whole fail: ", *joined(names, "; "), ". "]
    line += [Code("xpmatrix show"), " and the HTML report have them in full."]
    return survey.without(CHECKS), [Heading("Other faults"), Paragraph(line)] if failing else []
