"""Runs the script of every distinct finding in some results. Each must exit 1, for its own reason.

Findings of one op and backend that differ only in their dtype count as one.
"""

import argparse
import collections
import contextlib
import importlib
import multiprocessing
import os
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path

from xpmatrix.model.results import Cell, Finding
from xpmatrix.model.verdict import Verdict
from xpmatrix.repro import script_for
from xpmatrix.store.results import read_results

_PRELOADED = ("numpy.testing", "ndonnx", "onnxruntime", "saiunit")
_BROKEN_SCRIPT = ("NameError", "SyntaxError")


def distinct_findings(paths: list[Path]) -> Iterator[tuple[Cell, Finding]]:
    seen = set()
    for cell in (cell for path in paths for cell in read_results(path).cells):
        for finding in cell.findings if cell.verdict is not Verdict.UNAVAILABLE else ():
            if (key := (cell.suite, cell.op, cell.backend, finding.key)) not in seen:
                seen.add(key)
                yield cell, finding


def ending_of(script: str) -> str:
    """How a script ends in a forked process: the name of its exception, or "" for status 0."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(target=_run, args=(script, theirs))
    process.start()
    process.join()
    return str(ours.recv()) if ours.poll() else f"a death with status {process.exitcode}"


def _run(script: str, answer: Connection) -> None:
    own = os.getpid()
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    try:
        exec(script, {"__name__": "__main__"})
        ending = ""
    except BaseException as error:
        # The script of a crash forks, and its child must end as it would on its own.
        if os.getpid() != own:
            raise
        ending = "" if getattr(error, "code", 1) in (0, None) else type(error).__name__
    answer.send(ending)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+")
    os.environ.update(ORT_DISABLE_TELEMETRY="1")
    for module in _PRELOADED:
        with contextlib.suppress(ImportError):
            importlib.import_module(module)
    counts, problems = collections.Counter[str](), []
    for cell, finding in distinct_findings(parser.parse_args().results):
        script = script_for(cell, finding)
        ending = "no script" if script is None else ending_of(script)
        if finding.verdict.red:
            as_it_should = ending in ("AssertionError", "SystemExit")
        else:
            # A refusal raises whatever it likes, and has no script if no call reached the library.
            as_it_should = bool(ending) and not ending.startswith((*_BROKEN_SCRIPT, "a death"))
        sort = "red" if finding.verdict.red else "refusals" if script else "refusals without script"
        counts[f"{cell.backend}: {sort}"] += 1
        if not as_it_should:
            problems.append(f"{cell.address} {' '.join(finding.key)}: {ending or 'exits 0'}")
    print(*(f"{what}: {count}" for what, count in sorted(counts.items())), sep="\n")
    raise SystemExit("\n".join(problems) or 0)


if __name__ == "__main__":
    main()
