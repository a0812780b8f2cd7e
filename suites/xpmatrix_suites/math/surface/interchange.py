"""Devices and DLPack."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from xpmatrix.inputs import Fill
from xpmatrix.model import Array, Call, DType, Traits, call
from xpmatrix.ops import Case, require
from xpmatrix.ops.argument import ABSENT, Features, Given
from xpmatrix.ops.kinds import Choice, Data, keyword
from xpmatrix.oracle import Equals, Exactly, Expectation, Holds, Parts, Remark
from xpmatrix.oracle.expectation import Raises
from ..arrays.copies import buffer, shared, sharing
from ..arrays.probed import (
    ERROR_TYPE,
    Obeys,
    RaisesRightly,
    on_its_device,
    probe,
    raising,
    recommended_error,
    rule,
    sample,
    staying,
)
from .record import ANY_ARRAY, NoProblems, no_problems, surface_op
from .standard import keyword_since

_DLPACK_1 = "2023.12"
_NOT_IN_NUMPY = "bfloat16"
"""NumPy's DLPack neither gives nor takes it, so there is no second library to exchange it with."""
_STREAM = Choice("stream", {"default": [ABSENT], "None": [None]})


def _own_device(name: str, member: str, optional: bool = True) -> Choice:
    """A device, as this member of an array gives it."""

    def features(dtype: str, given: Given) -> Features[Any]:
        return {"default": [ABSENT, None] * optional, "own": [call(member, np.ones((), dtype))]}

    return Choice(name, features, passed="keyword" if optional else "position")


def _require_device(device: Any) -> None:
    require(not isinstance(device, np.ndarray), "an array is no device")


def _placements(fill: Fill) -> Iterator[Case]:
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


def _placement(x: Array, name: str, args: tuple[Any, ...]) -> Expectation:
    return NoProblems().needing(keyword_since(name, "device"))


def _to_device(x: Array, device: Call, stream: None = None) -> Expectation:
    _require_device(device)
    return Exactly(x)


def _from_dlpack(x: Any, **keywords: Any) -> Expectation:
    _require_device(keywords.get("device"))
    if isinstance(x, list):
        return Raises("a list has no __dlpack__").needing(_DLPACK_1)
    return Exactly(x).needing(_DLPACK_1 if keywords else "")


def _imported(elements: list[Any], dtype: str, **keywords: Any) -> Expectation:
    source = np.array(elements, dtype)
    if keywords.get("copy") is not False:
        return _from_dlpack(source, **keywords)

    def shows_the_change(value: Any, traits: Traits) -> Iterable[Remark]:
        return () if value is None else Exactly(source[::-1]).judge(value, traits)

    return Holds(shows_the_change).needing(_DLPACK_1)


def _hard_imports(fill: Fill) -> Iterator[Case]:
    elements = np.vstack([fill.ordinary(3), np.zeros(3, fill.dtype), np.ones(3, fill.dtype)])
    elements[0, 0] = 0
    if fill.dtype != _NOT_IN_NUMPY:
        for copy in ({}, {"copy": True}, {"copy": False}):
            yield Case(probe("imported", elements.tolist(), fill.dtype, **copy), "foreign")
        yield from shared(call("from_dlpack", buffer(fill.dtype)), None)
    yield Case(call("from_dlpack", [1, 2]), "required-error")
    x = sample(fill.dtype)
    yield raising("AttributeError", call("from_dlpack", x), call("from_dlpack", [1, 2]))
    yield Case(probe("failed_import", x), ERROR_TYPE)
    yield staying(call("from_dlpack", x))


def _exported(x: Array, stream: None = None, **later: Any) -> Expectation:
    _require_device(later.get("dl_device"))
    read = Parts([Equals(x.dtype.name), Equals(x.shape), Equals(x.tolist())])
    return read.needing(_DLPACK_1 if later else "")


def _hard_exports(fill: Fill) -> Iterator[Case]:
    x = fill.ordinary((2, 3))
    for copy in (True, False) if fill.dtype != _NOT_IN_NUMPY else ():
        yield Case(probe("export_copies", x, copy), "keywords")
    yield Case(probe("export_elsewhere", x), "required-error")
    yield Case(probe("export_flags", x), "copied-flag")


OPS = (
    surface_op(
        "device",
        {":device_equality": lambda x, y: Equals((True, False)), ":placement": _placement},
        ANY_ARRAY,
        Data("y", ANY_ARRAY.values, shapes={"matrix": [(2, 2)], "0-d": [()]}),
        sweep=_placements,
    ),
    surface_op(
        "to_device",
        {".to_device()": _to_device, ":tour": lambda x, dtype: Parts([NoProblems(), Exactly(x)])},
        Data(),
        _own_device("device", ".device", optional=False),
        _STREAM,
        sweep=lambda fill: [Case(probe("tour", fill.ordinary((2, 3)), fill.dtype), "devices")],
        vocabulary=[".device"],
    ),
    surface_op(
        "from_dlpack",
        {
            "from_dlpack": _from_dlpack,
            ":imported": _imported,
            **sharing(_DLPACK_1),
            **on_its_device(_DLPACK_1),
            **recommended_error(),
            **rule("failed_import", lambda x: RaisesRightly(Obeys()).needing(_DLPACK_1)),
        },
        Data(),
        _own_device("device", ".device"),
        keyword("copy", None, True),
        sweep=_hard_imports,
        vocabulary=[".device"],
        section="creation",
    ),
    surface_op(
        "__dlpack__",
        {
            ":exported": _exported,
            ":export_copies": lambda x, copy: NoProblems().needing(_DLPACK_1),
            ":export_flags": lambda x: NoProblems().needing(_DLPACK_1),
            ":export_elsewhere": lambda x: NoProblems().needing("2024.12"),
        },
        Data(),
        _STREAM,
        keyword("max_version", None, (1, 0)),
        _own_device("dl_device", ".__dlpack_device__()"),
        keyword("copy", None, True),
        sweep=_hard_exports,
        vocabulary=[".__dlpack_device__()"],
    ),
    surface_op("__dlpack_device__", {":export_device": no_problems}, ANY_ARRAY),
)
