"""A `Wanted` as assertions. They read `result` and the inputs through a function `fetch`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from xpmatrix.model import Call, DType, call, dtype_info, map_leaves, walk
from xpmatrix.model.program import Input, Program
from xpmatrix.model.wanted import Output, Wanted
from xpmatrix.script import Code, NoScript, Script

_PART = """
def part(value, name):
    return value[name] if isinstance(value, dict) else getattr(value, name)
"""
_FETCH_ALL = """
def fetch_all(value):
    if isinstance(value, (tuple, list, dict)):
        return [fetch_all(v) for v in (value.values() if isinstance(value, dict) else value)]
    return fetch(value) if hasattr(value, "ndim") and not isinstance(value, type) else value
"""
# A results file may name only functions that compute.
_REDUCERS = ("sum", "prod", "max", "min", "all", "any", "mean", "sort", "argsort", "cumsum", "diff")
_MOVERS = (
    *("reshape", "ravel", "swapaxes", "transpose", "matrix_transpose", "moveaxis", "expand_dims"),
    *("squeeze", "take", "take_along_axis", "diagonal", "trace", "tril", "triu", "stack", "flip"),
    *("concatenate", "broadcast_to", "where", "real", "imag", "asarray", "astype", "unique", "eye"),
    *("einsum", "tensordot", "dot", "outer", "clip", "round", "count_nonzero", "isin", "poly"),
    *("sort_complex", "nan_to_num", "zeros_like", "ones_like", "shape", "ndim", "size", "isclose"),
    *("array_equal", "nanmax", "nanmin", "searchsorted", "bincount", "extract", "__getitem__"),
)


def compute_everything(script: Script) -> str:
    """The statement that makes a lazy backend compute all of the result."""
    script.need(_FETCH_ALL)
    return "print(fetch_all(result))"


def conditions(script: Script) -> list[str]:
    """Statements that fail unless `result` is right."""
    wanted = script.wanted
    if not _well_formed(wanted):
        raise NoScript("its example is malformed")
    checks = assertions(script)
    if not checks:
        return [compute_everything(script)]
    on_arrays = isinstance(wanted.value, np.ndarray) or wanted.dtypes or wanted.shape is not None
    fetched = bool(on_arrays) or isinstance(wanted.of, Call)
    subject = map_leaves(wanted.of, lambda leaf: _leaf(script, leaf, fetched))
    if isinstance(subject, Call):
        program = Program.of(call("asarray", subject) if on_arrays else subject)
        got = script.statements("got", program, lambda node: script.call_source(node, "np"))
    else:
        got = [f"got = {script.source(subject)}"]
    return [*got, *checks]


def assertions(script: Script) -> list[str]:
    """Statements that print `got` beside what is right, and fail unless they agree."""
    wanted = script.wanted
    if not (checks := list(_assertions(script, wanted))):
        return []
    shown = 'print("got  ", repr(got))'
    if wanted.value is not None:
        right = f"right = {script.source(wanted.value)}"
        return [right, shown, 'print("right", repr(right))', *checks]
    aspects = {
        "length": wanted.length,
        "fields": wanted.fields or None,
        "dtype": " or ".join(map(str, wanted.dtypes)) or None,
        "shape": wanted.shape,
    }
    told = ", ".join(f"{name} {value}" for name, value in aspects.items() if value is not None)
    return [shown, f'print("right", {told!a})', *checks]


def _well_formed(wanted: Wanted) -> bool:
    for node in walk(wanted.of):
        if isinstance(node, Call) and not _computes(node.op):
            return False
    sequences = (wanted.dtypes, wanted.fields, wanted.shape or ())
    flat = all(type(s) is tuple and all(isinstance(v, int | str) for v in s) for s in sequences)
    return flat and isinstance(wanted.length, int | None)


def _computes(op: str) -> bool:
    if op.startswith("linalg."):
        return op.removeprefix("linalg.") in np.linalg.__all__
    return op in _REDUCERS + _MOVERS or isinstance(vars(np).get(op), np.ufunc)


def _leaf(script: Script, node: Any, fetched: bool) -> Code:
    if isinstance(node, Input):
        text = f"x{node.position}"
    elif isinstance(node, Output):
        text = "result"
        for step in node.path:
            if isinstance(step, str):
                script.need(_PART)
            text = f"part({text}, {step!a})" if isinstance(step, str) else f"{text}[{step}]"
    elif isinstance(node, DType) and node.name.isidentifier():
        return Code(f"np.{node.name}")
    else:
        return Code(script.source(node))
    return Code(f"fetch({text})" if fetched else text)


def _assertions(script: Script, wanted: Wanted) -> Iterator[str]:
    if wanted.length is not None:
        yield f"assert isinstance(got, (tuple, list)) and len(got) == {wanted.length}"
    if wanted.fields:
        yield f"assert tuple(got._fields) == {wanted.fields!a}"
    if wanted.dtypes:
        yield f"assert got.dtype.name in {wanted.dtypes!a}, got.dtype"
    if wanted.shape is not None:
        if isinstance(wanted.of, Output):
            subject = _leaf(script, wanted.of, fetched=False)
            yield f'assert hasattr({subject}, "shape"), "not an array"'
        yield f"assert got.shape == {wanted.shape!a}, got.shape"
    if wanted.value is None:
        return
    if isinstance(wanted.value, np.ndarray) or wanted.tolerance is not None:
        yield from _element_assertions(script, wanted)
    elif isinstance(wanted.of, Call) or any(isinstance(n, DType) for n in walk(wanted.value)):
        yield "assert got == right, right"
    else:
        yield "assert repr(got) == repr(right), right"


def _element_assertions(script: Script, wanted: Wanted) -> Iterator[str]:
    is_complex = dtype_info(np.asarray(wanted.value)).complex
    if wanted.tolerance is None:
        for part in (".real", ".imag") if is_complex else ("",):
            yield f"np.testing.assert_array_equal(got{part}, right{part})"
    else:
        yield f"tolerance = {script.source(wanted.tolerance)}"
        yield "same = (got == right) | ((got != got) & (right != right)) | np.isinf(tolerance)"
        wide = "np.clongdouble" if is_complex else "np.longdouble"
        yield f"assert np.all(same | (abs(got - {wide}(right)) <= tolerance)), right"
    for part in ((".real", ".imag") if is_complex else ("",)) if wanted.zero_sign else ():
        signs = f"np.signbit(got{part}) == np.signbit(right{part})"
        yield f'assert np.all((right{part} != 0) | ({signs})), "the sign of a zero"'
