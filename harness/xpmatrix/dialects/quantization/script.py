"""Each script holds the functions of the backend's route that it calls."""

import ast
import functools
from dataclasses import dataclass
from importlib import resources
from typing import Any

from xpmatrix.dialects.quantization.route import CARRIERS, PRODUCTS
from xpmatrix.model import Call
from xpmatrix.script import LAZY_ANNOTATIONS, NoScript, Script, arguments


@dataclass(frozen=True)
class RouteSource:
    """Where the functions of a route `through_floats` stand."""

    module: str
    imports: tuple[str, ...]
    helpers: tuple[str, ...] = ()


def expression(name: str, node: Call, script: Script, writer: Any) -> str:
    route: RouteSource | None = writer.quantization_route
    if route is None:
        raise NoScript("its backend has no known route to quantization")
    for source in (LAZY_ANNOTATIONS, *route.imports, f"CARRIERS = {CARRIERS!r}"):
        script.need(source)
    args, options = script.argument_sources(node)

    def call(function: str, *sources: str) -> str:
        for needed in (*route.helpers, function):
            script.need(_source(route.module, needed))
        return f"{function}({', '.join(sources)})"

    if name == "tie_rule":
        return repr("half_even")
    if name in ("quantize", "dequantize"):
        return call(name, *args)
    if name == "requantize":
        return call("quantize", call("dequantize", *args[:2]), *args[2:])
    if name in PRODUCTS:
        for needed in ("quantize", "dequantize"):
            call(needed)
        return call("product", arguments([repr(name), *args], options))
    schemes, output = options.pop("inputs", "[]"), options.pop("output", "")
    operands = f"*[{call('dequantize', '*pair')} for pair in zip([{', '.join(args)}], {schemes})]"
    result = call("operate", arguments([repr(name), operands], options))
    return call("quantize", result, output) if output else result


@functools.cache
def _source(module: str, function: str) -> str:
    """Read, not imported: the route's library need not be installed here."""
    package, _, name = module.rpartition(".")
    text = (resources.files(package) / f"{name}.py").read_text()
    found = (
        n for n in ast.parse(text).body if isinstance(n, ast.FunctionDef) and n.name == function
    )
    return str(ast.get_source_segment(text, next(found)))
