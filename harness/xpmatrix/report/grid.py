"""The matrix as lines of at most 80 characters."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from xpmatrix.model import Verdict
from xpmatrix.model.operators import function_of
from xpmatrix.model.results import Cell
from xpmatrix.report.dtype_names import dtype_order
from xpmatrix.report.lines import WIDTH, Paint, wrap
from xpmatrix.report.survey import Column, Survey
from xpmatrix.report.wording import MARKS, one_line, shorten

_Slot: TypeAlias = tuple[Column, str]

_NAME_WIDTH = 24
_ROWS_UNFOLDED = 40
_GUTTER = " | "


class _Verdicts(NamedTuple):
    lead: Verdict
    edge: Verdict | None = None
    """Where edge input fares worse."""

    def text(self, words: bool) -> str:
        if words:
            return self.lead + (f" (edge: {self.edge})" if self.edge else "")
        return MARKS[self.lead] + (MARKS[self.edge].lower() if self.edge else "")


def grid_lines(survey: Survey, paint: Paint) -> Iterator[str]:
    grids = [_Grid(survey, suite, paint) for suite in survey.ops]
    for grid in grids:
        yield from grid.lines()
    marked = any(grid.marked for grid in grids)
    legend = [f"{MARKS[verdict]}={verdict}" for verdict in survey.verdicts] * marked
    legend += ["a second, small letter=the verdict on edge input"] * any(g.edged for g in grids)
    legend += ["*=extension dtype"] * bool(survey.extensions)
    legend += ["(+n)=with n operators that fare alike"] * any(grid.shared for grid in grids)
    if legend:
        yield from [*wrap(", ".join(legend)), ""]


class _Grid:
    """Backends stand side by side where they fit, and otherwise one below the other."""

    def __init__(self, survey: Survey, suite: str, paint: Paint) -> None:
        self.survey, self.suite, self.paint = survey, suite, paint
        self.ops = survey.ops[suite]
        self.name_width = min(_NAME_WIDTH, max(len(one_line(n)) for n in (suite, *self.ops)))
        self.name_width += len(" (+3)") * (len(self.ops) > _ROWS_UNFOLDED)
        self.marked = False
        """Whether a verdict was shown by its mark, which then needs a legend."""
        self.edged = False
        """Likewise, whether a mark had that of edge input beside it."""
        self.shared = False
        """Likewise, whether operators were counted into the row of their function."""

    def lines(self) -> Iterator[str]:
        every = self.survey.columns_of(self.suite)
        columns = [column for column in every if column.is_available()]
        slots = [(column, dtype) for column in columns for dtype in self._dtypes(column, self.ops)]
        if len(self.ops) <= _ROWS_UNFOLDED and slots and self._fits(slots, words=False):
            absent = self._absent(columns)
            if labels := {op: op for op in self.ops if op not in absent}:
                yield from self._table(slots, labels)
            yield from self._folded(columns, f"unsupported on every dtype ({len(absent)})", absent)
            yield ""
            return
        for column in columns:
            yield from self._block(column)
            yield ""

    def _dtypes(self, column: Column, ops: Sequence[str]) -> list[str]:
        return sorted({d for op in ops for d in column.row(self.suite, op)}, key=dtype_order)

    def _absent(self, columns: list[Column]) -> list[str]:
        """The ops that are unsupported throughout, where a line says that in less room."""
        seen = {
            op: {cell.verdict for column in columns for cell in column.row(self.suite, op).values()}
            for op in self.ops
        }
        absent = [op for op, verdicts in seen.items() if verdicts == {Verdict.UNSUPPORTED}]
        return absent if len(absent) > 1 else []

    def _folded(self, columns: list[Column], what: str, names: list[str]) -> list[str]:
        where = f"{self.suite} on {', '.join(column.label for column in columns)}"
        return wrap(f"{where}, {what}: {' '.join(names)}") if names else []

    def _block(self, column: Column) -> Iterator[str]:
        absent = self._absent([column])
        rows = {op: column.row(self.suite, op) for op in self.ops if op not in absent}
        verdicts = {op: {d: self._of(c) for d, c in row.items()} for op, row in rows.items() if row}
        many = len(verdicts) + len(absent) > _ROWS_UNFOLDED
        remarks = self._fold(column, verdicts) if many else []
        labels = _with_operators(verdicts) if many else {op: op for op in verdicts}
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
        yield from remarks
        yield from self._folded([column], f"unsupported on every dtype ({len(absent)})", absent)

    def _fold(self, column: Column, verdicts: dict[str, dict[str, _Verdicts]]) -> list[str]:
        """Take out the rows and columns that a sentence says as well, and give the sentences."""
        lacking, passing = column.lacking(self.suite), []
        refused = _Verdicts(Verdict.UNSUPPORTED)
        # A column stays while any op has something else to say in it.
        lacking -= {d for row in verdicts.values() for d, own in row.items() if own != refused}
        for op, row in list(verdicts.items()):
            verdicts[op] = {dtype: row[dtype] for dtype in row if dtype not in lacking}
            if set(verdicts[op].values()) == {_Verdicts(Verdict.PASS)}:
                passing.append(op)
                del verdicts[op]
        folded = self.survey.dtype_list(lacking)
        lines = self._folded([column], "unsupported in every op", [folded] * bool(lacking))
        other = " other" * bool(lacking)
        return lines + self._folded(
            [column], f"pass on every{other} dtype ({len(passing)})", passing
        )

    def _of(self, cell: Cell) -> _Verdicts:
        lead = self.survey.lead(cell).verdict
        edge = (finding.verdict for finding in self.survey.exceptions(cell))
        worst = max(edge, key=lambda verdict: verdict.severity, default=Verdict.PASS)
        worst = Verdict.PARTIAL if worst is Verdict.UNSUPPORTED else worst
        return _Verdicts(lead, worst if worst.severity > lead.severity else None)

    def _verdict(self, slot: _Slot, op: str) -> _Verdicts | None:
        cell = slot[0].row(self.suite, op).get(slot[1])
        return self._of(cell) if cell else None

    def _layout(self, slots: list[_Slot], words: bool) -> dict[Column, dict[str, int]]:
        """The width of each dtype; the last one of a backend makes room for the backend's name."""
        layout: dict[Column, dict[str, int]] = {}
        for slot in slots:
            seen = filter(None, (self._verdict(slot, op) for op in self.ops if words))
            texts = [each.text(words) for each in seen]
            width = max(map(len, [self._heading(slot[1], words), "+w", *texts]))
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
        self.edged |= bool(verdict.edge) and not words
        text = verdict.text(words)
        return self.paint(text, verdict.lead) + " " * (width - len(text))

    def _line(self, name: str, parts: list[str]) -> Iterator[str]:
        name = one_line(name)
        if len(name) > self.name_width:
            yield shorten(name, WIDTH)
            name = ""
        yield _GUTTER.join([name.ljust(self.name_width), *parts]).rstrip()


def _span(widths: dict[str, int]) -> int:
    return sum(widths.values()) + len(widths) - 1


def _with_operators(verdicts: dict[str, dict[str, _Verdicts]]) -> dict[str, str]:
    """A label for each row to show: an operator that fares as its function shares that row."""
    others: dict[str, int] = {}
    for op, row in verdicts.items():
        function = function_of(op)
        if function in others and verdicts[function] == row:
            others[function] += 1
        else:
            others[op] = 0
    return {op: f"{op} (+{count})" if count else op for op, count in others.items()}
