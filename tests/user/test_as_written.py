"""Where a function and its trace may part: views, other ways to a backend, another process."""

import functools
import os

import numpy as np
import pytest
from array_api_compat import array_namespace

import xpmatrix
from .checking import check, line_of, numbers

# Differs in every process, as an unseeded draw does.
DRAWN = 1 + np.float32([*os.getpid().to_bytes(3)])
IN_PLACE = """
    class Array(np.ndarray):
        def __iadd__(self, other):
            return super().__iadd__(np.where(np.asarray(other) > 5, 0, other).astype(self.dtype))

    def asarray(*args, **keywords):
        return np.asarray(*args, **keywords).view(Array)
"""
OWN_METHOD = """
    class Array(np.ndarray):
        def max(self):
            return np.asarray(self).max() * (1 if (np.asarray(self) < 10).any() else 2)

    def asarray(*args, **keywords):
        return np.asarray(*args, **keywords).view(Array)

    def max(x):
        return np.asarray(x).max()
"""


def cell_of(function, *specs, backend="numpy"):
    return check(function, *specs, backend=backend).cells[backend]


def through_a_view(x):
    y = x * 1
    head = y[:2, ...]
    head += 1  # here
    return y


def beneath_a_view(x):
    y = x * 2
    row = y[0, ...]
    y[0, ...] = 0  # here
    return row + 1


@pytest.mark.parametrize("function", [through_a_view, beneath_a_view])
def test_a_write_that_reaches_another_array_is_refused_with_its_line(function):
    with pytest.raises(ValueError, match=r"write to a view\n.*# here"):
        check(function, "x:float32[3,2]")


def stencil(u):
    u = u * 1
    first, *_ = u
    unused = u[1:]  # noqa: F841
    for _ in range(2):
        u[1:-1] += 0.25 * (u[2:] - 2 * u[1:-1] + u[:-2])
        u[0] = 0.0
    return u + first


def test_writes_that_no_other_array_shows_pass():
    assert cell_of(stencil, "u:float32[5]").checks == {"as-written": "pass", "ordinary": "pass"}


def test_a_faulty_in_place_operator_has_its_line_and_party(project):
    def accumulate(x, y):
        total = x * 1
        total += y
        return total

    project.library(IN_PLACE)
    (finding,) = cell_of(accumulate, "x:float32[N]", "y:float32[N]", backend="mylib").findings
    assert (finding.check, finding.blame.party) == ("__iadd__", "mylib")
    assert numbers(finding) == [line_of(accumulate, "+=")]


def peak(x):
    return x.max()


def test_the_function_itself_gets_every_input(project):
    project.library(OWN_METHOD)
    (finding,) = cell_of(peak, "x:float32[N]", backend="mylib").findings
    assert (finding.check, finding.verdict) == ("as-written", "wrong")
    assert numbers(finding) == [line_of(peak, "max")]


def guarded(x):
    xp = x.__array_namespace__()
    return xp.tanh(x) if hasattr(xp, "tanh") else np.tanh(x)


def badly_guarded(x):
    xp = x.__array_namespace__()
    return xp.tanh(x) if hasattr(xp, "tanh") else x


def test_a_function_that_does_without_a_refused_op_is_judged_by_its_own_answer(project):
    project.library(
        """
        class Array(np.ndarray):
            def __array_namespace__(self, api_version=None):
                import mylib
                return mylib

        def asarray(*args, **keywords):
            return np.asarray(*args, **keywords).view(Array)

        def __getattr__(name):
            return getattr(np, name.replace("tanh", "absent"))
        """
    )
    cell = cell_of(guarded, "x:float32[N]", backend="mylib")
    assert (cell.verdict, cell.values > 0) == ("pass", True)
    assert any("refuses tanh" in note for note in cell.notes)
    assert cell_of(badly_guarded, "x:float32[N]", backend="mylib").verdict == "wrong"


def descending(x):
    return array_namespace(x).sort(x, descending=True)


def test_what_array_api_compat_adds_to_numpy_passes():
    assert cell_of(descending, "x:float32[4]:1..2").verdict == "pass"


class Model:
    def forward(self, x):
        return x.sum(0)


MODEL = Model()
BOUND = functools.partial(Model.forward, MODEL)


@pytest.mark.parametrize("function", [MODEL.forward, BOUND])
def test_a_method_of_numpy_s_is_no_fault_of_a_backend_that_lacks_it(function):
    (finding,) = cell_of(function, "x:float32[3]", backend="array_api_strict").findings
    assert (finding.check, finding.blame.party) == ("as-written", "unknown")
    assert numbers(finding) == [line_of(Model.forward, "sum")]


def test_a_call_that_the_standard_lacks_is_no_fault_of_a_backend():
    cell = cell_of(lambda x: array_namespace(x).sum(x, 0), "x:int8[3]", backend="array_api_strict")
    assert [(f.verdict, f.blame.party) for f in cell.findings] == [("unsupported", "unknown")]


def weighted(x):
    return x * DRAWN


def test_constants_that_another_process_draws_anew_are_no_fault():
    cell = cell_of(weighted, "x:float32[3]")
    assert cell.verdict == "pass"
    assert any("draws random numbers" in note for note in cell.notes)


def summary(x):
    return {"step": np.float64(0.1), "exact": x * 2, "count": 3, "rounded": x + 1}


def test_results_keep_their_names_beside_what_is_no_array():
    cell = cell_of(summary, "x:float32[N]")
    assert cell.checks["as-written"] == "pass"
    assert cell.accuracy.at.endswith("in result rounded")


def test_an_input_at_which_the_function_raises_is_told_before_any_run():
    def look_up(x):
        xp = array_namespace(x)
        return xp.take(xp.arange(10.0), xp.astype(x * 10, xp.int64))

    with pytest.raises(ValueError, match=r"(?s)IndexError.*xp\.take.*at x = 1\.0"):
        xpmatrix.check(look_up, "x:float32[1]:0..1", backend="numpy")


def test_a_singular_matrix_is_an_advisory():
    cell = cell_of(lambda a: array_namespace(a).linalg.inv(a), "a:float32[2,2]")
    assert cell.verdict == "pass"
    assert any(each.topic == "raises" and each.source for each in cell.advisories)


def test_the_worst_input_of_a_mixing_op_is_its_whole_row():
    cell = cell_of(lambda x: array_namespace(x).cumulative_sum(x, axis=1), "x:float32[N,16]")
    assert cell.accuracy.at.count(",") == 15


def test_inputs_in_another_order_than_the_parameters_get_a_note():
    cell = cell_of(lambda a, b: a - b, "b:int8[]", "a:int8[]")
    assert "the input b goes to the parameter a: inputs go by position" in cell.notes


def test_an_input_that_goes_to_numpy_says_so():
    with pytest.raises(ValueError, match="passes an input to NumPy"):
        check(lambda x: np.exp(x), "x:float32[3]")
