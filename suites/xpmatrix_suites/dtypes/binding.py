"""onert's Python binding: sessions, tensorinfo, and the dtype objects that newer builds have."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from xpmatrix.backends.layouts import LAYOUTS
from xpmatrix.dialects.binding import PACKAGE
from xpmatrix.dtypes._table import NNFW, STORAGE_OF
from xpmatrix.inputs import Draw, Fill, extreme_values, shrink, special_values
from xpmatrix.model import Array, Blame, Call, Interface, Kind, Layer, Shape, Traits, call
from xpmatrix.model.wanted import Output
from xpmatrix.ops import Attempt, Case, Index, Op, Right, declare, require
from xpmatrix.ops.checks import shape_class, value_class
from xpmatrix.oracle import Equals, Expectation, Holds, Parts, Remark, wrong
from xpmatrix.oracle.expectation import Raises

_SHAPES = ((5,), (2, 3), (), (2, 0), (2, 1, 2, 1, 2, 3))
_INFER = "binding:infer"


def storage_of(tensor_type: str) -> str:
    return STORAGE_OF.get(tensor_type, tensor_type)


def _infer(tensor_type: str, x: Array, layout: str = "c") -> Call:
    """The elements travel as plain data, since the binding must be handed a real NumPy array."""
    return call(_INFER, tensor_type, x.shape, x.dtype.name, x.tolist(), layout)


def _inferred(tensor_type: str, shape: Shape, dtype: str, values: Any, layout: str) -> Expectation:
    storage, x = storage_of(tensor_type), np.array(values, dtype)
    require(x.shape == shape, "the values do not have the shape that the model takes")
    if x.dtype != storage:
        kept = np.array_equal(x.astype(storage), x, equal_nan=True)
        require(not kept, "a cast that changes no value may be made or refused")
        return Raises(f"{storage} cannot hold the {x.dtype} input {x.tolist()}", Kind.DTYPE)
    parts = Parts([Equals(storage, Kind.DTYPE), Equals(x.shape, Kind.SHAPE), Equals(x.tolist())])
    parts.judged = x.size
    return parts


def _classify(asked: Call) -> str:
    tensor_type, _, dtype, values, layout = asked.args
    if dtype != storage_of(tensor_type):
        return "silent-cast"
    x = [np.array(values, dtype)]
    return "layout" if layout != "c" else shape_class(x) or value_class(x) or "ordinary"


def _simpler(asked: Call, at: Index) -> Iterator[Call]:
    """The reducer sees no array among plain data."""
    tensor_type, _, dtype, values, layout = asked.args
    x = [np.array(values, dtype)]
    for (simpler,) in (*shrink.smaller_shapes(x), *shrink.simpler_values(x)):
        yield _infer(tensor_type, simpler, layout)


def _infer_sweep(fill: Fill) -> Iterator[Call]:
    name, storage = fill.dtype, storage_of(fill.dtype)
    for shape in (*_SHAPES, (8193,)):
        yield _infer(name, fill.ordinary(shape, storage))
    yield _infer(name, special_values(storage))
    yield _infer(name, extreme_values(storage))
    for layout in LAYOUTS:
        yield _infer(name, fill.ordinary((3, 4, 2), storage), layout.name)
    # A float32 model merely rounds a wider input, which its users expect.
    if storage != "float32":
        yield _infer(name, np.array([1.7]))
        yield _infer(name, np.array([2**63 + 5], np.uint64))


def _draw_infer(draw: Draw) -> Call:
    x = draw.values(draw.shape(), storage_of(draw.dtype))
    # Nested lists end at their first empty side.
    require(all(x.shape[:-1]), "plain data cannot hold this shape")
    layouts = [layout.name for layout in LAYOUTS if x.ndim >= layout.min_rank]
    return _infer(draw.dtype, x, draw.choice(["c", "c", *layouts]))


def _unchanged(value: Any, traits: Traits) -> Iterator[Remark]:
    before, after = value
    if before != after:
        message = f"dtype reads {after!r} after {before!r} is assigned to it"
        yield wrong(
            message, Kind.DTYPE, of=call("array_equal", Output((0,)), Output((1,))), value=True
        )


def _described(name: str, shape: Shape) -> Expectation:
    return Parts([Parts([Equals(storage_of(name), Kind.DTYPE), Equals(shape, Kind.SHAPE)])] * 2)


def _tensorinfo_sweep(fill: Fill) -> Iterator[Call | Case]:
    for shape in _SHAPES:
        yield call("binding:tensorinfo", fill.dtype, shape)
    yield Case(call("binding:reassigned_dtype", fill.dtype, (2,)), "assignment")
    # A new tensorinfo has no type yet, so one cell is enough.
    if fill.dtype == "float32":
        yield Case(call("binding:new_tensorinfo", (2, 3)), "constructor")


def _attributes(name: str) -> Expectation:
    storage = np.dtype(storage_of(name))
    return Equals((name, storage.name, storage.itemsize, f"onert.{name}"), Kind.DTYPE)


def _object_sweep(fill: Fill) -> Iterator[Call | Case]:
    name = fill.dtype
    yield call("binding:attributes", name)
    yield Case(call("binding:equal_objects", name, list(NNFW)), "equality")
    values = fill.ordinary(4, storage_of(name)).tolist()
    yield Case(call("binding:as_numpy_dtype", name, values), "numpy-dtype")
    # No Circle tensor is reported as plain uint8.
    if name != "uint8":
        yield Case(call("binding:reported_object", name, (2,), name), "tensorinfo")


def _refused_or_kept(dtype: str, shape: Shape, _: str, values: list[int]) -> Expectation:
    def judge(value: Any, traits: Traits) -> Iterator[Remark]:
        if value != "refused":
            yield from Equals(values).judge(value, traits)

    return Holds(judge)


def _without_scale(fill: Fill) -> Iterator[Call]:
    storage = storage_of(fill.dtype)
    yield call("binding:without_scale", storage, (3,), storage, [-21, 0, 49])


def _blame_loader(asked: Call, attempt: Attempt) -> Blame:
    cause = "onert loads a quantized tensor that has no scale"
    return Blame(cause, PACKAGE, Layer.FRONTEND, family="loader", symptom="no-scale")


def _blame_binding(asked: Call, attempt: Attempt) -> Blame:
    """The models only move their inputs, so what goes wrong lies in the way in or out."""
    probe = asked.op.removeprefix("binding:")
    symptom = _classify(asked) if asked.op == _INFER else ""
    cause = "onert's Python binding, not one of its kernels"
    return Blame(cause, PACKAGE, Layer.BINDING, family=probe, symptom=symptom, party_only=True)


def binding_op(name: str, probes: dict[str, Right], sweep: Any, **fields: Any) -> Op:
    fields |= {"section": "onert's binding", "since": "", "needs": Interface.NNFW}
    rights = {f"binding:{probe}": right for probe, right in probes.items()}
    fields = {"dtypes": tuple(NNFW), "explain": _blame_binding, **fields}
    return declare(name, rights, sweep=sweep, tests_transport=True, **fields)


_OF_TENSORINFO: dict[str, Right] = {
    "tensorinfo": _described,
    "reassigned_dtype": lambda name, shape: Holds(_unchanged),
    "new_tensorinfo": lambda shape: Equals(shape, Kind.SHAPE),
}
_OF_OBJECTS: dict[str, Right] = {
    "attributes": _attributes,
    "equal_objects": lambda name, others: Equals(([name], [name]), Kind.DTYPE),
    "as_numpy_dtype": lambda name, values: Equals((storage_of(name), values), Kind.DTYPE),
    "reported_object": lambda *given: Equals(True, Kind.DTYPE),
}
_SEARCH = {"draw": _draw_infer, "classify": _classify, "shrink": _simpler}
OPS = (
    binding_op("onert.infer.session", {"infer": _inferred}, _infer_sweep, **_SEARCH),
    binding_op("onert.tensorinfo", _OF_TENSORINFO, _tensorinfo_sweep),
    binding_op("onert.dtype", _OF_OBJECTS, _object_sweep),
    binding_op(
        "onert.loader",
        {"without_scale": _refused_or_kept},
        _without_scale,
        # The binding takes no uint8 input.
        dtypes=("qint8", "qint16sym"),
        explain=_blame_loader,
        classify=lambda asked: "no-scale",
    ),
)
