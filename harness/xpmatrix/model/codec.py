"""Calls and expectations as strict JSON, bit for bit. Decoding builds data and runs nothing.

A call is stored as nested calls where they can spell it, and else as the inputs and the numbered
nodes of its `Program`.
"""

import base64
import contextlib
import dataclasses
import math
import re
import zlib
from typing import Any

import numpy as np

from xpmatrix.model.calls import Array, Call, Constant, DType, walk
from xpmatrix.model.cyclic import Recipe, recipe_of, unexpanded
from xpmatrix.model.dtype import storage_dtype, storage_name
from xpmatrix.model.program import Input, Program, Result
from xpmatrix.model.wanted import Output, Wanted

MAX_ARRAY_BYTES = 64 * 2**20
_MAX_CYCLIC_BYTES = 2**30
_HEX_BYTES = 128
_OP = re.compile(r"\(\)|([a-z_]+:)?\.?[A-Za-z_]\w*(\.[A-Za-z_]\w*)*(\(\))?", re.ASCII)
_DTYPE = re.compile(r"[a-z]\w*(\[\w+\])?|[<|][US]\d{1,4}", re.ASCII)


def encode(node: Any) -> Any:
    if isinstance(node, Call) and not (program := Program.of(node)).is_small_tree():
        return {"inputs": _encode(list(program.inputs)), "nodes": _encode(list(program.nodes))}
    return _encode(node)


def _encode(node: Any) -> Any:
    if node is None or isinstance(node, bool | str):
        return node
    if isinstance(node, np.ndarray):
        return _encode_array(node)
    if isinstance(node, int):
        # Many JSON readers hold numbers as doubles.
        return node if abs(node) <= 2**53 else {"int": str(node)}
    if isinstance(node, float):
        negative_nan = math.isnan(node) and math.copysign(1, node) < 0
        return {"float": "-nan" if negative_nan else repr(float(node))}
    if isinstance(node, np.generic) and not isinstance(node, complex):
        # Arithmetic on a 0-d array gives one of these.
        return _encode_array(np.asarray(node))
    if isinstance(node, list):
        return [_encode(child) for child in node]
    return _encode_tagged(node)


def _encode_tagged(node: Any) -> dict[str, Any]:
    match node:
        case complex():
            return {"complex": _encode([node.real, node.imag])}
        case tuple():
            return {"tuple": _encode(list(node))}
        case dict():
            return {"dict": _encode_values(node)}
        case slice():
            return {"slice": _encode([node.start, node.stop, node.step])}
        case DType(name):
            return {"dtype": name}
        case Constant(values):
            return {"constant": _encode_array(values)}
        case Call(op, args, kwargs):
            return {"op": op, "args": _encode(list(args)), "kwargs": _encode_values(kwargs)}
        case Output(path):
            return {"output": list(path)}
        case Input(position):
            return {"input": position}
        case Result(number):
            return {"result": number}
        case Wanted():
            fields = {f.name: (getattr(node, f.name), f.default) for f in dataclasses.fields(node)}
            return {"wanted": {k: _encode(v) for k, (v, unset) in fields.items() if v is not unset}}
    if node is Ellipsis:
        return {"ellipsis": True}
    raise TypeError(f"cannot store a {type(node).__name__}")


def _encode_values(mapping: Any) -> dict[str, Any]:
    return {key: _encode(child) for key, child in mapping.items()}


def _encode_array(array: Array) -> dict[str, Any]:
    head = {"array": storage_name(array.dtype), "shape": list(array.shape)}
    if recipe := recipe_of(array):
        parts = recipe.period, recipe.step, recipe.places, recipe.planted
        return {**head, "cycle": _encode(list(parts))}
    raw = array.tobytes()
    if len(raw) <= _HEX_BYTES:
        return {**head, "hex": raw.hex()}
    return {**head, "zlib": base64.b64encode(zlib.compress(raw, 9)).decode()}


def decode(data: Any) -> Any:
    """The inverse of `encode`. Raises ValueError on anything that it did not write."""
    try:
        match data:
            case {"inputs": list(inputs), "nodes": list(nodes)}:
                return _decode_program(inputs, nodes).as_call()
        decoded = _decode(data)
        # Only the conditions of a `Wanted` name an input outside a program.
        if isinstance(decoded, Wanted):
            _require_defined(list(vars(decoded).values()), math.inf, 0)
        else:
            _require_defined(decoded, 0, 0)
        return decoded
    except (TypeError, KeyError, AttributeError, OverflowError, RecursionError, zlib.error) as e:
        raise ValueError(f"malformed example ({type(e).__name__}: {e})") from e


def _decode_program(inputs: list[Any], nodes: list[Any]) -> Program:
    program = Program(tuple(_decode(inputs)), tuple(_decode(nodes)))
    if not nodes or not all(isinstance(array, np.ndarray) for array in program.inputs):
        raise ValueError("a program needs arrays as its inputs, and at least one node")
    for number, node in enumerate(program.nodes):
        held = [leaf for leaf in walk(node) if isinstance(leaf, Call | np.ndarray)]
        if not isinstance(node, Call) or len(held) > 1:
            raise ValueError(f"node {number} is not one call on inputs, results and constants")
        _require_defined(node, len(inputs), number)
    return program


