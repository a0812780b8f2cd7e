"""What a reader must know to trust a table: versions, seed, profile, budgets, and gaps in a run."""

from collections.abc import Iterator

from xpmatrix.model.results import Budget, Cell, Run
from xpmatrix.report.document import Block, Code, Heading, Items, Line, Paragraph, Strong, Table
from xpmatrix.report.dtype_names import fold_dtypes
from xpmatrix.report.survey import Column, Survey
from xpmatrix.report.wording import counted
from xpmatrix.selection import UNITS

POLICY = (
    "The standard asks for correct rounding of basic arithmetic and sets no other numeric limit. "
    "Every other error budget is the policy of xpmatrix, not a requirement of the standard."
)
_MOST_OPS = 24


def warnings(survey: Survey) -> list[Line]:
    lines: dict[str, Line] = {}
    for run in survey.runs:
        if not run.complete:
            lines[""] = [Strong("Incomplete run:"), " it was cut short, and cells are missing."]
        if run.only_failed:
            lines["failed"] = [
                Strong("Part of a run:"),
                " it holds only the cells that had failed.",
            ]
        if run.shards and len(run.shards) < run.shard_count:
            held = f" it holds shard {', '.join(map(str, run.shards))} of {run.shard_count}."
            lines[held] = [Strong("Part of a run:"), held]
    if verdicts := " or ".join(survey.scope.verdicts):
        lines["verdicts"] = [Strong("Left out:"), f" the ops with no cell that is {verdicts}."]
    if survey.scope.narrows:
        lines["scope"] = [Strong("Left out:"), f" the findings of {survey.scope.left_out()}."]
    return list(lines.values())


def stand_in(survey: Survey) -> list[Line]:
    """It concerns only the suite `units`, so it is no warning."""
    said = "Units are judged on saiunit, which brainunit re-exports; brainunit itself needs jax."
    return [[said]] if any(map(_judges_saiunit, survey.columns)) else []


def _judges_saiunit(column: Column) -> bool:
    alone = "saiunit" in column.versions and "jax" not in column.versions
    return alone and any(cell.suite == UNITS for _, cells in column.parts for cell in cells)


def changed_budgets(survey: Survey) -> list[Line]:
    lines = {repr(b): _budget_line(b) for run in survey.runs for b in run.budgets}
    return list(lines.values())


def _budget_line(budget: Budget) -> Line:
    scope = Code(f"{budget.op}/{budget.dtype}/{budget.backend}")
    return [Strong("Changed budget"), " for ", scope, f": {budget.limit:g}. {budget.reason}"]


def versions_of(column: Column) -> str:
    """With its base and its options, if it has any."""
    versions = [f"{name} {version}" for name, version in sorted(column.versions.items())]
    set_up = [f"base {column.base}"] if column.base != column.backend else []
    set_up += [f"{key}={value}" for key, value in sorted(column.options.items())]
    return "; ".join(", ".join(part) for part in (versions, set_up) if part)


def settings_of(run: Run) -> str:
    cases = "" if run.cases is None else f", {run.cases} random cases"
    harness = f", xpmatrix {run.xpmatrix}" if run.xpmatrix else ""
    search = f", Hypothesis {run.hypothesis}" if run.hypothesis else ""
    skipped = f"; skipped {', '.join(run.skipped_dtypes)}" if run.skipped_dtypes else ""
    return f"profile {run.profile}, seed {run.seed}{cases}{harness}{search}{skipped}"


def _extents(column: Column) -> str:
    """What each setting covered, lest a narrow run lend its profile to the whole column."""
    by_settings: dict[str, dict[str, Cell]] = {}
    for run, cells in column.parts:
        by_settings.setdefault(settings_of(run), {}).update({c.address: c for c in cells})
    if len(by_settings) == 1:
        return next(iter(by_settings))
    parts = []
    for settings, own in by_settings.items():
        ops = sorted({cell.op for cell in own.values()})
        named = ", ".join(ops) if len(ops) <= _MOST_OPS else counted(len(ops), "op")
        dtypes = ", ".join(fold_dtypes({cell.dtype for cell in own.values()}))
        parts.append(f"{settings} ({counted(len(own), 'cell')}: {named} on {dtypes})")
    return "; ".join(parts)


def provenance(survey: Survey) -> Iterator[Block]:
    yield Heading("How this was measured")
    rows: list[list[Line]] = []
    for column in survey.columns:
        standards = {run.api_versions.get(column.backend, "") for run in column.runs} - {""}
        settings = "; ".join(dict.fromkeys(map(settings_of, column.runs)))
        settings = _extents(column) if survey.pooled else settings
        standard = ", ".join(sorted(standards))
        rows.append([[Code(column.label)], [versions_of(column)], [standard], [settings]])
    if rows:
        yield Table([["backend"], ["versions"], ["judged by standard"], ["run"]], rows)
    yield Paragraph([POLICY])
    if budgets := changed_budgets(survey):
        yield Items(budgets)
