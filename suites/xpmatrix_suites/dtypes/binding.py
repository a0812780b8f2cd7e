"""onert's Python binding: sessions, tensorinfo, and the dtype objects that newer builds have."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from xpmatrix.backends.layouts import LAYOUTS
from xpmatrix.dtypes._table import NNFW, STORAGE_OF
from xpmatrix.inputs import shrink
from xpmatrix.inputs.draw import Draw
from xpmatrix.inputs.fill import Fill, extreme_values, special_values
from xpmatrix.model.call import Array, Call, call
from xpmatrix.model.traits import Interface, Traits
from xpmatrix.model.verdict import Kind, Verdict
from xpmatrix.model.wanted import Output, Wanted
from xpmatrix.ops.case import Case
from xpmatrix.ops.checks import shape_class, value_class
from xpmatrix.ops.record import Index, Op
from xpmatrix.ops.reference import Reference, require
from xpmatrix.oracle.expectation import Equals, Expectation, Fault, Holds, Parts, Raises, Remark

_SHAPES = ((5,), (2, 3), (), (2, 0), (2, 1, 2, 1, 2, 3))
_INFER = "binding:infer"


def _storage(tensor_type: str) -> str:
    return STORAGE_OF.get(tensor_type, tensor_type)


def _infer(tensor_type: str, x: Array, layout: str = "c") -> Call:
    """The elements travel as plain data, since the binding must be handed a real NumPy array."""
    return call(_INFER, tensor_type, x.shape, x.dtype.name, x.tolist(), layout)


def _given(asked: Call) -> Array:
    _, shape, dtype, values, _ = asked.args
    x = np.array(values, dtype)
    if x.shape != shape:
        raise ValueError(f"the values have shape {x.shape}, but the model takes {shape}")
    return x


def _inferred(asked: Call) -> Expectation:
    storage, x = _storage(asked.args[0]), _given(asked)
    if x.dtype != storage:
        if np.array_equal(x.astype(storage), x, equal_nan=True):
            raise ValueError("a cast that changes no value may be made or refused")
        return Raises(f"{storage} cannot hold the {x.dtype} input {x.tolist()}", Kind.DTYPE)
    parts = Parts([Equals(storage, Kind.DTYPE), Equals(x.shape, Kind.SHAPE), Equals(x.tolist())])
    parts.judged = x.size
    return parts


def _classify(asked: Call) -> str:
    if asked.op != _INFER:
        return "ordinary"
    x = _given(asked)
    if x.dtype != _storage(asked.args[0]):
        return "silent-cast"
    return "layout" if asked.args[4] != "c" else shape_class([x]) or value_class([x]) or "ordinary"


def _simpler(asked: Call, at: Index) -> Iterator[Call]:
    """The reducer sees no array among plain data."""
    if asked.op == _INFER:
        x = [_given(asked)]
        for (simpler,) in (*shrink.smaller_shapes(x), *shrink.simpler_values(x)):
            yield _infer(asked.args[0], simpler, asked.args[4])


def _infer_sweep(fill: Fill) -> Iterator[Call]:
    name, storage = fill.dtype, _storage(fill.dtype)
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
    x = draw.values(draw.shape(), _storage(draw.dtype))
    # Nested lists end at their first empty side.
    require(all(x.shape[:-1]), "plain data cannot hold this shape")
    layouts = [layout.name for layout in LAYOUTS if x.ndim >= layout.min_rank]
    return _infer(draw.dtype, x, draw.choice(["c", "c", *layouts]))


def _unchanged(value: Any, traits: Traits) -> Iterator[Remark]:
    before, after = value
    if before != after:
        wanted = Wanted(call("array_equal", Output((0,)), Output((1,))), True)
        message = f"dtype reads {after!r} after {before!r} is assigned to it"
        yield Fault(Verdict.WRONG, Kind.DTYPE, message, wanted)


def _described(asked: Call) -> Expectation:
    match asked.op.removeprefix("binding:"), asked.args:
        case "tensorinfo", (name, shape):
            side = Parts([Equals(_storage(name), Kind.DTYPE), Equals(shape, Kind.SHAPE)])
            return Parts([side, side])
        case "reassigned_dtype", _:
            return Holds(_unchanged)
        case "new_tensorinfo", (shape,):
            return Equals(shape, Kind.SHAPE)
    raise ValueError(f"{asked.op} is no call on a tensorinfo")


def _tensorinfo_sweep(fill: Fill) -> Iterator[Call | Case]:
    for shape in _SHAPES:
        yield call("binding:tensorinfo", fill.dtype, shape)
    yield Case(call("binding:reassigned_dtype", fill.dtype, (2,)), "assignment")
    # A new tensorinfo has no type yet, so one cell is enough.
    if fill.dtype == "float32":
        yield Case(call("binding:new_tensorinfo", (2, 3)), "constructor")


def _of_object(asked: Call) -> Expectation:
    match asked.op.removeprefix("binding:"), asked.args:
        case "attributes", (name,):
            storage = np.dtype(_storage(name))
            return Equals((name, storage.name, storage.itemsize, f"onert.{name}"), Kind.DTYPE)
        case "equal_objects", (name, _):
            return Equals(([name], [name]), Kind.DTYPE)
        case "as_numpy_dtype", (name, values):
            return Equals((_storage(name), values), Kind.DTYPE)
        case "reported_object", _:
            return Equals(True, Kind.DTYPE)
    raise ValueError(f"{asked.op} is no call on a dtype object")


def _object_sweep(fill: Fill) -> Iterator[Call | Case]:
    name = fill.dtype
    yield call("binding:attributes", name)
    yield Case(call("binding:equal_objects", name, list(NNFW)), "equality")
    values = fill.ordinary(4, _storage(name)).tolist()
    yield Case(call("binding:as_numpy_dtype", name, values), "numpy-dtype")
    # No Circle tensor is reported as plain uint8.
    if name != "uint8":
        yield Case(call("binding:reported_object", name, (2,), name), "tensorinfo")


def _op(
    name: str,
    reference: Reference,
    sweep: Callable[[Fill], Iterator[Call | Case]],
    probes: tuple[str, ...],
    draw: Callable[[Draw], Call] | None = None,
) -> Op:
    return Op(
        name,
        tuple(NNFW),
        reference,
        sweep,
        draw,
        section="onert's binding",
        since="",
        own_check=_classify,
        simpler=_simpler,
        vocabulary=frozenset(f"binding:{probe}" for probe in probes),
        needs=Interface.NNFW,
        tests_transport=True,
    )


OPS = (
    _op("onert.infer.session", _inferred, _infer_sweep, ("infer",), _draw_infer),
    _op(
        "onert.tensorinfo",
        _described,
        _tensorinfo_sweep,
        ("tensorinfo", "reassigned_dtype", "new_tensorinfo"),
    ),
    _op(
        "onert.dtype",
        _of_object,
        _object_sweep,
        ("attributes", "equal_objects", "as_numpy_dtype", "reported_object"),
    ),
)
