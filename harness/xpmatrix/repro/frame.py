"""Putting a script together."""

import textwrap

from xpmatrix.model.verdict import Verdict
from xpmatrix.repro.conditions import compute_everything, conditions
from xpmatrix.repro.libraries import load_inputs
from xpmatrix.repro.script import Script, dialect_writer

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
    finding = script.finding
    dies = finding.verdict in (Verdict.CRASH, Verdict.HANG)
    body = [f"result = {expression}"]
    if dies or script.wanted.raises:
        attempt = textwrap.indent("\n".join([*body, compute_everything(script)]), "    ")
        body = ["try:", attempt, "except BaseException as error:", '    print("refused:", error)']
        body += (
            [f"raise SystemExit({_SURVIVED})"]
            if dies
            else ["else:", '    raise SystemExit("no error was raised")']
        )
    else:
        if finding.message.startswith("SystemExit"):
            body = ["try:", f"    {body[0]}", "except SystemExit:", "    raise SystemExit(1)"]
        body += conditions(script)
    head = [_heading(script), *([_SURVIVOR] if dies else []), "\n".join(sorted(script.imports))]
    return "\n\n".join([*head, *script.helpers, "\n".join([*setup, *body])]) + "\n"


def _heading(script: Script) -> str:
    finding = script.finding
    lines = [
        f"{script.cell.address}: {finding.check} is {finding.verdict} ({finding.kind})",
        finding.message[:200],
        *([finding.cause[:200]] if finding.cause else []),
    ]
    # The first two lines of a script can declare an encoding, so they are ours alone.
    own = ['"""Exits 1 while this fault stands, and 0 once it is fixed."""', ""]
    return "\n".join([*own, *(f"# {ascii(line)[1:-1]}" for line in lines)])
