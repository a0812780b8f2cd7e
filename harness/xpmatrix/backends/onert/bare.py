"""Scripts for onert alone, with the bytes of a Circle model and a comment on what they hold."""

import base64
import struct

import numpy as np

from xpmatrix.backends.onert.graph import Tensor
from xpmatrix.backends.onert.runtime import Onert
from xpmatrix.backends.script import Writer
from xpmatrix.script import NoScript, Script, comment

_LISTED_NODES = 20
_LISTED_ELEMENTS = 16


def write(script: Script, writer: Writer, model: str, optimised: bool) -> tuple[list[str], ...]:
    if script.party != Onert.name:
        raise NoScript(f"no adapter at hand can write how {script.party} runs a model")
    try:
        content = base64.b64decode(model, validate=True)
        description = _described(content)
    except ModuleNotFoundError as absent:
        raise NoScript(f"reading its model needs the extra onert ({absent})") from absent
    except (ValueError, TypeError, LookupError, AttributeError, struct.error) as error:
        raise NoScript("its model is no Circle model") from error
    own = getattr(writer, "runtime", None)
    (own if isinstance(own, Onert) else Onert()).write(script)
    setup = [
        *map(comment, description),
        f"model = {script.bytes_source(content)}",
        f"inputs = {script.source(list(script.program.inputs))}",
    ]
    return setup, ["outputs = list(run(model, inputs))"]


def _described(content: bytes) -> list[str]:
    from xpmatrix.backends.onert.interpreter import read

    graph = read(content)
    names = {tensor: f"input {i}" for i, tensor in enumerate(graph.inputs)}
    names |= {tensor: f"output {i}" for i, tensor in enumerate(graph.outputs)}

    def text(tensor: Tensor) -> str:
        words = [f"{tensor.dtype}{list(tensor.shape)}"]
        if parameters := tensor.quantization:
            words.append(f"scale {[*parameters.scales]}, zero point {[*parameters.zero_points]}")
        if tensor.data is None:
            return f"{names.setdefault(tensor, f'tensor {len(names)}')}: {' '.join(words)}"
        if tensor.data.size <= _LISTED_ELEMENTS:
            words.append(f"= {tensor.data.tolist()}")
        return f"constant: {' '.join(words)}"

    lines = ["The Circle model holds:"]
    for node in graph.nodes[:_LISTED_NODES]:
        options = ", ".join(f"{k}={np.asarray(v).tolist()}" for k, v in node.options.items())
        lines.append(f"  {node.builtin}({options})")
        lines += [f"    reads  {text(tensor)}" for tensor in node.inputs]
        lines += [f"    writes {text(tensor)}" for tensor in node.outputs]
    if (more := len(graph.nodes) - _LISTED_NODES) > 0:
        lines.append(f"  and {more} more builtins")
    return lines if graph.nodes else ["The Circle model holds no builtin."]
