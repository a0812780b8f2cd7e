"""A runtime's part of a script that holds a stored model, and no frontend."""

import pkgutil

from xpmatrix.backends.built_in import BUILT_IN
from xpmatrix.backends.script import Writer
from xpmatrix.script import Script

_BY_FORMAT = {
    "onnx": "xpmatrix.backends.ndonnx.bare:write",
    "circle": "xpmatrix.backends.onert.bare:write",
}


def model_statements(
    script: Script, writer: Writer, format: str, model: str, optimised: bool
) -> tuple[list[str], list[str]]:
    """The set-up, and the statements that bind the list `outputs`, on the runtime `script.party`.

    `writer` is that of the backend which showed the fault, and knows its runtime's options.
    """
    write = pkgutil.resolve_name(_BY_FORMAT[format])
    parts: tuple[list[str], list[str]] = write(script, writer, model, optimised)
    return parts


def whole_model_writer(party: str, writer: Writer, optimised: bool) -> Writer:
    """Writes a call as the model that its frontend builds, for the runtime alone."""
    # A runtime that is a backend itself is written so anyway.
    if party in BUILT_IN:
        return writer
    model_writer = pkgutil.resolve_name("xpmatrix.backends.ndonnx.bare:ModelWriter")
    own: Writer = model_writer(writer, optimised)
    return own
