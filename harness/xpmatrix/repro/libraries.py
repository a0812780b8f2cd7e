"""How a script gets arrays into each library and out again."""

from xpmatrix.backends.layouts import NAMED_DIMS, argument_shapes
from xpmatrix.backends.registry import entry_points
from xpmatrix.model.call import Array
from xpmatrix.model.program import Input
from xpmatrix.model.verdict import Kind
from xpmatrix.repro.script import NUMPY_AS_BACKEND, NoScript, Script

_STRIDED = """
def strided(array):
    return np.repeat(array, 2, axis=-1)[..., 1::2]
"""
_MODULE_FETCH = """
def fetch(array):
    if hasattr(array, "todense"):
        return np.asarray(array.todense())
    if hasattr(array, "resolve_conj"):
        array = array.resolve_conj().resolve_neg()
    try:
        return np.asarray(array) if hasattr(array, "__array__") else np.from_dlpack(array)
    except (TypeError, ValueError, RuntimeError):
        return np.from_dlpack(array)
"""
_GRAPH_FETCH = """
def fetch(array):
    model = xp.build(arguments, {"y": array})
    value = onnxruntime.InferenceSession(model.SerializeToString()).run(None, feed)[0]
"""
_DECLARED = """\
    assert array.dtype.unwrap_numpy() == value.dtype, f"declared {array.dtype}"
    assert len(array.shape) == value.ndim, f"declared {array.shape}"
    assert all(d in (None, n) for d, n in zip(array.shape, value.shape)), f"declared {array.shape}"
"""


def load_inputs(script: Script) -> list[str]:
    """Statements that bind x0, x1, ...; `xp` and `fetch` are added to the script's head."""
    backend = script.cell.backend
    arrays = [_laid_out(script, array, i) for i, array in enumerate(script.inputs)]
    if backend == "ndonnx":
        return _graph_inputs(script, arrays)
    if backend == "numpy":
        script.need(NUMPY_AS_BACKEND)
        return [f"x{i} = {array}" for i, array in enumerate(arrays)]
    if backend == "ndonnx-constant":
        script.need("import ndonnx as xp")
        script.need("def fetch(array):\n    return array.unwrap_numpy()")
        return [f"x{i} = xp.asarray({array})" for i, array in enumerate(arrays)]
    backend = entry_points().get(backend, backend)
    if ":" in backend:
        # Only the project's own adapter knows the way in and out.
        script.need("from xpmatrix.backends.registry import load_backend")
        script.need(
            f"adapter = load_backend({backend!a})\nxp, fetch = adapter.xp, adapter.to_numpy"
        )
        return [f"x{i} = adapter.from_numpy({array})" for i, array in enumerate(arrays)]
    if not all(part.isidentifier() for part in backend.split(".")):
        raise NoScript("its backend is no module")
    script.need(f"import {backend} as xp")
    script.need(_MODULE_FETCH)
    pairs = enumerate(zip(arrays, script.inputs, strict=True))
    return [f"x{i} = xp.asarray({text}, dtype=xp.{a.dtype.name})" for i, (text, a) in pairs]


def _laid_out(script: Script, array: Array, position: int) -> str:
    text, layout = script.array_source(array), script.finding.example.variant
    if array.ndim and layout == "strided":
        script.need(_STRIDED)
        return f"strided({text})"
    if array.ndim and layout == "reversed" and position == 0:
        return f"np.flip(np.flip({text}).copy())"
    return f"{text}.copy('F')" if layout in ("fortran", "reversed") else text


def _graph_inputs(script: Script, arrays: list[str]) -> list[str]:
    script.need("import ndonnx as xp")
    script.need("import onnxruntime")
    declared = _DECLARED if script.finding.kind in (Kind.SHAPE, Kind.DTYPE) else ""
    script.need(f"{_GRAPH_FETCH}{declared}    return value")
    shapes = argument_shapes(script.inputs, NAMED_DIMS in script.finding.example.variant)
    lines = [f"feed = {{{', '.join(f'{_name(i)}: {a}' for i, a in enumerate(arrays))}}}"]
    for i, shape in enumerate(shapes):
        dtype = f"xp.from_numpy_dtype(feed[{_name(i)}].dtype)"
        lines.append(f"x{i} = xp.argument(shape={shape!r}, dtype={dtype})")
    lines.append(f"arguments = {{{', '.join(f'{_name(i)}: x{i}' for i in range(len(arrays)))}}}")
    if script.call.op.startswith(("__i", "__set")) or isinstance(script.wanted.of, Input):
        lines += [f"x{i} = x{i}.copy()" for i in range(len(arrays))]
    return lines


def _name(position: int) -> str:
    return f'"x{position}"'
