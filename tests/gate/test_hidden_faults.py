"""A known fault hides no second one from the gate, though the findings stay the same."""

from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.mutants.unit_rules import planted
from benchmarks.second_mutants import Accepted
from support import judge, namespace
from xpmatrix.dialects.surface.inspection import listed_dtypes
from xpmatrix.dialects.surface.members import signature
from xpmatrix.engine.plan import Plan
from xpmatrix.model import Kind, Named, Traits
from xpmatrix.oracle import Equals, Fault
from xpmatrix.oracle.expectation import hidden_by
from xpmatrix_suites.linalg import eigen, factors
from xpmatrix_suites.math.surface.record import NoProblems


def stops(known, cell):
    assert known.verdict.red
    return Accepted(known, Plan(profile="quick", cases=0)).gate(cell).stopped


def changing(**changes):
    return lambda result: result._replace(
        **{name: change(getattr(result, name)) for name, change in changes.items()}
    )


def cell(op, *changes):
    suite, dtype = ("linalg", "float64") if "." in op else ("math", "int32")
    original = getattr(np.linalg if "." in op else np, op.rpartition(".")[2])

    def function(*args, **keywords):
        result = original(*args, **keywords)
        for change in changes:
            result = change(result)
        return result

    return judge(op, dtype, namespace(**{op.replace(".", "__"): function}), suite, cases=0)


def doubled(x):
    return x * 2


def raised(x):
    return x + 1


def flipped(x):
    return x[..., ::-1]


def first_of_a_stack(x):
    return np.concatenate([x[:1] * 2, x[1:]]) if x.ndim > 2 else x


def failures(expectation, value):
    faults = [each for each in expectation.judge(value, Traits()) if isinstance(each, Fault)]
    assert len(faults) == 1
    return {fault.part for fault in (*faults, *hidden_by(faults))}


@pytest.mark.parametrize(
    ("op", "first", "second"),
    [
        ("linalg.eigh", changing(eigenvectors=doubled), changing(eigenvalues=raised)),
        ("linalg.cholesky", first_of_a_stack, lambda x: x * 3 if x.ndim > 2 else x),
        ("unique_counts", changing(counts=raised), changing(values=raised)),
        ("unique_counts", changing(values=raised), changing(counts=raised)),
        ("unique_counts", tuple, lambda result: (result[0], result[1] + 1)),
        ("unique_all", changing(values=raised), changing(indices=raised)),
        ("unique_inverse", changing(values=raised), changing(inverse_indices=np.zeros_like)),
    ],
)
def test_a_second_fault_fails_the_gate(op, first, second):
    known = cell(op, first)
    assert not stops(known, known)
    assert stops(known, cell(op, first, second))


@pytest.mark.parametrize(
    ("reference", "first", "second", "part"),
    [
        (factors.svd, changing(U=doubled), changing(S=doubled), "values"),
        (factors.svd, changing(U=doubled), changing(Vh=np.zeros_like), "orthonormal V"),
        (factors.svd, changing(U=doubled), changing(Vh=np.negative), "rescaled product"),
        (factors.svd, changing(S=doubled), changing(Vh=np.transpose), "vectors"),
        (factors.qr, changing(Q=doubled), changing(R=doubled), "rescaled product"),
        (factors.qr, changing(R=doubled), changing(Q=np.transpose), "vectors"),
        (
            eigen.eigh,
            changing(eigenvectors=doubled),
            changing(eigenvectors=np.transpose),
            "vectors",
        ),
        (
            eigen.eigh,
            changing(eigenvectors=doubled),
            changing(eigenvalues=flipped),
            "rescaled product",
        ),
        (eigen.eig, changing(eigenvalues=raised), changing(eigenvectors=np.transpose), "vectors"),
    ],
)
def test_each_factor_is_judged_apart(reference, first, second, part):
    x = np.random.default_rng(0).normal(size=(4, 4, 2)) @ [1, 1j]
    x = x + x.conj().T

    def parts(result):
        return failures(reference(x), Named(result._fields, tuple(result)))

    known = first(getattr(np.linalg, reference.__name__)(x))
    assert part in parts(second(known)) - parts(known)


def test_a_wrong_unit_hides_neither_a_magnitude_nor_another_unit():
    def times(factor):
        with planted("sum", lambda u, f: lambda *args, **k: f(*args, **k) * factor(u)):
            return judge("sum", "float32", "numpy", "units", cases=0)

    known, tripled = times(lambda u: u.second), times(lambda u: 3 * u.second)
    assert not stops(known, known)
    assert stops(known, tripled)
    assert stops(known, times(lambda u: u.kelvin))
    assert [each.key for each in tripled.findings] == [each.key for each in known.findings]


def test_each_problem_of_a_probe_is_told_without_its_repr():
    library = SimpleNamespace(f=lambda x, k=1: None)
    problems = signature(library, None, "f", [(("x",), ("axis",))], {"k": 0})
    problems += [("'int8'", "'int8' is <object at 0x7f>"), "the shape is a list"]
    assert failures(NoProblems(), problems) == {"", "'int8'", "f(x, axis=...)", "f: k"}


def test_the_items_of_a_tuple_are_its_elements():
    (fault,) = Equals((2, 3), Kind.SHAPE).judge((2, 4), Traits())
    assert fault.elements.tolist() == [False, True]


def test_each_dtype_that_is_listed_under_another_kind_is_a_fault_of_its_own():
    problems = listed_dtypes(np, ("int8", "int16"), kind="signed integer")
    assert failures(NoProblems(), problems) == {"", "'int32'", "'int64'"}
