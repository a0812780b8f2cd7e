"""The usual spelling of names that a file may hold in another letter case."""

_CAPITALISED = {"t": "T", "mt": "mT", "quantity": "Quantity"}
_BUILT_IN = ("numpy", "ndonnx", "ndonnx-constant", "onert")
"""As in ``backends/registry.py``, which a reader of files may not import."""


def op_name(name: str) -> str:
    """Lower case, but for the transposes and the class that own a capital."""
    return ".".join(_CAPITALISED.get(part, part) for part in name.casefold().split("."))


def backend_name(name: str) -> str:
    """A module's name keeps its case, since it is imported by it."""
    return name.casefold() if name.casefold() in _BUILT_IN else name


def version_names(versions: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
    return {
        backend_name(backend): {library.casefold(): version for library, version in own.items()}
        for backend, own in versions.items()
    }
