"""Reading the dtypes of real model files, and choosing them for data."""

import flatbuffers
import numpy as np
import onnx
import onnxruntime
import pytest
from circle_schema import circle
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from onnxruntime import quantization

from xpmatrix.dtypes import QuantizedDType, calibrate, dequantize, join, quantize, read_model, split

RNG = np.random.default_rng(0)
WEIGHTS = {
    "kernel": RNG.normal(size=(3, 2, 2, 2)).astype("f4"),
    "offset": RNG.normal(size=3).astype("f4"),
    "first": RNG.normal(size=(12, 5)).astype("f4"),
    "second": RNG.normal(size=(4, 5)).astype("f4"),
    "bias": RNG.normal(size=4).astype("f4"),
}
BATCHES = RNG.normal(size=(8, 1, 2, 3, 3)).astype("f4")
NETWORK = """
    <ir_version: 9, opset_import: ["": 19]>
    net (float[1,2,3,3] x) => (float[1,4] y) {
        seen = Conv(x, kernel, offset)
        turned = Transpose<perm=[0,2,3,1]>(seen)
        shape = Constant<value=int64[2] {1, 12}>()
        flat = Reshape(turned, shape)
        hidden = MatMul(flat, first)
        gate = Sigmoid(hidden)
        gated = Mul(hidden, gate)
        y = Gemm<transB=1>(gated, second, bias)
    }"""


class Batches(quantization.CalibrationDataReader):
    def __init__(self):
        self.left = iter(BATCHES)

    def get_next(self):
        return next(({"x": x} for x in self.left), None)


@pytest.fixture(params=["QDQ", "QOperator"])
def static(request, tmp_path):
    model, path = onnx.parser.parse_model(NETWORK), tmp_path / "quantized.onnx"
    model.graph.initializer.extend(onnx.numpy_helper.from_array(x, n) for n, x in WEIGHTS.items())
    onnx.save(model, tmp_path / "float.onnx")
    options = {"quant_format": quantization.QuantFormat[request.param], "per_channel": True}
    quantization.quantize_static(tmp_path / "float.onnx", path, Batches(), **options)
    return path


def test_the_weights_of_quantize_static_come_back_within_half_a_step(static):
    tensors = read_model(static).tensors
    stored = {x.name: onnx.numpy_helper.to_array(x) for x in onnx.load(static).graph.initializer}
    for name, weights in WEIGHTS.items():
        dtype = tensors[f"{name}_quantized"]
        assert dtype.storage == ("int8" if weights.ndim > 1 else "int32")
        assert dtype.axis in range(weights.ndim)
        error = abs(dequantize(stored[f"{name}_quantized"], dtype) - weights)
        assert error.max() <= 0.501 * max(dtype.scale), name
    chosen = calibrate(WEIGHTS["first"], "int8", symmetric=True, axis=1)
    assert chosen.scale == pytest.approx(tensors["first_quantized"].scale, rel=1e-6)


def test_every_tensor_of_codes_has_its_scale_and_the_input_s_gives_the_runtime_s_codes(static):
    found, model = read_model(static), onnx.load(static)
    assert (found.inputs, found.outputs) == ({"x": np.float32}, {"y": np.float32})
    made = [found.tensors[name] for node in model.graph.node for name in node.output]
    assert {str(each) for each in made if not isinstance(each, QuantizedDType)} == {
        "float32",
        "int64",
    }
    (name,) = next(node.output for node in model.graph.node if "x" in node.input)
    model.graph.output.append(onnx.helper.make_empty_tensor_value_info(name))
    session = onnxruntime.InferenceSession(model.SerializeToString())
    (codes,) = session.run([name], {"x": BATCHES[0]})
    assert (quantize(BATCHES[0], found.tensors[name]) == codes).all()
    assert calibrate(BATCHES, "int8").zero_point == found.tensors[name].zero_point


def test_blocks_subgraphs_and_computed_scales(tmp_path):
    text = """
        <ir_version: 10, opset_import: ["": 21]>
        net (int8[2,4] codes, bool which, float[2] x) => (float[2,4] y, uint8[2] z, uint8[2] q) {
            scales = Constant<value=float[2,2] {1, 2, 3, 4}>()
            half = Constant<value_float=0.5>()
            y = DequantizeLinear<axis=1, block_size=2>(codes, scales)
            z = If(which) <
                then_branch = a () => (uint8[2] inner) { inner = QuantizeLinear(x, half) },
                else_branch = b () => (uint8[2] inner) { inner = Cast<to=2>(x) }>
            q, scale, zero = DynamicQuantizeLinear(x)
        }"""
    onnx.save(onnx.parser.parse_model(text), tmp_path / "net.ONNX", "protobuf")
    found = read_model(tmp_path / "net.ONNX")
    assert found.inputs["codes"] == QuantizedDType("int8", [[1, 2], [3, 4]], 0, 1, 2)
    assert found.tensors["inner"] == QuantizedDType("uint8", 0.5)
    assert [x for name, x in found.tensors.items() if name.startswith("inner#")] == [np.uint8]
    assert found.outputs["q"] == np.uint8


