"""xpmatrix gate"""

import argparse
import functools
from pathlib import Path

from xpmatrix.cli import gate_summary
from xpmatrix.cli.output import complain, say
from xpmatrix.cli.status import DONE, FAILED, UNSOUND, is_sound, warn_if_unsound
from xpmatrix.errors import UsageError
from xpmatrix.gate.changes import Change
from xpmatrix.gate.compare import Comparison, Gate, unrepeated_deaths
from xpmatrix.gate.reasons import add_reasons
from xpmatrix.gate.setup import require_backend, require_profile
from xpmatrix.gate.update import updated
from xpmatrix.model import Verdict
from xpmatrix.model.baseline import Baseline
from xpmatrix.model.results import Results, Run
from xpmatrix.store.baseline import baseline_path, read_baseline, write_baseline
from xpmatrix.store.results import read_results
from xpmatrix.store.settings import read_settings


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("results", type=Path, metavar="RESULTS")
    add("--baseline", metavar="FILE", help="required unless [tool.xpmatrix] names one")
    add("--update", action="store_true", help="write the baseline, creating it if need be")
    add("--strict", action="store_true", help="fail also where the baseline is out of date")


def execute(args: argparse.Namespace) -> int:
    named = args.baseline or read_settings(Path.cwd()).get("baseline")
    if not named:
        raise UsageError("gate needs --baseline FILE")
    results = read_results(args.results)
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
        return enforce(compare(baseline, results), baseline, results, strict=args.strict)
    new = updated(baseline, results)
    if not new.cells:
        raise UsageError(f"{args.results} holds no judged cell to make a baseline of")
    write_baseline(path, new)
    say(gate_summary.of_update(path, baseline, new))
    return DONE


def compare(baseline: Baseline, results: Results) -> Comparison:
    return Gate(baseline, results.run.catalogue).compare(results.cells)


def enforce(comparison: Comparison, baseline: Baseline, results: Results, *, strict: bool) -> int:
    judged = (cell.backend for cell in results.cells if cell.verdict is not Verdict.UNAVAILABLE)
    require_backend(baseline, judged)
    if not comparison.gated and not comparison.failures and not results.run.shard_count:
        raise UsageError("nothing to gate: the results hold no judged cell")
    input_of = functools.partial(_input_of, results.run)
    say(gate_summary.summary(comparison, baseline, results, input_of, strict=strict))
    return FAILED if comparison.fails(strict=strict) else DONE


def enforce_without_baseline(results: Results, *, strict: bool) -> int:
    """A death that nothing repeats is no cell's verdict, and must not go unseen."""
    deaths = [death for cell in results.cells for death, _ in unrepeated_deaths(cell)]
    say(gate_summary.listed("unrepeated", deaths, (lambda change: "") if strict else None))
    return FAILED if strict and deaths else DONE


def _input_of(run: Run, change: Change) -> str:
    if not change.case:
        return change.example
    # The suites take a second to load, which a passing gate need not pay.
    from xpmatrix.session.case_text import case_text

    return case_text(change, run.profile, run.seed, run.cases)
