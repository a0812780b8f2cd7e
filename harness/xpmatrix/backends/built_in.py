"""What is known of the built-in backends without loading their libraries."""

from dataclasses import dataclass

from xpmatrix.model import Interface


@dataclass(frozen=True)
class BuiltIn:
    target: str
    """A namespace's module, or ``module:adapter``."""
    writer: str
    """The class that writes its scripts."""
    interfaces: Interface
    extra: str = ""
    """The extra of xpmatrix that installs its libraries."""


BUILT_IN = {
    "numpy": BuiltIn("numpy", "xpmatrix.backends.script:NumPyWriter", Interface.NUMPY_ARRAYS),
    "ndonnx": BuiltIn(
        "xpmatrix.backends.ndonnx:GraphBackend",
        "xpmatrix.backends.ndonnx.script:GraphWriter",
        Interface.NULLABLE_ARRAYS | Interface.ONNX_MODELS,
        extra="ndonnx",
    ),
    "ndonnx-constant": BuiltIn(
        "xpmatrix.backends.ndonnx:ConstantBackend",
        "xpmatrix.backends.ndonnx.script:ConstantWriter",
        Interface.NULLABLE_ARRAYS,
        extra="ndonnx",
    ),
    "onert": BuiltIn(
        "xpmatrix.backends.onert:OnertBackend",
        "xpmatrix.backends.onert.script:OnertWriter",
        Interface.NNFW | Interface.MODELS_ONLY,
        extra="onert",
    ),
}

PATH_OPTIONS = ("library",)
"""The options whose value is a path."""
QUANTIZATION_ROUTES = {
    "numpy": "xpmatrix.dialects.quantization.numpy",
    "ndonnx": "xpmatrix.backends.ndonnx.quantization",
}
"""By a namespace's name, so that any adapter on it has the route."""
UNITS_LIBRARIES = {
    **{name: name for name in ("numpy", "ndonnx", "torch", "cupy")},
    **{f"array_api_compat.{name}": name for name in ("torch", "cupy")},
    **dict.fromkeys(("dask.array", "array_api_compat.dask.array"), "dask"),
    "jax.numpy": "jax",
}
"""The namespaces that brainunit dispatches to by itself, each with its name for that library."""
