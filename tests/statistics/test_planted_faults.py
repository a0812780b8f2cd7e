"""Each planted fault is caught by the fixed cases of the quick profile, under the right check."""

import numpy as np
import pytest

from support import computed_in, ignoring, judge, namespace


def mirrored_axis(name):
    def call(x, **keywords):
        if isinstance(axis := keywords.get("axis"), int) and axis < 0:
            keywords["axis"] = -1
        return getattr(np, name)(x, **keywords)

    return call


def losing_the_tail(name, neutral):
    def call(x, *others, **keywords):
        if x.size > 8000:
            x = x.copy()
            x.flat[-1] = neutral
        return getattr(np, name)(x, *others, **keywords)

    return call


def textbook_var(x, axis=None, correction=0, keepdims=False):
    count = x.size // max(np.sum(x, axis).size, 1)
    squares = np.sum(x * x, axis, keepdims=keepdims)
    return (squares - np.sum(x, axis, keepdims=keepdims) ** 2 / count) / (count - correction)


def floored_max(x, **keywords):
    return np.max(x, initial=np.finfo(x.dtype).min, **keywords)


def by_signed_halves(name):
    """Compares 64-bit integers half by half, and takes the lower half to be signed too."""
    return lambda x, **keywords: getattr(np, name)(x ^ 2**31, **keywords) ^ 2**31


FLOATING = ["sum", "prod", "mean", "var", "std", "cumulative_sum", "cumulative_prod", "max", "min"]
FLOATING += ["diff", "matmul", "tensordot", "vecdot"]
INTEGER = [name for name in FLOATING if name not in ("mean", "var", "std", "vecdot")]
REDUCTIONS = ["sum", "prod", "mean", "var", "std", "max", "min", "all", "any"]
ALONG_ONE_AXIS = ["cumulative_sum", "cumulative_prod", "diff"]
KEYWORDS = [
    *((name, "keepdims") for name in REDUCTIONS),
    *((name, "dtype") for name in ("sum", "prod", "cumulative_sum", "cumulative_prod")),
    *((name, "include_initial") for name in ("cumulative_sum", "cumulative_prod")),
    *((name, "correction") for name in ("var", "std")),
    *(("diff", keyword) for keyword in ("n", "axis", "prepend", "append")),
    ("vecdot", "axis"),
]
NEUTRAL = {"sum": 0, "mean": 0, "var": 0, "std": 0, "prod": 1, "max": 0, "min": 0, "all": 1}
NEUTRAL |= {"any": 0, "cumulative_sum": 0, "cumulative_prod": 1, "matmul": 0, "vecdot": 0}
SKIPPING_NAN = ("sum", "prod", "max", "min")

FAULTS = [
    *(
        (name, "float64", "ordinary", computed_in("float32", getattr(np, name)))
        for name in FLOATING
    ),
    *(
        (name, "float32", "ordinary", computed_in("float16", getattr(np, name)))
        for name in FLOATING
    ),
    *((name, "int64", "extreme", computed_in("float64", getattr(np, name))) for name in INTEGER),
    *((name, "float32", "keywords", ignoring(getattr(np, name), key)) for name, key in KEYWORDS),
    *((name, "float32", "keywords", mirrored_axis(name)) for name in REDUCTIONS + ALONG_ONE_AXIS),
    *((name, "float32", "ordinary", losing_the_tail(name, n)) for name, n in NEUTRAL.items()),
    *((name, "float64", "special", getattr(np, f"nan{name}")) for name in SKIPPING_NAN),
    *((name, "int64", "extreme", by_signed_halves(name)) for name in ("max", "min")),
    ("var", "float32", "ordinary", textbook_var),
    ("var", "float64", "ordinary", textbook_var),
    ("max", "float32", "special", floored_max),
    ("prod", "float64", "special", lambda x, **k: np.prod(x, **k) + 0.0),
    ("diff", "float64", "special", lambda x, **k: np.diff(x, **k) + 0.0),
    ("sum", "int8", "ordinary", lambda x, **k: np.sum(x, **{"dtype": x.dtype, **k})),
    ("sum", "float32", "ordinary", lambda x, **k: np.sum(x, **{"dtype": np.float64, **k})),
    ("sum", "complex64", "special", lambda x, **k: np.sum(x, **k) * np.complex64(1)),
    ("sum", "float32", "errors", lambda x, axis=None, **k: np.sum(x, _wrapped(x, axis), **k)),
    ("mean", "float32", "empty", lambda x, **k: np.mean(x, **k) if x.size else np.sum(x, **k)),
    ("any", "complex64", "ordinary", lambda x, **k: np.any(x.real, **k)),
    ("any", "int64", "extreme", lambda x, **k: np.any(x.astype(np.int32), **k)),
    ("all", "float64", "extreme", lambda x, **k: np.all(x.astype(np.float32), **k)),
    ("all", "float32", "special", lambda x, **k: np.all(abs(x) > 0, **k)),
    ("vecdot", "complex64", "ordinary", lambda a, b, **k: np.vecdot(a.conj(), b, **k)),
    ("vecdot", "float32", "errors", lambda a, b, **k: np.vecdot(*np.broadcast_arrays(a, b), **k)),
    ("matmul", "complex128", "ordinary", lambda a, b: a.conj() @ b),
    ("matmul", "float32", "special", lambda a, b: np.where(a == a, a, 0) @ b),
    ("matmul", "int8", "promotion", lambda a, b: a @ b.astype(a.dtype)),
]


def _wrapped(x, axis):
    return axis % x.ndim if isinstance(axis, int) else axis


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("name", "dtype", "check", "fault"), FAULTS)
def test_a_planted_fault_is_caught(name, dtype, check, fault):
    cell = judge(name, dtype, namespace(**{name: fault}), cases=0, api_version="2025.12")
    assert cell.checks[check].red, cell.checks
