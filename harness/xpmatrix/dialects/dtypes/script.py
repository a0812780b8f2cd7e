"""Each script holds the source of its probe."""

from typing import Any

from xpmatrix.dialects.dtypes import PROBES, needs_runtime
from xpmatrix.dialects.dtypes.probes import through_model
from xpmatrix.model import Call
from xpmatrix.script import Script, arguments


def expression(name: str, node: Call, script: Script, writer: Any) -> str:
    args, kwargs = script.argument_sources(node)
    if needs_runtime(name, writer.interfaces):
        return f"{script.copy(through_model)}({arguments(['xp', 'run', *args], kwargs)})"
    return f"{script.copy(PROBES[name])}({arguments(['xp', *args], kwargs)})"
