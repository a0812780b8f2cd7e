"""A checkout of array-api-tests, and running pytest in it."""

import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from xpmatrix.engine.plan import Plan
from xpmatrix.errors import UsageError
from xpmatrix.store.files import write_atomically
from xpmatrix.upstream.lists import Listing
from xpmatrix.upstream.outcomes import Report, read_report
from xpmatrix.upstream.target import Target

LOG_NAME = "array-api-tests.log"
REPORT_NAME = "array-api-tests.json"
_CLONE = "git clone --recurse-submodules https://github.com/data-apis/array-api-tests"
_PACKAGES = "pytest pytest-json-report hypothesis ndindex"
_LACKS_PACKAGE = re.compile(
    r"No module named '?(pytest|hypothesis|ndindex)|pytest-json-report is required"
    r"|unrecognized arguments:.* --json-report"
)
_NO_TESTS = 5
"""pytest's exit status for an empty selection."""


class CutShort(Exception):
    """pytest died in a test, and so wrote no report."""


def require_checkout(path: Path) -> None:
    if not path.exists():
        raise UsageError(f"there is no checkout at {path}; make one with: {_CLONE}")
    if not (path / "array_api_tests").is_dir():
        raise UsageError(
            f"{path} is no checkout of array-api-tests, since it has no directory array_api_tests;"
            f" make one with: {_CLONE}"
        )
    if not any((path / "array-api").glob("[!.]*")):
        raise UsageError(
            f"the checkout {path} is incomplete: its submodule array-api, the spec, is missing;"
            " there, run: git submodule update --init"
        )


def run_suite(
    checkout: Path,
    target: Target,
    plan: Plan,
    lists: Sequence[Listing],
    arguments: Sequence[str],
    out: Path,
) -> Report:
    """Leaves pytest's output and its report in `out`."""
    python, log = plan.python or sys.executable, out / LOG_NAME
    write_atomically(log, b"")
    # pytest runs in the checkout, but must find the backend where our own worker did.
    search = [*filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)), plan.root]
    environment = {**os.environ, **target.variables()}
    environment["PYTHONPATH"] = os.pathsep.join(str(Path(entry).absolute()) for entry in search)
    with tempfile.TemporaryDirectory() as scratch, log.open("wb") as output:
        written = Path(scratch, REPORT_NAME)
        command = [python, "-m", "pytest", *_options(checkout)]
        command += [*(listed.option(Path(scratch)) for listed in lists), *arguments]
        command += ["--json-report", f"--json-report-file={written}"]
        status = subprocess.run(
            command,
            cwd=checkout,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
        ).returncode
        if written.exists() and (report := read_report(written)).tests:
            write_atomically(out / REPORT_NAME, written.read_bytes())
            return report
    raise _failure(status, log, python, target)


def _options(checkout: Path) -> list[str]:
    options = ["-v", "--tb=short", "--color=no", "-pno:cacheprovider", "--rootdir=."]
    # As a default rather than an argument, so that the user's own paths narrow the run.
    options.append("--override-ini=testpaths=array_api_tests")
    conftest = checkout / "conftest.py"
    if conftest.is_file() and b"--disable-deadline" in conftest.read_bytes():
        # Else the load on the machine decides which tests fail.
        options.append("--disable-deadline")
    return options


def _failure(status: int, log: Path, python: str, target: Target) -> Exception:
    text = log.read_text(errors="replace")
    started = re.findall(r"^(array_api_tests/\S+?::\w[\w:]*(?:\[.*\])?) ", text, re.MULTILINE)
    if started:
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        return CutShort(
            f"array-api-tests died ({how}) in {started[-1]}; see {log}\n"
            "To get past that test, name it in a file given as --skips-file"
        )
    if status == _NO_TESTS:
        return UsageError(f"array-api-tests selected no test; see {log}")
    if _LACKS_PACKAGE.search(text):
        advice = f"Install what it needs: {python} -m pip install {_PACKAGES}"
    elif "ERROR: usage" in text or re.search(r"^ERROR: .*not found", text, re.MULTILINE):
        advice = "Check the arguments after --; their paths count from the checkout"
    elif "git submodule update" in text:
        advice = f"Its spec lacks {target.api_version}: update the submodule, or set --api-version"
    else:
        advice = "Try another commit of array-api-tests"
        if target.lacking:
            advice += f"; not each can do without dtypes (here {', '.join(target.lacking)})"
    lines = [line[:200] for line in text.splitlines() if line.strip()]
    cause = [line for line in lines if line.startswith("E ")][-3:] or lines[-6:]
    head = f"array-api-tests cannot start on {target.module}; {log} has all of its output:"
    return UsageError("\n".join([head, *(f"  {line}" for line in cause), advice]))