def _require_defined(root: Any, inputs: float, results: int) -> None:
    for leaf in walk(root):
        if isinstance(leaf, Input) and not 0 <= leaf.position < inputs:
            raise ValueError(f"there is no input {leaf.position}")
        if isinstance(leaf, Result) and not 0 <= leaf.node < results:
            raise ValueError(f"the result of node {leaf.node} is used before it exists")


def _decode(data: Any) -> Any:
    match data:
        case None | bool() | int() | str():
            return data
        case list():
            return [_decode(child) for child in data]
        case {"array": str(name), "shape": list(shape)}:
            return _decode_array(_checked(_DTYPE, name, "dtype"), shape, data)
        case {"op": str(op), "args": list(args), "kwargs": dict(kwargs)}:
            if not all(key.isidentifier() for key in kwargs):
                raise ValueError(f"a keyword of {op!r} is not a name")
            return Call(_checked(_OP, op, "op"), tuple(_decode(args)), _decode_values(kwargs))
        case {"int": str(text)}:
            return int(text)
        case {"float": str(text)}:
            return float(text)
        case {"complex": [real, imag]}:
            return complex(_decode(real), _decode(imag))
        case {"tuple": list(children)}:
            return tuple(_decode(children))
        case {"dict": dict(children)}:
            return _decode_values(children)
        case {"slice": [start, stop, step]}:
            return slice(_decode(start), _decode(stop), _decode(step))
        case {"dtype": str(name)}:
            return DType(_checked(_DTYPE, name, "dtype"))
        case {"constant": {"array": _} as values}:
            return Constant(_decode(values))
        case {"ellipsis": True}:
            return Ellipsis
        case {"output": list(path)} if all(isinstance(step, int | str) for step in path):
            return Output(tuple(path))
        case {"input": position} if type(position) is int:
            return Input(position)
        case {"result": number} if type(number) is int:
            return Result(number)
        case {"wanted": dict(fields)}:
            return Wanted(**_decode_values(fields))
    raise ValueError(f"malformed example: {str(data)[:60]!r}")


def _decode_values(mapping: dict[str, Any]) -> dict[str, Any]:
    return {key: _decode(child) for key, child in mapping.items()}


def _checked(pattern: re.Pattern[str], name: str, what: str) -> str:
    if not pattern.fullmatch(name):
        raise ValueError(f"{name[:60]!r} is not the name of any {what}")
    return name


def unpacked_size(data: dict[str, Any]) -> int:
    """The bytes of an encoded array; 0 for a recipe, which stays one, or any other object."""
    name, shape = data.get("array"), data.get("shape")
    if not (isinstance(name, str) and isinstance(shape, list)):
        return 0
    size = 1
    with contextlib.suppress(ValueError, TypeError, ImportError):
        size = storage_dtype(_checked(_DTYPE, name, "dtype")).itemsize or 1
    for length in shape:
        # An empty array still takes a list for each row once it is printed.
        if type(length) is int and length > 0:
            size = min(size * length, 2**63)
    return 0 if "cycle" in data else size


def _decode_array(name: str, shape: list[int], data: dict[str, Any]) -> Array:
    dtype = storage_dtype(name)
    if dtype.hasobject or not all(type(length) is int and length >= 0 for length in shape):
        raise ValueError(f"no array has dtype {name} and shape {shape}")
    size = math.prod(shape) * dtype.itemsize
    limit = _MAX_CYCLIC_BYTES if "cycle" in data else MAX_ARRAY_BYTES
    if size > limit:
        raise ValueError(f"an array of shape {shape} is over the limit of {limit} bytes")
    if "cycle" in data:
        return _decode_cyclic(dtype, tuple(shape), _decode(data["cycle"]))
    if "hex" in data:
        raw = bytes.fromhex(data["hex"])
    else:
        raw = zlib.decompressobj().decompress(base64.b64decode(data["zlib"]), size + 1)
    if len(raw) != size:
        raise ValueError(f"{len(raw)} bytes do not make a {name} array of shape {shape}")
    return np.frombuffer(raw, dtype).reshape(shape).copy()


def _decode_cyclic(dtype: np.dtype[Any], shape: tuple[int, ...], parts: Any) -> Array:
    size = math.prod(shape)
    match parts:
        case [np.ndarray() as period, int(step), list(places), np.ndarray() as planted] if (
            period.dtype == planted.dtype == dtype
            and period.shape == (period.size or -1,)
            and planted.shape == (len(places),)
            and all(type(place) is int and -size <= place < size for place in places)
        ):
            return unexpanded(Recipe(period, shape, step, places, planted))
    raise ValueError(f"no recipe of a {dtype} array of shape {shape}")
