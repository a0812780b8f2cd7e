"""A fault planted in any function of the extension is caught, and can be checked by a script."""

import array_api_strict
import numpy as np
import pytest

from support import ignoring, judge, namespace
from xpmatrix.model import codec
from xpmatrix.model.calls import Call
from xpmatrix.model.wanted import Output
from xpmatrix_suites.linalg import OPS

pytestmark = pytest.mark.filterwarnings("ignore")
NAMES = [op.name.removeprefix("linalg.") for op in OPS]


def each_part(change, result):
    return type(result)(*map(change, result)) if isinstance(result, tuple) else change(result)


def lawful(name):
    """NumPy's function, mended where it departs from the standard."""
    function = getattr(np.linalg, name)
    if name in ("eig", "eigvals"):
        return lambda x: each_part(lambda part: part + np.complex64(0), function(x))
    if name == "pinv":
        return lambda x, rtol=None: function(x, rtol=rtol)
    return function


def planted(name, function, dtype="float64"):
    backend = namespace(**{f"linalg__{name}": function})
    return judge(f"linalg.{name}", dtype, backend, "linalg", cases=0, api_version="2025.12")


def after(name, change):
    return lambda *args, **keywords: change(lawful(name)(*args, **keywords))


def before(name, change):
    return lambda x, *args, **keywords: lawful(name)(change(x), *args, **keywords)


def field(name, key, change):
    return after(name, lambda result: result._replace(**{key: change(getattr(result, key))}))


def misreading(name, order, other):
    return lambda x, **k: lawful(name)(x, **({**k, "ord": other} if k.get("ord") == order else k))


def solve_without_pivoting(a, b):
    right = np.linalg.solve(a, b)
    if b.ndim == 1 or a.shape[:-2] != b.shape[:-2] or not a.size:
        return right
    work = np.concatenate([a, b], -1)
    for step in range(a.shape[-1]):
        row = work[..., step, None, :] / work[..., step, step, None, None]
        work = work - work[..., step, None] * row
        work[..., step, None, :] = row
    return work[..., a.shape[-1] :]


def qr_by_cholesky(x, mode="reduced"):
    right = np.linalg.qr(x, mode)
    if mode != "reduced" or x.shape[-2] < x.shape[-1]:
        return right
    r = np.linalg.cholesky(x.mT @ x, upper=True)
    return right._replace(Q=x @ np.linalg.inv(r), R=r)


def svdvals_by_squaring(x):
    values = np.linalg.eigvalsh(x.mT @ x)[..., ::-1][..., : min(x.shape[-2:])]
    return np.sqrt(abs(values))


def repeated_first(x):
    return np.concatenate([x[..., :1], x[..., :-1]], -1)


def test_every_function_of_the_extension_has_a_record():
    assert set(NAMES) == {*array_api_strict.linalg.__all__, "eig", "eigvals"}


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize("name", NAMES)
def test_the_mended_function_passes(name, dtype):
    cell = planted(name, lawful(name), dtype)
    assert cell.verdict == "pass", cell.findings


@pytest.mark.parametrize(("dtype", "inner"), [("float64", "float32"), ("float32", "float16")])
@pytest.mark.parametrize("name", [name for name in NAMES if name != "matrix_rank"])
def test_a_lower_precision_is_caught(name, dtype, inner):
    def rounded(part):
        back = part.real.astype(inner).astype(part.real.dtype)
        return np.where(abs(part) < 1e4, back + (part - part.real), part)

    cell = planted(name, after(name, lambda result: each_part(rounded, result)), dtype)
    assert cell.checks["ordinary"].red


