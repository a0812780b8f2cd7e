from dataclasses import replace

import array_api_strict
import mpmath
import numpy as np
import pytest

from support import ignoring, judge, namespace, record
from xpmatrix.model.calls import call
from xpmatrix.oracle.expectation import Unspecified
from xpmatrix.oracle.fourier import dft
from xpmatrix_suites.fft import OPS
from xpmatrix_suites.fft.references import TRANSFORMS

NAMES = [op.name.removeprefix("fft.") for op in OPS]
TRANSFORM_NAMES = [name.removeprefix("fft.") for name in TRANSFORMS]


def planted(name, function, dtype=None, **plan):
    op = replace(record("fft", f"fft.{name}"), shrinks=False)
    backend = namespace(**{f"fft__{name}": function})
    widest = "complex128" if "complex128" in op.dtypes else "float64"
    return judge(op, dtype or widest, backend, suite="fft", **plan)


def test_every_function_has_a_record():
    assert sorted(NAMES) == sorted(array_api_strict.fft.__all__)


@pytest.mark.parametrize("n", [1, 7, 36, 67, 210, 263])
def test_the_wide_transform_agrees_with_mpmath(n):
    x = np.random.default_rng(n).normal(size=(n, 2)) @ [1, 1j]
    with mpmath.workdps(30):
        for k in {0, n // 3, n - 1}:
            right = sum(v * mpmath.expjpi(mpmath.mpf(-2 * j * k) / n) for j, v in enumerate(x))
            right = np.longdouble(str(right.real)) + 1j * np.longdouble(str(right.imag))
            assert abs(dft(x, 0, -1)[k] - right) < 8 * n * np.finfo(np.longdouble).eps


@pytest.mark.parametrize("op", OPS, ids=NAMES)
def test_the_strict_library_passes(op):
    cell = judge(op, op.dtypes[0], "array_api_strict", suite="fft", profile="default", cases=6)
    # NumPy returns unwritten memory where it should pad an empty half spectrum with zeros.
    known = {"empty"} if op.name in ("fft.irfft", "fft.irfftn", "fft.hfft") else set()
    assert {finding.check for finding in cell.findings} <= known


@pytest.mark.parametrize("name", NAMES)
def test_a_step_through_single_precision_is_caught(name):
    def narrow(*args, **kwargs):
        result = getattr(np.fft, name)(*args, **kwargs)
        with np.errstate(all="ignore"):
            return result.astype("F" if result.dtype.kind == "c" else "f").astype(result.dtype)

    assert planted(name, narrow).checks["ordinary"].red


FAULTS = {
    "norm ignored": lambda f, x, kw: ignoring(f, "norm")(x, **kw),
    "length ignored": lambda f, x, kw: ignoring(f, "n", "s")(x, **kw),
    "axis ignored": lambda f, x, kw: ignoring(f, "axis", "axes", "s")(x, **kw),
    "conjugated": lambda f, x, kw: f(x.conj(), **kw) if x.dtype.kind == "c" else f(x, **kw).conj(),
    "nan swallowed": lambda f, x, kw: f(np.nan_to_num(x), **kw),
    "widened": lambda f, x, kw: f(x.astype(np.result_type(x, np.float64)), **kw),
    "long input": lambda f, x, kw: f(x, **kw) * (1.05 if x.size > 8000 else 1),
    "high rank": lambda f, x, kw: f(x, **kw) * (1.001 if x.ndim > 4 else 1),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("name", TRANSFORM_NAMES)
def test_a_fault_in_a_transform_is_caught_by_the_fixed_cases(name, fault):
    def faulty(x, **kwargs):
        return FAULTS[fault](getattr(np.fft, name), x, kwargs)

    assert planted(name, faulty, TRANSFORMS[f"fft.{name}"].dtypes[0], cases=0).verdict.red


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("fftshift", np.fft.ifftshift),
        ("ifftshift", np.fft.fftshift),
        ("fftshift", lambda x, axes=None: np.fft.fftshift(x)),
        ("fftfreq", lambda n, **_: np.fft.fftfreq(n)),
        ("rfftfreq", lambda n, d=1.0, **_: np.fft.fftfreq(n, d)[: n // 2 + 1]),
    ],
)
def test_a_fault_in_a_helper_is_caught(name, function):
    assert planted(name, function).verdict == "wrong"


def _by_definition(x):
    n = x.shape[-1]
    roots = np.exp(-2j * np.pi * np.arange(n) / n).astype(x.dtype)
    total = np.zeros_like(x)
    for j in range(n):
        total += x[..., j, None] * roots[j * np.arange(n) % n]
    return total


def _bluestein(x):
    n = x.shape[-1]
    size = 1 << (2 * n - 1).bit_length()
    chirp = np.exp(-1j * np.pi * (np.arange(n) ** 2 % (2 * n)) / n).astype(x.dtype)
    kernel = np.zeros(size, x.dtype)
    kernel[np.arange(n)] = kernel[-np.arange(n)] = chirp.conj()
    return np.fft.ifft(np.fft.fft(x * chirp, size) * np.fft.fft(kernel))[..., :n] * chirp


@pytest.mark.parametrize(
    ("algorithm", "dtype"),
    [(_by_definition, "complex64"), (_bluestein, "complex64"), (_bluestein, "complex128")],
)
def test_other_algorithms_pass(algorithm, dtype):
    def lawful(x, **kwargs):
        plain = not kwargs and x.flags.c_contiguous
        return algorithm(x) if plain else np.fft.fft(x, **kwargs)

    assert planted("fft", lawful, dtype, profile="default", cases=0).verdict == "pass"


def test_a_round_trip_names_the_step_at_fault():
    backend = namespace(fft__rfft=lambda x, **kw: np.fft.rfft(x, **kw).conj())
    findings = judge("fft.irfft", "complex128", backend, suite="fft").findings
    (finding,) = (each for each in findings if each.check == "round-trip")
    assert (finding.blame.step, finding.bug) == ("fft.rfft", "planted-fft-rfft-value")


def test_a_spectrum_that_no_real_signal_has_is_left_open():
    reference = record("fft", "fft.irfft").reference
    assert isinstance(reference(call("fft.irfft", np.array([1j, 2, 3]))), Unspecified)
    assert not isinstance(reference(call("fft.irfft", np.array([1, 2j, 3]))), Unspecified)
    with pytest.raises(ValueError, match="axis"):
        reference(call("fft.irfft", np.array([1, 2j, 3]), axis=1))
