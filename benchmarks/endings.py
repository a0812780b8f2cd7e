"""Running a script in a fork, which spares it the imports."""

import multiprocessing
import os
import sys
import tempfile
from dataclasses import dataclass
from multiprocessing.connection import Connection

_MISTAKES = ("NameError", "SyntaxError", "ModuleNotFoundError")
"""What a script raises if it is itself at fault."""
_IN_THE_CHILD = "the child raised "


@dataclass(frozen=True)
class Ending:
    exception: str
    """Its name; empty for status 0."""
    message: str
    printed: str

    @property
    def broken(self) -> bool:
        """It failed, but not for what it should show."""
        in_the_child = any(_IN_THE_CHILD + name in self.printed for name in _MISTAKES)
        return in_the_child or self.exception in (*_MISTAKES, "a death")

    def __str__(self) -> str:
        return f"{self.exception} {self.message[:200]}".strip() or "exits 0"


def ending_of(script: str) -> Ending:
    ours, theirs = multiprocessing.Pipe()
    with tempfile.TemporaryFile("w+", errors="replace") as printed:
        given = (script, theirs, printed.fileno())
        process = multiprocessing.get_context("fork").Process(target=_run, args=given)
        process.start()
        process.join()
        printed.seek(0)
        exception, message = ours.recv() if ours.poll() else ("a death", f"({process.exitcode})")
        return Ending(exception, message, printed.read())


def _run(script: str, answer: Connection, output: int) -> None:
    own = os.getpid()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    os.dup2(output, 1)
    sys.stdout = os.fdopen(1, "w", closefd=False)
    try:
        exec(script, {"__name__": "__main__"})
        ending = "", ""
    except BaseException as error:
        # The script of a crash forks, and its child must end as it would on its own.
        if os.getpid() != own:
            print(_IN_THE_CHILD + type(error).__name__, flush=True)
            raise
        failed = getattr(error, "code", 1) not in (0, None)
        ending = (type(error).__name__, str(error)[:1000]) if failed else ("", "")
    answer.send(ending)
