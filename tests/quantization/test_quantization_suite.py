import functools
import importlib.util
import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs

from support import judge
from xpmatrix import dtypes
from xpmatrix.backends.base import Backend
from xpmatrix.backends.registry import load_backend
from xpmatrix.dialects.quantization.numpy import ROUTE, dequantize, operate, quantize
from xpmatrix.dialects.quantization.route import through_floats
from xpmatrix.engine.suites import load_suite
from xpmatrix.oracle.quantization import GRIDS
from xpmatrix.repro import require_script


def cell(op, storage, route):
    backend = Backend(np)
    backend.quantization_route = route
    return judge(op, storage, backend, "quantization")


def quantizing(function, tie_rule="half_even"):
    return through_floats(function, dequantize, operate, tie_rule)


def per_tensor(formula):
    """A route with this formula for (x, scale, zero point), wherever there is one scale."""

    def planted(x, scheme):
        if "axis" in scheme:
            return quantize(x, scheme)
        limits = np.iinfo(scheme["storage"])
        codes = formula(x, np.float32(scheme["scale"]), scheme["zero_point"])
        return np.asarray(np.clip(codes, limits.min, limits.max)).astype(scheme["storage"])

    return quantizing(planted)


def away(x, scheme):
    codes = dtypes.quantize(x, dtypes.QuantizedDType(**scheme), rounding="half_away")
    return codes.astype(GRIDS[scheme["storage"]].carrier)


def first_scale(x, scheme):
    first = {key: np.ravel(scheme[key])[0] for key in ("scale", "zero_point")}
    return quantize(x, {"storage": scheme["storage"], **first})


def changed(key, change):
    def planted(x, scheme):
        return quantize(x, scheme | {key: change(scheme[key])} if key in scheme else scheme)

    return quantizing(planted)


def half_precision(codes, scheme):
    return dequantize(codes, scheme).astype("float16").astype("float32")


def padded_with_code_zero(name, codes, *, inputs, output, pad_width):
    return np.pad(codes, pad_width)


def same_scales(name, *codes, inputs, **options):
    return ROUTE.compute(name, *codes, inputs=[inputs[0]] * len(inputs), **options)


def truncating(codes, source, target):
    return quantize(dequantize(codes, source) - np.float32(target["scale"] / 2), target)


FAULTS = {
    "truncation": ("quantize", "ordinary", per_tensor(lambda x, s, z: np.trunc(x / s) + z)),
    "other tie rule": ("quantize", "ties", quantizing(away)),
    "offset first": ("quantize", "ties", per_tensor(lambda x, s, z: np.rint(x / s + z))),
    "wraps": ("quantize", "saturation", per_tensor(lambda x, s, z: (np.rint(x / s) + z) % 256)),
    "via int32": ("quantize", "extreme", per_tensor(lambda x, s, z: np.rint(x / s) % 2**32 + z)),
    "inf lost": ("quantize", "special", per_tensor(lambda x, s, z: np.rint(x / s + 0 * x) + z)),
    "first scale": ("quantize", "per-axis", quantizing(first_scale)),
    "axis from the front": ("quantize", "per-axis", changed("axis", lambda axis: max(axis, 0))),
    "zero point dropped": ("round_trip", "zero", changed("zero_point", np.zeros_like)),
    "float16": ("dequantize", "parameters", replace(ROUTE, dequantize=half_precision)),
    "floor": ("requantize", "all-codes", replace(ROUTE, requantize=truncating)),
    "raw padding": ("pad", "ordinary", replace(ROUTE, compute=padded_with_code_zero)),
    "one scale in a sum": ("add", "ordinary", replace(ROUTE, compute=same_scales)),
    "one scale in a comparison": ("less", "ordinary", replace(ROUTE, compute=same_scales)),
}


@pytest.mark.parametrize(("op", "check", "route"), FAULTS.values(), ids=FAULTS)
def test_a_planted_fault_is_caught(op, check, route):
    judged = cell(op, "uint8", route)
    assert judged.checks[check] == "wrong"
    assert {finding.blame.party for finding in judged.findings} == {"xpmatrix"}


