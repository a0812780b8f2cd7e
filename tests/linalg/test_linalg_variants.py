"""Other signs, bases, orders and stable methods get no red cell."""

import numpy as np
import pytest

from support import judge, namespace

pytestmark = pytest.mark.filterwarnings("ignore")


def phases(count, dtype):
    return np.resize([-1, 1j, 1] if dtype.kind == "c" else [-1, 1], count).astype(dtype)


def svd_with_other_signs(x, full_matrices=True):
    result = u, s, vh = np.linalg.svd(x, full_matrices)
    left, right = phases(u.shape[-1], x.dtype), phases(vh.shape[-2], x.dtype).conj()
    return result._replace(U=u * left, S=s, Vh=right[:, None] * vh)


def qr_with_other_signs(x, mode="reduced"):
    result = q, r = np.linalg.qr(x, mode)
    signs = phases(q.shape[-1], x.real.dtype)
    return result._replace(Q=q * signs, R=signs[:, None] * r)


def eigh_in_another_basis(x):
    """Descending, with each pair of equal eigenvalues' vectors turned by 45 degrees."""
    result = values, vectors = np.linalg.eigh(x)
    near = 4 * np.finfo(x.dtype).eps * abs(values).max(-1, initial=0)
    for i in range(x.shape[-1] - 1):
        pair = vectors[..., i : i + 2]
        equal = (values[..., i + 1] - values[..., i] <= near)[..., None, None]
        pair[...] = np.where(equal, pair @ np.array([[1, 1], [-1, 1]]) / np.sqrt(2), pair)
    return result._replace(eigenvalues=values[..., ::-1], eigenvectors=-vectors[..., ::-1])


def eig_in_another_order(x):
    result = values, vectors = np.linalg.eig(x + np.complex64(0))
    turned = np.roll(vectors, 1, -1) * phases(x.shape[-1], vectors.dtype)
    return result._replace(eigenvalues=np.roll(values, 1, -1), eigenvectors=turned)


def solve_by_qr(a, b):
    dtype = np.result_type(a, b)
    q, r = np.linalg.qr(a.astype(dtype))
    x = q.mT.conj() @ (b[:, None] if b.ndim == 1 else b)
    for row in reversed(range(a.shape[-1])):
        x[..., row, :] /= r[..., row, row, None]
        x[..., :row, :] -= r[..., :row, row, None] * x[..., row, None, :]
    return x[..., 0] if b.ndim == 1 else x


def power_one_factor_at_a_time(x, n):
    base, power = x if n >= 0 else np.linalg.inv(x), np.linalg.matrix_power(x, 0)
    for _ in range(abs(n)):
        power = power @ base
    return power


VARIANTS = {
    "svd": svd_with_other_signs,
    "qr": qr_with_other_signs,
    "eigh": eigh_in_another_basis,
    "eigvalsh": lambda x: np.linalg.eigh(x, "U").eigenvalues[..., ::-1],
    "eig": eig_in_another_order,
    "eigvals": lambda x: np.linalg.eigvals(x.mT + np.complex64(0))[..., ::-1],
    "solve": solve_by_qr,
    "inv": lambda x: np.linalg.inv(x.mT).mT,
    "det": lambda x: np.linalg.det(x.mT[..., ::-1, ::-1]),
    "slogdet": lambda x: np.linalg.slogdet(x.mT),
    "matrix_power": power_one_factor_at_a_time,
    "pinv": lambda x, rtol=None: np.linalg.pinv(x.mT, rtol=rtol).mT,
    "matmul": lambda a, b: np.flip(a, -1) @ np.flip(b, -min(b.ndim, 2)),
}


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize("name", VARIANTS)
def test_a_lawful_variant_passes(name, dtype):
    backend = namespace(**{f"linalg__{name}": VARIANTS[name]})
    plan = {"profile": "default", "cases": 4, "api_version": "2025.12"}
    cell = judge(f"linalg.{name}", dtype, backend, "linalg", **plan)
    assert cell.verdict == "pass", cell.findings
