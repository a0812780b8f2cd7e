"""What follows from declared arguments: cases that cross features, checks, and reduction."""

import itertools

import numpy as np
import pytest

from support import judge, namespace
from xpmatrix import Exactly, Op, call
from xpmatrix.model import codec
from xpmatrix.model.calls import calls_in
from xpmatrix.model.program import Program
from xpmatrix.ops.kinds import Axis, Data, Operand
from xpmatrix.ops.record import declare
from xpmatrix.ops.reference import MustRaise

FLOATS = ("float32", "float64")


def second(x1, x2):
    return np.broadcast_to(x2, np.broadcast(x1, x2).shape).astype(np.result_type(x1, x2))


def flip(x, axis=None):
    if any(not -x.ndim <= one < x.ndim for one in np.ravel(() if axis is None else axis)):
        raise MustRaise("no such axis")
    return Exactly(np.array(np.flip(x, axis)))


SECOND = declare(
    "second", lambda x1, x2: Exactly(second(x1, x2)), Data("x1"), Operand(), dtypes=FLOATS
)
FLIP = declare("flip", flip, Data(), Axis(none=True, several=True), dtypes=FLOATS)

# Read from the arrays that arrive, and not from the names that the kinds give their features.
SEEN = {
    "shape": {
        "empty": lambda a, b: np.broadcast(a, b).size == 0,
        "rank 5": lambda a, b: np.broadcast(a, b).ndim == 5,
        "large": lambda a, b: np.broadcast(a, b).size > 4096,
        "0-d": lambda a, b: np.ndim(a) == np.ndim(b) == 0,
    },
    "partner": {
        "wider": lambda a, b: getattr(b, "dtype", None) == "float64",
        "scalar": lambda a, b: isinstance(b, float),
        "scalar first": lambda a, b: isinstance(a, float),
        "same array": lambda a, b: a is b,
    },
    "broadcast": {"0-d operand": lambda a, b: getattr(b, "ndim", 1) == 0 < np.ndim(a)},
    "values": {"nan": lambda a, b: np.isnan(a).any() or np.isnan(b).any()},
    "layout": {"strided": lambda a, b: any(np.ndim(x) and not x.flags.forc for x in (a, b))},
}
IMPOSSIBLE = [
    *({"0-d operand", other} for other in ("0-d", "scalar", "scalar first", "same array")),
    *({"empty", other} for other in ("nan", "strided")),
    {"0-d", "strided"},
]
PAIRS = [
    pytest.param(one[a], other[b], id=f"{a} with {b}")
    for one, other in itertools.combinations(SEEN.values(), 2)
    for a, b in itertools.product(one, other)
    if {a, b} not in IMPOSSIBLE
]


@pytest.mark.parametrize(("one", "other"), PAIRS)
def test_a_fault_that_needs_two_features_is_found_without_luck(one, other):
    def faulty(a, b):
        return second(a, b).astype("float16") if one(a, b) and other(a, b) else second(a, b)

    cell = judge(SECOND, "float32", namespace(second=faulty), profile="default", cases=0)
    assert cell.verdict == "wrong"


@pytest.mark.parametrize(("op", "right"), [(SECOND, second), (FLIP, np.flip)])
def test_a_right_function_passes_every_fixed_and_random_case(op, right):
    cell = judge(op, "float32", namespace(**{op.name: right}), profile="thorough")
    assert cell.verdict == "pass", cell.findings


def test_a_fault_that_needs_no_feature_is_one_ordinary_finding():
    planted = namespace(second=lambda a, b: second(a, b).astype("float16"))
    cell = judge(SECOND, "float32", planted, profile="default")
    assert [(f.check, f.example.text.count("[")) for f in cell.findings] == [("ordinary", 2)]


def test_a_fault_along_any_axis_shrinks_to_one_lane():
    planted = namespace(flip=lambda x, axis=None: np.flip(x, axis) if axis is None else x)
    cell = judge(FLIP, "float32", planted, api_version="2025.12")
    found = {finding.check: finding for finding in cell.findings if finding.kind == "value"}
    assert set(found) == {"keywords", "errors"}
    assert codec.decode(found["keywords"].example.call).args[0].shape == (2,)


def test_a_deep_program_shrinks_to_the_node_at_fault():
    def reference(made):
        program = Program.of(made)
        return Exactly(program.evaluate(program.inputs, lambda n: getattr(np, n.op)(*n.args))[-1])

    y = np.array([1.0, 2.0, 3.0])
    for step in range(250):
        y = call("negative", y) if step == 130 else call("add", y, y)
    op = Op("add", ("float64",), reference, lambda fill: [y])
    (finding,) = judge(op, "float64", namespace(negative=np.positive)).findings
    assert [node.op for node in calls_in(codec.decode(finding.example.call))] == ["negative"]
