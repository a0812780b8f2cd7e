"""Blocks as HTML, for the report and for a page of someone else's."""

import html
from collections.abc import Iterable

from xpmatrix.report.document import Block, Code, Heading, Items, Line, Paragraph, Strong, Table
from xpmatrix.report.wording import one_line


def write_fragment(blocks: Iterable[Block], level: int = 3) -> str:
    return "".join(f"{_block(block, level)}\n" for block in blocks)


def _block(block: Block, level: int) -> str:
    match block:
        case Heading(text):
            return f"<h{level}>{write_line([text])}</h{level}>"
        case Paragraph(line):
            return f"<p>{write_line(line)}</p>"
        case Items(lines, numbered):
            tag = "ol" if numbered else "ul"
            return "\n".join(
                [f"<{tag}>", *(f"<li>{write_line(x)}</li>" for x in lines), f"</{tag}>"]
            )
        case Table(header, rows):
            head = "".join(f'<th scope="col">{write_line(cell)}</th>' for cell in header)
            body = ("".join(f"<td>{write_line(cell)}</td>" for cell in row) for row in rows)
            opening = f"<table>\n<thead><tr>{head}</tr></thead>\n<tbody>"
            return "\n".join([opening, *(f"<tr>{row}</tr>" for row in body), "</tbody>\n</table>"])


def write_line(line: Line) -> str:
    parts = []
    for span in line:
        text = html.escape(one_line(span if isinstance(span, str) else span.text))
        tag = {Code: "code", Strong: "strong"}.get(type(span))
        parts.append(f"<{tag}>{text}</{tag}>" if tag else text)
    return "".join(parts)
