"""From a program to an ONNX model, through ndonnx."""

from typing import Any

from xpmatrix.backends.dissection.network import Network
from xpmatrix.backends.evaluation import Library, Resolver, evaluate
from xpmatrix.backends.layouts import argument_shapes
from xpmatrix.backends.models import Model
from xpmatrix.model.errors import refusing
from xpmatrix.model.program import Program


class OnnxModel(Model):
    def network(self) -> Network:
        from xpmatrix.backends.ndonnx.network import OnnxNetwork

        return OnnxNetwork(self.content)


def build_model(program: Program, variant: str, library: Library, find: Resolver) -> Model:
    from xpmatrix.backends.ndonnx.network import kernels_in

    xp, shapes = library.xp, argument_shapes(program.inputs, variant)
    with refusing("input"):
        arguments = [
            xp.argument(shape=shape, dtype=xp.from_numpy_dtype(array.dtype))
            for shape, array in zip(shapes, program.inputs, strict=True)
        ]
        handed = [array.copy() for array in arguments]
        before = [array.unwrap_spox() for array in handed]
    result = evaluate(program, library, handed, find)
    with refusing("build"):
        changed = [i for i, array in enumerate(handed) if array.unwrap_spox() is not before[i]]
        declared = tuple((library.dtype_name(y.dtype) or "", _shape(y)) for y in result.arrays)
        inputs = {f"x{i}": array for i, array in enumerate(arguments)}
        outputs = {
            f"y{i}": y for i, y in enumerate([*result.arrays, *(handed[i] for i in changed)])
        }
        content = xp.build(inputs, outputs) if outputs else None
    kernels = kernels_in(content) if outputs else frozenset()
    return OnnxModel(content, result, changed, kernels, declared=declared)


def _shape(array: Any) -> tuple[int | None, ...]:
    # Before 0.8 the shape of a lazy array was itself an array.
    shape = array.shape
    sides = shape if isinstance(shape, tuple) else (None,) * array.ndim
    return tuple(side if isinstance(side, int) else None for side in sides)
