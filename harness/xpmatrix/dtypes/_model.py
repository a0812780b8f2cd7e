"""Reading the dtypes of a model file."""

import importlib
import os
from pathlib import Path

from xpmatrix.dtypes._tensors import ModelDTypes

_READERS = {
    ".onnx": ("_onnx_model", "ndonnx"),
    ".circle": ("_circle_model", "onert"),
    ".tflite": ("_circle_model", "onert"),
}
"""By suffix: a module, and the extra that it needs."""


def read_model(path: str | os.PathLike[str]) -> ModelDTypes:
    """The dtype of each tensor of an .onnx, .circle or .tflite file, with scale and zero point."""
    path = Path(path)
    if (suffix := path.suffix.casefold()) not in _READERS:
        raise ValueError(f"{path}: a model file ends in one of {', '.join(_READERS)}")
    module, extra = _READERS[suffix]
    try:
        reader = importlib.import_module(f"xpmatrix.dtypes.{module}")
    except ImportError as error:
        raise ImportError(f"to read {path}, install xpmatrix[{extra}]: {error}") from error
    try:
        found: ModelDTypes = reader.read(path)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
    return found
