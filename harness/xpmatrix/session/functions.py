"""Checking a function from Python."""

import contextlib
import importlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from xpmatrix.engine.cell import Address
from xpmatrix.engine.pool import Pool
from xpmatrix.errors import UsageError
from xpmatrix.model import Verdict
from xpmatrix.model.results import Cell
from xpmatrix.report.functions import function_lines
from xpmatrix.selection import USER
from xpmatrix.session.cells import select_backends
from xpmatrix.session.options import build_plan, with_defaults
from xpmatrix.session.preflight import preflight


def fails(cell: Cell) -> bool:
    return cell.verdict.red or cell.verdict in (Verdict.UNSUPPORTED, Verdict.ERROR)


@dataclass(frozen=True)
class Checked:
    """What `check` found. It is true if no backend fails, and prints as the command's answer."""

    cells: Mapping[str, Cell]
    """By backend, with the fields of ``results.json``."""

    @property
    def verdicts(self) -> dict[str, str]:
        return {backend: cell.verdict.value for backend, cell in self.cells.items()}

    def __bool__(self) -> bool:
        return not any(map(fails, self.cells.values()))

    def __str__(self) -> str:
        return "\n".join(function_lines(list(self.cells.values()))).rstrip()


def check(
    function: Callable[..., Any],
    *specs: str | Iterable[str],
    inputs: Iterable[str] = (),
    backend: str | Iterable[str] = (),
    raises: bool = True,
    **options: Any,
) -> Checked:
    """Check `function` on each backend, given a spec such as ``z:float32[N]:-9..9`` for each input.

    Raises AssertionError where a backend is red or lacks an op, unless `raises` is false, and
    ValueError for a bad spec or a function that cannot be traced. The `options` are ``profile``,
    ``seed``, ``cases``, ``option``, ``python``, ``timeout`` and ``api_version``, as on the
    command line.

    >>> check(lambda x: x * x, "x:float32[N]:-3..3", backend="numpy").verdicts
    {'numpy': 'pass'}
    """
    __tracebackhide__ = True
    known = ("profile", "seed", "cases", "option", "python", "timeout", "api_version")
    for name in options.keys() - known:
        raise TypeError(f"check takes no option {name!r}; it takes {', '.join(known)}")
    texts = [text for each in (*specs, inputs) for text in _listed(each)]
    given = options | {"backend": _listed(backend), "option": _listed(options.get("option", ()))}
    try:
        checked = _checked(function, texts, with_defaults(given))
    except UsageError as error:
        raise ValueError(str(error)) from error.__cause__
    if raises and not checked:
        raise AssertionError(f"\n{checked}")
    return checked


def _listed(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _checked(function: Callable[..., Any], specs: list[str], options: dict[str, Any]) -> Checked:
    plan = build_plan(options | {"functions": [], "records": []})
    name = getattr(getattr(function, "func", function), "__name__", type(function).__name__)
    op = importlib.import_module(f"xpmatrix_suites.{USER}").record_of(function, specs, name)
    with contextlib.closing(Pool(plan)) as pool:
        preflight(plan, pool, [USER])
        backends = select_backends(plan.selection.backend, plan.named)
        return Checked({each: pool.run(Address(USER, op, op.dtypes[0], each)) for each in backends})
