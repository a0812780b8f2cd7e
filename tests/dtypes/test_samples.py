"""onert's Python API as its samples use it, on the real binding."""

import numpy as np
import pytest
from onert.experimental.train import DataLoader

from support import judge


def cell(op, dtype):
    return judge(op, dtype, "onert", "dtypes")


@pytest.mark.parametrize("dtype", ["float32", "int64", "bool", "qint8"])
def test_zeros_from_tensorinfo_run_and_the_loader_keeps_each_dtype(dtype):
    assert [cell(op, dtype).verdict for op in ("onert.sample", "onert.DataLoader")] == ["pass"] * 2


def test_the_binding_refuses_its_own_tensorinfo_of_quint8():
    (finding,) = cell("onert.sample", "quint8").findings
    assert (finding.verdict, finding.blame.layer) == ("unsupported", "binding")


def test_the_binding_tells_no_scale():
    assert "scale and a zero point" in cell("onert.quantization", "qint8").findings[0].message


def test_a_loader_that_reads_every_raw_file_as_float32_is_wrong(monkeypatch):
    def as_floats(self, path, shape, dtype):
        return np.fromfile(path, "float32").reshape(shape)

    monkeypatch.setattr(DataLoader, "_load_raw", as_floats)
    assert cell("onert.DataLoader", "int32").checks["raw"] == "wrong"
