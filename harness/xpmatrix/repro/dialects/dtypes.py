"""Scripts for the dialect `dtypes`: each holds the source of its probe."""

from xpmatrix.dialects.dtypes import probe
from xpmatrix.repro.script import Script, arguments


def expression(name: str, args: list[str], kwargs: dict[str, str], script: Script) -> str:
    function = probe(name, builds_models=script.cell.backend == "ndonnx")
    return f"{script.copy(function)}({arguments(['xp', *args], kwargs)})"
