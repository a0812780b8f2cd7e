import builtins
import dis
import functools
import inspect
import math
import operator
import re
import types

import array_api_strict as strict
import numpy as np
import pytest

from support import backend_with, judge, namespace
from xpmatrix.dialects.surface import PROBES
from xpmatrix.engine.cases import fixed_cases
from xpmatrix_suites.math.surface import OPS
from xpmatrix_suites.math.surface.standard import PARAMETERS, keyword_since

BY_NAME = {op.name: op for op in OPS}


def red_checks(name, backend, dtype="none"):
    cell = judge(BY_NAME[name], dtype, backend)
    return {check for check, verdict in cell.checks.items() if verdict.red}


@pytest.mark.parametrize("op", OPS, ids=list(BY_NAME))
def test_the_strict_library_passes(op):
    for dtype in {op.dtypes[0], op.dtypes[-1]}:
        cell = judge(op, dtype, "array_api_strict")
        # Its devices are all the CPU to DLPack, so an import loses them.
        departures = {"keeps-device"} if op.name == "from_dlpack" else set()
        assert {check for check, got in cell.checks.items() if got != "pass"} <= departures


@pytest.mark.parametrize("op", OPS, ids=list(BY_NAME))
def test_a_stored_example_can_be_replayed(op):
    for dtype in op.dtypes:
        assert all(op.admits(case.call) for case in fixed_cases(op, dtype, 1))


def test_a_probe_needs_nothing_from_its_module():
    for function in PROBES.values():
        # As in a script, where annotations are not evaluated.
        source = f"from __future__ import annotations\n{inspect.getsource(function)}"
        codes = [compile(source, "probe", "exec")]
        for code in codes:
            codes += [c for c in code.co_consts if inspect.iscode(c)]
        loaded = {
            i.argval for c in codes for i in dis.get_instructions(c) if i.opname == "LOAD_GLOBAL"
        }
        assert loaded <= {"np", *vars(builtins)}, function


def test_the_table_names_every_function_of_the_strict_library():
    own = {
        prefix + name
        for prefix, module in (("", strict), ("linalg.", strict.linalg), ("fft.", strict.fft))
        for name in dir(module)
        if inspect.isfunction(getattr(module, name))
        and (name in module.__all__ or name.startswith("eig"))
        and "array_api_strict" not in name
    }
    listed = {name for name in PARAMETERS if not name.startswith((".", "__"))}
    assert own - {"__array_namespace_info__"} == listed


def _function(name):
    if name.startswith("."):
        return getattr(strict.ones(()), name[1:])
    if "()." in name:
        return getattr(strict.__array_namespace_info__(), name.partition("().")[2])
    return operator.attrgetter(name)(strict)


@pytest.mark.parametrize("name", PARAMETERS)
def test_the_table_agrees_with_the_strict_library(name):
    ours = inspect.signature(eval(f"lambda {PARAMETERS[name]}: None")).parameters.values()
    theirs = inspect.signature(_function(name)).parameters.values()
    nameable = {p.name: p for p in theirs if p.kind is not p.POSITIONAL_ONLY}
    assert len(ours) == len(theirs)
    for parameter in ours:
        if parameter.kind in (parameter.KEYWORD_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            other = nameable[parameter.name]
            assert other.kind in (parameter.kind, other.POSITIONAL_OR_KEYWORD)
            assert other.default == parameter.default or "Undef" in repr(other.default)


def test_versions():
    assert keyword_since("astype", "copy") == "2021.12"
    assert keyword_since("astype", "device") == "2023.12"
    assert keyword_since("fft.fftfreq", "d") == "2022.12"
    assert keyword_since("isin") == "2025.12"


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("flip", lambda x, /, *, axes=None: 0),
        ("flip", lambda x, /, *, axis: 0),
        ("flip", lambda x, /, *, axis=0: 0),
        ("reshape", lambda x, shape, /, *, copy=None: 0),
        ("reshape", lambda x, /, *, shape, copy=None: 0),
        ("clip", lambda x, max=None, min=None: 0),
        ("linalg.svd", lambda x, full_matrices=False: 0),
        ("meshgrid", lambda x, y, indexing="xy": 0),
    ],
)
def test_a_call_that_would_not_work_is_red_under_its_own_check(name, function):
    backend = namespace(strict, **{name.replace(".", "__"): function})
    assert red_checks("signatures", backend) == {name}


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("flip", lambda array, axis=None, out=None: 0),
        ("flip", lambda *args, **kwargs: 0),
        ("flip", functools.wraps(lambda x: 0)(lambda x, *, axis=None: 0)),
        ("flip", max),
        ("flip", None),
        ("max", lambda x, axis=None, keepdims=...: 0),
        ("take", lambda x, indices, axis=0: 0),
    ],
)
def test_a_wider_opaque_or_absent_function_is_no_fault(name, function):
    assert (
        judge(BY_NAME["signatures"], "none", namespace(strict, **{name: function})).verdict
        == "pass"
    )


