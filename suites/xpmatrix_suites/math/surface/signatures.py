"""Whether every call that the standard allows binds to the library's signature."""

import ast
from collections.abc import Iterator
from typing import Any

import numpy as np

from xpmatrix.inputs import Fill
from xpmatrix.ops import Case
from xpmatrix.oracle import Expectation
from ..arrays.probed import probe
from .record import NoProblems, surface_op
from .standard import PARAMETERS, keyword_since

_Form = tuple[tuple[str, ...], tuple[str, ...]]
"""The parameters that a call passes by position, and those that it passes by keyword."""
_ONE_DIMENSIONAL_BY_DEFAULT = ("take", "cumulative_prod", "cumulative_sum")


def _parse(name: str) -> tuple[ast.arguments, dict[str, Any]]:
    definition = ast.parse(f"def _({PARAMETERS[name]}): ...").body[0]
    assert isinstance(definition, ast.FunctionDef)
    args = definition.args
    pairs = [
        *zip(reversed(args.posonlyargs + args.args), reversed(args.defaults), strict=False),
        *zip(args.kwonlyargs, args.kw_defaults, strict=True),
    ]
    return args, {arg.arg: ast.literal_eval(default) for arg, default in pairs if default}


def _forms(args: ast.arguments, defaults: dict[str, Any]) -> Iterator[_Form]:
    """For each number of positional arguments: the least call, then that with one more keyword."""
    positional = tuple(arg.arg for arg in args.posonlyargs + args.args)
    nameable = [arg.arg for arg in args.args + args.kwonlyargs]
    if args.vararg:
        positional = tuple(f"x{i}" for i in (1, 2, 3))
    least = 1 if args.vararg else sum(arg.arg not in defaults for arg in args.posonlyargs)
    for count in range(least, len(positional) + 1):
        left = [name for name in nameable if name not in positional[:count]]
        required = tuple(name for name in left if name not in defaults)
        yield positional[:count], required
        yield from ((positional[:count], (*required, name)) for name in left if name in defaults)


def _binding(name: str, key: str, default: Any) -> bool:
    """Whether any other literal default must change what a call does."""
    if default is None:
        return key == "axis" and name not in _ONE_DIMENSIONAL_BY_DEFAULT
    # A library may sort stably whatever it is told.
    return key != "stable"


def _sweep(fill: Fill) -> Iterator[Case]:
    for name in PARAMETERS:
        args, defaults = _parse(name)
        fixed = {key: value for key, value in defaults.items() if _binding(name, key, value)}
        owner = np.ones((), np.float32) if name.startswith(".") else None
        by_version: dict[str, list[_Form]] = {}
        for form in _forms(args, defaults):
            by_version.setdefault(_form_since(name, form), []).append(form)
        for version, forms in sorted(by_version.items()):
            own = fixed if version == min(by_version) else {}
            # A check each, so that the gate tells one function's mismatch from another's.
            check = name.rpartition("().")[2].lstrip(".")
            yield Case(probe("signature", owner, name.lstrip("."), forms, own), check)


def _form_since(name: str, form: _Form) -> str:
    positional, keywords = form
    # Earlier versions were published with a keyword-only axis, and amended afterwards.
    if name == "expand_dims" and "axis" in positional:
        return "2025.12"
    return keyword_since(name, *keywords)


def _signature(owner: Any, name: str, forms: list[_Form], defaults: Any) -> Expectation:
    name = name if owner is None else f".{name}"
    if name not in PARAMETERS:
        raise ValueError(f"the standard has no {name}")
    return NoProblems().needing(max(_form_since(name, form) for form in forms))


OPS = (surface_op("signatures", {":signature": _signature}, sweep=_sweep),)
