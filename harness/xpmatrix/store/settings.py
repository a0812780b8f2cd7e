"""A project's own options: the table [tool.xpmatrix] of its pyproject.toml."""

import math
import os
import tomllib
from pathlib import Path
from typing import Any

import msgspec

from xpmatrix.errors import UsageError
from xpmatrix.model.results import Budget
from xpmatrix.selection import PARTS
from xpmatrix.store.files import read_text
from xpmatrix.store.validate import validate

_LISTS = (*PARTS, "records")


class _Settings(msgspec.Struct, forbid_unknown_fields=True, rename="kebab"):
    backend: list[str] | str | None = None
    suite: list[str] | str | None = None
    op: list[str] | str | None = None
    dtype: list[str] | str | None = None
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
    return {**options, "root": str(path.parent)} if options else {}


def _section(table: Any, name: str) -> Any:
    items = table.items() if isinstance(table, dict) else ()
    return next((value for key, value in items if key.casefold() == name), {})
