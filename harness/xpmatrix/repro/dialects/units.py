"""Scripts for the dialect `units`: brainunit's own calls, and the code that reads their results."""

import pprint

from xpmatrix.dialects.units import portable
from xpmatrix.dialects.units.claims import PROBES
from xpmatrix.dialects.units.names import ASPECTS, BACKEND_AT_FAULT, NAMESPACES
from xpmatrix.model import codec
from xpmatrix.repro.frame import assemble
from xpmatrix.repro.script import NUMPY_AS_BACKEND, NoScript, Script, arguments, comment

_ANY = "from typing import Any"
_LIBRARY = """
try:
    import brainunit as u
except ImportError:
    import saiunit as u
u.set_default_backend({default!r})
"""
_FETCH_ANY = """
def fetch(value, fetch_array=fetch):
    return fetch_array(value) if isinstance(value, xp.Array) else np.asarray(value)
"""
_BUILT_IN = {"__divmod__": "divmod", "__round__": "round", "__iter__": "list", "__len__": "len"}
_PROPERTIES = (
    *("mantissa", "magnitude", "T", "mT", "real", "imag"),
    *("isreal", "isnan", "isinf", "isinfinite", "isfinite"),
)
_TRACED = """
# onert has no arrays of its own, so brainunit computes on xpmatrix's tracing array.
def run(call):
    backend = load_backend("onert")
    try:
        return backend.execute(BoundProgram(Program.of(decode(call)), backend)).value
    except Refused as refused:
        raise RuntimeError(str(refused.refusal)) from None
"""


def expression(name: str, args: list[str], kwargs: dict[str, str], script: Script) -> str:
    on_numpy = script.cell.backend == "numpy"
    script.need(_LIBRARY.format(default="numpy" if on_numpy or script.inputs else "ndonnx"))
    space, _, rest = name.partition(".")
    if name in ASPECTS:
        own = "(np.ndarray, np.generic)" if on_numpy else "xp.Array"
        if not on_numpy:
            script.need(_FETCH_ANY)
        reader = script.copy(portable.take_apart, _ANY)
        return f"{reader}(u, lambda value: isinstance(value, {own}), [{', '.join(args)}])"
    if name in ("unit", "quantity") and args:
        unit = f"{script.copy(portable.make_unit, _ANY)}(u, {args[-1]})"
        return unit if name == "unit" else f"u.Quantity({args[0]}, unit={unit})"
    if name == "numpy":
        return f"np.array({', '.join(args)})"
    if space == "claim" and rest in PROBES:
        return f"{script.copy(PROBES[rest], _ANY)}({arguments(['u', 'xp', *args], kwargs)})"
    if space in NAMESPACES:
        return f"u.{name}({arguments(args, kwargs)})"
    if space == "Quantity" and args:
        return _member(rest, args, kwargs, script)
    raise NoScript(f"the op {name} has no script")


def _member(name: str, args: list[str], kwargs: dict[str, str], script: Script) -> str:
    receiver, *others = args
    if name in _BUILT_IN:
        return f"{_BUILT_IN[name]}({', '.join(args)})"
    if name == "__array__":
        return f"np.asarray({receiver})"
    if name == "flat":
        return f"list({receiver}.flat)"
    if name in _PROPERTIES:
        return f"{receiver}.{name}"
    if name.startswith("at.") and others:
        return f"{receiver}.at[{others[0]}].{name[3:]}({arguments(others[1:], kwargs)})"
    reflected = name.startswith("__r") and name != "__rshift__"
    if name.startswith("__") and not reflected:
        return script.operator_source(name, args)
    return f"{receiver}.{name}({arguments(others, kwargs)})"


def whole_script(script: Script) -> str | None:
    """On onert, a stored model would go on showing a fault of brainunit's after its fix."""
    if script.cell.backend != "onert" or script.finding.cause.startswith(BACKEND_AT_FAULT):
        return None
    script.need("from xpmatrix.backends.program import BoundProgram, Refused")
    script.need("from xpmatrix.backends.registry import load_backend")
    script.need("from xpmatrix.model.program import Program")
    script.need("from xpmatrix.model.codec import decode")
    script.need(NUMPY_AS_BACKEND)
    script.need(_TRACED)
    stored = pprint.pformat(codec.encode(script.call), width=92, sort_dicts=False)
    setup = [comment(script.finding.example.text[:300]), f"call = {stored}"]
    return assemble(script, setup, "run(call)")
