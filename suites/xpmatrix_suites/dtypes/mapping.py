"""The mappings of `xpmatrix.dtypes`, against what each library reports."""

import functools
from collections.abc import Iterator
from typing import Any

from xpmatrix.dtypes import QuantizedDType, convert, split
from xpmatrix.dtypes._standard import ALL
from xpmatrix.dtypes._systems import SYSTEMS
from xpmatrix.dtypes._table import NNFW, STORAGE_OF
from xpmatrix.inputs import Fill
from xpmatrix.model import (
    Answer,
    Blame,
    Call,
    DType,
    Interface,
    Kind,
    Layer,
    Shape,
    Topic,
    Traits,
    call,
)
from xpmatrix.model.outcome import HARNESS
from xpmatrix.ops import Attempt, Case, declare
from xpmatrix.oracle import Equals, Expectation, Holds, Note, Parts, Remark
from xpmatrix.oracle.quantization import GRIDS
from xpmatrix_suites.quantization.inputs import Granularity, make_scheme

_ONNX_TYPES = "dtypes:onnx_types"
_ONNX_PARAMETERS = "dtypes:onnx_parameters"
_NNFW_TYPES = "binding:nnfw_types"


def _onnx_types(name: str, source: str) -> Expectation:
    ours = {"str": "string", "utf8": "string"}.get(name, name)
    return Equals([convert(ours, "numpy", "onnx")] * 2, Kind.DTYPE)


def _onnx_parameters(shape: Shape, storage: str, **parameters: Any) -> Expectation:
    number, _ = split(QuantizedDType(storage, **parameters), "onnx")
    return Parts([Equals(number, Kind.DTYPE), Equals(parameters)])


def _onnx_sweep(fill: Fill) -> Iterator[Call | Case]:
    dtype = fill.dtype
    yield call(_ONNX_TYPES, dtype.replace("string", "str"), "numpy")
    if dtype in SYSTEMS["ndonnx"].names:
        yield call(_ONNX_TYPES, SYSTEMS["ndonnx"].label(dtype), "ndonnx")
    if dtype in GRIDS:
        for where in (Granularity((3,)), Granularity((2, 3), 0), Granularity((2, 5), -1, 2)):
            scheme = make_scheme(fill, where, offset=True)
            yield Case(call(_ONNX_PARAMETERS, where.shape, **scheme), "quantized")


def _blame_parameters(asked: Call, attempt: Attempt) -> Blame | None:
    """The probe writes the parameters itself, and `split` says what it should read back."""
    if asked.op == _ONNX_PARAMETERS and isinstance(attempt.outcome(asked), Answer):
        return Blame("the harness's own mapping", HARNESS, Layer.KERNEL, family="split")
    return None


def _nnfw(name: str, shape: Shape) -> Expectation:
    if name in STORAGE_OF:
        number, _ = split(QuantizedDType(STORAGE_OF[name], 0.5), "nnfw")
    else:
        number = convert(name, "array_api", "nnfw")

    def judge(value: Any, traits: Traits) -> Iterator[Remark]:
        # Circle has one UINT8 for both, and nnfw.h does not say which of them a bare one is.
        if name == "uint8" and value == [NNFW["quint8"][1]] * 2:
            yield Note(
                "a uint8 tensor with no quantization parameters is reported as quint8", Topic.DTYPE
            )
        else:
            yield from Equals([number] * 2, Kind.DTYPE).judge(value, traits)

    return Holds(judge)


_mapping = functools.partial(declare, section="mappings", since="", tests_transport=True)
OPS = (
    declare(
        "mapping.array_api",
        {".dtype": lambda x: Equals(DType(convert(x.dtype, "numpy", "array_api")), Kind.DTYPE)},
        sweep=lambda fill: [call(".dtype", fill.ordinary(3))],
        section="mappings",
    ),
    _mapping(
        "mapping.onnx",
        {_ONNX_TYPES: _onnx_types, _ONNX_PARAMETERS: _onnx_parameters},
        dtypes=tuple(dict.fromkeys((*ALL, "float16", "bfloat16", *GRIDS, "string"))),
        sweep=_onnx_sweep,
        shrinks=False,
        explain=_blame_parameters,
        needs=Interface.ONNX_MODELS,
    ),
    _mapping(
        "mapping.nnfw",
        {_NNFW_TYPES: _nnfw},
        dtypes=tuple(NNFW),
        sweep=lambda fill: [call(_NNFW_TYPES, fill.dtype, (2, 3))],
        needs=Interface.NNFW,
    ),
)
