"""Blame on ndonnx. Faults are planted around the real libraries, so no test needs a faulty one."""

import warnings
from dataclasses import dataclass

import ndonnx
import numpy as np
import pytest

from support import computed_in, judge, namespace
from xpmatrix.backends.ndonnx.backend import ConstantBackend, GraphBackend
from xpmatrix.backends.ndonnx.runtimes import OnnxRuntime


@dataclass(frozen=True)
class Swapping(OnnxRuntime):
    """onnxruntime, running the kernel `new` in place of `old`."""

    old: str = ""
    new: str = ""
    only_optimised: bool = False

    def load(self, model):
        if not (self.only_optimised and self.optimisation == "none"):
            model = type(model).FromString(model.SerializeToString())
            for node in model.graph.node:
                node.op_type = self.new if node.op_type == self.old else node.op_type
        return super().load(model)


def on(runtime):
    return GraphBackend().on(runtime)


def red(cell):
    findings = [finding for finding in cell.findings if finding.verdict.red]
    assert findings
    return findings


def culprits(cell):
    return {(f.blame.party, f.blame.layer, f.blame.kernel) for f in red(cell)}


def test_a_wrong_kernel_is_one_bug_in_every_op_that_runs_it():
    backend = on(Swapping(old="Floor", new="Ceil"))
    cells = [judge(op, "float32", backend) for op in ("floor", "floor_divide")]
    for cell in cells:
        assert culprits(cell) == {("onnxruntime", "kernel", "Floor")}
        assert "Floor" in cell.kernels
    assert {f.bug for cell in cells for f in red(cell)} == {"onnxruntime-floor-wrong-value"}
    model = red(cells[1])[0].bare_model
    assert model.format == "onnx"
    assert "Floor" in model.model
    assert "Div" not in model.model


def test_a_kernel_that_is_wrong_everywhere_has_no_second_bug_of_zeros():
    cell = judge("subtract", "float32", on(Swapping(old="Sub", new="Add")))
    assert {finding.bug for finding in red(cell)} == {"onnxruntime-sub-wrong-value"}


def test_a_kernel_that_gives_another_type_is_charged():
    class Widening(OnnxRuntime):
        def load(self, model):
            session, floors = super().load(model), "Floor" in str(model)
            return lambda feed: [y.astype("f8") if floors else y for y in session(feed)]

    cell = judge("floor", "float32", on(Widening()))
    assert {finding.bug for finding in red(cell)} == {"onnxruntime-floor-wrong-dtype"}


def test_a_model_that_is_right_unoptimised_is_the_optimisers():
    cell = judge("floor", "float32", on(Swapping(old="Floor", new="Ceil", only_optimised=True)))
    assert culprits(cell) == {("onnxruntime", "optimiser", "Floor")}


@pytest.mark.parametrize("backend", [GraphBackend, ConstantBackend])
def test_a_wrong_graph_of_right_kernels_is_the_frontends(monkeypatch, backend):
    monkeypatch.setattr(ndonnx, "floor", ndonnx.ceil)
    cell = judge("floor", "float32", backend())
    assert culprits(cell) == {("ndonnx", "frontend", "")}
    assert {finding.bug for finding in red(cell)} == {"ndonnx-floor-value"}


def test_a_narrowing_cast_is_one_bug_in_every_op_that_takes_it(monkeypatch):
    def narrowly(function):
        def narrowed(x):
            warnings.warn("computed in float32", stacklevel=1)
            return function(x.astype(ndonnx.float32)).astype(x.dtype)

        return narrowed

    for name in ("abs", "negative"):
        monkeypatch.setattr(ndonnx, name, narrowly(getattr(ndonnx, name)))
    findings = [f for op in ("abs", "negative") for f in red(judge(op, "float64", GraphBackend()))]
    assert {(f.bug, f.blame.kernel) for f in findings} == {("ndonnx-float32-detour", "Cast")}
    assert {tuple(f.warnings) for f in findings} == {("UserWarning: computed in float32",)}