def test_a_wrong_graph_of_the_harness_is_not_charged_to_ndonnx():
    backend = load_backend("ndonnx")
    right = backend.quantization_route
    backend.quantization_route = replace(
        right, compute=lambda name, *codes, **rest: right.compute("subtract", *codes, **rest)
    )
    judged = judge("add", "uint8", backend, "quantization", cases=0)
    assert {(f.verdict, f.blame.party) for f in judged.findings} == {("partial", "xpmatrix")}


def test_a_reciprocal_is_inexact_beside_ties():
    route = per_tensor(lambda x, s, z: np.rint(x * (1 / s)) + z)
    judged = cell("quantize", "int16", route)
    assert (judged.verdict, judged.checks["near-ties"]) == ("inexact", "inexact")


@pytest.mark.parametrize("op", ["quantize", "round_trip", "requantize", "add"])
def test_lawful_variants_pass(op):
    in_float64 = quantizing(lambda x, scheme: quantize(x.astype("float64"), scheme))
    for route in (in_float64, quantizing(away, "half_away")):
        assert cell(op, "int16", route).verdict == "pass"


def test_each_tie_rule_is_noted_with_an_input():
    routes = (ROUTE, quantizing(away, "half_away"))
    assert [cell("quantize", "int8", route).notes for route in routes] == [
        ["ties round to even: 2.5 at scale 1 gives 2"],
        ["ties round away from zero: 2.5 at scale 1 gives 3"],
    ]


@pytest.mark.parametrize("op", load_suite("quantization").ops, ids=lambda op: op.name)
def test_numpy_passes(op):
    assert {judge(op, storage, suite="quantization").verdict for storage in op.dtypes} == {"pass"}


def test_a_backend_with_no_route_is_unsupported():
    judged = judge("quantize", "int8", "array_api_strict", "quantization")
    assert judged.verdict == "unsupported"
    assert "no route to it in array_api_strict" in judged.findings[0].message


@pytest.mark.parametrize("storage", ["int8", "uint8", "int16", "uint16"])
def test_onnxruntime_passes_on_ordinary_values(storage):
    checks = judge("quantize", storage, "ndonnx", "quantization").checks
    assert {checks[name] for name in ("ordinary", "ties", "near-ties", "per-axis")} == {"pass"}


@pytest.mark.skipif(not importlib.util.find_spec("onert"), reason="onert is not installed")
def test_onert_is_held_to_its_own_rule(tmp_path):
    selection = "--suite quantization --op quantize,add,mean --dtype uint8 --backend onert"
    command = f"-m xpmatrix run {selection} --profile quick --jobs 1 --out".split()
    subprocess.run([sys.executable, *command, tmp_path], check=True, capture_output=True)
    cells = {c["op"]: c for c in json.loads((tmp_path / "results.json").read_text())["cells"]}
    assert {found["checks"]["ordinary"] for found in cells.values()} == {"pass"}
    assert cells["quantize"]["checks"]["ties"] == "pass"
    assert "ties round away from zero: 2.5 at scale 1 gives 3" in cells["quantize"]["notes"]


def rounding_away(right):
    return functools.partial(right, rounding="half_away")


def keeping_the_first_scale(right):
    kept = {}
    return lambda codes, dtype: right(codes, kept.setdefault("first", dtype))


@pytest.mark.parametrize(
    ("fault", "name", "spoil"),
    [
        ("other tie rule", "quantize", rounding_away),
        ("one scale in a sum", "dequantize", keeping_the_first_scale),
    ],
)
def test_a_script_fails_only_while_the_fault_stands(fault, name, spoil, monkeypatch):
    op, _, route = FAULTS[fault]
    found = structs.replace(cell(op, "uint8", route), backend="numpy")
    script = require_script(found, found.findings[0])
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
    # On NumPy a script calls `xpmatrix.dtypes`, not the planted route.
    monkeypatch.setattr(dtypes, name, spoil(getattr(dtypes, name)))
    with pytest.raises(AssertionError, match="not equal"):
        exec(script, {})
