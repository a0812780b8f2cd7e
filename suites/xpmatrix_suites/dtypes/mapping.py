"""The mappings of `xpmatrix.dtypes`, against what each library reports."""

from collections.abc import Iterator
from typing import Any

from xpmatrix.dtypes import QuantizedDType, convert, split
from xpmatrix.dtypes._standard import ALL
from xpmatrix.dtypes._systems import SYSTEMS
from xpmatrix.dtypes._table import NNFW, STORAGE_OF
from xpmatrix.inputs.fill import Fill
from xpmatrix.model.call import Call, DType, call
from xpmatrix.model.traits import Interface, Traits
from xpmatrix.model.verdict import Kind, Topic
from xpmatrix.ops.case import Case
from xpmatrix.ops.record import Op
from xpmatrix.oracle.expectation import Equals, Expectation, Holds, Note, Parts, Remark
from xpmatrix.oracle.quantization import GRIDS
from xpmatrix_suites.quantization.inputs import Granularity, make_scheme

_ONNX_TYPES = "dtypes:onnx_types"
_ONNX_PARAMETERS = "dtypes:onnx_parameters"
_NNFW_TYPES = "binding:nnfw_types"


def _standard_name(asked: Call) -> Expectation:
    (x,) = asked.args
    return Equals(DType(convert(x.dtype, "numpy", "array_api")), Kind.DTYPE)


def _standard_sweep(fill: Fill) -> Iterator[Call]:
    yield call(".dtype", fill.ordinary(3))


def _onnx(asked: Call) -> Expectation:
    if asked.op == _ONNX_TYPES:
        name = {"str": "string", "utf8": "string"}.get(asked.args[0], asked.args[0])
        return Equals([convert(name, "numpy", "onnx")] * 2, Kind.DTYPE)
    number, _ = split(QuantizedDType(**asked.kwargs), "onnx")
    parameters = {key: value for key, value in asked.kwargs.items() if key != "storage"}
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


def _nnfw(asked: Call) -> Expectation:
    name, _ = asked.args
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


def _nnfw_sweep(fill: Fill) -> Iterator[Call]:
    yield call(_NNFW_TYPES, fill.dtype, (2, 3))


OPS = (
    Op(
        "mapping.array_api",
        ALL,
        _standard_name,
        _standard_sweep,
        section="mappings",
        vocabulary=frozenset({".dtype"}),
    ),
    Op(
        "mapping.onnx",
        tuple(dict.fromkeys((*ALL, "float16", "bfloat16", *GRIDS, "string"))),
        _onnx,
        _onnx_sweep,
        section="mappings",
        since="",
        shrinks=False,
        vocabulary=frozenset({_ONNX_TYPES, _ONNX_PARAMETERS}),
        needs=Interface.ONNX_MODELS,
        tests_transport=True,
    ),
    Op(
        "mapping.nnfw",
        tuple(NNFW),
        _nnfw,
        _nnfw_sweep,
        section="mappings",
        since="",
        vocabulary=frozenset({_NNFW_TYPES}),
        needs=Interface.NNFW,
        tests_transport=True,
    ),
)
