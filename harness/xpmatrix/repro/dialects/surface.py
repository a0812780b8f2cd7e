"""Scripts for the dialect `surface`: each holds the source of its probe."""

from xpmatrix.dialects.surface import PROBES
from xpmatrix.repro.script import NoScript, Script, arguments


def expression(name: str, args: list[str], kwargs: dict[str, str], script: Script) -> str:
    if name not in PROBES:
        raise NoScript(f"there is no probe {name!r}")
    return f"{script.copy(PROBES[name])}({arguments(['xp', *args], kwargs)})"
