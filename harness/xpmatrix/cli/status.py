"""Exit statuses, and the results that no gate may accept."""

from xpmatrix.cli.output import complain
from xpmatrix.model.results import Results
from xpmatrix.model.verdict import Verdict

DONE, GATE_FAILED, BAD_INPUT, UNSOUND = 0, 1, 2, 3


def is_sound(results: Results) -> bool:
    """Whether the run finished with no `error` cell; if not, says why."""
    errors = [cell.address for cell in results.cells if cell.verdict is Verdict.ERROR]
    if errors:
        complain(f"the harness itself failed in {len(errors)} cells, first in {errors[0]}")
    if not results.run.complete:
        complain("the results are incomplete: the run was cut short, or lacks a shard")
    return results.run.complete and not errors
