"""Where a function is far from its exact result on any backend, and the line that causes it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from xpmatrix.model import Array, dtype_info, eps_of
from xpmatrix.model.results import Advisory, Example
from xpmatrix.model.source import Line
from xpmatrix.ops.graph import Deviation
from xpmatrix.oracle import position_of
from xpmatrix.oracle.expectation import MAX_ERROR
from .exact import Evaluation
from .origin import mixes, origin
from .samples import Sample

_BEYOND_CONDITIONING = 64
"""Times what rounding the inputs does. A stable formula of some dozen steps stays below that."""
_TRACED_BACK = 12
_NOT_FINITE = ("overflow", "undefined")
_WORDS = {
    "overflow": "overflows inside the inputs' ranges",
    "underflow": "underflows, and the result depends on what is lost",
    "undefined": "gives nan or infinity from finite operands",
    "cancellation": "magnifies earlier rounding errors, by cancellation",
}


def deviation(
    evaluation: Evaluation, sample: Sample, answer: Any, names: list[str]
) -> Deviation | None:
    mixed = mixes(evaluation.program)
    ulps: list[tuple[float, str]] = []
    sizes: list[tuple[float, str]] = []
    outputs = zip(answer, evaluation.exact[-1], evaluation.resolutions, strict=False)
    for name, (got, exact, resolution) in zip(names, outputs, strict=False):
        if (
            resolution is not None
            and isinstance(got, np.ndarray)
            and got.shape == resolution.shape
            and got.size
        ):
            with np.errstate(all="ignore"):
                error = abs(got.astype(exact.dtype) - exact)
                error = np.where(np.isfinite(error) & np.isfinite(resolution), error, 0)
                for found, measured in ((ulps, error / resolution), (sizes, error)):
                    where = sample.text(position_of(measured), got.shape, mixed=mixed)
                    where += f", in result {name}" * (len(names) > 1)
                    found.append((float(min(measured.max(), MAX_ERROR)), where))
    return Deviation(*max(ulps), *max(sizes)) if ulps else None


def advisories(evaluation: Evaluation, sample: Sample) -> Iterator[Advisory]:
    if not all(np.isfinite(x).all() for x in sample.arrays):
        return
    mixed = mixes(evaluation.program)
    outputs = zip(evaluation.own[-1], evaluation.exact[-1], evaluation.resolutions, strict=True)
    for output, (own, exact, resolution) in enumerate(outputs):
        with np.errstate(all="ignore"):
            lost = (
                np.zeros(own.shape, bool) if resolution is None else _lost(own, exact, resolution)
            )
            # Any rounding can turn a branch, but a nan or an overflow that does is worth telling.
            turned = (own != exact) & ~lost & (resolution is None or np.isinf(resolution))
            for marks in (lost, turned):
                places = np.argwhere(marks)
                for place in places[:: -(-len(places) // _TRACED_BACK) or 1]:
                    at = tuple(map(int, place))
                    cause = origin(evaluation, output, at)
                    if cause and (marks is lost or cause[0] in _NOT_FINITE):
                        inputs = sample.text(at, own.shape, mixed=mixed)
                        yield _advisory(*cause, inputs, own[at], exact[at])


def _lost(own: Array, exact: Array, resolution: Array) -> Array:
    """Half of the digits are lost, and more than the inputs can account for."""
    limit = np.fmax(eps_of(own) ** 0.5 * abs(exact), _BEYOND_CONDITIONING * resolution)
    limit = np.fmax(limit, float(dtype_info(own).limits.tiny))
    return np.asarray((abs(own.astype(exact.dtype) - exact) > limit) | ~np.isfinite(own))


def _advisory(
    topic: str, op: str, line: Line | None, inputs: str, got: Any, exact: Any
) -> Advisory:
    result = f"the result is {got!s}"
    if not isinstance(exact, np.inexact):
        result += f" in place of {exact!s}"
    elif np.isfinite(exact):
        result += f" in place of {complex(exact) if np.iscomplexobj(exact) else float(exact):.7g}"
    message = f"{op} {_WORDS[topic]}: at {inputs} {result}"
    return Advisory(topic, message, Example(text=inputs, returned=str(got)), [line] if line else [])