def test_a_keyword_of_a_later_version_is_not_red():
    backend = namespace(strict, astype=lambda x, dtype, copy=True: 0)
    for version, verdict in (("2022.12", "pass"), ("2023.12", "wrong")):
        cell = judge(BY_NAME["signatures"], "none", backend, api_version=version)
        assert cell.checks["astype"] == verdict


def test_a_keyword_only_axis_of_expand_dims_was_right_before_2025():
    backend = namespace(strict, expand_dims=lambda x, /, *, axis=0: 0)
    for version, verdict in (("2024.12", "pass"), ("2025.12", "wrong")):
        assert judge(BY_NAME["signatures"], "none", backend, api_version=version).verdict == verdict


def _with(**replaced):
    """NumPy, but for these names; `namespace` would split them at their underscores."""
    module = namespace()
    vars(module).update(replaced)
    return module


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("e", float(np.float32(math.e))),
        ("pi", np.asarray(math.pi)),
        ("inf", -math.inf),
        ("nan", 0.0),
        ("newaxis", ...),
        ("__array_api_version__", "2024"),
    ],
)
def test_a_wrong_constant_is_caught(name, value):
    assert red_checks(name, _with(**{name: value}))


def _export(change):
    return lambda self, **asked: np.asarray(self).__dlpack__(**{**asked, **change})


@pytest.mark.parametrize(
    ("name", "member", "dtype", "check"),
    [
        ("ndim", property(lambda self: max(np.asarray(self).ndim, 1)), "int8", "zero-dim"),
        ("size", property(lambda self: np.asarray(self).size or 1), "int8", "empty"),
        ("shape", property(lambda self: np.asarray(self).shape[::-1]), "int8", "ordinary"),
        ("T", property(lambda self: np.asarray(self).T.conj()), "complex64", "ordinary"),
        ("mT", property(lambda self: np.asarray(self).T), "int8", "ordinary"),
        ("device", property(lambda self: object()), "int8", "ordinary"),
        ("to_device", lambda self, device, stream=None: self + 0.0, "float32", "special"),
        ("__bool__", lambda self: abs(self.item()) > 0, "float32", "special"),
        ("__bool__", lambda self: bool(self.item().real), "complex64", "special"),
        ("__int__", lambda self: round(self.item()), "float32", "ordinary"),
        ("__int__", lambda self: int(float(self.item())), "int64", "extreme"),
        ("__int__", lambda self: int(np.nan_to_num(self.item())), "float64", "required-error"),
        ("__float__", lambda self: float(np.float32(self.item())), "float64", "ordinary"),
        ("__float__", lambda self: self.item().real, "float64", "required-error"),
        ("__complex__", lambda self: self.item().conjugate(), "complex64", "ordinary"),
        ("__index__", lambda self: int(self.item()), "int64", "required-error"),
        ("__dlpack__", _export({"copy": False}), "int8", "keywords"),
        ("__dlpack__", _export({"dl_device": None}), "int8", "required-error"),
        ("__dlpack_device__", lambda self: ("cpu", 0), "int8", "ordinary"),
        ("__array_namespace__", lambda self, api_version=None: strict, "int8", "ordinary"),
    ],
)
def test_a_fault_of_the_array_is_caught(name, member, dtype, check):
    assert check in red_checks(name, backend_with(**{name: member}), dtype)


def test_a_lazy_array_may_refuse_conversions_and_not_know_its_shape():
    def refuse(self):
        raise ValueError("lazy")

    unknown = property(lambda self: (None,) * self.ndim)
    size = property(lambda self: None if self.ndim else 1)
    lazy = backend_with(__int__=refuse, shape=unknown, size=size)
    verdicts = [
        judge(BY_NAME[name], "float32", lazy).verdict for name in ("__int__", "shape", "size")
    ]
    assert verdicts == ["unsupported", "pass", "pass"]


@pytest.mark.parametrize("copy", [True, False])
def test_an_import_that_ignores_copy_is_caught(copy):
    backend = namespace(from_dlpack=lambda x, **_: np.from_dlpack(x, copy=copy))
    assert red_checks("from_dlpack", backend, "bool") == {"foreign"}


def test_an_ignored_device_is_caught():
    backend = namespace(strict, eye=lambda n, device=None: strict.eye(n))
    assert red_checks("device", backend, "float32") == {"eye"}


@pytest.mark.parametrize(
    ("method", "change"),
    [
        ("capabilities", lambda right: {**right(), "boolean indexing": 1}),
        ("default_device", lambda right: "elsewhere"),
        ("devices", lambda right: set(right())),
        ("default_dtypes", lambda right, **_: {**right(), "integral": np.int32}),
        ("dtypes", lambda right, **_: right()),
        ("dtypes", lambda right, **asked: {**right(**asked), "float16": np.float16}),
    ],
)
def test_a_fault_in_the_inspection_api_is_caught(method, change):
    real = np.__array_namespace_info__()
    info = types.SimpleNamespace(**{n: getattr(real, n) for n in dir(real) if re.match("[a-z]", n)})
    setattr(info, method, functools.partial(change, getattr(real, method)))
    backend = _with(__array_namespace_info__=lambda: info)
    assert red_checks("__array_namespace_info__", backend) == {method}
