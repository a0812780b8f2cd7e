"""Putting a script together."""

import textwrap
from dataclasses import replace

from xpmatrix.backends.options import BadOption
from xpmatrix.backends.script import Writer, writer_for
from xpmatrix.backends.stray_memory import poison_empty_arrays
from xpmatrix.model import Kind, Verdict
from xpmatrix.model.outcome import UNKNOWN
from xpmatrix.model.program import Program
from xpmatrix.model.results import DESCRIPTORS, STATE, Cell, Finding, Run
from xpmatrix.model.wanted import Wanted
from xpmatrix.repro.conditions import compute_everything, conditions
from xpmatrix.repro.examples import earlier_calls
from xpmatrix.script import LAZY_ANNOTATIONS, NoScript, Script, comment
from xpmatrix.worker.state import free_descriptor, process_state

_HANG_SECONDS = 30
_OPENINGS = 48
SURVIVED = 99
_IN_A_CHILD = f"""\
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
    script = new_script(finding, program, wanted, finding.example.variant)
    try:
        body = body_of(script, writer_for(cell.backend, run), cell, finding)
    except BadOption as error:
        raise NoScript(f"its run has a bad option: {error}") from error
    return assembled(script, finding, _heading(cell, finding), body)


def new_script(finding: Finding, program: Program, wanted: Wanted, variant: str) -> Script:
    party = finding.blame.party if finding.blame else UNKNOWN
    return Script(program, wanted, variant, party, finding.kind in (Kind.SHAPE, Kind.DTYPE))


def body_of(script: Script, writer: Writer, cell: Cell, finding: Finding) -> list[str]:
    """The calls that lead up to the script's own, that call, and what must hold after it."""
    body, inputs = [], script.program.inputs
    is_garbage = (finding.verdict, finding.kind) == (Verdict.WRONG, Kind.VALUE)
    if is_garbage and inputs and not any(array.size for array in inputs):
        body.append(f"{script.copy(poison_empty_arrays)}()")
    for earlier, times in earlier_calls(cell, finding.example):
        own = replace(script, program=earlier.program, variant=earlier.variant)
        body += [*_repeated(_for_its_effect(own, writer), times), ""]
    if not finding.check.startswith(STATE) or finding.example.after:
        setup, statements = writer.write(script)
        return [*body, *setup, *checked(script, finding, statements)]
    script.need("import os")
    call = _for_its_effect(script, writer)
    if finding.blame and finding.blame.symptom == DESCRIPTORS:
        script.need("import gc")
        record = ["gc.collect()", f"free.append({script.copy(free_descriptor)}())"]
        check = 'assert free[-1] <= min(max(free[:-8]), 2**30), f"descriptors in use: {free}"'
        return ["free = []", *_repeated([*call, *record], _OPENINGS), check]
    state = f"{script.copy(process_state)}()"
    return [f"before = {state}", *call, f"assert {state} == before, (before, {state})"]


def _for_its_effect(script: Script, writer: Writer) -> list[str]:
    setup, statements = writer.write(script)
    return _attempted(script, [*setup, *statements])


def _repeated(statements: list[str], times: int) -> list[str]:
    return statements if times == 1 else [f"for _ in range({times}):", indented(statements)]


def assembled(script: Script, finding: Finding, heading: list[str], body: list[str]) -> str:
    # The first two lines of a script can declare an encoding, so they are ours alone.
    own = ['"""Exits 1 while this fault stands, and 0 once it is fixed."""', ""]
    head, imports = ["\n".join([*own, *map(comment, heading)])], script.imports
    if dies(finding):
        # Python takes a future import only at the top; libraries must load after the fork.
        head += [*(imports & {LAZY_ANNOTATIONS}), _IN_A_CHILD]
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
