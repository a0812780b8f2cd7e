"""The dtypes of a Circle or TensorFlow Lite file. Circle extends the other's schema."""

import struct
from pathlib import Path
from typing import Any

from circle_schema import circle

from xpmatrix.dtypes._tensors import ModelDTypes, TensorDType, add, plain, quantized

_IDENTIFIERS = (b"CIR0", b"TFL3")


class _BoundsChecked(bytes):
    """flatbuffers would read a string that is cut short as a shorter one."""

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice) and key.stop > len(self):
            raise IndexError("a string passes the end")
        return super().__getitem__(key)


def read(path: Path) -> ModelDTypes:
    found = ModelDTypes()
    for number, graph in enumerate(_unpacked(path.read_bytes()).subgraphs):
        tensors = dict(enumerate((_name(each), _dtype(each)) for each in graph.tensors or ()))
        for name, dtype in tensors.values():
            add(found.tensors, name, dtype)
        if number > 0:
            continue  # The model's inputs and outputs are those of its first subgraph.
        names = list(found.tensors)
        for table, places in ((found.inputs, graph.inputs), (found.outputs, graph.outputs)):
            for place in () if places is None else places:
                if place not in tensors:
                    raise ValueError(f"it is damaged: its graph has no tensor {place}")
                add(table, names[place], tensors[place][1])
    return found


def _unpacked(data: bytes) -> Any:
    """Whole, since a file that is cut short loses its weights first."""
    if data[4:8] not in _IDENTIFIERS:
        raise ValueError("it is no Circle or TensorFlow Lite model")
    try:
        model = circle.Model.ModelT.InitFromPackedBuf(_BoundsChecked(data))
    except (struct.error, IndexError, TypeError, ValueError) as error:
        raise ValueError("it is cut short or damaged") from error
    # Large weights follow the flatbuffer.
    ends = (each.offset + each.size for each in model.buffers or () if each.offset > 1)
    if not model.subgraphs or max(ends, default=0) > len(data):
        raise ValueError("it is cut short or damaged")
    return model


def _name(tensor: Any) -> str:
    return bytes(tensor.name or b"").decode(errors="replace")


def _dtype(tensor: Any) -> TensorDType:
    own, given = plain(tensor.type, "circle"), tensor.quantization
    if not given or given.scale is None or not len(given.scale):
        return own
    if own is None or own in ("float32", "float16", "bool"):
        return own  # A converter may leave a scale on a tensor that holds no codes.
    zero_point = given.zeroPoint if given.zeroPoint is not None and len(given.zeroPoint) else 0
    # Old converters give a bias the axis of its weights.
    axis = 0 if tensor.shape is not None and len(tensor.shape) == 1 else given.quantizedDimension
    axis = axis if len(given.scale) > 1 else None
    parameters = {"scale": given.scale, "zero_point": zero_point, "axis": axis}
    return quantized(_name(tensor), tensor.type, "circle", **parameters)
