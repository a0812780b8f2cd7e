"""Scripts for the party at fault alone, to be filed in its tracker as they are."""

import ast
import contextlib
import sys
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from xpmatrix.backends.bare import model_statements, whole_model_writer
from xpmatrix.backends.built_in import BUILT_IN, PATH_OPTIONS
from xpmatrix.backends.options import BadOption
from xpmatrix.backends.script import ReplayWriter, writer_for
from xpmatrix.dialects.units.names import UNITS_LIBRARIES
from xpmatrix.model import Kind, Layer, Verdict, dtype_info
from xpmatrix.model.outcome import HARNESS, UNKNOWN
from xpmatrix.model.program import Program
from xpmatrix.model.results import BareModel, Cell, Culprit, Finding, Results, Run, judges_all_calls
from xpmatrix.model.wanted import Wanted
from xpmatrix.ops.checks import LARGE
from xpmatrix.repro.conditions import assertions
from xpmatrix.repro.examples import call_of, call_of_any_op, decoded
from xpmatrix.repro.frame import SURVIVED, assembled, body_of, dies, indented, new_script
from xpmatrix.script import NoScript, Script

"""The party of a fault in units, and the library that it is another name for."""
_CALLED_DIRECTLY = (Layer.BINDING, Layer.FRONTEND)
"""The layers of a runtime that a call reaches with no other library in between."""
_ALL_DIGITS = 'np.set_printoptions(floatmode="unique")'


def bare_script(results: Results, cell: Cell, finding: Finding) -> str:
    """Raises `NoScript` with the reason where there can be none."""
    scripts = []
    if finding.blame and finding.blame.party in UNITS_LIBRARIES and finding.bug:
        # brainunit runs on any backend, so the one that adds the fewest libraries shows its bug.
        scripts = _on_other_backends(results, cell, finding.bug)
    try:
        scripts.insert(0, _script(results.run, cell, finding))
    except NoScript:
        if not scripts:
            raise
    return min(scripts, key=lambda script: len(libraries_of(script)))


def plainest_first(found: Iterable[tuple[Cell, Finding]]) -> list[tuple[Cell, Finding]]:
    """The findings of one bug, from the one that would make the best report."""

    def rank(pair: tuple[Cell, Finding]) -> tuple[bool, int, int]:
        finding = pair[1]
        model, call = finding.bare_model, (finding.bare_call or finding.example).call
        size = len(f"{model.model}{model.inputs}" if model else str(call))
        return not finding.everyday, -finding.verdict.severity, size

    return sorted(found, key=rank)


def libraries_of(script: str) -> dict[str, str]:
    """What a script imports beyond Python's own modules, with the global name of each, if any."""
    found: dict[str, str] = {}
    tree = ast.parse(script)
    functions = (node for node in tree.body if isinstance(node, ast.FunctionDef))
    local = {node for function in functions for node in ast.walk(function)}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            found.setdefault(str(node.module).partition(".")[0], "")
        for alias in node.names if isinstance(node, ast.Import) else ():
            package = alias.name.partition(".")[0]
            bound = package if not alias.asname else alias.asname if alias.name == package else ""
            found[package] = found.get(package) or ("" if node in local else bound)
    return {name: bound for name, bound in found.items() if name not in sys.stdlib_module_names}


def _on_other_backends(results: Results, own: Cell, bug: str) -> list[str]:
    scripts: dict[str, str] = {}
    for cell in sorted(
        results.cells, key=lambda cell: (cell.op != own.op, cell.dtype != own.dtype)
    ):
        for finding in cell.findings:
            if finding.bug == bug and cell.backend not in (own.backend, *scripts):
                with contextlib.suppress(NoScript):
                    scripts[cell.backend] = _script(results.run, cell, finding)
    return list(scripts.values())


def _script(run: Run, cell: Cell, finding: Finding) -> str:
    blame = finding.blame
    if blame is None or blame.party == UNKNOWN:
        raise NoScript("the results do not tell whose fault it is")
    if blame.party == HARNESS:
        raise NoScript("the limit is xpmatrix's own, so there is no other party to report it to")
    try:
        if finding.bare_model:
            script, body = _of_model(run, cell, finding, blame, finding.bare_model)
        else:
            script, body = _of_call(run, cell, finding, blame)
    except BadOption as error:
        raise NoScript(f"its run has a bad option: {error}") from error
    libraries = libraries_of("\n".join([*sorted(script.imports), *script.helpers]))
    if HARNESS in libraries:
        raise NoScript(f"on {cell.backend}, {blame.party} is reached only through xpmatrix")
    if blame.party not in UNITS_LIBRARIES and libraries.keys() & UNITS_LIBRARIES:
        raise NoScript("the results hold no call that shows it without units")
    seen = run.versions.get(cell.backend, {})
    runtime = run.runtimes.get(cell.backend)
    calls_runtime = runtime is not None and runtime.name == blame.party and not finding.bare_model
    # Such as array_api_compat.torch, which is two packages, and binds the name of neither.
    packages = [name for name in blame.party.split(".") if name in seen]
    unnamed = [name for name in packages if not libraries.get(name) or calls_runtime]
    # The metadata is the wheel's, and says nothing of a build that stands in for it.
    own_build = run.options.get(cell.backend, {}).keys() & PATH_OPTIONS
    versions = _version_statements(script, libraries, [] if own_build else unnamed)
    used = {name: version for name, version in seen.items() if name in (*packages, *libraries)}
    heading = _heading(finding, blame, used)
    return assembled(script, finding, heading, [*versions, _ALL_DIGITS, "", *body])


