"""Standalone scripts that exit 1 while a fault stands, and 0 once it is fixed."""

from xpmatrix.model.results import Cell, Finding, Run, judges_all_calls
from xpmatrix.repro.examples import call_of, call_of_any_op
from xpmatrix.repro.frame import write_script
from xpmatrix.script import NoScript


def script_for(cell: Cell, finding: Finding, run: Run | None = None) -> str | None:
    try:
        return require_script(cell, finding, run)
    except NoScript:
        return None


def require_script(cell: Cell, finding: Finding, run: Run | None = None) -> str:
    """Raises `NoScript` with the reason where there can be none."""
    read = call_of_any_op if judges_all_calls(finding.check) else call_of
    return write_script(cell, finding, *read(cell, finding.example), run)
