"""Blocks as HTML, for the report and for a page of someone else's."""

import html
from collections.abc import Iterable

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
from xpmatrix.report.wording import one_line


def write_fragment(blocks: Iterable[Block], level: int = 3) -> str:
    return "".join(f"{_block(block, level)}\n" for block in blocks)


def _block(block: Block, level: int) -> str:
    match block:
        case Heading(text, anchor, depth):
            return f"<h{level + depth}{_id(anchor)}>{write_line([text])}</h{level + depth}>"
        case Paragraph(line):
            return f"<p>{write_line(line)}</p>"
        case Items():
            tag = "ol" if block.anchor else "ul"
            items = (f"<li{_id(at)}>{write_line(line)}</li>" for _, at, line in block.marked())
            return "\n".join([f"<{tag}>", *items, f"</{tag}>"])
        case Table(header, rows):
            head = "".join(f'<th scope="col">{write_line(cell)}</th>' for cell in header)
            body = ("".join(f"<td>{write_line(cell)}</td>" for cell in row) for row in rows)
            opening = f"<table>\n<thead><tr>{head}</tr></thead>\n<tbody>"
            return "\n".join([opening, *(f"<tr>{row}</tr>" for row in body), "</tbody>\n</table>"])


def _id(anchor: str) -> str:
    return anchor and f' id="{anchor}"'


def write_line(line: Line) -> str:
    parts = []
    for span in line:
        text = html.escape(one_line(span if isinstance(span, str) else span.text))
        tag = {Code: "code", Strong: "strong"}.get(type(span))
        text = f'<a href="#{span.anchor}">{text}</a>' if isinstance(span, Link) else text
        parts.append(f"<{tag}>{text}</{tag}>" if tag else text)
    return "".join(parts)