def _of_call(run: Run, cell: Cell, finding: Finding, blame: Culprit) -> tuple[Script, list[str]]:
    runtime = run.runtimes.get(cell.backend)
    of_runtime = runtime and runtime.name == blame.party and blame.layer not in _CALLED_DIRECTLY
    compiled = "compile" in run.options.get(cell.backend, {})
    # No model is stored with large arrays, but the call's recipes make both again.
    rebuilt = of_runtime and finding.check == LARGE
    needs_model = of_runtime or (blame.layer in (Layer.KERNEL, Layer.OPTIMISER) and not compiled)
    if needs_model and not rebuilt:
        advice = "" if runtime else "; a new run stores one"
        raise NoScript(f"the results hold no model for {blame.party} alone{advice}")
    example = finding.bare_call or finding.example
    of_any_op = finding.bare_call or judges_all_calls(finding.check)
    program, wanted = (call_of_any_op if of_any_op else call_of)(cell, example)
    script = new_script(finding, program, wanted, example.variant)
    writer = writer_for(cell.backend, run)
    if isinstance(writer, ReplayWriter) and blame.party in BUILT_IN:
        writer = writer_for(blame.party)
    if rebuilt:
        writer = whole_model_writer(blame.party, writer, blame.layer is Layer.OPTIMISER)
    return script, body_of(script, writer, cell, finding)


def _of_model(
    run: Run, cell: Cell, finding: Finding, blame: Culprit, model: BareModel
) -> tuple[Script, list[str]]:
    script = Script(Program(tuple(_arrays(model.inputs)), ()), Wanted(), party=blame.party)
    writer, optimised = writer_for(cell.backend, run), blame.layer is Layer.OPTIMISER
    setup, statements = model_statements(script, writer, model.format, model.model, optimised)
    checks = []
    for position, wanted in enumerate([] if model.right is None else _right_outputs(model)):
        checks += ["", f"got = np.asarray(outputs[{position}])"]
        checks += assertions(replace(script, wanted=wanted))
    if (
        not checks
        and finding.verdict.red
        and finding.kind is not Kind.REFUSAL
        and not dies(finding)
    ):
        raise NoScript("its model comes without the right answer")
    checks = checks or ['print("got", *map(repr, outputs))']
    if not dies(finding):
        return script, [*setup, *statements, *checks]
    # A kernel's wrong output may be what ends the process, in a later node.
    refused = ["except Exception as error:", '    print("refused:", error)']
    attempt = ["try:", indented(statements), *refused, "else:", indented(checks)]
    return script, [*setup, *attempt, f"raise SystemExit({SURVIVED})"]


def _right_outputs(model: BareModel) -> list[Wanted]:
    rights = _arrays(model.right)
    tolerances = [None] * len(rights) if model.tolerance is None else decoded(model.tolerance)
    if not rights or not isinstance(tolerances, list) or len(tolerances) != len(rights):
        raise NoScript("its model is malformed")
    return [
        Wanted(
            of=None,
            value=right,
            tolerance=tolerance if isinstance(tolerance, np.ndarray) and tolerance.any() else None,
            zero_sign=not model.any_zero and dtype_info(right).floating and (right == 0).any(),
            dtypes=(right.dtype.name,),
            shape=right.shape,
        )
        for right, tolerance in zip(rights, tolerances, strict=True)
    ]


def _arrays(data: object) -> list[np.ndarray]:
    arrays = decoded(data)
    if not isinstance(arrays, list) or not all(isinstance(x, np.ndarray) for x in arrays):
        raise NoScript("its model is malformed")
    return arrays


def _version_statements(script: Script, libraries: dict[str, str], unnamed: list[str]) -> list[str]:
    modules = ", ".join(dict.fromkeys(filter(None, libraries.values())))
    lines = [
        f"for library in [{modules}]:",
        '    print(library.__name__, getattr(library, "__version__", ""), flush=True)',
    ]
    for name in unnamed:
        # A wheel of native code tells its version only in its metadata.
        script.need("import importlib.metadata")
        lines += [
            f"for package in importlib.metadata.distributions(name={name!a}):",
            "    print(package.name, package.version, flush=True)",
        ]
    return lines


def _heading(finding: Finding, blame: Culprit, versions: dict[str, str]) -> list[str]:
    if finding.bare_model:
        place = "the optimiser" if blame.layer is Layer.OPTIMISER else blame.kernel or "a model"
        on = f" on {blame.dtype}" if blame.dtype else ""
        lines = [f"{blame.party}: {place}{on} {_what_happens(finding)}."]
    else:
        lines = [f"{blame.party}: {(finding.bare_call or finding.example).text[:300]}"]
        # The message tells of the example, of which a plainer call is only a part.
        lines += [] if finding.bare_call else [finding.message[:200]]
    if versions:
        lines.append(f"Seen on {', '.join(' '.join(pair) for pair in versions.items())}."[:300])
    return lines


def _what_happens(finding: Finding) -> str:
    if dies(finding):
        fatal = "does not return" if finding.verdict is Verdict.HANG else "ends the process"
        answers = finding.bare_model and finding.bare_model.right is not None
        return f"gives a wrong result, or {fatal}" if answers else fatal
    return "raises an error" if finding.kind is Kind.REFUSAL else "gives a wrong result"
