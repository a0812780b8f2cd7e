"""How `quantize` and `dequantize` carry an enclosure, as nodes of a graph."""

import numpy as np

from xpmatrix.oracle.carry import Node
from xpmatrix.oracle.enclosure import Enclosure
from xpmatrix.oracle.quantization import TIE_RULES, Affine
from .references import RESCALING_BUDGET, near_codes


def quantized(node: Node) -> Enclosure:
    x, scheme = node.call.args
    affine, unknown = Affine(scheme, x.value.shape), x.open | np.isnan(x.value)
    value, low, high = (
        np.where(unknown, 0, each).astype(float) for each in (x.value, x.low, x.high)
    )
    codes = affine.codes(value, tuple(TIE_RULES))
    # What is computed from codes may be fused into an integer kernel, which rounds in its own way.
    lowest = np.where(
        x.uncertain, near_codes(low, scheme, RESCALING_BUDGET).lawful[0], codes.min(0)
    )
    highest = np.where(
        x.uncertain, near_codes(high, scheme, RESCALING_BUDGET).lawful[1], codes.max(0)
    )
    held = (np.asarray(each).astype(affine.grid.carrier) for each in (codes[0], lowest, highest))
    return Enclosure(*held).opened(unknown)


def dequantized(node: Node) -> Enclosure:
    codes, scheme = node.call.args
    real = Affine(scheme, codes.value.shape).real
    value, low, high = (real(each.astype(float)) for each in (codes.value, codes.low, codes.high))
    return Enclosure.between(value.astype(np.float32), low, high)