def flatbuffer(identifier, scale=0.25):
    def tensor(name, kind, shape, scales=None, zero_points=None, axis=0):
        made = circle.Tensor.TensorT()
        made.name, made.type, made.shape = name, getattr(circle.TensorType.TensorType, kind), shape
        made.quantization = given = circle.QuantizationParameters.QuantizationParametersT()
        given.scale, given.zeroPoint, given.quantizedDimension = scales, zero_points, axis
        return made

    graph, model = circle.SubGraph.SubGraphT(), circle.Model.ModelT()
    graph.tensors = [
        tensor("weights", "INT8", [3, 2], [1, 2], [0, 0], 1),
        tensor("bias", "INT32", [2], [0.25, 0.5], [0, 0], 3),
        tensor("x", "UINT8", [1, 3], [scale], [3]),
        tensor("", "FLOAT32", [1, 2]),
        tensor("state", "RESOURCE", []),
    ]
    graph.inputs, graph.outputs = [2], [3]
    model.subgraphs, model.buffers = [graph], [circle.Buffer.BufferT()]
    model.buffers[0].data = np.arange(64, dtype="u1")
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), identifier)
    return bytes(builder.Output())


@pytest.mark.parametrize(("name", "identifier"), [("a.circle", b"CIR0"), ("a.TFLite", b"TFL3")])
def test_a_flatbuffer_s_tensors_are_read(tmp_path, name, identifier):
    (tmp_path / name).write_bytes(flatbuffer(identifier))
    found = read_model(str(tmp_path / name))
    assert found.inputs == {"x": QuantizedDType("uint8", 0.25, 3)}
    assert found.outputs == {"#3": np.float32}
    assert found.tensors["weights"] == QuantizedDType("int8", [1, 2], axis=1)
    assert found.tensors["bias"] == QuantizedDType("int32", [0.25, 0.5], axis=0)
    assert found.tensors["state"] is None


def test_a_file_that_is_cut_anywhere_is_refused_or_has_lost_only_padding(tmp_path):
    model = onnx.parser.parse_model(NETWORK).SerializeToString()
    for name, data, padding in (("a.circle", flatbuffer(b"CIR0"), 4), ("a.onnx", model, 0)):
        for length in range(len(data) - padding):
            (tmp_path / name).write_bytes(data[:length])
            with pytest.raises(ValueError, match=f"{name}: it is (cut short|no Circle)"):
                read_model(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.onnx", flatbuffer(b"CIR0"), "no ONNX model"),
        ("a.tflite", b"PK\x03\x04 an archive", "no Circle or TensorFlow Lite model"),
        ("a.pb", b"", "ends in one of .onnx, .circle, .tflite"),
        ("a.circle", flatbuffer(b"CIR0", scale=0), "the tensor 'x': a scale must be positive"),
    ],
    ids=["circle", "archive", "suffix", "scale"],
)
def test_a_foreign_file_is_refused_with_the_cause(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(ValueError, match=cause):
        read_model(tmp_path / name)


def test_join_takes_what_circle_stores():
    joined = join("INT8", "circle", scale=np.float32([0.1]), zero_point=np.int64([3]))
    assert joined == QuantizedDType("int8", 0.1, 3)
    bias = join("INT32", "circle", scale=[0.5, 2], zero_point=[0], axis=0)
    assert quantize([2**29 + 0.5, -1e10], bias).tolist() == [2**30 + 1, -(2**31)]
    number, parameters = split(QuantizedDType("int32", 0.5), "nnfw")
    assert join(number, "nnfw", **parameters) == QuantizedDType("int32", 0.5)


@given(
    arrays.arrays("f4", (3, 4), elements=st.floats(-(2.0**100), 2.0**100, width=32)),
    st.sampled_from(["int4", "uint4", "int8", "uint8", "int16", "uint16", "int32"]),
    st.booleans(),
    st.sampled_from([None, 0, -1]),
)
def test_calibrated_data_returns_within_half_a_step_and_zero_exactly(x, storage, symmetric, axis):
    dtype = calibrate(x, storage, symmetric=symmetric, axis=axis)
    step = np.reshape(dtype.scale, (-1, 1) if axis == 0 else -1)
    back = dequantize(quantize(x, dtype), dtype)
    assert (abs(back - x) <= step / 2 + abs(x) * 2.0**-22).all()
    assert (back[x == 0] == 0).all()


@pytest.mark.parametrize("x", [[], [np.nan], [1, np.inf], [1e300]])
def test_data_that_no_scale_spans_is_refused(x):
    with pytest.raises(ValueError, match=r"^x "):
        calibrate(x, "int8")
