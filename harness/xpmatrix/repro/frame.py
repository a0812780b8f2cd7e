"""Putting a script together."""

import textwrap

from xpmatrix.model.verdict import Verdict
from xpmatrix.repro.conditions import compute_everything, conditions
from xpmatrix.repro.libraries import load_inputs
from xpmatrix.repro.script import LAZY_ANNOTATIONS, Script, comment, dialect_writer

_HANG_SECONDS = 30
_SURVIVED = 99
_SURVIVOR = f"""\
import os
import signal

# The fault ends or stalls the process, so a child runs the call.
if child := os.fork():
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    raise SystemExit(0 if status == {_SURVIVED} else f"the child ended with status {{status}}")
signal.alarm({_HANG_SECONDS})"""


def write_script(script: Script) -> str:
    if script.call.dialect:
        own = getattr(dialect_writer(script.call.dialect), "whole_script", None)
        if own and (text := own(script)):
            return str(text)
    if script.cell.backend == "onert":
        from xpmatrix.repro.onert import run_model

        return assemble(script, *run_model(script))
    return assemble(script, load_inputs(script), script.call_source())


def assemble(script: Script, setup: list[str], expression: str) -> str:
    """The whole text: `setup`, then `expression` as the result, then the finding's conditions."""
    body = _checked(script, f"result = {expression}")
    head, imports = [_heading(script)], script.imports
    if _dies(script):
        # Python takes a future import only at the top; libraries must load after the fork.
        head += [*(imports & {LAZY_ANNOTATIONS}), _SURVIVOR]
        imports = imports - {LAZY_ANNOTATIONS}
    parts = [*head, "\n".join(sorted(imports)), *script.helpers, "\n".join([*setup, *body])]
    return "\n\n".join(parts) + "\n"


def _dies(script: Script) -> bool:
    return script.finding.verdict in (Verdict.CRASH, Verdict.HANG)


def _checked(script: Script, statement: str) -> list[str]:
    """`statement` binds the result. With what surrounds it, it fails while the fault stands."""
    if _dies(script):
        return [*_attempted(script, statement), f"raise SystemExit({_SURVIVED})"]
    if script.wanted.raises:
        complaint = '    raise SystemExit("no error was raised")'
        return [*_attempted(script, statement), "else:", complaint]
    if script.finding.message.startswith("SystemExit"):
        # The library's own exit could have status 0.
        guarded = ["try:", f"    {statement}", "except SystemExit:", "    raise SystemExit(1)"]
        return [*guarded, *conditions(script)]
    return [statement, *conditions(script)]


def _attempted(script: Script, statement: str) -> list[str]:
    attempt = textwrap.indent(f"{statement}\n{compute_everything(script)}", "    ")
    return ["try:", attempt, "except BaseException as error:", '    print("refused:", error)']


def _heading(script: Script) -> str:
    finding = script.finding
    lines = [
        f"{script.cell.address}: {finding.check} is {finding.verdict} ({finding.kind})",
        finding.message[:200],
        *([finding.cause[:200]] if finding.cause else []),
    ]
    # The first two lines of a script can declare an encoding, so they are ours alone.
    own = ['"""Exits 1 while this fault stands, and 0 once it is fixed."""', ""]
    return "\n".join([*own, *map(comment, lines)])
