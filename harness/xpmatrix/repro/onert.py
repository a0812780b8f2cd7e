"""Scripts for onert: the Circle model itself, run through the wheel's C API."""

import functools
from typing import Any

from xpmatrix.backends.program import NotInstalled, Refused
from xpmatrix.backends.registry import load_backend
from xpmatrix.engine.findings import OUR_LIMIT
from xpmatrix.model.call import Array
from xpmatrix.model.outcome import Named
from xpmatrix.model.program import Input, Program
from xpmatrix.model.wanted import Output
from xpmatrix.repro.script import NUMPY_AS_BACKEND, NoScript, Script, comment

_RUN = """
def run(model, inputs):
    home = importlib.util.find_spec("onert").submodule_search_locations[0]
    onert, session = ctypes.CDLL(f"{home}/native/libonert.so"), ctypes.c_void_p()
    storage = ["float32", "int32", "uint8", "bool", "uint8", "int64", "int8", "int16"]

    def api(name, *args):
        if getattr(onert, f"nnfw_{name}")(session, *args):
            raise RuntimeError(f"nnfw_{name} failed")

    def info(side, index):
        fields = (ctypes.c_int32 * 16)()
        api(f"{side}_tensorinfo", index, fields)
        return fields[0], np.dtype(storage[fields[0]]), fields[2 : 2 + fields[1]]

    def bind(side, index, content=b""):
        # 0x5a marks what onert never wrote, inside the buffer and around it.
        code, dtype, shape = info(side, index)
        size = int(np.prod(shape)) * dtype.itemsize
        memory = np.full(3 * size + 8192, 0x5A, "uint8")[size + 4096 :]
        memory[: len(content)] = np.frombuffer(content, "uint8")
        api(f"set_{side}", index, code, ctypes.c_void_p(memory.ctypes.data), ctypes.c_size_t(size))
        return memory

    onert.nnfw_create_session(ctypes.byref(session))
    with tempfile.NamedTemporaryFile(suffix=".circle", buffering=0) as file:
        file.write(model)
        api("load_model_from_file", file.name.encode())
    api("set_available_backends", b"cpu")
    api("prepare")
    count = ctypes.c_uint32()
    api("output_size", ctypes.byref(count))
    held = [bind("input", index, array.tobytes()) for index, array in enumerate(inputs)]
    outputs = [bind("output", index) for index in range(count.value)]
    api("run")
    for index, memory in enumerate(outputs):
        _, dtype, shape = info("output", index)
        size = int(np.prod(shape)) * dtype.itemsize
        if (memory[size:] != 0x5A).any() or (dtype == bool and (memory[:size] > 1).any()):
            raise SystemExit("onert wrote past an output, or left it unwritten")
        yield memory[:size].view(dtype).reshape(shape)
"""


@functools.cache
def _backend() -> Any:
    return load_backend("onert")


def run_model(script: Script) -> tuple[list[str], str]:
    """The set-up and the result's expression, for a call that the harness can trace."""
    if isinstance(script.wanted.of, Input) or script.finding.message.startswith(OUR_LIMIT):
        raise NoScript("the limit is the harness's own lowering, not onert")
    try:
        model, inputs, traced = _backend().model_of(Program.of(script.call))
    except NotInstalled as absent:
        raise NoScript(f"building its model needs the extra onert ({absent})") from absent
    except Refused as refused:
        raise NoScript("the call has no Circle model, so onert never saw it") from refused
    if not traced.arrays:
        raise NoScript("the call computes no array, so onert never saw it")

    def leaf(node: Any) -> str | None:
        if isinstance(node, Named):
            script.need("import collections")
            values = script.source(node.values, leaf)
            return f"collections.namedtuple('Result', {node.fields!a})(*{values})"
        return f"y[{node.path[0]}]" if isinstance(node, Output) else None

    shaped = traced.rebuild([Output((index,)) for index in range(len(traced.arrays))])
    script.need(f"def arrange(y):\n    return {script.source(shaped, leaf)}")
    return _model_setup(script, model, inputs), "arrange(list(run(model, inputs)))"


def _model_setup(script: Script, model: bytes, inputs: list[Array]) -> list[str]:
    """Statements after which ``run(model, inputs)`` yields the model's outputs."""
    for module in ("ctypes", "importlib.util", "tempfile"):
        script.need(f"import {module}")
    script.need(NUMPY_AS_BACKEND)
    script.need(_RUN)
    return [
        comment(f"The model computes {script.finding.example.text[:300]}"),
        f"model = {script.bytes_source(model)}",
        f"inputs = {script.source(inputs)}",
    ]
