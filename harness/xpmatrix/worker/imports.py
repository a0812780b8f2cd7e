"""What a backend has imported, and whether any of that has changed since."""

import contextlib
import functools
import hashlib
import importlib.util
import json
import os
import sys
from collections.abc import Iterable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from xpmatrix.model.errors import NotInstalled

_LOADS = frozenset({"compile", "exec", "import", "open", "ctypes.dlopen"})
_audited_files: set[str] = set()
"""The files of code that this process has loaded in any way since `audit_loads`."""


def source_stamp(packages: tuple[str, ...] = ()) -> str:
    """Changes with the file of any loaded module of `packages`; by default, with any code."""
    files = {file for name, file in _loaded().items() if not packages or name.startswith(packages)}
    stamps = [
        [file, _stamp(file)] for file in sorted(files if packages else files | _audited_files)
    ]
    return hashlib.sha256(json.dumps(stamps).encode()).hexdigest()


@functools.cache
def audit_loads() -> None:
    """Code that is loaded by its path meets no finder, and need not be in `sys.modules`."""
    sys.addaudithook(_audit)


def _audit(event: str, args: tuple[Any, ...]) -> None:
    if event not in _LOADS:
        return
    # An exception here would be raised in the backend's own code.
    with contextlib.suppress(Exception):
        for file in (str(path.absolute()) for path in _code_files(event, args)):
            _audited_files.add(file)
            for log in (finder for finder in sys.meta_path if isinstance(finder, ImportLog)):
                log.note_file(file)


def _code_files(event: str, args: tuple[Any, ...]) -> list[Path]:
    named = args[1] if event in ("compile", "import") else args[0]
    named = named.co_filename if event == "exec" else named
    if not isinstance(named, str | bytes | os.PathLike):
        return []
    name = os.fsdecode(named)
    if event == "ctypes.dlopen" and os.sep not in name:
        folders = os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
        return [Path(folder, name) for folder in folders if folder]
    # Other files that a backend opens, such as logs and caches, change in every run.
    if event == "open" and ("__pycache__" in name or not name.endswith((".py", ".pyc"))):
        return []
    return [Path(name)] if name and not name.startswith("<") else []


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
    """Appends a JSON list to a file for each module that is looked for or loaded from now on.

    The line is written before the module runs, since that may end the process. It is a finder too,
    since no audit event tells of a module that `import_module` does not find.
    """

    def __init__(self, path: str) -> None:
        self._path = path
        self._written: set[str] = set()

    def install(self) -> None:
        audit_loads()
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
            self.note_file(getattr(spec.loader, "archive", spec.origin))
        return spec

    def note_file(self, file: str) -> None:
        self._write(["file", file, _stamp(file)])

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
