"""The default adapter finds its way into and out of libraries that are unlike NumPy."""

import types

import array_api_strict
import numpy as np
import pytest

from support import judge, namespace
from xpmatrix.backends.base import Backend

ELEMENTS = np.array([[1.5, -0.0], [np.inf, 2.0]], "float32")


class Bare:
    """An array with nothing but what the standard guarantees."""

    dtype, shape = ELEMENTS.dtype, ELEMENTS.shape

    def __getitem__(self, index):
        return ELEMENTS[index]


class Guarded(Bare):
    def __array__(self, dtype=None, copy=None):
        raise RuntimeError("no implicit conversion")


class Sparse(Guarded):
    __getitem__ = None

    def todense(self):
        return ELEMENTS


class Exporting(Guarded):
    __getitem__ = None
    __dlpack__, __dlpack_device__ = ELEMENTS.__dlpack__, ELEMENTS.__dlpack_device__


@pytest.mark.parametrize("kind", [Bare, Guarded, Sparse, Exporting])
def test_an_array_is_read_by_whatever_it_offers(kind):
    read = Backend(np).to_numpy(kind())
    assert (read.dtype, read.shape, read.tobytes()) == ("float32", (2, 2), ELEMENTS.tobytes())


def test_a_lazy_failure_keeps_its_own_message():
    class Lazy:
        dtype, shape = ELEMENTS.dtype, (np.nan,)

        def __array__(self, dtype=None, copy=None):
            raise ValueError("the computation failed")

    cell = judge("exp", "float32", namespace(exp=lambda x: Lazy()))
    assert cell.verdict == "unsupported"
    assert cell.findings[0].message == "ValueError: the computation failed"


def test_a_thin_layer_records_the_library_beneath_it():
    layer = types.ModuleType("layer")
    layer.__version__, layer.asarray, layer.float32 = "1.2", np.asarray, np.float32
    assert Backend(layer).versions() == {"layer": "1.2", "numpy": np.__version__}


def test_a_library_with_its_own_arrays_records_itself():
    assert Backend(array_api_strict).versions() == {
        "array_api_strict": array_api_strict.__version__
    }


def narrowed(x):
    return x.astype("int32") if x.dtype == "int64" else x


WITHOUT_INT64 = namespace(
    asarray=lambda *args, **keywords: narrowed(np.asarray(*args, **keywords)),
    add=lambda x, y: narrowed(np.add(x, y)),
)


def test_narrowing_on_the_way_in_is_no_changed_input():
    cell = judge("asarray", "int64", WITHOUT_INT64, cases=0)
    assert {finding.kind for finding in cell.findings if finding.verdict.red} == {"dtype"}


def test_promotion_to_a_missing_dtype_is_not_charged_to_the_op():
    cell = judge("add", "int16", WITHOUT_INT64, profile="default", cases=0)
    assert cell.verdict == "pass"
    assert "cannot hold int64" in cell.notes[0]


def test_a_worker_without_ml_dtypes_does_not_crash(project):
    project.library("import sys\nsys.modules['ml_dtypes'] = None")
    selection = ("--suite", "dtypes", "--op", "transfer", "--dtype", "bfloat16,int8")
    project.xpmatrix("run", "--backend", "mylib", *selection, "--profile", "quick")
    cells = project.results().cells
    assert {c.dtype: c.verdict for c in cells} == {"bfloat16": "unavailable", "int8": "pass"}
