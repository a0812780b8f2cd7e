"""`run --failed`: the cells that the earlier run left red or partial, set up as they were."""

from pathlib import Path
from typing import Any

from xpmatrix.cli.out import earlier_results
from xpmatrix.errors import UsageError
from xpmatrix.model import Verdict
from xpmatrix.model.scope import Scope
from xpmatrix.session.options import with_defaults
from xpmatrix.store.results import read_results


def rerun_options(given: dict[str, Any], out: Path, scope: Scope) -> dict[str, Any]:
    """Those `given` override the earlier run's, which override the settings."""
    if not (path := earlier_results(out)).is_file():
        raise UsageError(f"--failed needs an earlier run, and {out} holds none")
    results = read_results(path)
    again = (Verdict.PARTIAL, Verdict.ERROR)
    cells = [c for c in scope.of(results).cells if c.verdict.red or c.verdict in again]
    run, backends = results.run, sorted({cell.backend for cell in cells})
    # A backend of the settings has its own options from there.
    plain = (run.options.get(name, {}) for name in backends if name not in run.bases)
    options = [f"{key}={value}" for own in plain for key, value in own.items()]
    earlier = {
        "profile": run.profile,
        "seed": run.seed,
        "cases": run.cases,
        "backend": backends,
        "suite": sorted({cell.suite for cell in cells}),
    }
    chosen = {key: value for key, value in given.items() if value not in (None, [])}
    merged = earlier | chosen | {"option": options + given["option"]}
    merged["skip_dtype"] = run.skipped_dtypes + given["skip_dtype"]
    return with_defaults(merged) | {"only": {cell.address for cell in cells}}
