"""Devices and DLPack."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import ALL
from xpmatrix.inputs.fill import Fill
from xpmatrix.model.call import Call, DType, call
from xpmatrix.model.traits import Traits
from xpmatrix.ops.case import Case
from xpmatrix.oracle.arrays import Exactly
from xpmatrix.oracle.expectation import Equals, Expectation, Holds, Parts, Raises, Remark
from xpmatrix_suites.math.surface.record import NoProblems, probe, samples, surface_op
from xpmatrix_suites.math.surface.standard import keyword_since

_DLPACK_1 = "2023.12"


def _device_sweep(fill: Fill) -> Iterator[Call | Case]:
    yield probe("device_equality", fill.ordinary(3), fill.ordinary((2, 2)))
    if fill.dtype != "float32":
        return
    x = fill.ordinary(())
    creations = {
        **dict.fromkeys(("arange", "empty", "eye", "ones", "zeros"), (2,)),
        **dict.fromkeys(("fft.fftfreq", "fft.rfftfreq"), (2,)),
        **dict.fromkeys(("asarray", "empty_like", "ones_like", "zeros_like"), (x,)),
        "astype": (x, DType(fill.dtype)),
        "full": (2, 1.0),
        "full_like": (x, 1.0),
        "linspace": (0, 1, 3),
    }
    for name, args in creations.items():
        yield Case(probe("placement", x, name, args), name)


def _device_reference(node: Call) -> Expectation:
    if node.op == "surface:device_equality":
        return Equals((True, False))
    return NoProblems().needing(keyword_since(node.args[1], "device"))


def _to_device_sweep(fill: Fill) -> Iterator[Call | Case]:
    here = call(".device", fill.ordinary(()))
    for x in samples(fill):
        yield call(".to_device()", x, here)
    yield call(".to_device()", fill.ordinary((2, 3)), here, stream=None)
    yield Case(probe("tour", fill.ordinary((2, 3)), fill.dtype), "devices")


def _to_device_reference(node: Call) -> Expectation:
    same = Exactly(node.args[0])
    return Parts([NoProblems(), same]) if node.dialect else same


def _import_sweep(fill: Fill) -> Iterator[Call | Case]:
    for x in samples(fill):
        yield call("from_dlpack", x)
    here = call(".device", fill.ordinary(()))
    for keywords in ({"copy": True}, {"copy": None, "device": None}, {"device": here}):
        yield call("from_dlpack", fill.ordinary((2, 3)), **keywords)
    elements = np.vstack([fill.ordinary(3), np.zeros(3, fill.dtype), np.ones(3, fill.dtype)])
    elements[0, 0] = 0
    for copy in ({}, {"copy": True}, {"copy": False}):
        yield Case(probe("imported", elements.tolist(), fill.dtype, **copy), "foreign")
    yield Case(call("from_dlpack", [1, 2]), "required-error")


def _import_reference(node: Call) -> Expectation:
    since = _DLPACK_1 if node.kwargs else ""
    if not node.dialect:
        if isinstance(node.args[0], np.ndarray):
            return Exactly(node.args[0]).needing(since)
        return Raises("a list has no __dlpack__").needing(_DLPACK_1)
    source = np.array(*node.args)
    if node.kwargs.get("copy") is not False:
        return Exactly(source).needing(since)

    def shows_the_change(value: Any, traits: Traits) -> Iterable[Remark]:
        return () if value is None else Exactly(source[::-1]).judge(value, traits)

    return Holds(shows_the_change).needing(since)


def _export_sweep(fill: Fill) -> Iterator[Call | Case]:
    for sample in samples(fill):
        if sample.size < 100:
            yield probe("exported", sample)
    x = fill.ordinary((2, 3))
    for keywords in ({"stream": None}, {"max_version": (1, 0)}, {"copy": True}):
        yield probe("exported", x, **keywords)
    yield probe("exported", x, dl_device=call(".__dlpack_device__()", x))
    for copy in (True, False):
        yield Case(probe("export_copies", x, copy), "keywords")
    yield Case(probe("export_elsewhere", x), "required-error")


def _export_reference(node: Call) -> Expectation:
    if node.op == "surface:export_elsewhere":
        return NoProblems().needing("2024.12")
    if node.op == "surface:export_copies":
        return NoProblems().needing(_DLPACK_1)
    (x,), later = node.args, set(node.kwargs) - {"stream"}
    read = Parts([Equals(x.dtype.name), Equals(x.shape), Equals(x.tolist())])
    return read.needing(_DLPACK_1 if later else "")


def _export_device_sweep(fill: Fill) -> Iterator[Call]:
    return (probe("export_device", fill.ordinary(shape)) for shape in ((2, 3), ()))


_EXPORTS = (":exported", ":export_copies", ":export_elsewhere", ".__dlpack_device__()")
_MOVES = (".to_device()", ".device", ":tour")
OPS = (
    surface_op("device", _device_sweep, [":device_equality", ":placement"], _device_reference, ALL),
    surface_op("to_device", _to_device_sweep, _MOVES, _to_device_reference, ALL),
    surface_op(
        "from_dlpack",
        _import_sweep,
        [":imported", ".device"],
        _import_reference,
        ALL,
        section="creation",
    ),
    surface_op("__dlpack__", _export_sweep, _EXPORTS, _export_reference, ALL),
    surface_op("__dlpack_device__", _export_device_sweep, [":export_device"], dtypes=ALL),
)
