import pickle

import numpy as np

from xpmatrix import call
from xpmatrix.backends.base import Backend
from xpmatrix.model.calls import arrays_in, with_arrays
from xpmatrix.model.program import Program
from xpmatrix.worker.service import Execute, handle


def doubled(steps):
    y = np.float64([1, -3])
    for _ in range(steps):
        y = call("add", y, y)
    return y


def test_what_is_used_twice_stands_once():
    program = Program.of(doubled(12))
    assert (len(program.inputs), len(program.nodes)) == (1, 12)


def test_a_program_may_be_deeper_than_the_stack():
    request = pickle.loads(pickle.dumps(Execute(Program.of(doubled(1000)))))
    assert handle(Backend(np), request).value.tolist() == [2.0**1000, -3 * 2.0**1000]


def test_sharing_survives_new_arrays_and_the_way_back():
    again = Program.of(with_arrays(doubled(1000), [np.ones(1)])).as_call()
    assert again.args[0] is again.args[1]
    assert [array.tolist() for array in arrays_in(again)] == [[1]]


def test_nodes_run_in_python_s_order():
    x = np.ones(2)
    program = Program.of(call("add", call("sin", call("abs", x)), x2=[call("cos", x)]))
    assert [node.op for node in program.nodes] == ["abs", "sin", "cos", "add"]
