"""How `quantize` and `dequantize` carry an enclosure, as nodes of a graph."""

import numpy as np

from xpmatrix.oracle.carry import Node
from xpmatrix.oracle.enclosure import Enclosure
from xpmatrix.oracle.quantization import TIE_RULES, Affine
from .references import RESCALING_BUDGET, near_codes


def quantized(node: Node) -> Enclosure:
    x, scheme = node.call.args
    affine, unknown = Affine(scheme, x.value.shape), x.open | np.isnan(x.value)
    value, low, high = (np.where(unknown, 0, y).astype(float) for y in (x.value, x.low, x.high))
    codes = affine.codes(value, tuple(TIE_RULES))
    # What is computed from codes may be fused into an integer kernel, which rounds in its own way.
    below, above = (near_codes(end, scheme, RESCALING_BUDGET).lawful for end in (low, high))
    ends = np.where(x.uncertain, [below[0], above[1]], [codes.min(0), codes.max(0)])
    own, lowest, highest = (np.asarray(y).astype(affine.grid.carrier) for y in (codes[0], *ends))
    return Enclosure(own, lowest, highest).opened(unknown)


def dequantized(node: Node) -> Enclosure:
    codes, scheme = node.call.args
    real = Affine(scheme, codes.value.shape).real
    value, low, high = (real(each.astype(float)) for each in (codes.value, codes.low, codes.high))
    return Enclosure.between(value.astype(np.float32), low, high)
