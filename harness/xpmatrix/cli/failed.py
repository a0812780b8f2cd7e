"""`run --failed`: the cells that the earlier run left red or partial, set up as they were."""

from pathlib import Path
from typing import Any

from xpmatrix.cli.console import complain
from xpmatrix.cli.output_directory import files_of, keep_as_previous, previous
from xpmatrix.errors import UsageError
from xpmatrix.model import Verdict
from xpmatrix.model.results import Results
from xpmatrix.model.scope import Scope
from xpmatrix.selection import PARTS
from xpmatrix.session.options import with_defaults
from xpmatrix.store.results import read_results


def rerun_options(given: dict[str, Any], out: Path, scope: Scope) -> dict[str, Any] | None:
    """Those `given` override the earlier run's, which override the settings. None if all held."""
    results, is_current = _earlier(out)
    again = (Verdict.PARTIAL, Verdict.ERROR)
    if not (cells := [c for c in scope.of(results).cells if c.verdict.red or c.verdict in again]):
        return None
    run, parts = results.run, {part: sorted({getattr(c, part) for c in cells}) for part in PARTS}
    # A backend of the settings has its own options from there.
    plain = (run.options.get(name, {}) for name in parts["backend"] if name not in run.bases)
    options = [f"{key}={value}" for own in plain for key, value in own.items()]
    merged = {"profile": run.profile, "seed": run.seed, "cases": run.cases, **parts}
    merged |= {key: value for key, value in given.items() if value not in (None, [])}
    merged |= {"option": options + given["option"]}
    merged |= {"skip_dtype": run.skipped_dtypes + given["skip_dtype"]}
    if is_current and not run.only_failed:
        keep_as_previous(out)
        complain(f"the results of the whole run are kept as {previous(files_of(out)[0])}")
    return with_defaults(merged) | {"only": {cell.address for cell in cells}}


def _earlier(out: Path) -> tuple[Results, bool]:
    """And whether they are the current ones. A run that was cut short hides cells that fail."""
    current = files_of(out)[0]
    held = [path for path in (current, previous(current)) if path.is_file()]
    for path in held:
        if (results := read_results(path)).run.complete:
            return results, path == current
    why = "its run was cut short; finish that first" if held else "it holds none"
    raise UsageError(f"--failed needs an earlier run in {out}, but {why}")
