"""ndonnx: as an ONNX model that a runtime runs, and as constants evaluated at once.

Importing this package loads neither ndonnx nor a runtime, so scripts can be written without them.
"""

from xpmatrix.backends.ndonnx.backend import ConstantBackend, GraphBackend

__all__ = ["ConstantBackend", "GraphBackend"]
