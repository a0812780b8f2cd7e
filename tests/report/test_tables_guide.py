"""The commands of docs/tables.md, run as a reader would run them."""

import os
import re
import subprocess
import sys
from pathlib import Path

GUIDE = Path(__file__).parents[2] / "docs" / "tables.md"


def test_a_planted_fault_shows_in_each_table_of_the_guide(project, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    project.library(
        "cos = lambda x: np.cos(x.astype('f4') if x.dtype == 'f8' else x).astype(x.dtype)"
    )
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", GUIDE.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    for language, text in blocks:
        if language != "sh":
            # Each file's first line is a comment that holds its name.
            project.write(text.split()[1], text)
            continue
        for line in text.splitlines():
            done = subprocess.run(line, shell=True, capture_output=True, text=True)
            assert done.returncode == line.endswith("# exits 1"), (line, done.stderr)
    for name in ("support.md", "report.html", "_build/index.html"):
        assert "only as precise as float32" in Path(name).read_text("utf-8"), name
    assert "import mylib" in Path("report.html").read_text("utf-8")
