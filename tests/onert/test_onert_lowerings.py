"""Every lowering, on the interpreter, against the suites' own records."""

import operator

import numpy as np
import pytest

from support import judge
from xpmatrix.backends.onert import OnertBackend
from xpmatrix.backends.onert.lowerings.dtypes import HELD_DTYPES
from xpmatrix.backends.onert.namespace import NO_ROUTE, xp
from xpmatrix.engine.suites import load_suite
from xpmatrix.model import call
from xpmatrix.model.errors import refusing
from xpmatrix.model.program import Program

SUITES = ("math", "linalg", "fft")
# No builtin shows the sign of a nan.
LIMITS = {("signbit", "special"), ("copysign", "special")}
# These ask a traced array for its values or its memory.
EAGER = {f"__{name}__" for name in ("bool", "int", "float", "complex", "index")}
EAGER |= {"__dlpack__", "__dlpack_device__"}


class Interpreted(OnertBackend):
    def __init__(self):
        super().__init__()
        self.runtime = self.reference

    def execute(self, program, variant=""):
        with refusing("input"):
            if any(array.dtype.name not in HELD_DTYPES for array in program.inputs):
                raise TypeError("the recipes are for onert's dtypes")
        return super().execute(program, variant)


def cells():
    for suite in SUITES:
        for op in load_suite(suite).ops:
            dtypes = [name for name in ("float32", "int32", "bool", "none") if name in op.dtypes]
            # An operator shares its function's lowering.
            for dtype in dtypes[: 1 if op.name.startswith("__") else None]:
                if op.name not in {*NO_ROUTE, *EAGER}:
                    yield pytest.param(suite, op, dtype, id=f"{op.name}-{dtype}")


@pytest.mark.parametrize(("suite", "op", "dtype"), list(cells()))
def test_the_model_means_what_the_standard_says(suite, op, dtype):
    cell = judge(op, dtype, Interpreted(), suite)
    assert cell.verdict != "unsupported", cell.findings
    mistakes = [
        finding
        for finding in cell.findings
        if not finding.message.startswith("NoRoute") and (op.name, finding.check) not in LIMITS
    ]
    assert not mistakes


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "int64"])
@pytest.mark.parametrize(
    "op",
    ["bitwise_xor", "bitwise_invert", "bitwise_left_shift", "bitwise_right_shift", "min", "sort"],
)
def test_recipes_that_depend_on_the_width_of_an_integer(op, dtype):
    cell = judge(op, dtype, Interpreted())
    assert cell.checks["ordinary"] == "pass"
    assert not [finding for finding in cell.findings if finding.verdict.red]


def test_the_reasons_for_no_route_name_functions_of_the_standard_that_are_absent():
    recorded = {op.name for suite in SUITES for op in load_suite(suite).ops}
    assert set(NO_ROUTE) <= recorded
    for name, reason in NO_ROUTE.items():
        with pytest.raises(AttributeError, match=reason):
            operator.attrgetter(name)(xp)


@pytest.mark.parametrize("op", load_suite("quantization").ops, ids=lambda op: op.name)
def test_each_quantized_builtin_has_a_meaning(op):
    """Without one, a fault of its kernel could not be told from a fault of the route."""
    checks = judge(op, "int8", Interpreted(), "quantization", cases=0).checks
    # No builtin gives the sums of a product as integers.
    assert checks["ordinary"] == ("unsupported" if op.name == "matmul_integer" else "pass")


@pytest.mark.parametrize(
    ("x", "scheme", "regime"),
    [
        ([1e9, 1], {"scale": 1.0, "zero_point": 0}, ""),
        ([1e9, 1], {"scale": 0.25, "zero_point": 0}, "overflow"),
        ([-np.inf, 1], {"scale": 1.0, "zero_point": 0}, "overflow"),
        ([4, 8], {"scale": [1.0, 2.0], "zero_point": [0, 0], "axis": 0}, "per-axis"),
    ],
)
def test_uses_of_quantize_that_fail_for_other_reasons_are_told_apart(backend, x, scheme, regime):
    asked = call("quantization:quantize", np.float32(x), {"storage": "uint8", **scheme})
    network = backend.build(Program.of(asked)).network()
    assert network.regime(network.steps[0], network.known([np.float32(x)])) == regime
