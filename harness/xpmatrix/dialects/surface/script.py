"""Each script holds the source of its probe."""

from xpmatrix.dialects.surface import PROBES
from xpmatrix.model import Call
from xpmatrix.script import NoScript, Script, arguments


def expression(name: str, node: Call, script: Script, writer: object) -> str:
    if name not in PROBES:
        raise NoScript(f"there is no probe {name!r}")
    args, kwargs = script.argument_sources(node)
    return f"{script.copy(PROBES[name])}({arguments(['xp', *args], kwargs)})"
