"""Scripts for ndonnx."""

from collections.abc import Mapping

from xpmatrix.backends.built_in import BUILT_IN, QUANTIZATION_ROUTES
from xpmatrix.backends.layouts import argument_shapes
from xpmatrix.backends.ndonnx.options import runtime_named
from xpmatrix.backends.script import Writer
from xpmatrix.dialects.quantization.script import RouteSource
from xpmatrix.model import TOGETHER
from xpmatrix.model.program import Input
from xpmatrix.script import Script

_FETCH = """
def fetch(array):
    # What an optimiser does depends on all the outputs of a model.
    others = [y for y in outputs if isinstance(y, xp.Array) and y is not array]
    value = run(xp.build(arguments, {f"y{i}": y for i, y in enumerate([array, *others])}), feed)[0]
"""
_DECLARED = """\
    assert array.dtype.unwrap_numpy() == value.dtype, f"declared {array.dtype}"
    assert len(array.shape) == value.ndim, f"declared {array.shape}"
    assert all(d in (None, n) for d, n in zip(array.shape, value.shape)), f"declared {array.shape}"
"""


class ConstantWriter(Writer):
    units_library = "ndonnx"
    array_type = "xp.Array"
    quantization_route = RouteSource(
        QUANTIZATION_ROUTES["ndonnx"],
        ("import ndonnx", "import spox.opset.ai.onnx.v21 as op"),
        helpers=("linear",),
    )

    def inputs(self, script: Script, arrays: list[str]) -> list[str]:
        script.need("import ndonnx as xp")
        script.need("def fetch(array):\n    return array.unwrap_numpy()")
        return [f"x{i} = xp.asarray({array})" for i, array in enumerate(arrays)]


class GraphWriter(ConstantWriter):
    interfaces = BUILT_IN["ndonnx"].interfaces

    def __init__(self, target: str, options: Mapping[str, str]) -> None:
        super().__init__(target, options)
        self.runtime = runtime_named(options)

    def write(self, script: Script) -> tuple[list[str], list[str]]:
        setup, statements = super().write(script)
        several = script.program.nodes[-1].op == TOGETHER
        return setup, [*statements, f"outputs = {'result' if several else '[result]'}"]

    def inputs(self, script: Script, arrays: list[str]) -> list[str]:
        script.need("import ndonnx as xp")
        self.runtime.write(script)
        script.need(f"{_FETCH}{_DECLARED if script.checks_declared else ''}    return value")
        program, names = script.program, [f"x{i}" for i in range(len(arrays))]
        feed = ", ".join(f"{x!r}: {array}" for x, array in zip(names, arrays, strict=True))
        lines = [f"feed = {{{feed}}}"]
        for x, shape in zip(names, argument_shapes(program.inputs, script.variant), strict=True):
            dtype = f"xp.from_numpy_dtype(feed[{x!r}].dtype)"
            lines.append(f"{x} = xp.argument(shape={shape!r}, dtype={dtype})")
        lines.append(f"arguments = {{{', '.join(f'{x!r}: {x}' for x in names)}}}")
        # An argument that is changed in place is no longer an input of the model.
        in_place = (n.op.rpartition(".")[2].startswith(("__i", "__set")) for n in program.nodes)
        if isinstance(script.wanted.of, Input) or any(in_place):
            lines += [f"{x} = {x}.copy()" for x in names]
        return lines
