"""Loading all of onert from one build: the wheel's, or the user's own."""

import ctypes
import functools
import importlib.util
from pathlib import Path

from xpmatrix.backends.options import BadOption, one_of

_PACKAGE = "onert"


def files_of(backends: tuple[str, ...]) -> list[str]:
    """Each needs only those before it, and the loader looks no further for one that it has."""
    return ["libonert_core.so", *(f"libbackend_{name}.so" for name in backends), "libonert.so"]


@functools.cache
def load_build(library: str, backends: tuple[str, ...]) -> ctypes.CDLL:
    """The C API of the build in the folder `library`, or of the wheel."""
    return [ctypes.CDLL(str(path)) for path in _paths(_home(library), backends)][-1]


def _home(library: str) -> Path:
    if library:
        return Path(library)
    # Importing the package would load its Python binding, which is judged separately.
    spec = importlib.util.find_spec(_PACKAGE)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"No module named {_PACKAGE!r}", name=_PACKAGE)
    return Path(spec.origin).parent


def _paths(home: Path, backends: tuple[str, ...]) -> list[Path]:
    if not home.is_dir():
        raise BadOption(f"library takes a folder, and {home} is none")
    found = sorted(home.rglob("lib*.so"))

    def only(name: str) -> Path:
        paths = {path.resolve() for path in found if path.name == name}
        if len(paths) != 1:
            many = f"{len(paths)} of" if paths else "no"
            raise BadOption(f"library takes one build of onert, but {home} holds {many} {name}")
        return paths.pop()

    only("libonert.so")
    built = [path.stem.removeprefix("libbackend_") for path in found if "libbackend_" in path.name]
    for name in backends:
        one_of("kernels", name, built) if built else only(f"libbackend_{name}.so")
    return [only(name) for name in files_of(backends)]
