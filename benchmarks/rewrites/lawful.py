"""Rewrites that an optimiser may make: exact ones, and those that only move the rounding."""

from typing import Any

import numpy as np

from benchmarks.rewrites import idioms
from benchmarks.rewrites.graph import Node
from benchmarks.rewrites.idioms import again, bounds, order, twin
from benchmarks.rewrites.patterns import Match
from benchmarks.rewrites.rule import Rule, anywhere
from benchmarks.rewrites.witnesses import (
    CUBE,
    INTEGERS,
    X32,
    A,
    B,
    X,
    Y,
    both,
    casts,
    centred,
    chain,
    gelu_of,
    rms_norm_of,
    softmax_of,
)
from xpmatrix.model import call

_WIDER = {2: np.float32, 4: np.float64, 8: np.longdouble}


def _one_float(m: Match) -> bool:
    """Every op of the match works in the same real floating dtype."""
    nodes = [n for op in m.ops for n in (op, *op.operands) if n.is_array]
    return m.dtype.kind == "f" and all(n.value.dtype == m.dtype for n in nodes)


def _wide(m: Match, name: str) -> Any:
    # A Python scalar is rounded to the op's dtype first, as the standard says.
    return np.asarray(m[name].value, m.dtype).astype(_WIDER[m.dtype.itemsize])


def _normal(m: Match, *factors: str) -> bool:
    """Their product neither overflows nor underflows."""
    size = np.abs(_wide(m, factors[0]) * _wide(m, factors[1]))
    info = np.finfo(m.dtype)
    zero = (m[factors[0]].value == 0) | (m[factors[1]].value == 0)
    return bool(np.all((size < info.max / 2) & (zero | (size > info.tiny))))


def _held(node: Node) -> Any:
    """A float16 operand, as the arithmetic before it left it in float32."""
    if getattr(node.unrounded, "dtype", None) == np.float32:
        return np.broadcast_to(node.unrounded, node.value.shape)
    return np.asarray(node.value, np.float16).astype(np.float32)


def _scale_into_matmul(m: Match) -> Any:
    scaled = m.x * m.c
    sizes = np.abs(m.x) @ np.abs(m.y), np.abs(scaled) @ np.abs(m.y)
    info = np.finfo(m.dtype)
    safe = all(np.all((size > info.tiny / info.eps) & (size < info.max / 2)) for size in sizes)
    return scaled @ m.y if safe and _normal(m, "x", "c") else None


def _plain_reductions(m: Match) -> bool:
    """All keep the same axes, and none has a correction."""
    found = [n for n in m.ops if n.op in ("sum", "mean", "var")]
    plain = all(n.keywords.get("keepdims") and not n.keywords.get("correction") for n in found)
    return _one_float(m) and plain and m.x.size > 0 and len({n.axes for n in found}) == 1


def _softmax(m: Match) -> Any:
    e = np.exp(_wide(m, "x"))
    return e / np.sum(e, m["s"].axes, keepdims=True)


def _gelu(m: Match) -> Any:
    k, x, c, y, d = (_wide(m, name) for name in "kxcyd")
    return k * x * (1 + np.tanh(c * (y + d * y**3)))


def _merged_clip(m: Match) -> Any:
    (low, high), outer = bounds(m["t"]), bounds(m.root)
    if np.all(low <= high) and np.all(outer[0] <= outer[1]):
        return np.clip(m.x, *(np.clip(np.asarray(b, m.dtype), *outer) for b in (low, high)))
    return None


def _widens(m: Match) -> bool:
    return bool(m.x.dtype.kind == m.t.dtype.kind and m.x.itemsize <= m.t.itemsize)


