"""Where a function is far from its exact result on any backend, and the line that causes it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from xpmatrix.model import TOGETHER, Array, dtype_info, eps_of, walk
from xpmatrix.model.operators import function_of
from xpmatrix.model.program import Input, Result
from xpmatrix.model.results import Advisory, Example
from xpmatrix.model.source import Line
from xpmatrix.ops import Index
from xpmatrix.ops.graph import Deviation
from xpmatrix.oracle import position_of
from .exact import Evaluation
from .samples import Sample

_BEYOND_CONDITIONING = 64
"""Times what rounding the inputs does. A stable formula of some dozen steps stays below that."""
_TRACED_BACK = 12
_WORDS = {
    "overflow": "overflows inside the inputs' ranges",
    "underflow": "underflows, and the result depends on what is lost",
    "undefined": "gives nan or infinity from finite operands",
    "cancellation": "magnifies earlier rounding errors, by cancellation",
}


def deviation(evaluation: Evaluation, sample: Sample, answer: Any) -> Deviation | None:
    ulps: list[tuple[float, Index]] = []
    sizes: list[tuple[float, Index]] = []
    outputs = zip(answer, evaluation.exact[-1], evaluation.units, strict=False)
    for got, exact, unit in outputs:
        if (
            unit is not None
            and isinstance(got, np.ndarray)
            and got.shape == unit.shape
            and got.size
        ):
            with np.errstate(all="ignore"):
                error = abs(got.astype(exact.dtype) - exact)
                error = np.where(np.isfinite(error) & np.isfinite(unit), error, 0)
                for found, measured in ((ulps, error / unit), (sizes, error)):
                    found.append((float(min(measured.max(), 1e300)), position_of(measured)))
    if not ulps:
        return None
    (worst, at), (size, where) = max(ulps), max(sizes)
    return Deviation(worst, sample.text(at), size, sample.text(where))


def advisories(evaluation: Evaluation, sample: Sample) -> Iterator[Advisory]:
    if not all(np.isfinite(x).all() for x in sample.arrays):
        return
    outputs = zip(evaluation.own[-1], evaluation.exact[-1], evaluation.units, strict=True)
    for own, exact, unit in outputs:
        if unit is None:
            continue
        with np.errstate(all="ignore"):
            error = abs(own.astype(exact.dtype) - exact)
            # Half of the digits are lost, and more than the inputs can account for.
            limit = np.fmax(eps_of(own) ** 0.5 * abs(exact), _BEYOND_CONDITIONING * unit)
            lost = error > np.fmax(limit, float(dtype_info(own).limits.tiny))
            places = np.argwhere(lost | ~np.isfinite(own))
            for place in places[:: -(-len(places) // _TRACED_BACK) or 1]:
                at = tuple(map(int, place))
                if cause := _Origin(evaluation, own.shape, at).cause():
                    yield _advisory(*cause, sample.text(at), own[at], exact[at])


def _advisory(
    topic: str, op: str, line: Line | None, inputs: str, got: Any, exact: Any
) -> Advisory:
    result = f"the result is {got!s}"
    if np.isfinite(exact):
        result += f" in place of {complex(exact) if np.iscomplexobj(exact) else float(exact):.7g}"
    message = f"{op} {_WORDS[topic]}: at {inputs} {result}"
    return Advisory(topic, message, Example(text=inputs, returned=str(got)), [line] if line else [])


class _Origin:
    """Looks at one place of the nodes that have the output's shape, and at all of the others."""

    def __init__(self, evaluation: Evaluation, shape: tuple[int, ...], at: tuple[int, ...]) -> None:
        self._evaluation, self._shape, self._at = evaluation, shape, at

    def _there(self, value: Array) -> Array:
        return np.asarray(value[self._at]) if value.shape == self._shape else value

    def _values(self, leaf: Input | Result) -> tuple[Array, Array] | None:
        """In its own dtype, and exact."""
        if isinstance(leaf, Input):
            own = exact = self._evaluation.program.inputs[leaf.position]
        else:
            own, exact = self._evaluation.own[leaf.node], self._evaluation.exact[leaf.node]
        comparable = isinstance(own, np.ndarray) and own.size and own.shape == exact.shape
        return (
            (self._there(own), self._there(exact))
            if comparable and dtype_info(own).floating
            else None
        )

    def cause(self) -> tuple[str, str, Line | None] | None:
        best: tuple[float, str, int] | None = None
        for number, node in enumerate(self._evaluation.program.nodes):
            if node.op == TOGETHER or not (values := self._values(Result(number))):
                continue
            leaves = (leaf for leaf in walk(node) if isinstance(leaf, Input | Result))
            operands = [each for each in map(self._values, leaves) if each]
            if not operands or not all(np.isfinite(own).all() for own, _ in operands):
                continue
            weight, topic = _harm(*values, max(_relative(*each) for each in operands))
            best = max(best or (1, "", 0), (weight, topic, -number))
        if not best or not best[1]:
            return None
        node = self._evaluation.program.nodes[-best[2]]
        return best[1], function_of(node.op), node.line


def _relative(own: Array, exact: Array) -> float:
    shares = abs(own.astype(exact.dtype) - exact) / abs(exact)
    return max(
        float(np.fmax.reduce(np.where(np.isfinite(own), shares, 0).ravel(), initial=0)), eps_of(own)
    )


def _harm(own: Array, exact: Array, inherited: float) -> tuple[float, str]:
    """How much of the error arises at a node, and how."""
    limits, broken = dtype_info(own).limits, ~np.isfinite(own)
    if (broken & np.isfinite(exact) & (abs(exact) > float(limits.max))).any():
        return np.inf, "overflow"
    growth = min(_relative(own, exact), 1) / inherited
    if broken.any():
        # A zero that only rounding made is the fault of the node that made it.
        return (np.inf if (broken & ~np.isfinite(exact)).any() else 2), "undefined"
    vanishes = (exact != 0) & (abs(exact) < float(limits.tiny))
    return growth, "underflow" if vanishes.all() else "cancellation"
