"""Every dtype that some system has, and its name or number in each."""

import re
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import ALL, BOOL, REAL
from xpmatrix.model.dtype import storage_dtype


def _members(rows: str) -> dict[str, tuple[str, int]]:
    """Each row has our name, and the name and the number of an enum's member."""
    split = (row.split() for row in re.split("[;\n]", rows.strip()))
    return {ours: (member, int(number)) for ours, member, number in split}


# Names and numbers are those of onnx.proto, circle_schema.fbs and nnfw.h.
ONNX = _members("""
    float32 FLOAT 1;  uint8 UINT8 2;  int8 INT8 3;  uint16 UINT16 4;  int16 INT16 5
    int32 INT32 6;  int64 INT64 7;  string STRING 8;  bool BOOL 9;  float16 FLOAT16 10
    float64 DOUBLE 11;  uint32 UINT32 12;  uint64 UINT64 13;  complex64 COMPLEX64 14
    complex128 COMPLEX128 15;  bfloat16 BFLOAT16 16;  float8_e4m3fn FLOAT8E4M3FN 17
    float8_e4m3fnuz FLOAT8E4M3FNUZ 18;  float8_e5m2 FLOAT8E5M2 19
    float8_e5m2fnuz FLOAT8E5M2FNUZ 20;  uint4 UINT4 21;  int4 INT4 22
    float4_e2m1fn FLOAT4E2M1 23;  float8_e8m0fnu FLOAT8E8M0 24;  uint2 UINT2 25;  int2 INT2 26
    float6_e2m3fn FLOAT6E2M3 27;  float6_e3m2fn FLOAT6E3M2 28""")
CIRCLE = _members("""
    uint4 UINT4 -1;  float32 FLOAT32 0;  float16 FLOAT16 1;  int32 INT32 2;  uint8 UINT8 3
    int64 INT64 4;  string STRING 5;  bool BOOL 6;  int16 INT16 7;  complex64 COMPLEX64 8
    int8 INT8 9;  float64 FLOAT64 10;  complex128 COMPLEX128 11;  uint64 UINT64 12
    uint32 UINT32 15;  uint16 UINT16 16;  int4 INT4 17;  bfloat16 BFLOAT16 18""")
NNFW = _members("""
    float32 FLOAT32 0;  int32 INT32 1;  quint8 QUANT8_ASYMM 2;  bool BOOL 3;  uint8 UINT8 4
    int64 INT64 5;  qint8 QUANT8_ASYMM_SIGNED 6;  qint16sym QUANT16_SYMM_SIGNED 7""")

STORAGE_OF = {"quint8": "uint8", "qint8": "int8", "qint16sym": "int16"}
"""onert's quantized types, which say that there is a scale but not what it is."""

TIME = tuple(
    f"{kind}[{unit}]" for kind in ("datetime64", "timedelta64") for unit in ("s", "ms", "us", "ns")
)
_MASKABLE = (*BOOL, *REAL, "float16", "string")
NULLABLE = {f"n{name}".replace("string", "utf8"): name for name in _MASKABLE}
"""ndonnx's nullable types, and the types of their values."""

NUMPY = tuple(dict.fromkeys((*ALL, *ONNX, *TIME)))
NDONNX = (*_MASKABLE, *TIME, *NULLABLE)
NAMES = (*NUMPY, *STORAGE_OF, *NULLABLE)


def numpy_dtype(value: Any) -> np.dtype[Any]:
    """`numpy.dtype`, which also knows the names of ml_dtypes and the name ``string``."""
    if isinstance(value, str) and value in ONNX:
        return np.dtype(str) if value == "string" else storage_dtype(value)
    dtype: np.dtype[Any] = np.dtype(value)
    return dtype
