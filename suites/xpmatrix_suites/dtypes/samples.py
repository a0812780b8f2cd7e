"""onert's Python API as its own samples use it, and whether that tells a tensor's scale."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from xpmatrix.dialects.binding import SAMPLE_SCALE, sample_zero_point
from xpmatrix.dtypes._table import STORAGE_OF
from xpmatrix.inputs import Fill, extreme_values
from xpmatrix.model import Call, Kind, Shape, call
from xpmatrix.ops import Case
from xpmatrix.oracle import Equals, Expectation
from .binding import binding_op, storage_of

_SHAPE = (2, 3)
_BATCH, _SAMPLES = 3, 6


def _outputs(tensor_type: str, shape: Shape, measure: bool) -> Expectation:
    """Two inputs, flattened; and a third, of float32, plus 1.5 and then squared."""
    flat = [np.zeros(each, storage_of(tensor_type)).ravel() for each in (shape, shape[1:])]
    return Equals([*((y.dtype.name, y.tolist()) for y in flat), ("float32", [2.25] * 4)])


def _runs(fill: Fill) -> Iterator[Call | Case]:
    yield call("binding:run_on_zeros", fill.dtype, _SHAPE, False)
    yield Case(call("binding:run_on_zeros", fill.dtype, _SHAPE, True), "measured")


def _batches(source: str, dtype: str, named: str, values: Any) -> Expectation:
    batches = np.array(values, dtype).reshape(-1, _BATCH, 2).tolist()
    return Equals([(dtype, batch, dtype, batch) for batch in batches], Kind.VALUE)


def _load(fill: Fill, source: str, named: str = "") -> Case:
    storage = storage_of(fill.dtype)
    values = np.resize(extreme_values(storage), (_SAMPLES, 2))
    values[1::2] = fill.ordinary((_SAMPLES // 2, 2), storage)
    return Case(call("binding:loaded", source, storage, named, values.tolist()), source)


def _loads(fill: Fill) -> Iterator[Case]:
    return (_load(fill, source) for source in ("arrays", "npy", "raw", "split"))


def _parameters(tensor_type: str, shape: Shape) -> Expectation:
    return Equals((SAMPLE_SCALE, sample_zero_point(tensor_type)))


OPS = (
    binding_op("onert.sample", {"run_on_zeros": _outputs}, _runs, shrinks=False),
    binding_op("onert.DataLoader", {"loaded": _batches}, _loads, shrinks=False),
    binding_op(
        "onert.DataLoader.dtype",
        {"loaded": _batches},
        lambda fill: [_load(fill, "raw", fill.dtype)],
        shrinks=False,
    ),
    binding_op(
        "onert.quantization",
        {"quantization_of": _parameters},
        lambda fill: [call("binding:quantization_of", fill.dtype, _SHAPE)],
        dtypes=tuple(STORAGE_OF),
        shrinks=False,
    ),
)