def test_the_cast_back_from_a_wider_type_is_no_detour(monkeypatch):
    def negative(x):
        doubled = (x.astype(ndonnx.int32) * -2).astype(ndonnx.int8)
        return (doubled.astype(ndonnx.int64) // 2).astype(x.dtype)

    monkeypatch.setattr(ndonnx, "negative", negative)
    assert {f.bug for f in red(judge("negative", "int8", GraphBackend()))} == {
        "ndonnx-negative-value"
    }


def test_a_kernel_is_not_charged_where_onnx_leaves_its_result_open(monkeypatch):
    # The power is 0 if it wraps.
    monkeypatch.setattr(ndonnx, "negative", lambda x: (x * 0 + 2) ** 77 - x)
    assert culprits(judge("negative", "int32", GraphBackend())) == {("ndonnx", "frontend", "")}


def test_two_faults_of_one_function_are_two_bugs_where_a_rule_of_its_own_parts_them():
    def var(x, correction=0, **keywords):
        result = np.var(x, correction=int(correction), **keywords)
        return np.nan_to_num(result, posinf=0) if correction >= x.size else result

    def bugs(function):
        return {f.bug for f in red(judge("var", "float64", namespace(var=function)))}

    assert bugs(var) == {"planted-var-value", "planted-var-degrees-of-freedom"}
    assert bugs(lambda x, **keywords: np.nan_to_num(np.var(x, **keywords)) * 0) == {
        "planted-var-value"
    }


def test_a_call_that_builds_no_model_is_the_frontends(monkeypatch):
    monkeypatch.setattr(ndonnx, "can_cast", lambda old, new: True)
    cell = judge("can_cast", "float64", GraphBackend())
    assert culprits(cell) == {("ndonnx", "frontend", "")}
    assert not cell.kernels
    assert not any(finding.bare_model for finding in cell.findings)


def test_a_fault_on_constants_alone_is_not_the_runtimes(monkeypatch):
    floor = ndonnx.floor

    def hasty(x):
        try:
            return ndonnx.asarray(np.ceil(x.unwrap_numpy()))
        except ValueError:
            return floor(x)

    monkeypatch.setattr(ndonnx, "floor", hasty)
    assert culprits(judge("floor", "float32", ConstantBackend())) == {("ndonnx", "frontend", "")}


def test_functions_that_are_only_as_precise_as_float32_share_a_bug():
    cos, exp = computed_in("float32", np.cos), computed_in("float32", np.exp)
    backend = namespace(cos=cos, exp=exp, sin=lambda x: np.sin(x) * 1.001)
    bugs = [{f.bug for f in red(judge(op, "float64", backend))} for op in ("cos", "exp", "sin")]
    assert bugs == [{"planted-float32-detour"}] * 2 + [{"planted-sin-value"}]


def test_a_refusal_keeps_the_librarys_frames():
    def refuse(x):
        raise TypeError("not today")

    (finding,) = judge("floor", "float32", namespace(floor=refuse)).findings
    assert (finding.blame.party, finding.verdict) == ("planted", "unsupported")
    assert "refuse" in finding.traceback


def test_one_refusal_is_one_bug_whatever_the_op_and_dtype():
    def refusing(name):
        def refuse(x):
            raise TypeError(f"{name} takes no {x.dtype} of shape {x.shape}")

        return refuse

    backend = namespace(floor=refusing("floor"), ceil=refusing("ceil"))
    cells = [judge(op, dtype, backend) for op, dtype in (("floor", "float32"), ("ceil", "float64"))]
    assert len({finding.bug for cell in cells for finding in cell.findings}) == 1


def test_std_shares_the_bug_of_var_only_where_var_has_it():
    def var(x, **keywords):
        return np.var(x, **keywords) * 2

    def std(x, **keywords):
        return np.sqrt(var(x, **keywords))

    def bug(**replaced):
        return red(judge("std", "float64", namespace(**replaced)))[0].bug

    assert bug(std=std, var=var) == "planted-var-value"
    assert bug(std=std) == "planted-std-value"


def test_a_power_that_overflows_is_the_fault_of_who_asked_for_it(monkeypatch):
    monkeypatch.setattr(ndonnx, "bitwise_right_shift", lambda x, count: x // 2**count)
    cell = judge("bitwise_right_shift", "int32", GraphBackend())
    assert culprits(cell) == {("ndonnx", "frontend", "")}
