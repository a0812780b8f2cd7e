"""The features that the standard lets a library omit."""

from enum import StrEnum


class Capability(StrEnum):
    """All but the last are keys of ``capabilities()``."""

    BOOLEAN_INDEXING = "boolean indexing"
    DATA_DEPENDENT_SHAPES = "data-dependent shapes"
    DIMENSIONS = "max dimensions"
    PYTHON_SCALARS = "conversion to Python scalars"
