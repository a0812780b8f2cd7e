"""The benchmark of blame plants its faults in the real ndonnx and onnxruntime."""

from benchmarks.blame import findings_of
from benchmarks.planted.catalog import FAULTS

IN_GRAPH = FAULTS["ndonnx frontend: Ceil for Floor in floor/float32"]
IN_KERNEL = FAULTS["onnxruntime kernel: Exp 12 ULP off in exp/float32"]


def test_each_planted_fault_is_blamed_on_its_own_party_alone():
    found = dict(findings_of([IN_KERNEL, IN_GRAPH]))
    for fault, other in ((IN_GRAPH, IN_KERNEL), (IN_KERNEL, IN_GRAPH)):
        assert found[fault]
        assert all(fault.is_named_by(finding.blame) for finding in found[fault])
        assert not any(other.is_named_by(finding.blame) for finding in found[fault])
