"""Scripts for the dialect `surface`: each holds the source of its probe."""

import inspect

from xpmatrix.repro.script import NoScript, Script, arguments
from xpmatrix.worker.dialects.surface import PROBES


def expression(name: str, args: list[str], kwargs: dict[str, str], script: Script) -> str:
    if name not in PROBES:
        raise NoScript(f"there is no probe {name!r}")
    script.imports.add("from __future__ import annotations")
    script.need(inspect.getsource(PROBES[name]))
    return f"{PROBES[name].__name__}({arguments(['xp', *args], kwargs)})"
