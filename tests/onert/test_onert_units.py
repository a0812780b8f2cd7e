"""Under brainunit, a gap in the harness's adapter is told from a limit of onert's."""

import numpy as np
import pytest

from xpmatrix.model.calls import call
from xpmatrix.model.program import Program
from xpmatrix.worker.service import Execute, handle

METRES = call("units:quantity", np.float32([[1, 2], [3, 5]]), "meter")


def refusal(backend, name, *args, **keywords):
    return handle(backend, Execute(Program.of(call(f"units:{name}", METRES, *args, **keywords))))


@pytest.mark.parametrize(
    ("name", "args", "keywords", "gap"),
    [
        ("math.median", (), {}, "NumPy's median"),
        ("math.diag", (), {}, "NumPy's diag"),
        ("linalg.norm", (), {}, "NumPy's linalg.norm"),
        ("Quantity.item", (0,), {}, "NumPy's ndarray.item"),
        ("math.max", (), {"where": True}, "the keyword where"),
        ("math.prod", (), {"where": True}, "the keyword where"),
        ("math.round", (), {"decimals": 1}, "the keyword decimals"),
        ("Quantity.at.get", (0,), {}, "a call that brainunit writes anew for each backend"),
    ],
)
def test_a_gap_in_the_adapter_names_the_harness(backend, name, args, keywords, gap):
    refused = refusal(backend, name, *args, **keywords)
    assert refused.ours
    assert str(refused) == f"xpmatrix cannot compose {gap} from onert's builtins"


@pytest.mark.parametrize(
    ("name", "keywords", "reason"),
    [
        ("fft.fft", {}, "fft.fft"),
        ("Quantity.imag", {}, "no complex dtype"),
        ("Quantity.to_decimal", {"nonsense": 1}, "unexpected keyword"),
    ],
)
def test_a_limit_of_onert_or_of_brainunit_keeps_its_reason(backend, name, keywords, reason):
    refused = refusal(backend, name, **keywords)
    assert not refused.ours
    assert reason in refused.message
