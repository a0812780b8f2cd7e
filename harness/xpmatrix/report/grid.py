"""The matrix as lines of at most 80 characters."""

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

from xpmatrix.model import Verdict
from xpmatrix.model.operators import function_of
from xpmatrix.report.dtype_names import dtype_order, fold_dtypes
from xpmatrix.report.survey import Column, Survey
from xpmatrix.report.wording import MARKS, one_line, shorten

WIDTH = 80
Paint: TypeAlias = Callable[[str, Verdict], str]
_Slot: TypeAlias = tuple[Column, str]

_NAME_WIDTH = 20
_ROWS_UNFOLDED = 40
_GUTTER = " | "


def wrap(text: str, first: str = "", rest: str = "  ", *, whole_words: bool = False) -> list[str]:
    return textwrap.wrap(
        one_line(text),
        WIDTH,
        initial_indent=first,
        subsequent_indent=rest,
        break_on_hyphens=False,
        break_long_words=not whole_words,
    )


class Grid:
    """Backends stand side by side where they fit, and otherwise one below the other."""

    def __init__(self, survey: Survey, suite: str, paint: Paint) -> None:
        self.survey, self.suite, self.paint = survey, suite, paint
        self.ops = survey.ops[suite]
        self.name_width = min(_NAME_WIDTH, max(len(one_line(n)) for n in (suite, *self.ops)))
        self.name_width += len(" (+3)") * (len(self.ops) > _ROWS_UNFOLDED)
        self.marked = False
        """Whether a verdict was shown by its mark, which then needs a legend."""
        self.shared = False
        """Likewise, whether operators were counted into the row of their function."""

    def lines(self) -> Iterator[str]:
        every = self.survey.columns_of(self.suite)
        columns = [column for column in every if set(column.totals()) != {Verdict.UNAVAILABLE}]
        slots = [(column, dtype) for column in columns for dtype in self._dtypes(column, self.ops)]
        if len(self.ops) <= _ROWS_UNFOLDED and slots and self._fits(slots, words=False):
            yield from self._table(slots, {op: op for op in self.ops})
            yield ""
            return
        for column in columns:
            yield from self._block(column)
            yield ""

    def _dtypes(self, column: Column, ops: Sequence[str]) -> list[str]:
        return sorted({d for op in ops for d in column.row(self.suite, op)}, key=dtype_order)

    def _block(self, column: Column) -> Iterator[str]:
        rows = {op: row for op in self.ops if (row := column.row(self.suite, op))}
        verdicts = {op: {d: cell.verdict for d, cell in row.items()} for op, row in rows.items()}
        remarks = self._fold(column, verdicts) if len(rows) > _ROWS_UNFOLDED else []
        labels = _with_operators(verdicts) if remarks else {op: op for op in verdicts}
        self.shared |= len(labels) < len(verdicts)
        dtypes = sorted({dtype for row in verdicts.values() for dtype in row}, key=dtype_order)
        slots: list[_Slot] = []
        for dtype in dtypes:
            if slots and not self._fits([*slots, (column, dtype)], words=False):
                yield from self._table(slots, labels)
                slots = []
            slots.append((column, dtype))
        if slots:
            yield from self._table(slots, labels)
        else:
            yield from wrap(f"{self.suite} on {column.label}")
        for remark in remarks:
            yield from wrap(remark)

    def _fold(self, column: Column, verdicts: dict[str, dict[str, Verdict]]) -> list[str]:
        """Take out the rows and columns that a sentence says as well, and give the sentences."""
        lacking = column.lacking(self.suite)
        uniform: dict[Verdict, list[str]] = {Verdict.PASS: [], Verdict.UNSUPPORTED: []}
        for op, row in list(verdicts.items()):
            verdicts[op] = {dtype: row[dtype] for dtype in row if dtype not in lacking}
            first, *others = set(verdicts[op].values()) or {Verdict.UNSUPPORTED}
            if not others and first in uniform:
                uniform[first].append(op)
                del verdicts[op]
        remarks = []
        if lacking:
            folded = fold_dtypes(lacking, self.survey.extensions)
            remarks.append(f"unsupported in every op: {', '.join(folded)}")
        for verdict, ops in uniform.items():
            if ops:
                other = " other" if lacking and verdict is Verdict.PASS else ""
                remarks.append(f"{verdict} on every{other} dtype ({len(ops)}): {' '.join(ops)}")
        return remarks

    def _verdict(self, slot: _Slot, op: str) -> Verdict | None:
        cell = slot[0].row(self.suite, op).get(slot[1])
        return cell.verdict if cell else None

    def _layout(self, slots: list[_Slot], words: bool) -> dict[Column, dict[str, int]]:
        """The width of each dtype; the last one of a backend makes room for the backend's name."""
        layout: dict[Column, dict[str, int]] = {}
        for slot in slots:
            texts = [self._verdict(slot, op) or "" for op in self.ops] if words else []
            width = max(map(len, [self._heading(slot[1], words), *texts]))
            layout.setdefault(slot[0], {})[slot[1]] = width
        for column, widths in layout.items():
            label = min(len(one_line(column.label)), self._room)
            widths[next(reversed(widths))] += max(0, label - _span(widths))
        return layout

    @property
    def _room(self) -> int:
        return WIDTH - self.name_width - len(_GUTTER)

    def _heading(self, dtype: str, words: bool) -> str:
        short = re.sub(r"^(i|u|f|c)(?:nt|int|loat|omplex)(?=\d)", r"\1", dtype)
        mark = "*" if dtype in self.survey.extensions else ""
        return shorten(one_line(dtype if words else short), 24) + mark

    def _fits(self, slots: list[_Slot], words: bool) -> bool:
        spans = [len(_GUTTER) + _span(widths) for widths in self._layout(slots, words).values()]
        return self.name_width + sum(spans) <= WIDTH

    def _table(self, slots: list[_Slot], labels: dict[str, str]) -> Iterator[str]:
        words = self._fits(slots, words=True)
        self.marked |= not words
        layout = self._layout(slots, words)
        names = [shorten(one_line(c.label), self._room).ljust(_span(w)) for c, w in layout.items()]
        yield from self._line(self.suite, names)
        headings = [
            " ".join(self._heading(dtype, words).ljust(width) for dtype, width in widths.items())
            for widths in layout.values()
        ]
        yield from self._line("", headings)
        for op, label in labels.items():
            if any(self._verdict(slot, op) for slot in slots):
                parts = [
                    " ".join(self._entry((column, d), op, words, w) for d, w in widths.items())
                    for column, widths in layout.items()
                ]
                yield from self._line(label, parts)

    def _entry(self, slot: _Slot, op: str, words: bool, width: int) -> str:
        if (verdict := self._verdict(slot, op)) is None:
            return " " * width
        text = verdict.value if words else MARKS[verdict]
        return self.paint(text, verdict) + " " * (width - len(text))

    def _line(self, name: str, parts: list[str]) -> Iterator[str]:
        name = one_line(name)
        if len(name) > self.name_width:
            *above, name = textwrap.wrap(name, self.name_width, break_on_hyphens=False) or [""]
            yield from above
        yield _GUTTER.join([name.ljust(self.name_width), *parts]).rstrip()


def _span(widths: dict[str, int]) -> int:
    return sum(widths.values()) + len(widths) - 1


def _with_operators(verdicts: dict[str, dict[str, Verdict]]) -> dict[str, str]:
    """A label for each row to show: an operator that fares as its function shares that row."""
    others: dict[str, int] = {}
    for op, row in verdicts.items():
        function = function_of(op)
        if function in others and verdicts[function] == row:
            others[function] += 1
        else:
            others[op] = 0
    return {op: f"{op} (+{count})" if count else op for op, count in others.items()}
