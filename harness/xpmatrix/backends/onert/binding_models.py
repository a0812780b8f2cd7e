"""The models on which onert's Python binding is judged."""

import math

import numpy as np

from xpmatrix.backends.onert.graph import NO_SCALE, QUANTIZED, Graph, Node, Quantization, Tensor
from xpmatrix.backends.onert.writer import write
from xpmatrix.dialects.binding import SAMPLE_SCALE, sample_zero_point
from xpmatrix.dtypes._table import STORAGE_OF
from xpmatrix.model import Shape


def identity_model(tensor_type: str, shape: Shape) -> bytes:
    """One RESHAPE to the same shape, which is the builtin that runs on every type.

    int8 and int16 are no types of onert's, but storage with no scale. Their model adds zero, which
    needs one.
    """
    bare = NO_SCALE if tensor_type in QUANTIZED else None
    parameters = Quantization((0.5,), (0,)) if tensor_type in STORAGE_OF else bare
    x, y = (Tensor(shape, STORAGE_OF.get(tensor_type, tensor_type), parameters) for _ in "xy")
    if tensor_type in ("int8", "int16"):
        Node("ADD", [x, Tensor(shape, tensor_type, bare, np.zeros(shape, tensor_type))], [y])
    else:
        Node("RESHAPE", [x, Tensor((len(shape),), "int32", data=np.array(shape, np.int32))], [y])
    return write(Graph([x], [y]))


def sample_model(tensor_type: str, shape: Shape) -> bytes:
    """Two inputs of this type are flattened; a third, of float32, meets two ops."""
    storage = STORAGE_OF.get(tensor_type, tensor_type)
    parameters = Quantization((SAMPLE_SCALE,), (sample_zero_point(tensor_type),))
    given = parameters if tensor_type in STORAGE_OF else None
    inputs = [Tensor(each, storage, given) for each in (shape, shape[1:])]
    flat = [Tensor((math.prod(x.shape),), storage, given) for x in inputs]
    for x, y in zip(inputs, flat, strict=True):
        Node("RESHAPE", [x, Tensor((1,), "int32", data=np.array(y.shape, np.int32))], [y])
    third, offset, shifted, squared = (Tensor((4,), "float32") for _ in range(4))
    offset.data = np.full(4, 1.5, "float32")
    Node("ADD", [third, offset], [shifted])
    Node("MUL", [shifted, shifted], [squared])
    return write(Graph([*inputs, third], [*flat, squared]))