LAWFUL = (
    Rule(
        "fused-multiply-add",
        "x * y + z",
        lambda m: _wide(m, "x") * _wide(m, "y") + _wide(m, "z"),
        chain(X32, call("__mul__", X32), call("add", 0.7)),
        _one_float,
    ),
    Rule(
        "times-reciprocal-as-division",
        "inverse(x) * y",
        lambda m: np.divide(m.y, m.x),
        chain(A, call("__rtruediv__", 1), call("multiply", B)),
        _one_float,
    ),
    Rule(
        "float16-held-in-float32",
        "{{add, subtract, multiply, divide}(x, y), {negative, abs, square, sqrt}(x)}",
        lambda m: again(m.root, *map(_held, m.root.operands)),
        chain(X.astype("float16"), call("multiply", 1.1), call("add", 9), call("divide", 3)),
        lambda m: m.dtype == np.float16 and _one_float(m),
    ),
    Rule(
        "scale-folded-into-matmul",
        "(x @ y) * c",
        _scale_into_matmul,
        chain(A, call("matmul", B), call("multiply", 0.3)),
        lambda m: _one_float(m) and np.ndim(m.c) == 0,
    ),
    Rule(
        "matmul-and-bias-in-one-sum",
        "x @ y + z",
        lambda m: _wide(m, "x") @ _wide(m, "y") + _wide(m, "z"),
        chain(A, call("matmul", B), call("add", B[0])),
        _one_float,
    ),
    Rule(
        "transpose-folded-into-matmul",
        "transpose(t := x @ y)",
        lambda m: m.y.mT @ m.x.mT,
        chain(A, call("__matmul__", B), ".mT"),
        lambda m: idioms.swaps_last_two(m.root) and min(m.x.ndim, m.y.ndim) > 1,
    ),
    Rule(
        "scales-merged",
        "(x * c) * d",
        lambda m: m.x * (_wide(m, "c") * _wide(m, "d")).astype(m.dtype),
        chain(X, call("multiply", 0.1), call("multiply", 3)),
        lambda m: _one_float(m) and _normal(m, "c", "d") and _normal(m, "x", "c"),
    ),
    Rule(
        "integer-offsets-merged",
        "(t := x + c) + d",
        lambda m: m.x + np.add(m.c, m.d, dtype=m.dtype),
        chain(INTEGERS, call("add", 2), call("add", 3)),
        lambda m: m.t.dtype == m.dtype,
        kinds="iu",
    ),
    Rule(
        "no-op-removed",
        "{x * 1, x / 1, x - 0, x ** 1, positive(x), negative(negative(x))}",
        lambda m: m.x,
        chain(X, call("multiply", 1), "abs"),
        lambda m: m["x"].is_array and m.x.dtype == m.dtype,
    ),
    Rule(
        "transposes-merged",
        "transpose(t := transpose(x))",
        lambda m: m.x.transpose([order(m["t"])[axis] for axis in order(m.root)]),
        chain(CUBE, call("permute_dims", (1, 0, 2)), ".mT"),
        kinds="biufc",
    ),
    Rule(
        "reshapes-merged",
        "reshape(reshape(x))",
        lambda m: m.x.reshape(m.shape),
        chain(X, call("reshape", (2, 2)), call("expand_dims", axis=0)),
        kinds="biufc",
    ),
    Rule(
        "widening-cast-skipped",
        "astype(t := astype(x))",
        lambda m: m.x.astype(m.dtype),
        casts(X32, "float64", "float16"),
        _widens,
        kinds="f",
    ),
    Rule(
        "clips-merged",
        "bounded(t := bounded(x))",
        _merged_clip,
        chain(X, call("maximum", 0), call("clip", -1, 1)),
        _one_float,
    ),
    Rule(
        "equal-nodes-merged",
        "x",
        twin(lambda a, b: a.number == b.number),
        both(X, call("multiply", Y), call("__mul__", Y)),
        place=anywhere,
        kinds="biufc",
    ),
    Rule("softmax-in-a-wider-type", idioms.SOFTMAX, _softmax, softmax_of(X32), _plain_reductions),
    Rule(
        "layer-norm-in-a-wider-type",
        idioms.LAYER_NORM,
        lambda m: idioms.layer_norm(_wide(m, "x"), m["u"].axes, _wide(m, "c")),
        rms_norm_of(centred(X32)),
        _plain_reductions,
    ),
    Rule(
        "rms-norm-in-a-wider-type",
        idioms.RMS_NORM,
        lambda m: idioms.rms_norm(_wide(m, "x"), m["v"].axes, _wide(m, "c")),
        rms_norm_of(X32),
        _plain_reductions,
    ),
    Rule("gelu-in-a-wider-type", idioms.GELU, _gelu, gelu_of(X32[1:]), _one_float),
)
