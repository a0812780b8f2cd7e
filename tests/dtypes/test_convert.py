import doctest
import itertools
import subprocess
import sys
from pathlib import Path

import ndonnx
import numpy as np
import onnx
import pytest
from circle_schema import circle

from xpmatrix import dtypes
from xpmatrix.dtypes import (
    ConversionError,
    _calibrate,
    _codes,
    _convert,
    _quantized,
    _table,
    convert,
)
from xpmatrix.dtypes._report import mapping_table
from xpmatrix.dtypes._systems import SYSTEMS

ROOT = Path(__file__).parents[2]
PUBLISHED = [name for name in SYSTEMS if name != "onert"]


@pytest.mark.parametrize(("source", "target"), list(itertools.permutations(PUBLISHED, 2)))
def test_every_dtype_comes_back_or_is_refused(source, target):
    shared = set(SYSTEMS[source].names) & set(SYSTEMS[target].names)
    if {source, target} == {"circle", "nnfw"}:
        shared.remove("uint8")
    for name in SYSTEMS[source].names:
        given = SYSTEMS[source].write(name)
        if name in shared:
            assert convert(convert(given, source, target), target, source) == given
        else:
            with pytest.raises(ConversionError, match=r"has no|would become"):
                convert(given, source, target)


def test_the_onnx_table_is_onnxs_own():
    known = dict(onnx.TensorProto.DataType.items())
    for name, (label, number) in _table.ONNX.items():
        if label in known and name != "string":
            assert known[label] == number
            assert onnx.helper.tensor_dtype_to_np_dtype(number) == convert(label, "onnx", "numpy")
    assert known["STRING"] == convert(str, "numpy", "onnx")


def test_the_circle_table_is_the_schemas_own():
    for name, (label, number) in _table.CIRCLE.items():
        assert (label, getattr(circle.TensorType.TensorType, label)) == (name.upper(), number)


def test_ndonnx_agrees_on_each_dtype_that_numpy_has():
    for name in set(_table.NDONNX) & set(_table.NUMPY):
        own = ndonnx.from_numpy_dtype(_table.numpy_dtype(name))
        assert convert(name, "numpy", "ndonnx") == own


@pytest.mark.parametrize(
    ("given", "source", "target", "says"),
    [
        (2, "nnfw", "numpy", "codes"),
        ("int8", "numpy", "nnfw", "has no int8"),
        ("<U3", "numpy", "onnx", "width"),
        (np.dtype("float32").newbyteorder(), "numpy", "onnx", "byte order"),
        ("datetime64[s]", "numpy", "onnx", "unit"),
        (dtypes.QuantizedDType("uint8", 0.5), "numpy", "nnfw", "scale and zero point"),
        *((bad, "numpy", "onnx", "no dtype") for bad in (None, "nope", object, "f4,f4", 3)),
        *((bad, "onnx", "numpy", "no dtype") for bad in (0, True, 1.0, "float32", [1])),
    ],
)
def test_a_refusal_says_why(given, source, target, says):
    with pytest.raises(ConversionError, match=says):
        convert(given, source, target)


def test_a_nullable_type_keeps_its_nulls():
    with pytest.raises(ConversionError, match="nulls"):
        convert(ndonnx.nfloat32, "ndonnx", "onnx")


def test_an_unknown_system_is_named():
    with pytest.raises(ValueError, match="unknown system 'torch'"):
        convert("int8", "numpy", "torch")


def test_the_committed_table_is_current():
    assert (ROOT / "reports/dtype-mapping.md").read_text() == mapping_table() + "\n"


def test_the_examples_run():
    results = [doctest.testfile(str(ROOT / "docs/dtypes.md"), module_relative=False)]
    results += [doctest.testmod(module) for module in (_calibrate, _codes, _convert, _quantized)]
    assert all(result.attempted and not result.failed for result in results)


def test_importing_needs_only_numpy():
    heavy = {"ml_dtypes", "onnx", "ndonnx", "circle_schema", "onert", "gmpy2"}
    code = f"import sys, xpmatrix.dtypes; sys.exit(len({heavy} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)
