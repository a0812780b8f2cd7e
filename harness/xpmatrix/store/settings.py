"""A project's own options: the table [tool.xpmatrix] of its pyproject.toml."""

import math
import os
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from xpmatrix.backends.built_in import PATH_OPTIONS
from xpmatrix.errors import UsageError
from xpmatrix.model.results import Budget, Function
from xpmatrix.selection import PARTS
from xpmatrix.store.files import read_text
from xpmatrix.store.validate import validate

_LISTS = (*PARTS, "records", "skip_dtype")
_BACKEND_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.+-]*")


class _Settings(msgspec.Struct, forbid_unknown_fields=True, rename="kebab"):
    backend: list[str] | str | None = None
    suite: list[str] | str | None = None
    op: list[str] | str | None = None
    dtype: list[str] | str | None = None
    skip_dtype: list[str] | str | None = None
    option: list[str] | str | dict[str, Any] | None = None
    options: list[str] | str | dict[str, Any] | None = None
    backends: dict[str, dict[str, Any]] | None = None
    records: list[str] | str | None = None
    profile: str | None = None
    seed: int | None = None
    cases: int | None = None
    jobs: int | None = None
    timeout: float | None = None
    api_version: str | None = None
    baseline: str | None = None
    out: str | None = None
    budgets: list[Budget] = []
    functions: list[Function] = []


def read_settings(start: Path) -> dict[str, Any]:
    """The options in the nearest pyproject.toml at or above `start`, by their names in argparse.

    Paths are taken from that file's directory, which is given as ``root``.
    """
    files = (folder / "pyproject.toml" for folder in (start, *start.parents))
    path = next((file for file in files if file.is_file()), None)
    if path is None:
        return {}
    text = read_text(path)
    if "xpmatrix" not in text.casefold():
        return {}
    try:
        table = _section(_section(tomllib.loads(text), "tool"), "xpmatrix")
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}") from error
    except RecursionError:
        raise UsageError(f"{path} is nested too deeply") from None
    settings = validate(f"{path}, [tool.xpmatrix]", table, _Settings)
    for budget in settings.budgets:
        if not budget.reason.strip() or not (math.isfinite(budget.limit) and budget.limit > 0):
            raise UsageError(
                f"{path}: the budget of {budget.op!r} needs a reason and a limit above 0"
            )
    options = {k: v for k, v in msgspec.structs.asdict(settings).items() if v not in (None, [])}
    options |= {key: [options[key]] for key in _LISTS if isinstance(options.get(key), str)}
    options |= {
        key: os.path.join(path.parent, options[key])  # noqa: PTH118  (keeps a final slash)
        for key in ("baseline", "out")
        if key in options
    }
    try:
        given = [options.pop(key) for key in ("option", "options") if key in options]
        if given:
            options["options"] = backend_options([t for g in given for t in _texts(g)], path.parent)
        if settings.backends:
            options["backends"] = _named_backends(settings.backends, path.parent)
    except UsageError as error:
        raise UsageError(f"{path}, [tool.xpmatrix]: {error}") from error
    return {**options, "root": str(path.parent)} if options else {}


def backend_options(texts: Iterable[str], root: Path) -> dict[str, str]:
    """From texts such as ``threads=2``, where a key's last counts. Paths start at `root`."""
    options = {}
    for text in texts:
        key, _, value = (part.strip() for part in text.partition("="))
        if not (key and value):
            raise UsageError(f"an option is KEY=VALUE, not {text!r}")
        if key.casefold() in PATH_OPTIONS:
            value = os.path.normpath(root / os.path.expanduser(value))  # noqa: PTH111  (never raises)
        options[key.casefold()] = value
    return options


def _texts(given: Any) -> list[str]:
    """Options as the command line has them, from a table, a list or one text."""
    if not isinstance(given, dict):
        return [str(text) for text in (given if isinstance(given, list) else [given])]
    for key, value in given.items():
        if not isinstance(value, str | int | float):
            raise UsageError(f"the option {key!r} takes a string or a number, not {value!r:.40}")
    return [f"{key}={value}" for key, value in given.items()]


def _named_backends(
    tables: dict[str, dict[str, Any]], root: Path
) -> dict[str, tuple[str, dict[str, str]]]:
    """Each one's base and options."""
    named: dict[str, tuple[str, dict[str, str]]] = {}
    for name, table in tables.items():
        own = {key.casefold(): value for key, value in table.items()}
        if not _BACKEND_NAME.fullmatch(name):
            raise UsageError(f"a backend's name has letters, digits and _.+- alone, not {name!r}")
        if name.casefold() in map(str.casefold, named):
            raise UsageError(f"two backends are named {name!r}")
        if not isinstance(base := own.pop("base", None), str):
            raise UsageError(f'the backend {name} needs a base, such as base = "ndonnx"')
        nested = [text for key in ("option", "options") for text in _texts(own.pop(key, []))]
        named[name] = base.strip(), backend_options([*nested, *_texts(own)], root)
    return named


def _section(table: Any, name: str) -> Any:
    items = table.items() if isinstance(table, dict) else ()
    return next((value for key, value in items if key.casefold() == name), {})
