"""Matrix products as converters emit them: constant weights, a scale for each channel, a bias.

A call takes the input, weights of shape (K, N) and perhaps a bias, with a scheme for each.
"""

import functools
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xpmatrix.inputs import Draw, Fill
from xpmatrix.model import Array, Call, Constant, Shape
from xpmatrix.model.results import QUANTIZED_PRODUCTS
from xpmatrix.ops import Case, Cost, Index, Op
from xpmatrix.oracle.quantization import GRIDS, Scheme
from .conversions import FIELDS
from .features import OTHER_SIGN
from .inputs import Granularity, any_codes, calibrated, make_scheme
from .product_references import DYNAMIC, FULLY_CONNECTED, INTEGER, QLINEAR, Product, reference

_EXPONENTS = (-9, -5)
_SHAPES = (
    (Cost.BASIC, (5, 33), 17),
    (Cost.BASIC, (1, 8), 4),
    (Cost.EXTRA, (2, 3, 7), 5),
    (Cost.EXTRA, (3, 4099), 5),
    (Cost.EXTRA, (67, 130), 70),
)
"""Of the input, and the number of channels."""
_FULL_RANGE = ((Cost.BASIC, 64), (Cost.EXTRA, 4099), (Cost.THOROUGH, 2**15 - 1))
"""Lengths of sums. The longest is the most that an int32 holds for any codes."""
_FINEST_STEP = 2.0**-14
"""Of the sum of the terms' sizes. A finer one would show the roundings of a float32 kernel."""


@dataclass(frozen=True)
class _Form:
    name: str
    mixed: bool = False
    """The weights have the other sign than the input."""
    per_channel: bool = False
    biased: bool = False

    def ask(self, fill: Fill, shape: Shape, channels: int, *, full_range: bool = False) -> Call:
        storage = OTHER_SIGN[fill.dtype] if self.mixed else fill.dtype
        where = Granularity((shape[-1], channels), 1 if self.per_channel else None)
        own = make_scheme(fill, exponents=_EXPONENTS)
        other = make_scheme(fill, where, storage=storage, exponents=_EXPONENTS)
        if storage == "int8":
            other = {**other, "zero_point": np.zeros_like(other["zero_point"]).tolist()}
        x, weights = any_codes(fill, own, shape), any_codes(fill, other, where.shape)
        if full_range:
            x, weights = _at_the_ends(x, 0), _at_the_ends(weights, 1)
        # Converters leave the lowest code of signed weights unused.
        product = Product(
            x, np.maximum(weights, -GRIDS[storage].high * (storage == "int8")), None, own, other
        )
        if self.name == DYNAMIC:
            values = x.astype(np.float32) - (
                GRIDS[fill.dtype].low if full_range else own["zero_point"]
            )
            product = replace(product, x=values * np.float32(own["scale"]), of_x=None)
        if self.biased:
            reach = int(2**13 * math.sqrt(shape[-1]))
            product = replace(product, bias=fill.between((channels,), -reach, reach, "int32"))
        output = _output_scheme(product) if self.name in (FULLY_CONNECTED, QLINEAR) else None
        return _call(self.name, product, output)


def _at_the_ends(codes: Array, axis: int) -> Array:
    """The rows, or columns, are wholly the highest and the lowest code in turn."""
    grid = GRIDS[codes.dtype.name]
    return np.where(np.indices(codes.shape)[axis] % 2, grid.low, grid.high).astype(codes.dtype)


def _output_scheme(product: Product) -> Scheme:
    assert product.of_x
    finest = max(_FINEST_STEP * product.sizes().max(), 2 * product.step().max())
    return calibrated(product.of_x["storage"], product.exact(), finest)


def _call(name: str, product: Product, output: Scheme | None) -> Call:
    constants = [Constant(each) for each in (product.weights, product.bias) if each is not None]
    keywords = {"inputs": product.schemes} | ({"output": output} if output else {})
    return Call(f"quantization:{name}", (product.x, *constants), keywords)


def _forms(name: str) -> Iterator[_Form]:
    for mixed, per_channel in itertools.product(
        (False, True)[: 1 + (name != DYNAMIC)], (False, True)
    ):
        yield _Form(name, mixed, per_channel, biased=name == FULLY_CONNECTED)


def _sweep(name: str, fill: Fill) -> Iterator[Case]:
    for form in _forms(name):
        for cost, shape, channels in _SHAPES:
            # With a bias it is ONNX's Gemm, which takes one matrix.
            own = replace(form, biased=form.biased and len(shape) == 2)
            yield Case(own.ask(fill, shape, channels), cost=cost)
        for cost, length in _FULL_RANGE:
            yield Case(form.ask(fill, (3, length), 3, full_range=True), cost=cost)


def _draw(name: str, draw: Draw) -> Call:
    form = draw.choice(list(_forms(name)))
    form = replace(form, biased=form.biased and draw.boolean())
    rows, length, channels = (draw.integer(1, most) for most in (9, 70, 40))
    return form.ask(draw, (rows, length), channels + form.per_channel)


def _check_of(asked: Call) -> str:
    product = Product.of(asked)
    mixed = product.of_x and product.x.dtype != product.weights.dtype
    names = ["mixed-signs"] * bool(mixed) + ["per-channel"] * ("axis" in product.of_weights)
    return "-".join(names) or "ordinary"


def _simpler(asked: Call, at: Index) -> Iterator[Call]:
    """The reducer cannot know which parts of the arrays and of the scales go together."""
    own, at = Product.of(asked), at or (0,) * asked.args[0].ndim
    x, weights, scheme = own.x, own.weights, own.of_weights
    smaller: list[dict[str, Any]] = [{"bias": None}] * (own.bias is not None)
    smaller += [{"x": x[at[:-1]][None]}] * (x.shape[:-1] != (1,))
    # Two scales stay, since a backend may take a single one for that of the whole tensor.
    keys = ("scale", "zero_point") * ("axis" in scheme)
    kept = [0, at[-1] or 1] if keys else [at[-1]]
    if len(kept) < weights.shape[1]:
        of_weights = {**scheme, **{key: np.take(scheme[key], kept).tolist() for key in keys}}
        bias = None if own.bias is None else own.bias[kept]
        smaller.append({"weights": weights[:, kept], "bias": bias, "of_weights": of_weights})
    half = len(weights) // 2
    for part in (slice(half), slice(half, None)) * bool(half):
        smaller.append({"x": x[..., part], "weights": weights[part]})
    name = asked.op.partition(":")[2]
    return (_call(name, replace(own, **each), asked.kwargs.get("output")) for each in smaller)


def _record(name: str) -> Op:
    fields = {"classify": _check_of, "shrink": _simpler, "section": QUANTIZED_PRODUCTS, **FIELDS}
    sweep, draw = functools.partial(_sweep, name), functools.partial(_draw, name)
    vocabulary = frozenset([f"quantization:{name}"])
    return Op(name, ("int8", "uint8"), reference, sweep, draw, vocabulary=vocabulary, **fields)


OPS = tuple(map(_record, (FULLY_CONNECTED, QLINEAR, INTEGER, DYNAMIC)))
