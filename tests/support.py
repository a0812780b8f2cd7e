"""Running real cells from tests, in this process."""

import dataclasses
import functools
import types

import numpy as np

from xpmatrix.backends.base import Backend
from xpmatrix.engine.cell import Address
from xpmatrix.engine.plan import Plan
from xpmatrix.engine.pool import run_cell
from xpmatrix.engine.suites import load_suite
from xpmatrix.engine.transport import Transport
from xpmatrix.model import Kind, Verdict, codec
from xpmatrix.model.baseline import Entry
from xpmatrix.worker.client import InProcess, Worker
from xpmatrix.worker.launch import Launch


def record(suite, name):
    return next(op for op in load_suite(suite).ops if op.name == name)


def namespace(base=np, **replaced):
    """`base` with some names replaced; ``linalg__det`` stands for ``linalg.det``."""
    copy = types.ModuleType(base.__name__)
    copy.__getattr__ = lambda name: getattr(base, name)
    for name, value in replaced.items():
        head, _, rest = name.partition("__")
        setattr(copy, head, namespace(getattr(copy, head), **{rest: value}) if rest else value)
    return copy


def arrays_with(**members):
    """NumPy, but its `asarray` gives arrays with these members replaced."""
    kind = type("Array", (np.ndarray,), members)
    return namespace(asarray=lambda *args, **keywords: np.asarray(*args, **keywords).view(kind))


def backend_with(library=np, /, **members):
    """A backend whose inputs are NumPy's arrays with these members replaced."""
    kind = type("Array", (np.ndarray,), members)

    class Subclassed(Backend):
        def from_numpy(self, array):
            return array.view(kind)

    return Subclassed(library)


def ignoring(function, *ignored):
    def deaf(*args, **keywords):
        return function(*args, **{k: v for k, v in keywords.items() if k not in ignored})

    return deaf


def computed_in(dtype, function):
    """Casts every positional argument to `dtype`, and the result to the dtype that is right."""

    def detour(*args, **keywords):
        right = function(*args, **keywords)
        keywords.pop("dtype", None)
        inner = function(*(np.asarray(x).astype(dtype) for x in args), **keywords)
        return np.asarray(inner).astype(right.dtype)

    return detour


def flushing(function, *, inputs=True):
    """Flushes subnormals to zero in the result, and in the inputs unless told not to."""

    def flush(x):
        if not isinstance(x, np.ndarray | np.generic) or x.dtype.kind != "f":
            return x
        return np.where(abs(x) < np.finfo(x.dtype).tiny, x * 0, x)

    def flushed(*args, **keywords):
        return flush(function(*(map(flush, args) if inputs else args), **keywords))

    return flushed


def known_fault(op, dtype, check, stored):
    """The part of a plan that replays the call `stored` on the backend that `judge` plants."""
    address = f"math/{op}/{dtype}/planted"
    return {address: [Entry(address, check, Verdict.WRONG, Kind.VALUE, call=codec.encode(stored))]}


@functools.cache
def _without_large_cases(op):
    return dataclasses.replace(op, large=lambda fill, size: ())


def judge(op, dtype, backend="numpy", suite="math", *, large=False, may_err=False, **plan):
    """The cell of a record or an op's name, on a backend's name, a Backend or a namespace."""
    op = record(suite, op) if isinstance(op, str) else op
    # They take a second a cell, and some planted functions loop in Python.
    op = op if large or plan.get("profile", "quick") == "quick" else _without_large_cases(op)
    if isinstance(backend, str):
        name, source = backend, Launch(backend)
    else:
        name, source = "planted", backend if isinstance(backend, Backend) else Backend(backend)
    worker = Worker(InProcess(source))
    address = Address(suite, op, dtype, name)
    cell = run_cell(address, worker, Transport(worker), Plan(**{"profile": "quick", **plan}))
    # An exception of the harness becomes a cell that is not red, which many tests would accept.
    assert may_err or cell.verdict != "error", cell.findings[0].message
    return cell
