"""Scripts for the dialect `dtypes`: each holds the source of its probe."""

import inspect

from xpmatrix.repro.script import Script, arguments
from xpmatrix.worker.dialects.dtypes import probe


def expression(name: str, args: list[str], kwargs: dict[str, str], script: Script) -> str:
    function = probe(name, builds_models=script.cell.backend == "ndonnx")
    script.need("from __future__ import annotations")
    script.need(inspect.getsource(function))
    return f"{function.__name__}({arguments(['xp', *args], kwargs)})"
