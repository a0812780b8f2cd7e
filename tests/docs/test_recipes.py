"""The recipes of docs/architecture.md, applied to a copy of the sources."""

import os
import re
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FAULTY = """
exp2 = lambda x: np.exp2(x) * x.dtype.type(1.001)
nansum = np.sum
"""


def test_a_function_and_a_reduction_take_one_suite_file_and_one_lowering_each(project, monkeypatch):
    for source in ("harness", "suites"):
        shutil.copytree(ROOT / source, source, ignore=shutil.ignore_patterns("__pycache__"))
    roots = (str(project.root / source) for source in ("harness", "suites"))
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(roots))
    *additions, (_, command) = BLOCK.findall((ROOT / "docs/architecture.md").read_text("utf-8"))
    touched = [Path(text.split()[1]) for _, text in additions]
    assert [path.parts[0] for path in touched] == ["suites", "harness"] * 2
    for path, (_, text) in zip(touched, additions, strict=True):
        path.write_text(f"{path.read_text()}\n\n{text}")

    project.library(FAULTY)
    assert project.xpmatrix(*command.split()[1:], "--backend", "mylib").status == 0
    cells = project.results().cells
    cells = {(cell.op, cell.dtype, cell.backend): cell for cell in cells}
    failed = {key for key, cell in cells.items() if key[2] == "numpy" and cell.verdict != "pass"}
    # NumPy's nansum does keep a nan of ml_dtypes.
    assert failed == {("nansum", "bfloat16", "numpy")}
    for op, check in (("exp2", "ordinary"), ("nansum", "special")):
        assert cells[op, "float32", "onert"].values > 1000
        assert cells[op, "float32", "mylib"].checks[check].red
        script = project.python(
            "-m", "xpmatrix", "repro", "xpmatrix-results", f"math/{op}/float32/mylib"
        )
        assert "AssertionError" in project.python("-c", script.out).err
