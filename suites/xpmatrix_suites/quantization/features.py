"""The check that a conversion falls under, and the same conversion with fewer features."""

from collections.abc import Iterator

import numpy as np

from xpmatrix.model import Array, Call
from xpmatrix.model.calls import calls_in
from xpmatrix.model.program import Program
from xpmatrix.ops import Index
from xpmatrix.ops.checks import shape_class
from xpmatrix.oracle.quantization import GRIDS, TIE_RULES, Affine, Scheme
from .inputs import is_symmetric, per_tensor
from .references import DRIFT, QUANTIZE, REQUANTIZE

OTHER_SIGN = {"int8": "uint8", "int16": "uint16", "int4": "uint4", "float8_e5m2": "float8_e4m3fn"}
OTHER_SIGN |= {second: first for first, second in OTHER_SIGN.items()}
_PARAMETERS = ("scale", "zero_point")


def check_of(asked: Call) -> str:
    """The first feature that the call has."""
    first = calls_in(asked)[0]
    x, scheme, *targets = first.args
    storage, grid = scheme["storage"], GRIDS[scheme["storage"]]
    if first.op == REQUANTIZE and (target := targets[0]["storage"]) != OTHER_SIGN[storage]:
        return "same-storage" if target == storage else "other-width"
    zero_points = np.ravel(scheme["zero_point"])
    features = {
        "zero-point": zero_points.any()
        and (is_symmetric(storage) or scheme["zero_point"] in (grid.low, grid.high)),
        "blocked": "block_size" in scheme,
        "per-axis": "axis" in scheme,
        shape_class([x]): True,
        _value_check(x, scheme) if first.op == QUANTIZE else "": True,
        "extreme-scale": abs(np.log2(scheme["scale"])).max() > 30,
    }
    return next((name for name, has in features.items() if name and has), "ordinary")


def _value_check(x: Array, scheme: Scheme) -> str:
    affine, values = Affine(scheme, x.shape), x.astype(np.float64)
    place = values / affine.scale + affine.zero_point
    if np.isinf(x).any():
        return "special"
    if (abs(place) >= 2**31).any():
        return "extreme"
    if (abs(place - affine.unrounded(values)) > 0.1).any():
        return "saturation"
    below, above = (affine.codes(values, tuple(TIE_RULES), side * DRIFT)[0] for side in (-1, 1))
    return "near-ties" if (below != above).all() else ""


def simpler(asked: Call, at: Index) -> Iterator[Call]:
    """The reducer cannot know that scales and zero points belong to parts of the array."""
    x, scheme, *_ = calls_in(asked)[0].args
    if np.any(scheme["zero_point"]):
        zeros = np.zeros_like(scheme["zero_point"]).tolist()
        yield _with(asked, x, scheme, {**scheme, "zero_point": zeros})
    if "axis" not in scheme:
        return
    affine, at = Affine(scheme, x.shape), at or (0,) * x.ndim
    scale, zero = (np.broadcast_to(p, x.shape)[at] for p in (affine.scale, affine.zero_point))
    yield _with(asked, np.array([x[at]]), scheme, per_tensor(scheme["storage"], scale, int(zero)))
    for axis, length in enumerate(x.shape):
        own, blocked = scheme["axis"] % x.ndim == axis, "block_size" in scheme
        groups = np.arange(length) // (scheme.get("block_size", 1) if own else 1)
        count = groups[-1] + 1
        # Two scales stay, since a backend may take a single one for that of the whole tensor.
        fewest = [0] if own else []
        halves = np.split(np.arange(count), [count // 2])
        for kept in (np.unique([*fewest, groups[at[axis]]]), *halves):
            if (own or blocked) and len(fewest) < len(kept) < count:
                along = axis if blocked else 0
                cut = {key: np.take(scheme[key], kept, along).tolist() for key in _PARAMETERS}
                yield _with(asked, x.compress(np.isin(groups, kept), axis), scheme, scheme | cut)


def _with(asked: Call, x: Array, old: Scheme, new: Scheme) -> Call:
    def apply(node: Call) -> Call:
        args = (new if isinstance(arg, dict) and arg == old else arg for arg in node.args)
        return Call(node.op, tuple(args))

    output: Call = Program.of(asked).evaluate([x], apply)[-1]
    return output
