"""The command line. Each command is a module with ``configure(parser)`` and ``execute(args)``."""

import argparse
import contextlib
import importlib
import sys
import traceback
from collections.abc import Sequence

import xpmatrix
from xpmatrix.cli.console import complain, harden_streams, report_lost_output
from xpmatrix.cli.status import BAD_INPUT, DONE, UNSOUND
from xpmatrix.errors import UsageError, unknown_name

_COMMANDS = {
    "run": "check backends, and print the support matrix",
    "check": "check a function of your own, and name the lines at risk",
    "list": "print the address of each selected cell",
    "show": "print the bugs of some results, or one bug or cell in full",
    "report": "write results as a table or a page",
    "gate": "compare results with a baseline, or update it",
    "diff": "show what changed between two results files",
    "merge": "join the results of several runs or shards",
    "repro": "print a standalone script that shows a cell's fault",
    "upstream": "run array-api-tests, and import its outcome",
}
_WITH_OUT = ("run", "check", "upstream")


def main(argv: Sequence[str] | None = None) -> int:
    harden_streams()
    status = _status_of([*(sys.argv[1:] if argv is None else argv)])
    return BAD_INPUT if report_lost_output() else status


def _status_of(argv: list[str]) -> int:
    """No exception leaves here: Python would exit with 1, which means that the gate failed."""
    try:
        with contextlib.ExitStack() as stack:
            if argv and argv[0].casefold() in _WITH_OUT:
                from xpmatrix.cli.output_directory import claim_out

                claim_out(argv[1:], stack)
            return _dispatch(argv)
    except (UsageError, OSError) as error:
        complain(str(error))
        return BAD_INPUT
    except KeyboardInterrupt:
        complain("interrupted")
    except MemoryError:
        complain("out of memory")
    except BaseException:
        complain(f"an unexpected error, which is no verdict:\n{traceback.format_exc().rstrip()}")
    return UNSOUND


def _dispatch(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="xpmatrix", description="Does this op, on this dtype, give the right answer there?"
    )
    parser.add_argument("--version", action="version", version=f"xpmatrix {xpmatrix.__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    if argv and not argv[0].startswith("-"):
        argv[0] = argv[0].casefold()
        if argv[0] not in _COMMANDS:
            raise unknown_name("command", argv[0], _COMMANDS)
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        # Only the command at hand is imported, which keeps the start quick.
        if argv[:1] == [name]:
            module = importlib.import_module(f"xpmatrix.cli.{name}")
            module.configure(command)
            command.set_defaults(execute=module.execute)
    try:
        args = parser.parse_args(argv)
    except SystemExit as stop:
        return BAD_INPUT if stop.code else DONE
    status: int = args.execute(args)
    return status
