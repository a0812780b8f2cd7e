"""A fresh process costs only a fork: it repeats no slow import."""

import contextlib

import numpy as np

from xpmatrix.model import Answer, call
from xpmatrix.model.dtype import storage_dtype
from xpmatrix.model.program import Program
from xpmatrix.worker.client import Worker
from xpmatrix.worker.launch import Launch
from xpmatrix.worker.process import ChildProcess


def imports_in_four_processes(tmp_path, asked, dialects=()):
    journal = tmp_path / "journal"
    journal.touch()
    child = ChildProcess(Launch("numpy", dialects, journal=str(journal)), None, 60)
    with contextlib.closing(Worker(child)) as worker:
        for _ in range(4):
            assert isinstance(worker.run(Program.of(asked)), Answer)
            worker.restart()
    return journal.read_text()


def test_forks_share_ml_dtypes(tmp_path):
    asked = call("negative", np.ones(2, storage_dtype("bfloat16")))
    imports = imports_in_four_processes(tmp_path, asked)
    assert imports.count("/ml_dtypes/__init__.py") in (1, 2)


def test_forks_share_the_libraries_that_saiunit_imports_on_its_first_call(tmp_path):
    imports = imports_in_four_processes(tmp_path, call("units:math.abs", np.ones(2)), ("units",))
    assert imports.count("/ndonnx/__init__.py") == 1
