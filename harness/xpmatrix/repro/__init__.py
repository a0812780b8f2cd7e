"""Standalone scripts that exit 1 while a fault stands, and 0 once it is fixed."""

import functools
from pathlib import Path

from xpmatrix.engine.catalog import load_suite
from xpmatrix.model import codec
from xpmatrix.model.program import Program
from xpmatrix.model.results import Cell, Finding
from xpmatrix.model.wanted import Wanted
from xpmatrix.ops import Op
from xpmatrix.repro.frame import write_script
from xpmatrix.script import NoScript
from xpmatrix.selection import SUITES
from xpmatrix.store.settings import read_settings


def script_for(cell: Cell, finding: Finding) -> str | None:
    try:
        return require_script(cell, finding)
    except NoScript:
        return None


def require_script(cell: Cell, finding: Finding) -> str:
    """Raises `NoScript` with the reason where there can be none."""
    if finding.example.call is None:
        raise NoScript("the finding holds no input")
    try:
        call, wanted = codec.decode(finding.example.call), codec.decode(finding.example.wanted)
    except ValueError as error:
        raise NoScript(str(error)) from error
    record = _records(cell.suite, Path.cwd()).get(cell.op.casefold())
    if record is None or not record.admits(call) or not isinstance(wanted, Wanted):
        raise NoScript("its example is no call of a known op")
    return write_script(cell, finding, Program.of(call), wanted)


@functools.cache
def _records(suite: str, directory: Path) -> dict[str, Op]:
    if suite not in SUITES:
        return {}
    settings = read_settings(directory)
    loaded = load_suite(suite, tuple(settings.get("records", ())), settings.get("root", "."))
    return {op.name.casefold(): op for op in loaded.ops}
