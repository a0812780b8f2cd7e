"""xpmatrix gate"""

import argparse
import functools
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from xpmatrix.cli import gate_summary
from xpmatrix.cli.console import complain, say
from xpmatrix.cli.selection import add_scope
from xpmatrix.cli.status import DONE, FAILED, UNSOUND, is_sound, warn_if_unsound
from xpmatrix.errors import UsageError
from xpmatrix.gate.changes import Change
from xpmatrix.gate.compare import Gate, unrepeated_deaths
from xpmatrix.gate.reasons import add_reasons
from xpmatrix.gate.setup import require_backend, require_profile
from xpmatrix.gate.update import updated
from xpmatrix.model import Verdict
from xpmatrix.model.baseline import Baseline
from xpmatrix.model.results import Results, Run
from xpmatrix.model.scope import Scope
from xpmatrix.report.narrow import scope_of
from xpmatrix.store.baseline import baseline_path, read_baseline, write_baseline
from xpmatrix.store.results import read_results
from xpmatrix.store.settings import read_settings


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("results", type=Path, metavar="RESULTS")
    add("--baseline", metavar="FILE", help="required unless [tool.xpmatrix] names one")
    add("--update", action="store_true", help="write the baseline, creating it if need be")
    add("--strict", action="store_true", help="fail also where the baseline is out of date")
    add_scope(parser)


def execute(args: argparse.Namespace) -> int:
    named = args.baseline or read_settings(Path.cwd()).get("baseline")
    if not named:
        raise UsageError("gate needs --baseline FILE")
    results = read_results(args.results)
    scope = scope_of(args.scope, args.ignore_check, [results])
    if args.update and scope.narrows:
        raise UsageError(
            "a baseline holds every finding; update it without --scope and --ignore-check"
        )
    path = baseline_path(named, results.run.profile)
    baseline = None if args.update and not path.exists() else read_baseline(path)
    if baseline:
        require_profile(path, baseline, results.run.profile)
    if not is_sound(results):
        warn_if_unsound(results)
        complain(f"{path} is unchanged" if args.update else "the gate accepts no such results")
        return UNSOUND
    if baseline and not args.update:
        add_reasons(results, baseline)
        decision = enforce(baseline, results, scope, strict=args.strict, files=(args.results, path))
        say(decision.lines)
        return decision.status
    new = updated(baseline, results)
    if not new.cells:
        raise UsageError(f"{args.results} holds no judged cell to make a baseline of")
    write_baseline(path, new)
    say(gate_summary.of_update(path, baseline, new))
    return DONE


class Decision(NamedTuple):
    status: int
    lines: list[str]
    headline: str = ""


def enforce(
    baseline: Baseline | None,
    results: Results,
    scope: Scope,
    *,
    strict: bool,
    files: tuple[Path | str, Path | str] = ("RESULTS", "FILE"),
    room: int = sys.maxsize,
) -> Decision:
    """What the gate says, in `room` lines if it can. `files` hold the results and the baseline."""
    if baseline is None:
        # A death that nothing repeats is no cell's verdict, and must not go unseen.
        deaths = [death for cell in results.cells for death, _ in unrepeated_deaths(cell)]
        lines = gate_summary.change_lines(
            "unrepeated", deaths, (lambda change: "") if strict else None
        )
        return Decision(FAILED if strict and deaths else DONE, list(lines))
    comparison = Gate(baseline, results.run.catalogue, scope).compare(results.cells)
    judged = (cell.backend for cell in results.cells if cell.verdict is not Verdict.UNAVAILABLE)
    require_backend(baseline, judged)
    if not comparison.gated and not comparison.failures and not results.run.shard_count:
        raise UsageError("nothing to gate: the results hold no judged cell")
    input_of = functools.partial(_input_of, results.run)
    update = "xpmatrix gate {} --baseline {} --update".format(*(shlex.quote(str(f)) for f in files))
    summary = gate_summary.Summary(comparison, baseline, results, scope, input_of, strict, update)
    status = FAILED if comparison.fails(strict=strict) else DONE
    return Decision(status, summary.within(room), summary.headline())


def _input_of(run: Run, change: Change) -> str:
    if not change.case:
        return change.example
    # The suites take a second to load, which a passing gate need not pay.
    from xpmatrix.session.case_text import case_text

    return case_text(change, run.profile, run.seed, run.cases)
