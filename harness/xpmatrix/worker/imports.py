"""What a backend has imported, and whether any of that has changed since."""

import contextlib
import hashlib
import importlib.util
import json
import os
import sys
from collections.abc import Iterable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

from xpmatrix.model.errors import NotInstalled


def source_stamp(packages: tuple[str, ...] = ("",)) -> str:
    """Changes with the file of any loaded module whose name starts with one of `packages`."""
    files = sorted({file for name, file in _loaded().items() if name.startswith(packages)})
    return hashlib.sha256(json.dumps([[file, _stamp(file)] for file in files]).encode()).hexdigest()


def package_files(also: Iterable[str]) -> dict[str, str]:
    """By top-level name: those that are loaded, and `also` some that a backend uses unloaded."""
    files = {}
    for name, file in sorted(_loaded().items(), reverse=True):
        # A namespace package has no file, so its first module stands for it.
        files[name.partition(".")[0]] = file
    for name in filter(str.isidentifier, also):
        with contextlib.suppress(ImportError, ValueError, NotInstalled):
            if name not in files and (spec := importlib.util.find_spec(name)) and spec.origin:
                files[name] = spec.origin
    return files


def _loaded() -> dict[str, str]:
    modules = list(sys.modules.items())
    files = ((name, getattr(module, "__dict__", {}).get("__file__")) for name, module in modules)
    return {name: file for name, file in files if isinstance(file, str)}


def _stamp(file: str) -> list[int]:
    with contextlib.suppress(OSError):
        status = Path(file).stat()
        return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
    return []


class ImportLog:
    """Appends a JSON list to a file for each module that is looked for from now on.

    The line is written before the module runs, since that may end the process.
    """

    def __init__(self, path: str) -> None:
        self._path = path
        self._written: set[str] = set()

    def install(self) -> None:
        sys.meta_path[:] = [self, *(f for f in sys.meta_path if not isinstance(f, ImportLog))]

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (f.find_spec(name, path, target) for f in later if hasattr(f, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec is None:
            folders = [str(folder) for folder in (sys.path if path is None else path)]
            self._write(["absent", name.rpartition(".")[2], folders])
        elif spec.has_location and spec.origin:
            # In an archive, it is the archive that changes.
            file = getattr(spec.loader, "archive", spec.origin)
            self._write(["file", file, _stamp(file)])
        return spec

    def _write(self, entry: list[object]) -> None:
        if (line := json.dumps(entry) + "\n") in self._written:
            return
        # There is no file on another machine, nor before the run starts.
        with contextlib.suppress(OSError):
            descriptor = os.open(self._path, os.O_WRONLY | os.O_APPEND)
            with os.fdopen(descriptor, "wb") as file:
                file.write(line.encode())
            self._written.add(line)


def changed_import(line: bytes) -> str:
    """The file or module of a line of an `ImportLog`, if it is no longer as it was then."""
    match json.loads(line):
        case ["file", str(file), stamp]:
            return file if _stamp(file) != stamp else ""
        case ["absent", str(name), list(folders)]:
            return name if PathFinder.find_spec(name, folders) else ""
    raise ValueError("no line of an import log")
