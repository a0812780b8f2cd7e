import ndonnx
import numpy as np
import pytest

from support import judge
from xpmatrix.backends.registry import load_backend
from xpmatrix.model.calls import call
from xpmatrix.model.program import Program
from xpmatrix.worker.service import Execute, handle


@pytest.mark.parametrize("backend", ["ndonnx", "ndonnx-constant"])
def test_a_changed_input_is_seen(backend, monkeypatch):
    def negative(x):
        x[...] = -x
        return x

    monkeypatch.setattr(ndonnx, "negative", negative)
    answer = handle(load_backend(backend), Execute(Program.of(call("negative", np.array([1, -2])))))
    assert answer.changed[0].tolist() == [-1, 2]


def test_a_graph_that_relies_on_static_shapes_is_seen(monkeypatch):
    monkeypatch.setattr(ndonnx, "positive", lambda x: ndonnx.reshape(x, x.shape))
    checks = judge("positive", "int64", "ndonnx", cases=0).checks
    assert checks["ordinary"] == "pass"
    assert checks["named-dims"] != "pass"


@pytest.mark.parametrize(("release", "standard"), [("0.9.0", "2023.12"), ("0.12.0", "2024.12")])
def test_a_release_that_declares_no_version_is_judged_by_its_own(release, standard, monkeypatch):
    monkeypatch.delattr(ndonnx, "__array_api_version__")
    monkeypatch.setattr(ndonnx, "__version__", release)
    assert load_backend("ndonnx").api_version() == standard
