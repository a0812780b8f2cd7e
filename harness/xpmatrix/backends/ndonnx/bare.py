"""Scripts for an ONNX runtime alone, with the model in ONNX's text form."""

import re
from dataclasses import replace
from typing import Any

from xpmatrix.backends.ndonnx.options import Adapter
from xpmatrix.backends.ndonnx.runtimes import OnnxRuntime
from xpmatrix.backends.ndonnx.script import GraphWriter
from xpmatrix.backends.script import Writer
from xpmatrix.script import NoScript, Script

_FEED = "feed = {given.name: x for given, x in zip(model.graph.input, inputs)}"
_BETWEEN_TRIPLE_QUOTES = re.compile(r'(?!.*""")[\n -\[\]-~]*', re.DOTALL)


def write(script: Script, writer: Writer, model: str, optimised: bool) -> tuple[list[str], ...]:
    runtime = _runtime(script.party, writer)
    unoptimised = runtime.unoptimised()
    script.need("import onnx.parser")
    setup = [
        f"model = onnx.parser.parse_model({_text(model)})",
        f"inputs = {script.source(list(script.program.inputs))}",
        _FEED,
    ]
    if optimised and unoptimised:
        aside = replace(script, helpers={})
        unoptimised.write(aside)
        for helper in aside.helpers:
            script.need(helper.replace("def run(", "def run_unoptimised("))
        setup.append('print("unoptimised", *map(repr, run_unoptimised(model, feed)))')
        runtime.write(script)
        return setup, ["outputs = run(model, feed)", 'print("optimised  ", *map(repr, outputs))']
    (unoptimised or runtime).write(script)
    return setup, ["outputs = run(model, feed)"]


def _runtime(party: str, writer: Writer) -> Any:
    runtime = writer.runtime if isinstance(writer, GraphWriter) else OnnxRuntime()
    # A user's runtime tells its name only once it is loaded.
    if runtime.name != party and not isinstance(runtime, Adapter):
        raise NoScript(f"no adapter at hand can write how {party} runs a model")
    return runtime


def _text(model: str) -> str:
    """A literal that keeps the model's lines, unless the text could break out of it."""
    return f'"""\n{model.strip()}\n"""' if _BETWEEN_TRIPLE_QUOTES.fullmatch(model) else ascii(model)
