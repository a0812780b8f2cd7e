"""The suites, and the cells that a selection picks from them."""

import difflib
import fnmatch
import functools
import importlib
import importlib.machinery
import sys
from collections.abc import Iterable
from dataclasses import dataclass

from xpmatrix.backends.registry import BUILT_IN, entry_points
from xpmatrix.engine.cell import Address
from xpmatrix.engine.plan import Plan
from xpmatrix.engine.record import Op
from xpmatrix.errors import UsageError, unknown_name
from xpmatrix.inputs.fill import seed_of

SUITES = ("math", "linalg", "fft", "units", "dtypes", "quantization")


@dataclass(frozen=True)
class Suite:
    """What the package ``xpmatrix_suites.<name>`` declares, under these names in upper case."""

    ops: tuple[Op, ...]
    dialects: tuple[str, ...] = ()
    """Those with libraries to import before the worker forks."""
    distributions: tuple[str, ...] = ()
    """Whose versions the results record."""


@functools.cache
def load_suite(name: str, records: tuple[str, ...] = (), root: str = ".") -> Suite:
    """The suite, with a project's own `records`, which are also looked for in its `root`."""
    if records and root not in sys.path:
        sys.path.append(root)
    package = importlib.import_module(f"xpmatrix_suites.{name}")
    ops = {op.name: op for op in package.OPS}
    for module in records:
        for op in _project_ops(module, name):
            if ops.setdefault(op.name, op) is not op:
                raise UsageError(f"{module}: the suite {name} already has an op {op.name!r}")
    declared = (getattr(package, key, ()) for key in ("DIALECTS", "DISTRIBUTIONS"))
    return Suite(tuple(ops.values()), *declared)


def _project_ops(module_name: str, suite: str) -> list[Op]:
    try:
        module = importlib.import_module(module_name)
    except Exception as error:
        raise UsageError(f"cannot import the records in {module_name!r}: {error!r}") from error
    ops, home = getattr(module, "OPS", None), getattr(module, "SUITE", "math")
    if not isinstance(ops, list | tuple) or not all(isinstance(op, Op) for op in ops):
        raise UsageError(f"{module_name} must define OPS, a list of xpmatrix.Op")
    if home not in SUITES:
        raise unknown_name(f"SUITE in {module_name}", str(home), SUITES)
    return list(ops) if home == suite else []


def _matching(what: str, patterns: tuple[str, ...], known: Iterable[str]) -> list[str]:
    names = list(dict.fromkeys(known))
    chosen = set() if patterns else set(names)
    for pattern in patterns:
        folded = pattern.casefold()
        matches = [n for n in names if folded == n.casefold()] or [
            n for n in names if fnmatch.fnmatchcase(n.casefold(), folded)
        ]
        if not matches:
            raise unknown_name(what, pattern, names)
        chosen.update(matches)
    return [name for name in names if name in chosen]


def is_glob(pattern: str) -> bool:
    return any(mark in pattern for mark in "*?[")


def _is_installed(backend: str) -> bool:
    package = backend.replace(":", ".").partition(".")[0]
    return importlib.machinery.PathFinder.find_spec(package, [*sys.path, "."]) is not None


def reject_misspelt(backends: list[str]) -> None:
    """Without loading any. A name that is like no known one may be another interpreter's."""
    known = [*BUILT_IN, *entry_points()]
    for name in backends:
        alike = name not in known and difflib.get_close_matches(name.lower(), known, cutoff=0.7)
        if alike and not _is_installed(name):
            raise unknown_name("backend", name, known)


def select_backends(patterns: tuple[str, ...]) -> list[str]:
    """Known names in any letter case; any other plain name is taken for a module."""
    chosen = [] if patterns else list(BUILT_IN)
    for pattern in patterns:
        if pattern.casefold() in BUILT_IN:
            chosen.append(pattern.casefold())
            continue
        known = [*BUILT_IN, *entry_points()]
        if is_glob(pattern) or pattern.casefold() in map(str.casefold, known):
            chosen += _matching("backend", (pattern,), known)
        elif all(part.isidentifier() for part in pattern.replace(":", ".").split(".")):
            lowered = not _is_installed(pattern) and _is_installed(pattern.lower())
            chosen.append(pattern.lower() if lowered else pattern)
        elif pattern.replace("-", "_").isidentifier():
            chosen.append(pattern.replace("-", "_"))
        else:
            raise unknown_name("backend", pattern, known)
    return list(dict.fromkeys(chosen))


def select(plan: Plan) -> list[Address]:
    """The cells of a plan. Those of one op and dtype are neighbours, and share their cases."""
    selection, records = plan.selection, tuple(plan.records)
    suites = _matching("suite", selection.suite, SUITES)
    ops = [(suite, op) for suite in suites for op in load_suite(suite, records, plan.root).ops]
    names = set(_matching("op", selection.op, (op.name for _, op in ops)))
    dtypes = set(_matching("dtype", selection.dtype, (d for _, op in ops for d in op.dtypes)))
    backends = select_backends(selection.backend)
    for budget in plan.budgets:
        every = (op.name for name in SUITES for op in load_suite(name, records, plan.root).ops)
        _matching("op in a budget", (budget.op,), every)
    cells = [
        Address(suite, op, dtype, backend)
        for suite, op in ops
        if op.name in names
        for dtype in op.dtypes
        if dtype in dtypes
        for backend in backends
        if not op.backends or backend in op.backends
    ]
    if not cells:
        raise UsageError("the selection holds no cell: no chosen op takes a chosen dtype there")
    if plan.shard:
        index, count = plan.shard
        return [c for c in cells if seed_of(c.suite, c.op.name, c.dtype) % count == index - 1]
    return cells
