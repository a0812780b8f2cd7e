import json

import pytest

from xpmatrix.cli import main
from xpmatrix.store.results import read_results


@pytest.fixture(autouse=True)
def _in_a_project(project):
    """Each test gets a directory of its own, and none of array-api-tests' variables."""


@pytest.fixture
def imported(tmp_path):
    """Imports a report of these tests, and gives the exit status and the cells by op."""

    def run(tests, *options, **report):
        (tmp_path / "report.json").write_text(json.dumps({"tests": tests, **report}))
        status = main(["upstream", "--report", "report.json", "--out", "out", *options])
        cells = read_results(tmp_path / "out").cells if status != 2 else []
        return status, {cell.op: cell for cell in cells}

    return run
