import sys
import types
from dataclasses import dataclass

import numpy as np
import pytest

from support import judge, namespace, record
from xpmatrix.backends.base import Backend
from xpmatrix.dtypes import convert
from xpmatrix.dtypes._table import NNFW, STORAGE_OF


def failing(cell):
    return {check for check, verdict in cell.checks.items() if verdict != "pass"}


@pytest.mark.parametrize("op", ["transfer", "mapping.array_api", "promotion", "astype"])
def test_numpy_passes(op):
    verdicts = {judge(op, dtype, suite="dtypes").verdict for dtype in record("dtypes", op).dtypes}
    assert verdicts == {"pass"}


def through_float64(x, dtype):
    return x.astype("float64").astype(dtype)


def first_type(first, second):
    return first


@pytest.mark.parametrize(
    ("op", "dtype", "planted", "check"),
    [
        ("transfer", "int64", {"asarray": lambda x, dtype: through_float64(x, dtype)}, "extreme"),
        ("transfer", "float32", {"asarray": lambda x, dtype: np.asarray(x + 0)}, "special"),
        ("transfer", "string", {"asarray": lambda x, **_: np.asarray(x, "U8")}, "ordinary"),
        ("astype", "int64", {"astype": through_float64}, "to-uint64"),
        ("promotion", "int8", {"result_type": first_type}, "promotion"),
        ("default_dtypes", "none", {"ones": lambda n: np.ones(n, "float32")}, "real-floating"),
    ],
)
def test_a_planted_fault_is_caught(op, dtype, planted, check):
    assert judge(op, dtype, namespace(**planted), "dtypes").checks[check] == "wrong"


@pytest.mark.parametrize(
    ("op", "dtype"),
    [
        ("mapping.onnx", "int8"),
        ("mapping.onnx", "string"),
        ("transfer", "datetime64"),
        ("transfer_nullable", "nutf8"),
    ],
)
def test_ndonnx_passes(op, dtype):
    assert judge(op, dtype, "ndonnx", "dtypes").verdict == "pass"


@dataclass(frozen=True, repr=False)
class DTypeObject:
    """Stands in for the objects that no published wheel of onert has."""

    name: str

    @property
    def dtype(self):
        return np.dtype(STORAGE_OF.get(self.name, self.name))

    @property
    def itemsize(self):
        return self.dtype.itemsize

    def __repr__(self):
        return f"onert.{self.name}"


class ComparesStorage(DTypeObject):
    def __eq__(self, other):
        return self.dtype == other.dtype


def stand_in(monkeypatch, objects=DTypeObject, take=None):
    """A package onert whose every model takes quint8, or with `take` int32, and changes nothing."""
    session = types.SimpleNamespace(
        infer=lambda inputs: [take(inputs[0])],
        input_tensorinfo=lambda index: types.SimpleNamespace(dtype=objects("quint8")),
    )
    package = types.ModuleType("onert")
    vars(package).update({name: objects(name) for name in NNFW})
    package.infer = types.SimpleNamespace(session=lambda path: session)
    monkeypatch.setitem(sys.modules, "onert", package)


class AnyModel(Backend):
    def identity_model(self, tensor_type, shape):
        return b""


def test_dtype_objects_are_judged_once_they_exist(monkeypatch):
    stand_in(monkeypatch)
    assert judge("onert.dtype", "quint8", AnyModel(np), "dtypes").verdict == "pass"
    assert failing(judge("onert.dtype", "qint8", AnyModel(np), "dtypes")) == {"tensorinfo"}
    for _, number in NNFW.values():
        assert convert(convert(number, "nnfw", "onert"), "onert", "nnfw") == number


def test_objects_that_compare_by_storage_are_caught(monkeypatch):
    stand_in(monkeypatch, ComparesStorage)
    assert failing(judge("onert.dtype", "quint8", AnyModel(np), "dtypes")) == {"equality"}


@pytest.mark.parametrize(
    ("take", "checks"),
    [
        (lambda x: x.astype("int32", casting="safe"), set()),
        (lambda x: x.astype("int32"), {"silent-cast"}),
        (lambda x: x.astype("int32", casting="safe").ravel("A").reshape(x.shape), {"layout"}),
    ],
)
def test_a_session_is_judged(monkeypatch, take, checks):
    stand_in(monkeypatch, take=take)
    assert failing(judge("onert.infer.session", "int32", AnyModel(np), "dtypes")) == checks


def test_a_dtype_that_the_probe_cannot_carry_is_not_charged_to_onert():
    pytest.importorskip("onert")
    (found,) = judge("transfer", "string", "onert", "dtypes").findings
    assert (found.verdict, found.blame.party) == ("unsupported", "xpmatrix")
