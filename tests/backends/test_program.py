"""How a call is laid out, looked up and refused."""

import subprocess
import sys
import types

import numpy as np
import pytest

from support import namespace
from xpmatrix.backends.base import Backend
from xpmatrix.model.calls import call
from xpmatrix.model.outcome import Refusal
from xpmatrix.model.program import Program
from xpmatrix.worker.service import Execute, handle

MATRIX = np.float32([[1, 2, 3], [4, 5, 6]])

WITHOUT_ML_DTYPES = """
import sys
sys.modules["ml_dtypes"] = None
import numpy as np
from xpmatrix.backends.base import Backend
from xpmatrix.model.calls import call
from xpmatrix.model.program import Program
from xpmatrix.worker.service import Execute
from xpmatrix.worker.service import handle
for storage, carrier in [("int4", "int8"), ("float8_e5m2", "float32"), ("int8", "int8")]:
    scheme = {"storage": storage, "scale": 1.0}
    for op, dtype in [("quantize", "float32"), ("dequantize", carrier)]:
        case = Execute(Program.of(call(f"quantization:{op}", np.ones(2, dtype), scheme)))
        print(type(handle(Backend(np), case)).__name__)
"""


def test_a_storage_type_that_needs_ml_dtypes_is_missing_without_it():
    printed = subprocess.check_output([sys.executable, "-c", WITHOUT_ML_DTYPES], text=True)
    assert printed.split() == ["Missing"] * 4 + ["Answer"] * 2


def test_a_failed_import_of_the_librarys_own_is_a_refusal():
    backend = Backend(namespace(exp=lambda x: __import__("mylib_kernels")))
    assert isinstance(handle(backend, Execute(Program.of(call("exp", MATRIX)))), Refusal)


@pytest.mark.parametrize(("op", "hinted"), [("linalg.matmul", True), ("fft.fft", False)])
def test_only_a_function_at_the_top_level_is_hinted_at(op, hinted):
    backend = Backend(namespace(linalg=types.ModuleType("linalg"), fft=types.ModuleType("fft")))
    assert ("the top level has" in handle(backend, Execute(Program.of(call(op)))).message) is hinted
