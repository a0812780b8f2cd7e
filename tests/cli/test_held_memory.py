"""A long run of large calls keeps no earlier result alive."""

import contextlib
import gc
import weakref

import numpy as np

from xpmatrix.backends.registry import load_backend
from xpmatrix.model import call
from xpmatrix.model.program import Program
from xpmatrix.worker.client import Worker
from xpmatrix.worker.launch import Launch
from xpmatrix.worker.process import ChildProcess

CYCLIC = """
import weakref
alive = weakref.WeakSet()

class Cycle:
    pass

def exp(x):
    cycle = Cycle()
    cycle.itself, cycle.result = cycle, np.full_like(x, len(alive))
    alive.add(cycle)
    return cycle.result
"""


def test_a_result_is_freed_without_the_collector():
    backend, program = load_backend("numpy"), Program.of(call("unique_counts", np.ones(3)))
    gc.disable()
    try:
        result = weakref.ref(backend.execute(program).value.values[0])
        assert result() is None
    finally:
        gc.enable()


def test_a_worker_collects_the_cycles_of_its_backend(project):
    project.library(CYCLIC)
    program = Program.of(call("exp", np.zeros(2**21)))
    child = ChildProcess(Launch("mylib", folders=(".",)), None, 60)
    with contextlib.closing(Worker(child)) as worker:
        alive = [worker.run(program).value[0] for _ in range(20)]
    assert 0 < max(alive) < 8
