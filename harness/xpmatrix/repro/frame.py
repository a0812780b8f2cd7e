"""Putting a script together."""

import textwrap

from xpmatrix.backends.options import BadOption
from xpmatrix.backends.script import writer_for
from xpmatrix.model import Kind, Verdict
from xpmatrix.model.outcome import UNKNOWN
from xpmatrix.model.program import Program
from xpmatrix.model.results import Cell, Finding, Run
from xpmatrix.model.wanted import Wanted
from xpmatrix.repro.conditions import compute_everything, conditions
from xpmatrix.script import LAZY_ANNOTATIONS, NoScript, Script, comment

_HANG_SECONDS = 30
SURVIVED = 99
_SURVIVOR = f"""\
import os
import signal

# The fault ends or stalls the process, so a child runs the call.
if child := os.fork():
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    raise SystemExit(0 if status == {SURVIVED} else f"the child ended with status {{status}}")
signal.alarm({_HANG_SECONDS})"""


def write_script(
    cell: Cell, finding: Finding, program: Program, wanted: Wanted, run: Run | None = None
) -> str:
    party = finding.blame.party if finding.blame else UNKNOWN
    declared = finding.kind in (Kind.SHAPE, Kind.DTYPE)
    script = Script(program, wanted, finding.example.variant, party, declared)
    try:
        setup, statements = writer_for(cell.backend, run).write(script)
    except BadOption as error:
        raise NoScript(f"its run has a bad option: {error}") from error
    body = checked(script, finding, statements)
    return assembled(script, finding, _heading(cell, finding), [*setup, *body])


def assembled(script: Script, finding: Finding, heading: list[str], body: list[str]) -> str:
    # The first two lines of a script can declare an encoding, so they are ours alone.
    own = ['"""Exits 1 while this fault stands, and 0 once it is fixed."""', ""]
    head, imports = ["\n".join([*own, *map(comment, heading)])], script.imports
    if dies(finding):
        # Python takes a future import only at the top; libraries must load after the fork.
        head += [*(imports & {LAZY_ANNOTATIONS}), _SURVIVOR]
        imports = imports - {LAZY_ANNOTATIONS}
    parts = [*head, "\n".join(sorted(imports)), *script.helpers, "\n".join(body)]
    return "\n\n".join(parts) + "\n"


def dies(finding: Finding) -> bool:
    return finding.verdict in (Verdict.CRASH, Verdict.HANG)


def checked(script: Script, finding: Finding, statements: list[str]) -> list[str]:
    """`statements` bind the result. With what surrounds them, they fail while the fault stands."""
    if dies(finding):
        return [*_attempted(script, statements), f"raise SystemExit({SURVIVED})"]
    if script.wanted.raises:
        complaint = '    raise SystemExit("no error was raised")'
        return [*_attempted(script, statements), "else:", complaint]
    if finding.kind is Kind.REFUSAL:
        # A library may refuse by an exit of its own, whose status could be 0.
        handler = ["except SystemExit as stop:", '    raise SystemExit(f"exit: {stop.code}")']
        statements = ["try:", indented(statements), *handler]
    return [*statements, *conditions(script)]


def _attempted(script: Script, statements: list[str]) -> list[str]:
    attempt = indented([*statements, compute_everything(script)])
    return ["try:", attempt, "except BaseException as error:", '    print("refused:", error)']


def indented(statements: list[str]) -> str:
    return textwrap.indent("\n".join(statements), "    ")


def _heading(cell: Cell, finding: Finding) -> list[str]:
    return [
        f"{cell.address}: {finding.check} is {finding.verdict} ({finding.kind})",
        finding.message[:200],
        *filter(None, [finding.cause[:200], finding.example.text[:300]]),
    ]
