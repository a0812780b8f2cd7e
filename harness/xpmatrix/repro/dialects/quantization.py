"""Scripts for the dialect `quantization`. On onert the model's own bytes serve instead."""

import ast
from importlib import resources

from xpmatrix.dialects.quantization.route import CARRIERS
from xpmatrix.repro.script import LAZY_ANNOTATIONS, NoScript, Script, arguments

_ONNX = "onnx", ("import ndonnx", "import spox.opset.ai.onnx.v21 as op"), ("linear",)
_NUMPY = (
    "numpy",
    ("import ml_dtypes", "from xpmatrix import dtypes", "storage_dtype = np.dtype"),
    (),
)
_ROUTES = {"numpy": _NUMPY, "ndonnx": _ONNX, "ndonnx-constant": _ONNX}


def expression(name: str, args: list[str], kwargs: dict[str, str], script: Script) -> str:
    if script.cell.backend not in _ROUTES:
        raise NoScript("its backend has no known route to quantization")
    module, imports, helpers = _ROUTES[script.cell.backend]
    for source in (LAZY_ANNOTATIONS, *imports, f"CARRIERS = {CARRIERS!r}"):
        script.need(source)

    def call(function: str, *sources: str) -> str:
        for needed in (*helpers, function):
            script.need(_source(module, needed))
        return f"{function}({', '.join(sources)})"

    if name == "tie_rule":
        return repr("half_even")
    if name in ("quantize", "dequantize"):
        return call(name, *args)
    if name == "requantize":
        return call("quantize", call("dequantize", *args[:2]), *args[2:])
    options = dict(kwargs)
    schemes, output = options.pop("inputs", "[]"), options.pop("output", "")
    operands = f"*[{call('dequantize', '*pair')} for pair in zip([{', '.join(args)}], {schemes})]"
    result = call("operate", arguments([repr(name), operands], options))
    return call("quantize", result, output) if output else result


def _source(module: str, function: str) -> str:
    """Read, not imported: the route's library need not be installed here."""
    text = (resources.files("xpmatrix.dialects.quantization") / f"{module}.py").read_text()
    found = (
        n for n in ast.parse(text).body if isinstance(n, ast.FunctionDef) and n.name == function
    )
    return str(ast.get_source_segment(text, next(found)))
