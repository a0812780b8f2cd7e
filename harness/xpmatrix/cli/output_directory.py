"""The output directory of `run` and `upstream`: one run at a time, and no earlier run's results."""

import argparse
import contextlib
import fcntl
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from xpmatrix.cli.console import complain
from xpmatrix.errors import UsageError
from xpmatrix.store.results import RESULTS_NAME
from xpmatrix.store.settings import read_settings

MATRIX_NAME = "matrix.md"
_DEFAULT_OUT = "xpmatrix-results"


def add_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="DIR", help=f"output directory (default: {_DEFAULT_OUT})")


def out_directory(options: Mapping[str, Any]) -> Path:
    return Path(options.get("out", _DEFAULT_OUT))


def claim_out(argv: list[str], stack: contextlib.ExitStack) -> None:
    """Hold the directory until `stack` closes. Comes before all else that can stop a run."""
    parser = argparse.ArgumentParser(add_help=False, exit_on_error=False)
    parser.add_argument("--out", nargs="?")
    parser.add_argument("--failed", action="store_true")
    parser.add_argument("-h", "--help", action="store_true")
    try:
        args = parser.parse_known_args(argv)[0]
    except argparse.ArgumentError:
        return
    if args.help:
        return
    out = Path(args.out or _DEFAULT_OUT)
    if not args.out:
        # The command itself says what is wrong with the settings.
        with contextlib.suppress(UsageError):
            out = out_directory(read_settings(Path.cwd()))
    try:
        _lock(out, stack)
        # A rerun reads the earlier results first, and keeps those of the whole run.
        if not args.failed:
            _set_aside(out, stack)
    except OSError as error:
        raise UsageError(f"cannot write to {out}: {error.strerror}") from error


def _lock(out: Path, stack: contextlib.ExitStack) -> None:
    """The lock is on the directory itself and ends with this process, so none is ever stale."""
    made = [folder for folder in (out, *out.parents) if not folder.exists()]
    with contextlib.suppress(FileExistsError):
        out.mkdir(parents=True)
    descriptor = os.open(out, os.O_RDONLY | os.O_DIRECTORY)
    stack.callback(os.close, descriptor)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise UsageError(f"another run is using {out}; wait, or give another --out") from None
    except OSError as error:
        complain(f"cannot lock {out} ({error.strerror}); let no other run use it")
    stack.callback(_remove_empty, made)


def _remove_empty(folders: list[Path]) -> None:
    with contextlib.suppress(OSError):
        for folder in folders:
            folder.rmdir()


def files_of(out: Path) -> list[Path]:
    """The results and the matrix. A link stays, since the new file is written through it."""
    paths = (out / RESULTS_NAME, out / MATRIX_NAME)
    return [path.resolve() if path.is_symlink() else path for path in paths]


def keep_as_previous(out: Path) -> None:
    """Renaming loses nothing, and works on a full disk."""
    for path in filter(Path.is_file, files_of(out)):
        path.replace(previous(path))


def _set_aside(out: Path, stack: contextlib.ExitStack) -> None:
    results, matrix = files_of(out)
    keep_as_previous(out)

    @stack.callback
    def settle() -> None:
        if matrix.is_file():
            for path in (results, matrix):
                previous(path).unlink(missing_ok=True)
        elif previous(results).exists():
            complain(f"the results of the earlier run are kept as {previous(results)}")


def previous(path: Path) -> Path:
    return path.with_stem(f"{path.stem}.previous")
