"""Operators on codes, against: dequantize exactly, compute in float64, quantize."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from xpmatrix.inputs import Draw, Fill
from xpmatrix.model import Array, Call, arrays_in
from xpmatrix.ops import Case, Cost, Op, declare, require
from xpmatrix.ops.checks import shape_class
from xpmatrix.oracle import Exactly, Expectation
from xpmatrix.oracle.quantization import GRIDS, Between, Scheme
from . import families
from .conversions import FIELDS
from .families import Args, Family
from .inputs import any_codes, calibrated, is_symmetric, make_scheme, per_tensor
from .references import RESCALING_BUDGET, near_codes, real_values

Output: TypeAlias = Callable[[Array, list[Scheme]], Scheme]
"""The scheme of a result, from its real values and the schemes of the operands."""

_STORAGES = ("int8", "uint8", "int16")
_BASIC_ARGS = 3
_MEAN_BUDGET = RESCALING_BUDGET + 1
"""TensorFlow Lite's uint8 mean over height and width also truncates its offset to a whole step."""
_COMPARISON_RESOLUTION = 1 / 32
"""Of the coarser step. Integer kernels compare after rounding both sides to 1/128 of it."""


def _fitted(values: Array, schemes: list[Scheme]) -> Scheme:
    # Where results cancel, a much finer step would show the rounding of the operands instead.
    finest = max(scheme["scale"] for scheme in schemes) / 2
    return calibrated(schemes[0]["storage"], values, finest)


def _shared(values: Array, schemes: list[Scheme]) -> Scheme:
    return schemes[0]


def _spanning(low: int, high: int) -> Output:
    """The fixed range that TensorFlow Lite's quantization specification gives an activation."""

    def output(values: Array, schemes: list[Scheme]) -> Scheme:
        storage = schemes[0]["storage"]
        grid = GRIDS[storage]
        if is_symmetric(storage):
            return per_tensor(storage, 1 / -grid.low)
        scale = (high - low) / (grid.high - grid.low + 1)
        return per_tensor(storage, scale, round(grid.low - low / scale))

    return output


@dataclass(frozen=True)
class _Operator:
    name: str
    real: Callable[..., Any]
    family: Family
    output: Output | None = _fitted
    """None for a plain result. Where it is `_shared`, the operands share their scheme too."""
    budget: float = RESCALING_BUDGET

    def right(self, *codes: Array, inputs: list[Scheme], **options: Any) -> Expectation:
        schemes = inputs  # The parameter has the name of the call's keyword.
        output = options.pop("output") if self.output else None
        operands = [real_values(*pair) for pair in zip(codes, schemes, strict=True)]
        if options.keys() != self.family.fixed[0].options.keys():
            raise TypeError(f"{self.name} does not take the keywords {list(options)}")
        require(self.name != "matmul" or min(x.ndim for x in codes) > 1, "they are no matrices")
        exact = np.asarray(self.real(*operands, **options))
        if output:
            return near_codes(exact, output, self.budget)
        if exact.dtype != bool:
            return Exactly(exact, ("int32", "int64"))
        margin = _COMPARISON_RESOLUTION * max(scheme["scale"] for scheme in schemes)
        undecided = (abs(operands[0] - operands[1]) < margin) & (schemes[0] != schemes[1])
        return Between((1.0 * (exact & ~undecided), 1.0 * (exact | undecided)), "bool")

    def ask(self, fill: Fill, args: Args, *, alike: bool) -> Call:
        # Real values of a few units, where the activations are neither flat nor straight.
        top = 3 - GRIDS[fill.dtype].high.bit_length()
        schemes = [make_scheme(fill, exponents=(top - 3, top)) for _ in args.shapes]
        if alike:
            schemes = [schemes[0]] * len(schemes)
        codes = [any_codes(fill, *pair) for pair in zip(schemes, args.shapes, strict=True)]
        if self.output is None and alike and len(codes) == 2 and codes[0].size:
            # Random codes are hardly ever equal.
            codes = [fill.sprinkle(operand, codes[0].flatten()[:2], 0.5) for operand in codes]
        keywords: dict[str, Any] = {"inputs": schemes, **args.options}
        if self.output:
            exact = self.real(*map(real_values, codes, schemes), **args.options)
            keywords["output"] = self.output(np.asarray(exact), schemes)
        return Call(f"quantization:{self.name}", tuple(codes), keywords)

    def sweep(self, fill: Fill) -> Iterator[Call | Case]:
        shared = self.output is _shared
        for position, args in enumerate(self.family.fixed):
            cost = Cost.BASIC if position < _BASIC_ARGS else Cost.EXTRA
            yield Case(self.ask(fill, args, alike=shared), cost=cost)
        first = self.family.fixed[0]
        if len(first.shapes) == 2 and not shared:
            yield self.ask(fill, first, alike=True)
        # TensorFlow Lite's specification asks one scale of int8 operands, and leaves uint8 open.
        if self.name == "concat" and fill.dtype == "uint8":
            yield Case(self.ask(fill, first, alike=False), "rescaled")

    def draw(self, draw: Draw) -> Call:
        alike = self.output is _shared or draw.integer(0, 3) == 3
        return self.ask(draw, self.family.draw(draw), alike=alike)

    def check_of(self, asked: Call) -> str:
        arrays = arrays_in(asked)
        broadcasts = self.family is families.BINARY and arrays[0].shape != arrays[1].shape
        return shape_class(arrays) or ("broadcast" if broadcasts else "ordinary")

    def record(self) -> Op:
        rights = {f"quantization:{self.name}": self.right}
        fields = {"sweep": self.sweep, "draw": self.draw, "classify": self.check_of, **FIELDS}
        return declare(self.name, rights, dtypes=_STORAGES, section="arithmetic", **fields)


_OPERATORS = (
    _Operator("add", np.add, families.BINARY),
    _Operator("subtract", np.subtract, families.BINARY),
    _Operator("multiply", np.multiply, families.BINARY),
    _Operator("matmul", np.matmul, families.PRODUCT),
    _Operator("mean", np.mean, families.REDUCTION, budget=_MEAN_BUDGET),
    _Operator("tanh", np.tanh, families.UNARY, _spanning(-1, 1)),
    _Operator("logistic", lambda x: (1 + np.tanh(x / 2)) / 2, families.UNARY, _spanning(0, 1)),
    _Operator("maximum", np.maximum, families.BINARY, _shared),
    _Operator("minimum", np.minimum, families.BINARY, _shared),
    _Operator("concat", lambda *x, axis: np.concat(x, axis=axis), families.JOIN, _shared),
    _Operator("pad", np.pad, families.PADDING, _shared),
    _Operator("equal", np.equal, families.BINARY, None),
    _Operator("less", np.less, families.BINARY, None),
    _Operator("greater", np.greater, families.BINARY, None),
    _Operator("argmax", np.argmax, families.SEARCH, None),
    _Operator("argmin", np.argmin, families.SEARCH, None),
)

OPS = tuple(operator.record() for operator in _OPERATORS)
