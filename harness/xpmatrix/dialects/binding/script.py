"""Each script holds the source of its probe, and the bytes of its model."""

from typing import Any

from xpmatrix.dialects.binding import OF_MODELS, PACKAGE, PROBES
from xpmatrix.dialects.binding.probes import open_session
from xpmatrix.model import Call
from xpmatrix.script import NoScript, Script, comment


def expression(name: str, node: Call, script: Script, writer: Any) -> str:
    probe = PROBES.get(name)
    if probe is None:
        raise NoScript("it asks the C API for a type, and runs no model")
    script.need(f"import {PACKAGE}")
    args, _ = script.argument_sources(node)
    if name in OF_MODELS:
        try:
            content = getattr(writer, OF_MODELS[name])(*node.args[:2])
        except (TypeError, ValueError, OverflowError, NotImplementedError) as error:
            raise NoScript("its example is malformed") from error
        script.need("import tempfile")
        script.copy(open_session)
        model = f"model_{len(script.helpers)}"
        remark = comment(f"The {OF_MODELS[name].replace('_', ' ')} of {node.args[:2]}")
        script.need(f"{remark}\n{model} = {script.bytes_source(content)}")
        args[:2] = [model]
    return f"{script.copy(probe)}({', '.join([PACKAGE, *args])})"
