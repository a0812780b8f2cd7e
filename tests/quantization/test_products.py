"""Quantized products and half precision, on the real backends and with planted faults."""

from dataclasses import replace

import numpy as np
import pytest

from support import judge
from xpmatrix import Backend
from xpmatrix.dialects.quantization.numpy import ROUTE, dequantize, product, quantize

PRODUCTS = ("fully_connected", "qlinear_matmul", "matmul_integer", "dynamic_matmul")


def cell(op, dtype, backend="numpy", **changes):
    if changes:
        backend = Backend(np)
        backend.quantization_route = replace(ROUTE, **changes)
    return judge(op, dtype, backend, "quantization")


def red(found):
    return {check for check, verdict in found.checks.items() if verdict.red}


@pytest.mark.parametrize("op", PRODUCTS)
def test_numpy_passes_each_form_and_onnxruntime_those_of_uint8_alone(op):
    assert [cell(op, dtype).verdict for dtype in ("int8", "uint8")] == ["pass", "pass"]
    # Its other forms depend on the CPU.
    checks = cell(op, "uint8", "ndonnx").checks
    assert (checks["ordinary"], checks["per-channel"]) == ("pass", "pass")


def test_onert_runs_uint8_with_one_scale_and_refuses_int8():
    found = cell("fully_connected", "uint8", "onert")
    assert found.checks["ordinary"] == "pass"
    assert red(found) == {"per-channel", "mixed-signs", "mixed-signs-per-channel"}
    assert {finding.blame.kernel for finding in found.findings} == {"FULLY_CONNECTED"}
    assert cell("fully_connected", "int8", "onert").verdict == "unsupported"
    assert "FULLY_CONNECTED" in cell("matmul", "uint8", "onert").kernels_right


def test_pairs_that_saturate_at_16_bits_are_found():
    def saturating(name, x, weights, *, inputs):
        terms = x.astype(int)[..., None] * weights
        pairs = np.add.reduceat(terms, range(0, len(weights), 2), axis=-2)
        lost = (pairs - np.clip(pairs, -(2**15), 2**15 - 1)).sum(axis=-2)
        return product(name, x, weights, inputs=inputs) - lost.astype("int32") * (
            x.dtype != weights.dtype
        )

    assert red(cell("matmul_integer", "uint8", product=saturating)) == {
        "mixed-signs",
        "mixed-signs-per-channel",
    }


def test_a_dropped_bias_is_found():
    def unbiased(name, x, weights, *bias, inputs, output):
        return product(name, x, weights, inputs=inputs[:2], output=output)

    assert "ordinary" in red(cell("fully_connected", "int8", product=unbiased))


def test_an_input_that_is_quantized_too_coarsely_is_found():
    def coarse(name, x, weights, *, inputs):
        step = abs(x).max() / 31
        return product(name, np.trunc(x / step) * step, weights, inputs=inputs)

    assert "ordinary" in red(cell("dynamic_matmul", "int8", product=coarse))


@pytest.mark.parametrize("op", ["quantize.float16", "dequantize.float16"])
def test_half_precision_passes_on_onnxruntime(op):
    assert [cell(op, dtype, "ndonnx").verdict for dtype in ("int8", "uint16")] == ["pass", "pass"]


def test_half_precision_must_be_the_type_that_was_asked_for():
    assert red(cell("dequantize.float16", "int8", dequantize=lambda x, s, _: dequantize(x, s)))
    other = cell("quantize.float16", "int16", quantize=lambda x, s, _: quantize(x, s, "bfloat16"))
    assert red(other)


def test_the_table_sets_the_forms_side_by_side(project):
    run = ("--suite", "quantization", "--op", "qlinear_matmul", "--dtype", "uint8")
    project.xpmatrix("run", *run, "--backend", "numpy,onert", "--profile", "quick")
    page = (project.root / "xpmatrix-results/matrix.md").read_text()
    assert "| `qlinear_matmul` | uint8 | uint8, one scale | pass | pass | 1 at most, among " in page
    assert "| `qlinear_matmul` | uint8 | int8, one scale | pass | wrong |  |" in page
