"""The rules that no returned value shows: each is red when broken, and has a script."""

import ctypes
import operator
import sys

import array_api_strict as strict
import ml_dtypes
import numpy as np
import pytest

from support import arrays_with, judge, namespace, record
from xpmatrix.inputs import Fill
from xpmatrix.ops import Op
from xpmatrix.repro import script_for


def cell_of(name, check, backend, dtype="float32", **plan):
    """The cell of an op, cut down to the cases of one check."""
    suite = "linalg" if name.startswith("linalg.") else "math"
    op = record(suite, name)
    cases = [c for c in op.sweep(Fill(dtype, 0, 0)) if getattr(c, "named_check", "") == check]
    only = Op(name, op.dtypes, op.reference, lambda fill: cases, mutates=op.mutates)
    return judge(only, dtype, backend, suite, **plan)


def forcing(name, asked, done, when=lambda x: True):
    """NumPy, but for doing `done` where `asked` is the value of ``copy``."""

    def function(x, *args, copy=None, **keywords):
        copy = done if copy is asked and when(x) else copy
        return getattr(np, name)(x, *args, copy=copy, **keywords)

    return namespace(**{name: function})


def raising(name, error, when):
    def function(*args, **keywords):
        if when(keywords):
            raise error
        return getattr(np, name)(*args, **keywords)

    return namespace(**{name: function})


def translating(function, error):
    def translated(*args, **keywords):
        try:
            return function(*args, **keywords)
        except Exception as raised:
            raise error from raised

    return translated


def with_error(name, error):
    return namespace(**{name: translating(getattr(np, name), error)})


def only_integers(name):
    def subscript(self, key, *value):
        parts = key if isinstance(key, tuple) else (key,)
        if any(hasattr(p, "__index__") and not isinstance(p, int | np.ndarray) for p in parts):
            raise IndexError
        return getattr(np.ndarray, name)(self, key, *value)

    return arrays_with(**{name: subscript})


def homing(name):
    """array-api-strict, but for a result that is always on the default device."""
    function, home = getattr(strict, name), strict.ones(()).device
    return namespace(strict, **{name: lambda *a, **k: function(*a, **k).to_device(home)})


def listing(name):
    return namespace(**{name: lambda *arrays: list(getattr(np, name)(*arrays))})


def is_bare(x):
    return isinstance(x, memoryview)


def no_copy(keywords):
    return keywords.get("copy") is False


def retyping(self, key, value):
    np.ndarray.__setitem__(self, key, value)
    if getattr(value, "dtype", self.dtype) != self.dtype:
        self.dtype = "int32"


def viewing_cast(x, dtype, copy=True):
    return x.view(dtype) if not copy and x.dtype != dtype else np.astype(x, dtype, copy=copy)


def turned_qr(turn):
    def qr(x, mode="reduced"):
        q, r = found = np.linalg.qr(x, mode)
        return found._replace(Q=q * turn, R=r * turn.conjugate())

    return namespace(linalg__qr=qr)


def unflagged(self, copy=None, **asked):
    return np.array(self, copy=copy).__dlpack__(**asked)


def aliased(shape, dtype=None, device=None):
    return np.zeros(shape, "float32" if dtype == np.float64 else dtype)


LIKE = ("empty_like", "full_like", "ones_like", "zeros_like")
FAULTS = [
    ("asarray", "copy-false", forcing("asarray", False, True)),
    ("asarray", "copy-false", forcing("asarray", False, True, is_bare)),
    ("asarray", "copy-false", forcing("asarray", False, None)),
    ("asarray", "copy-false", raising("asarray", ValueError, no_copy)),
    ("asarray", "copy-false", with_error("asarray", TypeError)),
    ("asarray", "copy-true", forcing("asarray", True, None, is_bare)),
    ("asarray", "copy-none", forcing("asarray", None, True, is_bare)),
    ("asarray", "error-type", raising("asarray", TypeError, no_copy)),
    ("asarray", "buffer", namespace(asarray=lambda x, **k: np.asarray(x, **k) * (1 - is_bare(x)))),
    ("reshape", "copy-false", forcing("reshape", False, True)),
    ("reshape", "copy-false", forcing("reshape", False, None)),
    ("reshape", "copy-false", raising("reshape", ValueError, no_copy)),
    ("reshape", "copy-none", forcing("reshape", None, True)),
    ("reshape", "required-error", namespace(reshape=lambda x, shape: x.ravel())),
    ("astype", "copy-false", namespace(astype=lambda x, d, copy=True: x.astype(d))),
    ("astype", "copy-false", namespace(astype=lambda x, d, **k: np.astype(x, d, **k)[...])),
    ("astype", "copy-false", namespace(astype=viewing_cast), "int32"),
    ("from_dlpack", "copy-none", forcing("from_dlpack", None, True)),
    ("from_dlpack", "error-type", with_error("from_dlpack", RuntimeError)),
    ("__dlpack__", "copied-flag", arrays_with(__dlpack__=unflagged)),
    *((name, "keeps-device", homing(name)) for name in ("asarray", *LIKE)),
    *((name, "index-object", only_integers(name)) for name in ("__getitem__", "__setitem__")),
    *(
        (
            name,
            "error-type",
            arrays_with(**{name: translating(getattr(np.ndarray, name), KeyError)}),
        )
        for name in ("__getitem__", "__setitem__")
    ),
    ("__setitem__", "keeps-form", arrays_with(__setitem__=retyping)),
    *((name, "tuple", listing(name)) for name in ("broadcast_arrays", "meshgrid", "unstack")),
    ("nonzero", "tuple", listing("nonzero"), "bool"),
    ("shape", "tuple", arrays_with(shape=property(lambda self: list(np.asarray(self).shape)))),
    ("dtype", "equality", namespace(float64=np.float32)),
    ("__array_namespace_info__", "aliased-dtypes", namespace(zeros=aliased), "none"),
    ("linalg.qr", "real-diagonal", turned_qr(1j), "complex64"),
]


