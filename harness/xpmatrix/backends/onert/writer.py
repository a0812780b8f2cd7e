"""A graph as the bytes of a Circle model.

FlatBuffers offsets are relative, so a table with its children is a block that can be put anywhere.
Joining such blocks is many times faster than the library's builder, which packs only the small
tables whose fields vary. Field order follows ``circle_schema.fbs``.
"""

import functools
import struct
from collections.abc import Sequence
from typing import Any, TypeAlias

import flatbuffers
from circle_schema import circle

from xpmatrix.backends.onert.errors import NoRoute
from xpmatrix.backends.onert.graph import Graph, Node, Quantization, Tensor

_Block: TypeAlias = tuple[bytes, int]
"""Bytes whose length is a multiple of the alignment, and where in them an offset must point."""
_ALIGNMENT = 16

BUILTINS: dict[str, int] = {
    name: code
    for name, code in vars(circle.BuiltinOperator.BuiltinOperator).items()
    if name.isupper()
}
TENSOR_TYPES: dict[str, int] = {
    name.lower(): code
    for name, code in vars(circle.TensorType.TensorType).items()
    if name.isupper()
}

# onert reads these builtins' options without asking whether the table is there.
_ALWAYS_OPTIONS = ("ADD", "SUB", "MUL", "DIV", "SOFTMAX", "BATCH_MATMUL")


def write(graph: Graph) -> bytes:
    """The model of one subgraph, with inputs and outputs in the graph's order."""
    position = {tensor: i for i, tensor in enumerate(graph.tensors())}
    codes = {name: i for i, name in enumerate(dict.fromkeys(n.builtin for n in graph.nodes))}
    buffers = [_table()]
    tensors = []
    for tensor in position:
        if tensor.data is not None:
            buffers.append(_table(_bytes(tensor.data.tobytes())))
        tensors.append(_tensor(tensor, 0 if tensor.data is None else len(buffers) - 1))
    subgraph = _table(
        _tables(tensors),
        _integers([position[tensor] for tensor in graph.inputs]),
        _integers([position[tensor] for tensor in graph.outputs]),
        _tables([_operator(node, codes[node.builtin], position) for node in graph.nodes]),
    )
    operator_codes = [_table(min(BUILTINS[n], 127), None, 1, BUILTINS[n]) for n in codes]
    model, root = _table(0, _tables(operator_codes), _tables([subgraph]), None, _tables(buffers))
    return _padded(struct.pack("<I4s", _ALIGNMENT + root, b"CIR0")) + model


def _tensor(tensor: Tensor, buffer: int) -> _Block:
    if tensor.dtype not in TENSOR_TYPES:
        raise NoRoute(f"Circle has no tensor type for {tensor.dtype}")
    scaled = tensor.quantization
    parameters = _quantization(scaled) if scaled and scaled.scales else None
    return _table(_integers(tensor.shape), TENSOR_TYPES[tensor.dtype], buffer, _NAME, parameters)


def _operator(node: Node, code: int, position: dict[Tensor, int]) -> _Block:
    return _table(
        code,
        _integers([position[tensor] for tensor in node.inputs]),
        _integers([position[tensor] for tensor in node.outputs]),
        *_options(node.builtin, tuple(node.options.items())),
    )


@functools.lru_cache(maxsize=256)
def _options(builtin: str, fields: tuple[tuple[str, Any], ...]) -> tuple[int | _Block, ...]:
    if builtin not in _ALWAYS_OPTIONS and not fields:
        return ()
    own = builtin.title().replace("_", "").replace("Matmul", "MatMul")
    name = "ReducerOptions" if "keepDims" in dict(fields) else f"{own}Options"
    return getattr(circle.BuiltinOptions.BuiltinOptions, name), _packed(name, dict(fields))


@functools.lru_cache(maxsize=256)
def _quantization(parameters: Quantization) -> _Block:
    fields = {
        "scale": list(parameters.scales),
        "zeroPoint": list(parameters.zero_points),
        "quantizedDimension": parameters.axis,
    }
    return _packed("QuantizationParameters", fields)


def _packed(name: str, fields: dict[str, Any]) -> _Block:
    table = getattr(getattr(circle, name), f"{name}T")()
    for key, value in fields.items():
        if not hasattr(table, key):
            raise KeyError(f"{name} has no field {key}")
        setattr(table, key, value)
    builder = flatbuffers.Builder(64)
    builder.Finish(table.Pack(builder))
    data = bytes(builder.Output())
    return _padded(data), int.from_bytes(data[:4], "little")


def _padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % _ALIGNMENT)


def _integers(values: Sequence[int]) -> _Block:
    return _padded(struct.pack(f"<I{len(values)}i", len(values), *values)), 0


def _bytes(data: bytes) -> _Block:
    """The length stands just before an aligned address, and a zero ends a string."""
    return _padded(struct.pack("<12xI", len(data)) + data + b"\0"), 12


def _tables(blocks: Sequence[_Block]) -> _Block:
    return _joined(struct.pack("<I", len(blocks)), blocks), 0


def _table(*fields: int | _Block | None) -> _Block:
    """Each field takes four bytes; being little-endian, they serve narrower fields too."""
    head, start = _table_head(tuple(field is not None for field in fields))
    return _joined(head, [field for field in fields if field is not None]), start


@functools.cache
def _table_head(present: tuple[bool, ...]) -> tuple[bytes, int]:
    slots = [4 * sum(present[: i + 1]) if here else 0 for i, here in enumerate(present)]
    vtable = struct.pack(f"<{len(slots) + 2}H", 4 + 2 * len(slots), 4 + 4 * sum(present), *slots)
    vtable += bytes(len(vtable) % 4)
    return vtable + struct.pack("<i", len(vtable)), len(vtable)


def _joined(head: bytes, fields: Sequence[int | _Block]) -> bytes:
    """`head`, then each field's value or offset, then the blocks that the offsets point to."""
    here = len(head)
    end = here + 4 * len(fields)
    end += -end % _ALIGNMENT
    words, children = [], []
    for field in fields:
        if isinstance(field, int):
            words.append(field)
        else:
            words.append(end + field[1] - here)
            children.append(field[0])
            end += len(field[0])
        here += 4
    return b"".join((_padded(head + struct.pack(f"<{len(words)}i", *words)), *children))


_NAME = _bytes(b"t")
