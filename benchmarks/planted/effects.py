"""Ways for a kernel to be wrong, whatever its operator and its runtime."""

import os
import signal
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from xpmatrix.model import Array

Effect: TypeAlias = Callable[[Array, Sequence[Array]], Any]
"""From a kernel's first output and its operands to what it gives instead."""


@dataclass(frozen=True)
class WrongKernel:
    name: str
    effect: Effect
    dtype: str = ""
    """Only where an operand has this type."""

    def outputs(self, right: Sequence[Array], operands: Sequence[Array]) -> list[Array]:
        if self.dtype and all(x.dtype != self.dtype for x in operands):
            return list(right)
        with np.errstate(all="ignore"):
            first = np.array(self.effect(right[0], operands), right[0].dtype, order="C")
        return [first, *right[1:]]


def ulps(count: int) -> Effect:
    return lambda y, xs: y * (1 + count * np.finfo(y.dtype).eps) if y.dtype.kind == "f" else y


def rounded_to(dtype: str) -> Effect:
    return lambda y, xs: y.astype(dtype) if y.dtype.kind == "f" else y


def gross(y: Array, xs: Sequence[Array]) -> Any:
    return ~y if y.dtype == bool else y + y.dtype.type(1)


def doubled(y: Array, xs: Sequence[Array]) -> Any:
    return y + y


def reversed_order(y: Array, xs: Sequence[Array]) -> Any:
    return y.ravel()[::-1].reshape(y.shape)


def last_element(y: Array, xs: Sequence[Array]) -> Any:
    """As when the tail of a vectorised loop is left out."""
    spoilt = y.copy()
    spoilt.reshape(-1)[-1:] = 0
    return spoilt


def positive_zero(y: Array, xs: Sequence[Array]) -> Any:
    return np.where(y == 0, np.zeros_like(y), y)


def nan_as_zero(y: Array, xs: Sequence[Array]) -> Any:
    return np.where(y != y, np.zeros_like(y), y)


def infinity_as_nan(y: Array, xs: Sequence[Array]) -> Any:
    return np.where(np.isinf(y), np.nan, y) if y.dtype.kind == "f" else y


def flattened(y: Array, xs: Sequence[Array]) -> Any:
    return y.ravel()


def squeezed(y: Array, xs: Sequence[Array]) -> Any:
    return y.squeeze()


def crash(y: Array, xs: Sequence[Array]) -> Any:
    os.kill(os.getpid(), signal.SIGSEGV)


def at(elements: Callable[[Array], Any], effect: Effect) -> Effect:
    """Only for some elements of an elementwise kernel's first operand."""
    return lambda y, xs: np.where(elements(xs[0]), effect(y, xs), y)


def when(condition: Callable[[Array], Any], effect: Effect) -> Effect:
    """Only where the first operand as a whole meets a condition."""
    return lambda y, xs: effect(y, xs) if condition(xs[0]) else y