def run(script, library, monkeypatch):
    monkeypatch.setitem(sys.modules, "planted", library)
    try:
        exec(script, {})
    except (AssertionError, SystemExit):
        return 1
    return 0


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: f"{fault[0]}-{fault[1]}")
def test_a_broken_rule_is_red_and_its_script_fails_until_it_is_kept(fault, monkeypatch):
    name, check, faulty, *dtype = fault
    cell = cell_of(name, check, faulty, *dtype, api_version="2025.12")
    assert cell.checks[check] == "wrong"
    script = script_for(cell, cell.findings[0])
    assert [run(script, library, monkeypatch) for library in (faulty, namespace())] == [1, 0]


@pytest.mark.parametrize("rule", sorted({(*f[:2], *f[3:]) for f in FAULTS}), ids="-".join)
def test_numpy_keeps_the_rule(rule):
    name, check, *dtype = rule
    cell = cell_of(name, check, np, *dtype, api_version="2025.12")
    assert (cell.verdict, cell.advisories) == ("pass", [])


@pytest.mark.parametrize(("version", "verdict"), [("2022.12", "pass"), ("2023.12", "wrong")])
def test_astype_keeps_the_device_since_it_has_that_keyword(version, verdict):
    cell = cell_of("astype", "keeps-device", homing("astype"), api_version=version)
    assert cell.checks["keeps-device"] == verdict or cell.advisories[0].topic == "needs-2023.12"
    assert cell.verdict.red == (verdict == "wrong")


def test_a_list_was_right_before_2025():
    cell = judge("meshgrid", "int8", namespace(meshgrid=lambda *a, **k: [*np.meshgrid(*a, **k)]))
    assert (cell.verdict, [each.topic for each in cell.advisories]) == ("pass", ["needs-2025.12"])


@pytest.mark.parametrize("name", ["reshape", "squeeze", "expand_dims"])
def test_a_named_error_was_required_until_2022_and_is_advised_since(name):
    faulty = with_error(name, RuntimeError)
    assert cell_of(name, "error-type", faulty, api_version="2022.12").verdict == "wrong"
    cell = cell_of(name, "error-type", faulty, api_version="2023.12")
    assert (cell.verdict, [each.topic for each in cell.advisories]) == ("pass", ["error-type"])


def test_a_subclass_of_the_named_error_is_lawful():
    own = type("Own", (IndexError,), {})
    library = arrays_with(__getitem__=translating(np.ndarray.__getitem__, own))
    assert cell_of("__getitem__", "error-type", library).verdict == "pass"


def test_other_signs_keep_the_diagonal_real():
    assert cell_of("linalg.qr", "real-diagonal", turned_qr(-1), "complex64").verdict == "pass"


class Viewless:
    """An array that never shows a write to another, as if it copied only when written to."""

    def __init__(self, values):
        self.values = np.array(values)

    dtype, shape, ndim = (
        property(operator.attrgetter(f"values.{n}")) for n in ("dtype", "shape", "ndim")
    )

    def __array__(self, dtype=None, copy=None):
        return self.values

    def __getitem__(self, key):
        return type(self)(self.values[key])

    def __setitem__(self, key, value):
        self.values[key] = value

    def __bool__(self):
        return bool(self.values)


class Immutable(Viewless):
    __setitem__ = None


class Lazy(Viewless):
    __bool__ = None


@pytest.mark.parametrize("kind", [Viewless, Immutable, Lazy])
@pytest.mark.parametrize("check", ["copy-false", "copy-none"])
def test_sharing_that_cannot_be_seen_is_no_fault(kind, check):
    library = namespace(
        asarray=lambda x, dtype=None: kind(x),
        reshape=lambda x, shape, copy=None: kind(x.values.reshape(shape)),
        permute_dims=lambda x, axes: kind(x.values.T),
    )
    cell = cell_of("reshape", check, library)
    assert cell.verdict == "pass"
    assert "could not be seen" in cell.notes[0]


def test_a_library_that_needs_a_copy_may_say_so():
    def reshape(x, shape, copy=None):
        if copy is False:
            raise ValueError("a copy is needed")
        return np.reshape(x, shape, copy=True)

    assert judge("reshape", "int8", namespace(reshape=reshape)).verdict == "pass"


@pytest.mark.parametrize("name", ["__dlpack__", "from_dlpack"])
def test_bfloat16_is_exchanged_without_numpys_help(name):
    """A library that exports its bfloat16, which NumPy cannot read."""

    def export(self, **asked):
        capsule = np.asarray(self).view("uint16").__dlpack__(**asked)
        label = repr(capsule).split('"')[1]
        signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        start = signature(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, label.encode())
        ctypes.c_uint8.from_address(start + (20 if label == "dltensor" else 52)).value = 4
        return capsule

    def take(x, **keywords):
        return np.from_dlpack(x.view(np.ndarray).view("uint16"), **keywords).view(x.dtype)

    library = arrays_with(__dlpack__=export)
    library.bfloat16 = np.dtype(ml_dtypes.bfloat16)
    library.from_dlpack = lambda x, **k: (take if hasattr(x, "view") else np.from_dlpack)(x, **k)
    cell = judge(name, "bfloat16", library)
    assert cell.verdict == "pass", cell.findings
