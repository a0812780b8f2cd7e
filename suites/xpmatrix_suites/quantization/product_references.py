"""What a quantized matrix product must give. Its sum of codes is exact, in int64."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from xpmatrix.model import Array, Call, eps_of
from xpmatrix.ops import require
from xpmatrix.oracle import Close, Expectation
from xpmatrix.oracle.expectation import Errors
from xpmatrix.oracle.quantization import Affine, Between, Scheme, to_float32
from .references import RESCALING_BUDGET, near_codes

FULLY_CONNECTED, QLINEAR = "fully_connected", "qlinear_matmul"
INTEGER, DYNAMIC = "matmul_integer", "dynamic_matmul"
_STEPS = "steps"
_NEAR_A_TIE = 2.0**-12
"""In steps: more than the float32 roundings of a scale, a quotient and a zero point come to."""


@dataclass(frozen=True, eq=False)
class Product:
    x: Array
    weights: Array
    bias: Array | None
    of_x: Scheme | None
    """None where the input is real, and the backend quantizes it."""
    of_weights: Scheme

    @classmethod
    def of(cls, asked: Call) -> "Product":
        x, weights, *bias = asked.args[0], *(each.values for each in asked.args[1:])
        own = cls(x, weights, bias[0] if bias else None, *asked.kwargs["inputs"][:2])
        require(weights.dtype == own.of_weights["storage"], "the weights are no codes")
        require(own.schemes == asked.kwargs["inputs"], "a bias has the product of the scales")
        require(x.ndim > 1 and x.size and weights.ndim == 2, "they are no matrices")
        require(x.dtype == (own.of_x or {"storage": "float32"})["storage"], "these are no codes")
        return own

    @property
    def schemes(self) -> list[Any]:
        if self.bias is None:
            return [self.of_x, self.of_weights]
        scale = to_float32(self.step())
        of_bias = {
            "storage": "int32",
            "scale": scale.tolist(),
            "zero_point": np.zeros(scale.shape, int).tolist(),
        }
        return [self.of_x, self.of_weights, of_bias | {"axis": 0} if scale.ndim else of_bias]

    def step(self) -> Array:
        """What one unit of the sum of codes stands for."""
        return np.asarray(np.multiply(self.of_weights["scale"], (self.of_x or {}).get("scale", 1)))

    def factors(self) -> tuple[Array, Array]:
        """Without their zero points."""
        weights = self.weights - Affine(self.of_weights, self.weights.shape).zero_point.astype(int)
        x = self.x.astype(int) - self.of_x["zero_point"] if self.of_x else self.x.astype(float)
        return x, weights

    def exact(self) -> Array:
        bias = 0 if self.bias is None else self.bias * to_float32(self.step())
        return np.asarray(np.matmul(*self.factors()) * self.step() + bias)

    def sizes(self) -> Array:
        """The sum of the terms' sizes."""
        return np.asarray(np.matmul(*map(abs, self.factors())) * self.step())


@dataclass(eq=False)
class _Measured(Between):
    """Codes, whose distance from the exact result is kept."""

    exact: Any = 0
    budget: float = 0

    def errors(self, value: Any) -> Errors | None:
        if np.shape(value) != np.shape(self.exact):
            return None
        return Errors(abs(value - self.exact).ravel(), _STEPS, self.budget)


def reference(asked: Call) -> Expectation:
    product, name = Product.of(asked), asked.op.partition(":")[2]
    if name == DYNAMIC:
        return _dynamic(product)
    if name == INTEGER:
        sums = np.matmul(*product.factors())
        return _Measured((sums, sums), "int32", exact=sums)
    exact, output = product.exact(), asked.kwargs["output"]
    near, place = (
        near_codes(exact, output, RESCALING_BUDGET),
        Affine(output, exact.shape).unrounded(exact),
    )
    return _Measured(near.lawful, near.dtype, exact=place, budget=RESCALING_BUDGET)


def _dynamic(product: Product) -> Expectation:
    """Each input may be off by what its rounding to a code does, on the grid of either runtime.

    ONNX spans the whole input and zero with 255 steps. TensorFlow Lite gives each row 127 each way.
    """
    x, weights = product.factors()
    require(np.isfinite(x).all(), "no scale spans it")
    low, high = x.min(initial=0), x.max(initial=0)
    step = (high - low) / 255 or 1.0
    # A rounded zero point moves the grid, so that one end may saturate.
    ends = [np.rint(low / step + nudge) * step for nudge in (-_NEAR_A_TIE, _NEAR_A_TIE)]
    lost = [abs(np.clip(x, end, end + 255 * step) - x) for end in ends]
    rows = abs(x).max(axis=-1, keepdims=True) / 127
    for each in (step, np.where(rows, rows, 1)):
        lost.append(abs(x / each - np.rint(x / each)) * each + _NEAR_A_TIE * each * (x != 0))
    # The sum may be in float32 too.
    roundings = (x.shape[-1] + 4) * eps_of("float32") * product.sizes()
    tolerance = np.max(lost, axis=0) @ abs(weights) * product.step() + roundings
    return Close(product.exact(), tolerance, "float32", product.sizes())
