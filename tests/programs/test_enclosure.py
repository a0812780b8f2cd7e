"""An enclosure holds every lawful way to compute a graph, and little else."""

import numpy as np
import pytest

from xpmatrix import Backend, call
from xpmatrix.engine.cases import random_cases
from xpmatrix.inputs.fill import DEFAULT
from xpmatrix.model import DType
from xpmatrix.model.calls import calls_in
from xpmatrix.model.program import Program
from xpmatrix.oracle.enclosure import each_of
from xpmatrix_suites.programs import OPS
from xpmatrix_suites.programs.build import GRAPHS
from xpmatrix_suites.user.exact import own_values, wide_values, widened

RANDOM = next(op for op in OPS if op.name == "random")
X = np.float32([-2.7, -0.3, 0.4, 1.1, 3.9])
Y = np.float32([1.7, 0.9, -3.3, 2.1, 0.6])
GRAPHS_OF_ROUNDED_OPS = {
    "multiply-add": call("add", call("multiply", X, Y), X),
    "reciprocal": call("multiply", call("divide", 1.0, X), Y),
    "cancellation": call("subtract", call("add", X, 1000.0), 1000.0),
    "functions": call("log", call("add", call("exp", call("tanh", X)), call("abs", Y))),
    "across a turn": call("cos", call("multiply", call("subtract", call("add", X, Y), Y), 8.0)),
    "sum": call("sum", call("multiply", call("exp", X), Y)),
    "variance": call("std", call("sqrt", call("abs", X))),
    "product": call("matmul", call("sin", X), call("cos", Y)),
    "order": call("max", call("sort", call("divide", X, Y))),
    "choice": call("where", call("greater", call("exp", X), Y), call("sin", X), Y),
}


def holds(enclosure, values):
    return np.all((enclosure.low <= values) & (values <= enclosure.high))


@pytest.mark.parametrize("name", GRAPHS_OF_ROUNDED_OPS)
def test_it_holds_the_stepwise_and_the_exact_result_and_is_narrow(name):
    graph = GRAPHS_OF_ROUNDED_OPS[name]
    program, enclosure = Program.of(graph), GRAPHS.enclose(graph)
    assert holds(enclosure, own_values(program, program.inputs)[-1])
    assert holds(enclosure, wide_values(program, [*map(widened, program.inputs)])[-1])
    assert enclosure.judged.all()
    assert enclosure.radius.max() < 2e-4


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "int32"])
def test_it_holds_what_numpy_gives_for_random_graphs(dtype):
    compared = 0
    for case in random_cases(RANDOM, dtype, DEFAULT, 5, 25):
        if dtype == "float16" and any("linalg" in node.op for node in case.program.nodes):
            continue  # NumPy has none.
        quantized = (node for node in calls_in(case.call) if node.op.endswith(":quantize"))
        if any(np.isnan(GRAPHS.enclose(node.args[0]).value).any() for node in quantized):
            continue  # nan has no code, and is refused.
        outputs = own_values(case.program, case.program.inputs)[-1]
        for got, enclosure in zip(outputs, each_of(case.expectation.enclosures), strict=True):
            if enclosure:
                inside = (enclosure.low <= got) & (got <= enclosure.high)
                nan = (got != got) & (enclosure.value != enclosure.value)
                assert np.all(inside | nan | enclosure.open), case.call
                compared += enclosure.judged.sum()
    assert compared > 100


def test_a_dropped_product_falls_outside():
    x = np.float64([0.5, -3])
    enclosure = GRAPHS.enclose(call("abs", call("multiply", call("abs", x), 1 + 1e-10)))
    assert holds(enclosure, abs(x) * (1 + 1e-10))
    assert not holds(enclosure, abs(x))


def test_a_narrowing_cast_must_round_but_half_may_be_held_in_single():
    def there_and_back(x, through):
        return call("astype", call("astype", x, DType(through)), DType(x.dtype.name))

    x = np.float64([0.1])
    assert not holds(GRAPHS.enclose(there_and_back(x, "float32")), x)
    assert not holds(GRAPHS.enclose(there_and_back(np.int32([2**24 + 1]), "float32")), 2**24 + 1)
    held = call("add", call("astype", np.float32([0.1]), DType("float16")), 0.0)
    assert holds(GRAPHS.enclose(held), np.float32(0.1))
    assert holds(GRAPHS.enclose(held), np.float16(0.1))


@pytest.mark.parametrize("step", [("floor",), ("greater", 1.0), ("astype", DType("int32"))])
def test_an_element_that_straddles_a_branch_is_not_judged_or_counted(step):
    x = np.float32([0, 0.4])
    graph = call(step[0], call("add", call("cos", x), call("sin", call("add", x, 1e-8))), *step[1:])
    assert GRAPHS.enclose(graph).judged.tolist() == [False, True]
    assert GRAPHS.reference(graph).judged == 1


def test_an_element_whose_interval_is_wide_is_not_counted():
    graph = call("subtract", call("add", X, 1e8), 1e8)
    assert holds(GRAPHS.enclose(graph), Backend(np).execute(Program.of(graph)).value)
    assert GRAPHS.reference(graph).share_judged == 0
