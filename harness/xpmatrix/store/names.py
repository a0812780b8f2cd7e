"""The usual spelling of names that a file may hold in another letter case."""

from xpmatrix.backends.built_in import BUILT_IN

_CAPITALISED = {name.casefold(): name for name in ("T", "mT", "Quantity", "Unit", "DataLoader")}


def op_name(name: str) -> str:
    """Lower case, but for the transposes and the classes that own a capital."""
    return ".".join(_CAPITALISED.get(part, part) for part in name.casefold().split("."))


def backend_name(name: str) -> str:
    """A module's name keeps its case, since it is imported by it."""
    return name.casefold() if name.casefold() in BUILT_IN else name


def version_names(versions: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
    return {
        backend_name(backend): {library.casefold(): version for library, version in own.items()}
        for backend, own in versions.items()
    }
