import os
import signal
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from xpmatrix.cli import main
from xpmatrix.store.results import read_results, write_results

# A shell's background job ignores Ctrl-C, and so would the runs that tests stop with it.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@dataclass
class Finished:
    status: int
    out: str
    err: str


class Project:
    """A user's directory, with a library of their own that is NumPy but for what they change."""

    def __init__(self, root: Path, capsys):
        self.root, self._capsys = root, capsys

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))
        return path

    def library(self, changes=""):
        head = "import numpy as np\n\ndef __getattr__(name):\n    return getattr(np, name)\n\n"
        self.write("mylib.py", head + textwrap.dedent(changes))

    def start(self, *arguments, **options):
        command = [sys.executable, *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, cwd=self.root, **pipes, **options)

    def python(self, *arguments):
        process = self.start(*arguments)
        out, err = process.communicate(timeout=600)
        return Finished(process.returncode, out, err)

    def xpmatrix(self, *arguments):
        """`run` starts pytest, so it gets a process; the other commands need none."""
        if arguments[0] == "run":
            finished = self.python("-m", "xpmatrix", *arguments)
        else:
            self._capsys.readouterr()
            finished = Finished(main([*map(str, arguments)]), *self._capsys.readouterr())
        assert "Traceback" not in finished.err
        return finished

    def results(self):
        """What a run without `--out` wrote."""
        return read_results(self.root / "xpmatrix-results")

    def gate(self, results, *options):
        """Gates these results against base.json."""
        write_results(self.root / "results.json", results)
        return self.xpmatrix("gate", "results.json", "--baseline", "base.json", *options)


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    # A library that is rewritten within a second would otherwise be read from stale bytecode.
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    for name in [name for name in os.environ if name.startswith("ARRAY_API_TESTS")]:
        monkeypatch.delenv(name)
    return Project(tmp_path, capsys)
