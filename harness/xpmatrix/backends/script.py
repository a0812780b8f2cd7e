"""A backend's part of a repro script: the way in, the program, and the way out."""

import pkgutil
import textwrap
from collections.abc import Mapping
from typing import Protocol

from xpmatrix.backends.built_in import BUILT_IN, QUANTIZATION_ROUTES, UNITS_LIBRARIES
from xpmatrix.backends.eager import (
    CONSTANTS,
    MOST_CHUNK_SIDE,
    UNEVEN_CHUNKS,
    compiled,
    creating_on,
    find_device,
    from_bfloat16,
    move,
    split,
    split_unevenly,
)
from xpmatrix.backends.options import count, module_and_name
from xpmatrix.backends.registry import target_of
from xpmatrix.backends.threads import needs_threads, with_threads
from xpmatrix.dialects import load_dialect
from xpmatrix.dialects.quantization.script import RouteSource
from xpmatrix.model import Array, Call, DType, Interface, Shape, walk
from xpmatrix.model.cyclic import THREADS
from xpmatrix.model.program import Input
from xpmatrix.script import Code, NoScript, Script, arguments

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
_BFLOAT16_FETCH = """
fetch_others = fetch

def fetch(array):
    if getattr(array, "dtype", None) == xp.bfloat16 and hasattr(array, "view"):
        return fetch_others(array.view(xp.int16)).view("bfloat16")
    return fetch_others(array)
"""
_ON_DEVICE = """
device, host, fetch_from_host = find_device(xp, {!a}), xp.asarray(0).device, fetch

def fetch(array):
    return fetch_from_host(move(xp, array, host) if hasattr(array, "device") else array)
"""


class Run(Protocol):
    """The part of a run's results that says how its backends were set up."""

    options: dict[str, dict[str, str]]
    bases: dict[str, str]


class Writer:
    """Writes a program as calls of the module `target`. The attributes are for the dialects."""

    interfaces = Interface.NONE
    array_type = "type(xp.asarray(0))"
    """The source of the type of its arrays."""
    quantization_route: RouteSource | None = None

    def __init__(self, target: str, options: Mapping[str, str]) -> None:
        """The `options` come from a results file: nothing that they name is loaded here."""
        self.target, self.options = target, options

    @property
    def units_library(self) -> str:
        """brainunit's name for the library, if it has one."""
        return UNITS_LIBRARIES.get(self.target, "")

    def write(self, script: Script) -> tuple[list[str], list[str]]:
        """The set-up, and the statements that bind `result`. They can rely on a `fetch`."""

        def spell(node: Call) -> str:
            if not node.dialect:
                return script.call_source(node)
            try:
                dialect = load_dialect(f"{node.dialect}.script")
            except ModuleNotFoundError as error:
                raise NoScript(f"calls of the dialect {node.dialect} have no script") from error
            return str(dialect.expression(node.op.partition(":")[2], node, script, self))

        arrays = [_laid_out(script, array, i) for i, array in enumerate(script.program.inputs)]
        setup, program = self.inputs(script, arrays), script.program
        names = [f"x{i}" for i in range(len(arrays))]
        if "device" in self.options:
            script.copy(find_device)
            script.copy(move)
            script.need(_ON_DEVICE.format(self.options["device"]))
            setup += [f"{x} = move(xp, {x}, device)" for x in names]
            program = creating_on(Code("device"), program)
        if "chunks" in self.options:
            side = count("chunks", self.options["chunks"], MOST_CHUNK_SIDE)
            script.need("import math")
            setup += [f"{x} = {script.copy(split)}({x}, {side})" for x in names]
        if script.variant == UNEVEN_CHUNKS.name:
            setup += [f"{x} = {script.copy(split_unevenly)}({x}, {i})" for i, x in enumerate(names)]
        if not self.interfaces & (Interface.ONNX_MODELS | Interface.NNFW):
            setup += _threads(script, "xp")
        body = script.statements("result", program, spell)
        if "compile" not in self.options:
            return setup, body
        module, attribute = module_and_name("compile", self.options["compile"])
        script.need(f"import {module} as compiler")
        inner = textwrap.indent("\n".join([*body, "return result"]), "    ")
        setup.append(f"\ndef compute({', '.join(names)}):\n{inner}\n")
        closed = [f"lambda: compute({', '.join(names)})"]
        function = closed if script.variant == CONSTANTS.name else ["compute", *names]
        operands = ", ".join([f"compiler.{attribute}", *function])
        return setup, [f"result = {script.copy(compiled)}({operands})"]

    def inputs(self, script: Script, arrays: list[str]) -> list[str]:
        """Statements that bind x0, x1, ...; `xp` and `fetch` are added to the script's head."""
        if not all(part.isidentifier() for part in self.target.split(".")):
            raise NoScript("its backend is no module")
        script.need(f"import {self.target} as xp")
        script.need(_MODULE_FETCH)
        dtypes = [array.dtype.name for array in script.program.inputs]
        if "bfloat16" in dtypes or any(n == DType("bfloat16") for n in walk(script.program.nodes)):
            script.need("import ml_dtypes")
            script.need(_BFLOAT16_FETCH)

        def entered(text: str, dtype: str) -> str:
            if dtype == "bfloat16":
                return f"{script.copy(from_bfloat16)}(xp, {text}, xp.bfloat16)"
            return f"xp.asarray({text}, dtype=xp.{dtype})"

        return [f"x{i} = {source}" for i, source in enumerate(map(entered, arrays, dtypes))]

    def identity_model(self, tensor_type: str, shape: Shape) -> bytes:
        raise NoScript("its backend has no Circle models")

    sample_model = identity_model


