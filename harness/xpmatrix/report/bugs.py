"""The bugs by party, the worst first; then, in brief, the gaps and the harness's own limits."""

from collections.abc import Iterable, Iterator

from xpmatrix.model import Layer
from xpmatrix.model.outcome import HARNESS, UNKNOWN
from xpmatrix.report.cause_text import (
    case_of,
    errors_of,
    quote,
    reach_of,
    reason_quotes,
    symptom_of,
    with_reasons,
)
from xpmatrix.report.causes import Group, group_findings, grouped, is_omitted
from xpmatrix.report.document import (
    Block,
    Code,
    Heading,
    Items,
    Line,
    Paragraph,
    Strong,
    Table,
    code_list,
)
from xpmatrix.report.survey import Survey
from xpmatrix.report.wording import cause_of, counted, gist, sentence
from xpmatrix.selection import UNITS

_MOST_NAMES = 8
_MOST_GAPS = 5
"""For each party."""
_MOST_GAP_OPS = 3
_ORDER = (
    "A bug is one root cause of wrong or inexact answers, crashes or hangs. Those that everyday "
    "input shows come first, then those that need edge input (empty, of high rank, non-finite, "
    "extreme or invalid), and last the signs of zeros."
)
_SCRIPTS: Line = (
    Code("xpmatrix repro RESULTS BUG --bare"),
    " prints a script for the party at fault alone, given the results file and a bug's id or "
    "a cell's address. Without ",
    Code("--bare"),
    ", the script makes the whole call.",
)


def bugs(survey: Survey) -> Iterator[Block]:
    groups = group_findings(survey)
    faults, gaps = _faults(groups), _gaps(groups)
    limits = gaps.pop(HARNESS, [])
    yield from summary(survey, groups)
    if faults:
        yield Paragraph([_ORDER])
        yield Paragraph(_SCRIPTS)
    for party, own in faults.items():
        yield Heading("Bugs of an unknown party" if party == UNKNOWN else f"Bugs of {party}")
        for group in own:
            yield Paragraph(_title(group))
            yield Items(list(_facts(group, survey)))
    if gaps:
        yield Heading("Gaps")
        yield Paragraph(["A gap is one reason for which valid calls are refused. It is not red."])
        yield from _widest(gaps, survey)
    if limits:
        yield Heading("Limits of xpmatrix")
        yield Paragraph(["Here the harness's own route falls short, so no library is charged."])
        yield from _widest({HARNESS: limits}, survey)


def _faults(groups: list[Group]) -> dict[str, list[Group]]:
    return _by_party(group for group in groups if group.verdict.red)


def _gaps(groups: list[Group]) -> dict[str, list[Group]]:
    refusals = (g for g in groups if g.is_gap)
    kept = ([each for each in group.members if not is_omitted(each.cell)] for group in refusals)
    return _by_party(grouped(each for members in kept for each in members))


def _by_party(groups: Iterable[Group]) -> dict[str, list[Group]]:
    """The party with the worst comes first, and the unknown one last."""
    parties: dict[str, list[Group]] = {}
    for group in groups:
        parties.setdefault(group.party, []).append(group)
    return dict(sorted(parties.items(), key=lambda item: item[0] == UNKNOWN))


def summary(survey: Survey, groups: list[Group]) -> Iterator[Block]:
    faults, gaps = _faults(groups), _gaps(groups)
    yield Heading("Summary of bugs")
    cells = survey.cells
    judged, found = sum(cell.verdict.judged for cell in cells), sum(map(len, faults.values()))
    labels = [column.label for column in survey.columns]
    line = [f"{counted(judged, 'judged cell')} of ", *code_list(labels)]
    line += [f" show{'s' * (judged == 1)} {counted(found, 'bug') if found else 'no bug'}."]
    if judged < len(cells):
        line += [f" {counted(len(cells) - judged, 'more cell')} could not be judged."]
    if UNITS in survey.ops:
        line += [" Bugs of brainunit that show only on other backends are not counted."]
    yield Paragraph(line)
    rows: list[list[Line]] = []
    for party in sorted(faults | gaps, key=lambda party: party == UNKNOWN):
        own = faults.get(party, [])
        recorded = not own or any(group.everyday is not None for group in own)
        everyday = sum(bool(group.everyday) for group in own) if recorded else "not recorded"
        counts = len(own), everyday, len(gaps.get(party, ()))
        worst: Line = [Code(own[0].id)] if own else []
        rows.append([[Code(party)], *([str(count)] for count in counts), worst])
    if rows:
        yield Table([["party"], ["bugs"], ["on everyday input"], ["gaps"], ["worst bug"]], rows)


def _title(group: Group) -> Line:
    """The baseline's reason, or else the cause, says best what the bug is."""
    cause = cause_of(group.representative.finding)
    said = with_reasons([], group.baseline_reasons) or [sentence(cause)] * bool(cause)
    return [Strong(group.id), ": " * bool(said), *said]


def _facts(group: Group, survey: Survey) -> Iterator[Line]:
    shown = group.representative
    finding = shown.finding
    symptom = symptom_of(group).capitalize() + reach_of(group)
    yield [f"{symptom}, as in ", Code(shown.cell.address), ": ", *case_of(finding), "."]
    if errors := errors_of(group):
        yield [*errors, "."]
    if finding.warnings:
        yield ["Warning: ", quote(finding.warnings[0])]
    dtypes = survey.dtype_list(group.dtypes)
    yield [
        *_layer(group),
        *(f"Seen in {counted(group.cell_count, 'cell')} of ", *code_list(group.labels)),
        *(f", suite {group.suite}: " if group.suite else ": ", *code_list(group.ops, _MOST_NAMES)),
        f" on {dtypes}." if dtypes else ".",
    ]
    if group.baseline_reasons and finding.explained:
        yield [f"Cause: {sentence(cause_of(finding))}"]


def _layer(group: Group) -> Line:
    blame = group.representative.finding.blame
    if blame is None or blame.layer is Layer.UNKNOWN:
        return []
    kernels = code_list(group.kernels, _MOST_NAMES)
    if kernels and blame.layer is Layer.KERNEL:
        return [f"In the kernel{'s' * (len(group.kernels) > 1)} ", *kernels, ". "]
    return [f"In the {blame.layer}", *([", at ", *kernels] if kernels else []), ". "]


def _widest(parties: dict[str, list[Group]], survey: Survey) -> Iterator[Block]:
    shown = [
        (party, group)
        for party, own in parties.items()
        for group in sorted(own, key=lambda group: -group.cell_count)[:_MOST_GAPS]
    ]
    explained = any(group.baseline_reasons for _, group in shown)
    rows: list[list[Line]] = [
        [
            [Code(party)],
            [str(group.cell_count)],
            code_list(group.ops, _MOST_GAP_OPS),
            [survey.dtype_list(group.dtypes)],
            [quote(gist(group.representative.finding))],
            *[reason_quotes(group.baseline_reasons)] * explained,
        ]
        for party, group in shown
    ]
    header = ["party", "cells", "ops", "dtypes", "reason, for the first op"]
    yield Table([[name] for name in header + ["explanation"] * explained], rows)
    if rest := sum(map(len, parties.values())) - len(rows):
        words = f"These are each party's widest. The HTML report has {rest} more."
        yield Paragraph([words])