CONJUGATED = set(NAMES) - {"eigvalsh", "matrix_norm", "matrix_rank", "svdvals", "vector_norm"}
KEYWORDS = {
    "cholesky": ["upper"],
    "cross": ["axis"],
    "diagonal": ["offset"],
    "matrix_norm": ["keepdims", "ord"],
    "matrix_rank": ["rtol"],
    "pinv": ["rtol"],
    "qr": ["mode"],
    "svd": ["full_matrices"],
    "trace": ["offset", "dtype"],
    "vecdot": ["axis"],
    "vector_norm": ["axis", "keepdims", "ord"],
}
FAULTS = [
    *((name, "complex64", before(name, np.conj)) for name in sorted(CONJUGATED)),
    *(
        (name, "float32", ignoring(lawful(name), key))
        for name, keys in KEYWORDS.items()
        for key in keys
    ),
    *(
        ("matrix_norm", "float32", misreading("matrix_norm", order, other))
        for order, other in [(1, np.inf), (2, "fro"), (-1, 1), (-2, 2), (-np.inf, -1), ("nuc", 2)]
    ),
    *(
        ("vector_norm", "float32", misreading("vector_norm", order, other))
        for order, other in [(0, 1), (-1, 1), (3, 2), (0.5, 1), (-np.inf, np.inf)]
    ),
    ("cholesky", "float64", lambda x, upper=False: np.linalg.eigh(x)[1]),
    ("det", "float32", after("det", abs)),
    ("eig", "float64", field("eig", "eigenvectors", np.zeros_like)),
    ("eig", "float64", after("eig", lambda result: each_part(repeated_first, result))),
    ("eigh", "float64", field("eigh", "eigenvalues", lambda w: w[..., ::-1])),
    ("eigh", "float64", after("eigh", tuple)),
    ("eigvals", "float64", after("eigvals", lambda w: w.real + 0j)),
    ("eigvals", "float64", np.linalg.eigvals),
    ("eigvalsh", "float32", after("eigvalsh", abs)),
    ("eigvalsh", "complex64", before("eigvalsh", lambda x: x.real)),
    ("inv", "float32", before("inv", np.matrix_transpose)),
    ("matrix_power", "float64", lambda x, n: np.linalg.matrix_power(x, abs(n))),
    ("matrix_rank", "float32", lambda x, rtol=None: np.linalg.matrix_rank(x, tol=rtol)),
    ("matrix_rank", "float64", lambda x, rtol=None: np.linalg.matrix_rank(x, rtol=rtol or 1e-7)),
    ("pinv", "float32", lambda x, rtol=None: np.linalg.pinv(x, rtol=rtol or 1e-15)),
    ("qr", "float64", qr_by_cholesky),
    ("slogdet", "float64", field("slogdet", "sign", abs)),
    ("solve", "float64", solve_without_pivoting),
    ("svd", "float64", field("svd", "Vh", np.negative)),
    ("svd", "float64", after("svd", lambda r: r._replace(U=-r.U, S=-r.S))),
    ("svdvals", "float32", after("svdvals", np.sort)),
    ("svdvals", "float64", svdvals_by_squaring),
]


@pytest.mark.parametrize(("name", "dtype", "fault"), FAULTS)
def test_a_planted_fault_is_caught(name, dtype, fault):
    assert planted(name, fault, dtype).verdict.red


def evaluate(node, result):
    if isinstance(node, Output):
        return result[node.path[0]] if node.path else result
    if isinstance(node, Call):
        return getattr(np, node.op)(*(evaluate(arg, result) for arg in node.args), **node.kwargs)
    return node


@pytest.mark.parametrize(
    "name", ["cholesky", "eig", "eigh", "eigvals", "eigvalsh", "inv", "qr", "solve", "svd"]
)
def test_a_stored_residual_tells_the_fault_from_a_right_answer(name):
    fault = after(name, lambda result: each_part(lambda part: part * 1.001, result))
    example = planted(name, fault, "complex128").findings[0].example
    case, wanted = codec.decode(example.call), codec.decode(example.wanted)

    def holds(function):
        residual = evaluate(wanted.of, function(*case.args, **case.kwargs))
        return (abs(residual - wanted.value) <= wanted.tolerance).all()

    assert holds(lawful(name))
    assert not holds(fault)