class NumPyWriter(Writer):
    interfaces = Interface.NUMPY_ARRAYS
    units_library = "numpy"
    array_type = "(np.ndarray, np.generic)"
    quantization_route = RouteSource(
        QUANTIZATION_ROUTES["numpy"],
        ("import ml_dtypes", "from xpmatrix import dtypes", "storage_dtype = np.dtype"),
    )

    def inputs(self, script: Script, arrays: list[str]) -> list[str]:
        script.need("xp = np\nfetch = np.asarray")
        script.xp_is_numpy = True
        return [f"x{i} = {array}" for i, array in enumerate(arrays)]


class ReplayWriter(Writer):
    """Hands the program to the adapter `target`, as the worker did.

    An adapter may override any step, and is never loaded to write a script, since a results file
    names it. So only the adapter itself can take the way that showed the fault.
    """

    def write(self, script: Script) -> tuple[list[str], list[str]]:
        def spell(node: Call) -> str:
            args, kwargs = script.argument_sources(node)
            return f"call({arguments([ascii(node.op), *args], kwargs)})"

        script.dtype_format, script.constant_format = 'DType("{}")', "Constant({})"
        script.need("from xpmatrix.backends.registry import load_backend")
        script.need("from xpmatrix.worker.replay import Constant, DType, call, replay")
        options = f", {dict(self.options)!a}" if self.options else ""
        script.need(f"adapter = load_backend({self.target!a}{options})\nfetch = np.asarray")
        setup = [f"x{i} = {script.source(x)}" for i, x in enumerate(script.program.inputs)]
        setup += script.statements("asked", script.program, spell)
        setup += _threads(script, "adapter.xp")
        given = {"variant": script.variant, "declared": script.checks_declared}
        keywords = {key: script.source(value) for key, value in given.items() if value}
        body = [f"result, changed = replay({arguments(['adapter', 'asked'], keywords)})"]
        read = {leaf.position for leaf in walk(script.wanted.of) if isinstance(leaf, Input)}
        return setup, [*body, *(f"x{i} = changed.get({i}, x{i})" for i in sorted(read))]


def writer_for(backend: str, run: Run | None = None) -> Writer:
    """The writer of a backend, with the base and the options that it had in `run`.

    Raises `NoScript` or `BadOption`.
    """
    options = run.options.get(backend, {}) if run else {}
    base = run.bases.get(backend, backend) if run else backend
    target = target_of(base)
    if base not in BUILT_IN:
        return (ReplayWriter if ":" in target else Writer)(target, options)
    try:
        writer: Writer = pkgutil.resolve_name(BUILT_IN[base].writer)(target, options)
    except ModuleNotFoundError as absent:
        extra = BUILT_IN[base].extra
        raise NoScript(f"building its model needs the extra {extra} ({absent})") from absent
    return writer


def _threads(script: Script, xp: str) -> list[str]:
    if not needs_threads(script.program):
        return []
    script.need("import contextlib")
    return [f"threads = {script.copy(with_threads)}({THREADS}, {xp})", "threads.__enter__()"]


def _laid_out(script: Script, array: Array, position: int) -> str:
    text, layout = script.source(array), script.variant
    if array.ndim and layout == "strided":
        script.need(_STRIDED)
        return f"strided({text})"
    if array.ndim and layout == "reversed" and position == 0:
        return f"np.flip(np.flip({text}).copy())"
    return f"{text}.copy('F')" if layout in ("fortran", "reversed") else text
