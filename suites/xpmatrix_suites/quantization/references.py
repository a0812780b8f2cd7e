"""What programs of `quantize`, `dequantize` and `requantize` must give."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from xpmatrix.model import TOGETHER, Array, Call, Topic, Traits, arrays_in, call
from xpmatrix.model.program import Program
from xpmatrix.model.wanted import Output
from xpmatrix.oracle import Expectation, Holds, Note, Remark, Unspecified, position_of, wrong
from xpmatrix.oracle.expectation import hiding, within
from xpmatrix.oracle.quantization import GRIDS, TIE_RULES, Affine, Between, Scheme

QUANTIZE = "quantization:quantize"
DEQUANTIZE = "quantization:dequantize"
REQUANTIZE = "quantization:requantize"
TIE_RULE = "quantization:tie_rule"

RESCALING_BUDGET = 0.8
"""Steps between a rescaled code and the exact value. Integer kernels (gemmlowp's, which onert has)
round a product to half a step or finer and then round its shift, which makes 0.25 + 0.5. Their
31-bit multiplier adds next to nothing; a float32 kernel rounds once, from within 0.1 step."""

DRIFT = 2.0**-21
"""Eight float32 roundings. What is right within them is `inexact`, not `wrong`."""


def real_values(codes: Array, scheme: Scheme) -> Array:
    grid = GRIDS[scheme["storage"]]
    if codes.dtype != grid.carrier or not np.isin(codes, grid.codes()).all():
        raise ValueError(f"these are no codes of {scheme['storage']}")
    return Affine(scheme, codes.shape).real(codes.astype(np.float64))


def near_codes(values: Array, scheme: Scheme, budget: float) -> Between:
    """Codes within `budget` steps of these real values, saturated."""
    affine = Affine(scheme, values.shape)
    grid, place = affine.grid, affine.unrounded(values)
    step = grid.spacing(place)
    low, high = np.ceil(place / step - budget) * step, np.floor(place / step + budget) * step
    return Between((np.maximum(low, grid.low), np.minimum(high, grid.high)), grid.carrier)


def chained(asked: Call) -> Expectation:
    """Either tie rule is lawful, unless the call also asks the backend for its own."""
    if asked.op == TOGETHER:
        return _by_own_rule(asked.args[0])
    if asked.op == REQUANTIZE:
        return _between(asked)
    (x,) = arrays_in(asked)
    if np.isnan(x).any():
        return Unspecified("no specification gives nan a code")
    between = _between(asked, tuple(TIE_RULES), DRIFT)
    if x.ndim == 1 and "axis" not in asked.args[1] and (x[1:] >= x[:-1]).all():
        return Holds(lambda value, traits: _in_order(between, value, traits))
    return between


def _between(asked: Call, rules: tuple[str, ...] = (), drift: float = 0) -> Between:
    program = Program.of(asked)
    low, high = (_bound(program, rules, side, 0) for side in (-1, 1))
    near = (_bound(program, rules, -1, drift), _bound(program, rules, 1, drift)) if drift else None
    return Between((low.astype(np.float64), high.astype(np.float64)), low.dtype.name, near)


def _bound(program: Program, rules: tuple[str, ...], side: int, drift: float) -> Array:
    """The lowest (`side` -1) or highest (1) lawful result. Steps keep order, so bounds chain."""

    def apply(node: Call) -> Array:
        if node.op == DEQUANTIZE:
            exact = real_values(*node.args)
            return np.asarray(exact + abs(exact) * side * drift, np.float32)
        if node.op == REQUANTIZE:
            x, source, scheme = node.args
            codes = np.stack(near_codes(real_values(x, source), scheme, RESCALING_BUDGET).lawful)
        else:
            x, scheme = node.args
            values = x.astype(np.float32, casting="equiv").astype(np.float64)
            codes = Affine(scheme, x.shape).codes(values, rules, side * drift)
        bound = codes.max(0) if side > 0 else codes.min(0)
        return np.asarray(bound).astype(GRIDS[scheme["storage"]].carrier)

    output: Array = program.evaluate(program.inputs, apply)[-1]
    return output


def _in_order(between: Between, value: Any, traits: Traits) -> list[Remark]:
    remarks = list(between.judge(value, traits))
    if not isinstance(value, np.ndarray) or (value.ndim, value.dtype.name) != (1, between.dtype):
        return remarks
    return hiding(remarks, lambda: _ordered(value)) or list(_ordered(value))


def _ordered(value: Array) -> Iterator[Remark]:
    """The bounds of two values beside a tie overlap, so order needs a check of its own."""
    falls = value[1:] < value[:-1]
    if falls.any():
        (at,) = position_of(falls)
        message = f"order is lost: {value[at]!s} comes before {value[at + 1]!s}"
        of = call("array_equal", Output(), call("sort", Output()))
        fault = wrong(message, of=of, value=True)
        yield replace(fault, part="order", elements=np.append(falls, False))


def _by_own_rule(asked: Call) -> Expectation:
    x, scheme = asked.args
    lawful = {rule: _between(asked, (rule,)) for rule in TIE_RULES}

    def judge(value: Any, traits: Traits) -> Iterator[Remark]:
        codes, rule = value
        remarks = list(lawful[rule].judge(codes, traits))
        yield from within(0, f"ties must round {TIE_RULES[rule]}" if remarks else "", remarks)
        if not remarks and x.size == 1 and (scheme["scale"], scheme["zero_point"]) == (1, 0):
            tie, code = f"{x.item():g}", f"{codes.item():g}"
            text = f"ties round {TIE_RULES[rule]}: {tie} at scale 1 gives {code}"
            yield Note(text, Topic.TIES, {"rule": rule, "input": tie, "code": code})

    return Holds(judge)
