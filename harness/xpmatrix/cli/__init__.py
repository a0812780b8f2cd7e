"""The command line. Each command is a module with ``configure(parser)`` and ``execute(args)``."""

import argparse
import importlib
import sys
from collections.abc import Sequence

import xpmatrix
from xpmatrix.cli.output import complain, harden_streams
from xpmatrix.cli.status import BAD_INPUT, UNSOUND
from xpmatrix.errors import UsageError, unknown_name

_COMMANDS = {
    "run": "check backends, and print the support matrix",
    "list": "print the address of each selected cell",
    "report": "write results as a table or a page",
    "gate": "compare results with a baseline, or update it",
    "diff": "show what changed between two results files",
    "merge": "join the results of several runs or shards",
    "repro": "print a standalone script that shows a cell's fault",
    "upstream": "run array-api-tests, and import its outcome",
}


def main(argv: Sequence[str] | None = None) -> int:
    harden_streams()
    try:
        status = _dispatch([*(sys.argv[1:] if argv is None else argv)])
        sys.stdout.flush()
    except UsageError as error:
        complain(str(error))
        return BAD_INPUT
    except KeyboardInterrupt:
        complain("interrupted")
        return UNSOUND
    return status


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
    args = parser.parse_args(argv)
    status: int = args.execute(args)
    return status
