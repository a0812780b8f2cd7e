"""Whether the outputs of one step are lawful, and if not, how they fail."""

from collections.abc import Sequence

import numpy as np

from xpmatrix.backends.dissection.network import Accuracy, Network, Step, Values
from xpmatrix.model import Array, dtype_info
from xpmatrix.model.dissection import Symptom

_MOST_EVERYDAY_DIMENSIONS = 4


def tolerances(network: Network, step: Step, values: Values, right: list[Array]) -> list[Array]:
    """For each element of each output, how far it may be off."""
    accuracy = network.accuracy(step, values)
    if not accuracy.terms or not dtype_info(right[0]).real_floating:
        return [_elementwise(accuracy, output) for output in right]
    # In any order, n terms err by less than n epsilons of the result on absolute values.
    operands = {name: values[name] for name in step.inputs}
    sizes = {name: abs(x) if x.dtype == right[0].dtype else x for name, x in operands.items()}
    scale, limits = network.right(step, sizes)[0], dtype_info(right[0]).limits
    bound = (accuracy.terms + 1) * (limits.eps * abs(scale.astype(np.float64)) + limits.tiny)
    return [np.where(np.isfinite(right[0]), bound, 0.0)]


def _elementwise(accuracy: Accuracy, right: Array) -> Array:
    if not dtype_info(right).real_floating:
        return np.full(right.shape, accuracy.codes, np.float64)
    return np.asarray(np.nan_to_num(accuracy.ulps * np.spacing(abs(right)).astype(np.float64)))


def symptom_of(
    network: Network, step: Step, values: Values, got: list[Array], right: list[Array]
) -> Symptom | None:
    if [each.shape for each in got] != [each.shape for each in right]:
        return Symptom.SHAPE
    for name, mine, true in zip(step.outputs, got, right, strict=True):
        if mine.dtype != true.dtype and network.declares(name, true):
            return Symptom.DTYPE
    any_zero = network.accuracy(step, values).any_zero
    for mine, true, bound in zip(got, right, tolerances(network, step, values, right), strict=True):
        off = ~_within(mine, true, bound)
        if off.any():
            if network.unwritten(mine)[off].all():
                return Symptom.UNWRITTEN
            return Symptom.CLAMP if _is_clamped(mine[off], true[off]) else Symptom.VALUE
        if not any_zero and dtype_info(mine).real_floating:
            zeros = (mine == 0) & (true == 0)
            if (np.signbit(mine) != np.signbit(true))[zeros].any():
                return Symptom.ZERO_SIGN
    return None


def _is_clamped(got: Array, right: Array) -> bool:
    return bool(np.isinf(right).all() and (got == np.nan_to_num(right)).all())


def _within(got: Array, right: Array, tolerance: Array) -> Array:
    info = dtype_info(got)
    if info.boolean:
        # A byte that is neither 0 nor 1 would compare as True.
        return np.asarray(got.view(np.uint8) == right)
    if not info.real_floating and not tolerance.any():
        return np.asarray(got == right)
    close = (abs(got.astype(np.float64) - right) <= tolerance) | np.isinf(tolerance)
    if info.real_floating:
        close |= (got == 0) & (abs(right) < info.limits.tiny)
    return np.asarray(close | (got == right) | (np.isnan(got) & np.isnan(right)))


def special_value(arrays: Sequence[Array]) -> Symptom | None:
    floats = [array for array in arrays if dtype_info(array).real_floating]
    if any(np.isnan(array).any() for array in floats):
        return Symptom.NAN
    return Symptom.INFINITY if any(np.isinf(array).any() for array in floats) else None


def with_ordinary_values(array: Array) -> Array:
    """With ordinary values in place of those that are, or may give, nan or infinity."""
    if not dtype_info(array).real_floating:
        return array
    ordinary = (abs(array) > 2.0**-3) & (abs(array) < 2.0**3)
    return np.where(ordinary, abs(array), 0.625).astype(array.dtype)


def shapes_of(arrays: Sequence[Array]) -> str:
    if any(array.size == 0 for array in arrays):
        return "empty"
    return "high-rank" if any(array.ndim > _MOST_EVERYDAY_DIMENSIONS for array in arrays) else ""


def same(first: Sequence[Array], second: Sequence[Array]) -> bool:
    def bits(array: Array) -> tuple[tuple[int, ...], bytes]:
        if dtype_info(array).real_floating:
            array = np.where(np.isnan(array), np.nan, array)
        return array.shape, array.tobytes()

    return [*map(bits, first)] == [*map(bits, second)]
