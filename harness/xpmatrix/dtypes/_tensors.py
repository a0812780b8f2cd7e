"""The dtypes of a model's tensors, by name."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from xpmatrix.dtypes._convert import SystemName, convert, join
from xpmatrix.dtypes._quantized import QuantizedDType
from xpmatrix.dtypes._systems import ConversionError

TensorDType: TypeAlias = QuantizedDType | np.dtype[Any] | None


@dataclass(frozen=True)
class ModelDTypes:
    """A dtype is None where it is unknown, or NumPy has none."""

    inputs: dict[str, TensorDType] = field(default_factory=dict)
    outputs: dict[str, TensorDType] = field(default_factory=dict)
    """Like `inputs`, in the model's order."""
    tensors: dict[str, TensorDType] = field(default_factory=dict)
    """All of them, with those of subgraphs."""


def add(table: dict[str, TensorDType], name: str, dtype: TensorDType) -> None:
    """Neither format requires a name to be unique across subgraphs."""
    table[name if name and name not in table else f"{name}#{len(table)}"] = dtype


def plain(number: int, system: SystemName) -> TensorDType:
    try:
        dtype: np.dtype[Any] = convert(number, system, "numpy")
    except ConversionError:
        return None
    return dtype


def quantized(name: str, number: int, system: SystemName, **parameters: Any) -> QuantizedDType:
    try:
        return join(number, system, **parameters)
    except (ValueError, TypeError) as error:
        raise ValueError(f"the tensor {name!r}: {error}") from error
