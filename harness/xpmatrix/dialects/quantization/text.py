"""Quantized calls, with each scheme as the `QuantizedDType` that a user would write."""

from typing import Any

from xpmatrix.model import Call
from xpmatrix.model.text import Shown, arguments


def code(name: str, node: Call) -> str:
    keywords = {key: _schemes(value) for key, value in node.kwargs.items()}
    return f"{name}({arguments(*map(_schemes, node.args), **keywords)})"


def _schemes(value: Any) -> Any:
    if isinstance(value, list):
        return [*map(_schemes, value)]
    if not isinstance(value, dict):
        return value
    parameters = {key: each for key, each in value.items() if key != "storage"}
    return Shown(f"QuantizedDType({arguments(value.get('storage'), **parameters)})")
