"""A Sphinx extension: the directive ``xpmatrix`` builds support tables from results files.

List ``"xpmatrix.sphinx"`` under ``extensions`` in ``conf.py``, then write::

    .. xpmatrix:: results.json
       :view: support
       :suite: linalg
"""

import itertools
import shlex
from pathlib import Path
from typing import Any, ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective
from sphinx.util.typing import ExtensionMetadata

import xpmatrix
from xpmatrix.errors import UsageError
from xpmatrix.gate.reasons import add_reasons
from xpmatrix.report.document import (
    Block,
    Code,
    Heading,
    Items,
    Line,
    Link,
    Paragraph,
    Strong,
    Table,
)
from xpmatrix.report.narrow import narrow, scope_of, with_verdicts
from xpmatrix.report.page import page
from xpmatrix.report.survey import Survey
from xpmatrix.report.wording import one_line
from xpmatrix.selection import PARTS, comma_list
from xpmatrix.store.baseline import baseline_path, read_baseline
from xpmatrix.store.results import RESULTS_NAME, read_results

__all__ = ["setup"]


def setup(app: Sphinx) -> ExtensionMetadata:
    app.add_directive("xpmatrix", _SupportTables)
    return {"version": xpmatrix.__version__, "parallel_read_safe": True}


class _SupportTables(SphinxDirective):
    """Builds nodes, not markup: no text can be misread, and it works in MyST pages as well."""

    required_arguments = 1
    final_argument_whitespace = True
    option_spec: ClassVar[dict[str, Any]] = dict.fromkeys(
        (*PARTS, "verdict", "scope", "ignore-check", "view", "baseline"),
        directives.unchanged_required,
    )

    def run(self) -> list[nodes.Node]:
        paths = self._paths(self.arguments[0])
        baselines = self._paths(self.options.get("baseline", ""))
        for path in paths:
            self.env.note_dependency(path / RESULTS_NAME if path.is_dir() else path)
        options = {name: [value] for name, value in self.options.items()}
        ignored, verdicts = options.get("ignore-check", ()), options.get("verdict", ())
        try:
            results = [read_results(path) for path in paths]
            scope = scope_of(self.options.get("scope"), ignored, results, verdicts)
            results = with_verdicts(narrow(results, options, scope), scope, whole_rows=True)
            for named, one in itertools.product(baselines, results):
                path = baseline_path(str(named), one.run.profile)
                self.env.note_dependency(path)
                add_reasons(one, read_baseline(path))
            blocks = page(Survey(results, scope), comma_list(options.get("view", ())))
        except UsageError as error:
            raise self.error(str(error)) from error
        # Smart quotes would turn the -- of a message into a dash.
        marks: Any = {"classes": ["xpmatrix"], "support_smartquotes": False}
        return [nodes.container("", *map(_node, blocks), **marks)]

    def _paths(self, names: str) -> list[Path]:
        try:
            return [Path(self.env.relfn2path(name)[1]) for name in shlex.split(names)]
        except ValueError as error:
            raise self.error(f"cannot read the file names: {error}") from error


def _node(block: Block) -> nodes.Element:
    match block:
        case Heading(text, anchor):
            return nodes.rubric("", one_line(text), ids=[anchor] if anchor else [])
        case Paragraph(line):
            return _paragraph(line)
        case Items():
            items = [
                nodes.list_item("", _paragraph(line), ids=[anchor] if anchor else [])
                for _, anchor, line in block.marked()
            ]
            if block.anchor:
                return nodes.enumerated_list("", *items, enumtype="arabic", prefix="", suffix=".")
            return nodes.bullet_list("", *items, bullet="-")
        case Table(header, rows):
            head, *body = (
                nodes.row("", *(nodes.entry("", _paragraph(cell)) for cell in row))
                for row in (header, *rows)
            )
            widths = [nodes.colspec(colwidth=24) for _ in header]
            parts = [*widths, nodes.thead("", head), nodes.tbody("", *body)]
            group = nodes.tgroup("", *parts, cols=len(header))
            return nodes.table("", group, classes=["colwidths-auto"])


def _paragraph(line: Line) -> nodes.Element:
    paragraph = nodes.paragraph()
    for span in line:
        match span:
            case Code(text):
                paragraph += nodes.literal("", one_line(text))
            case Link(text, anchor):
                paragraph += nodes.reference("", one_line(text), refid=anchor)
            case Strong(text):
                paragraph += nodes.strong("", one_line(text))
            case _:
                paragraph += nodes.Text(one_line(span))
    return paragraph
