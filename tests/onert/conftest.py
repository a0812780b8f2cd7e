import importlib.util

import pytest

from xpmatrix.backends.registry import load_backend
from xpmatrix.worker.client import Worker
from xpmatrix.worker.launch import Launch
from xpmatrix.worker.process import ChildProcess

if not importlib.util.find_spec("onert"):
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture(scope="session")
def backend():
    return load_backend("onert")


@pytest.fixture(scope="session")
def worker():
    """The real runtime, in a child that it is free to end."""
    worker = Worker(ChildProcess(Launch("onert"), None, 60))
    yield worker
    worker.close()
