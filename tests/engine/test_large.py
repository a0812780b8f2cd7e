"""The check `large`: planted faults that show only past some size."""

import dataclasses

import numpy as np
import pytest
import threadpoolctl

from benchmarks.endings import ending_of
from benchmarks.planted.effects import WrongKernel, gross, when
from benchmarks.planted.runtimes import WrongCircleKernel, WrongOnnxKernel
from made_results import results
from support import judge, namespace, record
from xpmatrix.backends.ndonnx import GraphBackend
from xpmatrix.backends.onert import OnertBackend
from xpmatrix.engine.suites import load_suite
from xpmatrix.inputs import Fill, large
from xpmatrix.inputs.fill import DEFAULT
from xpmatrix.model import codec
from xpmatrix.model.cyclic import THREADS, recipe_of
from xpmatrix.model.results import RuntimeInfo
from xpmatrix.ops import Cost
from xpmatrix.repro import script_for
from xpmatrix.repro.bare import bare_script, libraries_of

PAST = 2**20


def at_default(op, dtype, xp, suite="math"):
    """With the op's plain case alone beside its large ones."""
    whole = record(suite, op)
    plain = next(iter(whole.fixed_cases(Fill(dtype, 0, 0)))).call
    short = dataclasses.replace(whole, sweep=lambda fill: [plain], checks_memory=False)
    short = dataclasses.replace(short, arguments=())
    return judge(
        short, dtype, xp, suite, large=True, profile="default", cases=0, api_version="2025.12"
    )


def without_tail(right):
    return lambda x, **k: right(x[:PAST] if x.shape[0] > PAST else x, **k)


def last_block_repeats(right):
    def changed(*args, **keywords):
        result = np.array(right(*args, **keywords), order="C")
        if result.size > PAST:
            result.reshape(-1)[-64:] = result.reshape(-1)[-128:-64]
        return result

    return changed


def past(right, other):
    return lambda x, **keywords: (other if x.size > PAST else right)(x, **keywords)


def narrow_index(x, **keywords):
    return np.argmax(x, **keywords) % 2**16


def without_last_row(a, b, axis=-1):
    rows = -1 if axis == -2 and a.size > PAST else None
    return np.vecdot(a[:rows], b[:rows], axis=axis)


def blocked_product(a, b):
    terms = 512 if min(a.shape + b.shape) > 512 and a.ndim == 2 else a.shape[-1]
    return a[..., :terms] @ b[:terms] if terms < a.shape[-1] else a @ b


@pytest.mark.parametrize(
    ("op", "dtype", "faulty"),
    [
        ("sum", "float32", without_tail(np.sum)),
        ("sum", "float16", without_tail(np.sum)),
        ("sum", "float64", past(np.sum, lambda x, **k: np.sum(x, dtype="f4", **k).astype("f8"))),
        ("max", "float32", past(np.max, np.nanmax)),
        ("isnan", "float32", past(np.isnan, lambda x: np.zeros(x.shape, bool))),
        ("mean", "float32", without_tail(np.mean)),
        ("max", "int8", without_tail(np.max)),
        ("any", "bool", without_tail(np.any)),
        ("prod", "int32", without_tail(np.prod)),
        ("exp", "float64", last_block_repeats(np.exp)),
        ("less", "uint16", last_block_repeats(np.less)),
        ("flip", "complex64", last_block_repeats(np.flip)),
        ("argmax", "int16", narrow_index),
        ("matmul", "int8", blocked_product),
        ("vecdot", "float32", without_last_row),
    ],
)
def test_a_fault_past_a_size_is_filed_under_large_alone(op, dtype, faulty):
    cell = at_default(op, dtype, namespace(**{op: faulty}))
    assert {(f.check, f.verdict.red) for f in cell.findings} == {("large", True)}
    assert len(str(cell.findings[0].example)) < 40_000


def test_one_matrix_of_a_large_stack_shows():
    def inv(x):
        result = np.linalg.inv(x)
        result[40_000:40_001] *= 2
        return result

    cell = at_default("linalg.inv", "float32", namespace(linalg__inv=inv), "linalg")
    assert [finding.check for finding in cell.findings] == ["large"]


def test_a_rank_in_the_wrong_place_shows():
    def matrix_rank(x, **keywords):
        ranks = np.linalg.matrix_rank(x, **keywords)
        return np.roll(ranks, 1) if x.size > PAST else ranks

    cell = at_default(
        "linalg.matrix_rank", "float32", namespace(linalg__matrix_rank=matrix_rank), "linalg"
    )
    assert [finding.check for finding in cell.findings] == ["large"]


def test_a_fault_that_small_arrays_have_too_is_not_of_large_ones():
    cell = at_default("exp", "float32", namespace(exp=lambda x: np.exp(x) + 1))
    assert {finding.check for finding in cell.findings} == {"ordinary"}


def test_an_example_shrinks_to_the_least_size_tried():
    faulty = namespace(negative=lambda x: x if x.size > 50_000 else -x)
    (finding,) = at_default("negative", "int32", faulty).findings
    assert 50_000 < codec.decode(finding.example.call).args[0].size < 100_000


def test_a_fault_of_values_that_only_a_large_call_holds_is_not_of_large_arrays():
    cases = record("math", "add").large_cases(Fill("int32", 0, DEFAULT))
    x, column = next(case.arrays for case in cases if case.arrays[-1].shape[1:] == (1,))
    pair = x[7, -1], column[7, 0]

    def add(a, b):
        return np.add(a, b) + ((a == pair[0]) & (b == pair[1]))

    (finding,) = at_default("add", "int32", namespace(add=add)).findings
    assert finding.check == "ordinary"
    assert [array.item() for array in codec.decode(finding.example.call).args] == [*pair]


@pytest.mark.parametrize(
    ("backend", "spoilt", "op", "kernel", "libraries"),
    [
        (GraphBackend, WrongOnnxKernel, "negative", "Neg", {"numpy", "onnx", "onnxruntime"}),
        (GraphBackend, WrongOnnxKernel, "sum", "ReduceSum", {"numpy", "onnx", "onnxruntime"}),
        (OnertBackend, WrongCircleKernel, "negative", "NEG", {"numpy"}),
    ],
)
def test_a_kernel_s_large_fault_has_a_script_for_its_runtime_alone(
    backend, spoilt, op, kernel, libraries
):
    runtime = spoilt(kernel=WrongKernel(kernel, when(lambda x: x.size > PAST, gross)))
    cell = at_default(op, "float32", backend().on(runtime))
    (finding,) = [each for each in cell.findings if each.check == "large"]
    assert (finding.blame.party, finding.blame.kernel) == (runtime.name, kernel)
    cell.backend = "onert" if runtime.name == "onert" else "ndonnx"
    run = results(cell, runtimes={cell.backend: RuntimeInfo(runtime.name, [])})
    script = bare_script(run, cell, finding)
    assert (set(libraries_of(script)), len(script) < 40_000) == (libraries, True)
    # The real runtime has no such fault.
    assert str(ending_of(script)) == "exits 0"
    spoilt_script = script.replace("\nright = ", "\ngot = got + 1\nright = ")
    assert ending_of(spoilt_script).exception == "AssertionError"


def test_a_running_sum_passes_with_advice():
    def running(x, axis=None):
        lanes = x.ravel() if axis is None else x
        return np.cumsum(lanes)[-1] if axis is None else np.sum(x, axis=axis)

    cell = at_default("sum", "float32", namespace(sum=running))
    assert (cell.verdict, cell.checks["large"]) == ("pass", "pass")
    assert [advisory.topic for advisory in cell.advisories] == ["drift"]
    assert not at_default("sum", "float32", namespace()).advisories


def test_a_tail_that_rounds_otherwise_passes():
    def exp(x):
        result = np.array(np.exp(x.astype("float64")), x.dtype)
        tail = result.reshape(-1)[-7:]
        np.nextafter(tail, np.float32(0), out=tail, where=np.isfinite(tail) & (tail != 1))
        return result

    assert at_default("exp", "float32", namespace(exp=exp)).verdict == "pass"


def test_only_large_calls_get_several_threads():
    seen = {}

    def exp(x):
        seen[x.size > PAST] = {pool["num_threads"] for pool in threadpoolctl.threadpool_info()}
        return np.exp(x)

    with threadpoolctl.threadpool_limits(1):
        at_default("exp", "float32", namespace(exp=exp))
    assert seen == {False: {1}, True: {THREADS}}


@np.errstate(all="ignore")
def test_every_op_on_elements_has_a_large_case():
    ops = [op for suite in ("math", "linalg", "fft") for op in load_suite(suite).ops]
    without = {op.name for op in ops if not list(op.large(Fill(op.dtypes[-1], 0, DEFAULT), 100))}
    of_no_elements = {op.name for op in ops if op.section in ("surface", "data types")}
    # No dtype of 16 bits has so many whole numbers.
    assert without - of_no_elements == {"arange", "from_dlpack", "broadcast_shapes"}


@pytest.mark.parametrize("shape", [large.line, large.matrix, large.cube])
def test_large_shapes_are_odd_and_reach_their_size(shape):
    for size in (500, 2**20, 20_000_000):
        assert size <= np.prod(shape(size)) < 2 * size
        assert all(side % 2 for side in shape(size))


def test_quick_has_no_large_case():
    assert not list(record("math", "sum").large_cases(Fill("float32", 0, 0)))
    assert next(record("math", "sum").large_cases(Fill("int8", 0, DEFAULT))).cost is Cost.EXTRA


def test_a_recipe_is_stored_and_not_expanded_when_read():
    x = large.cycled(np.array([1, 2, 3], "int16"), (5, 7), [0, -1], [9, 8], step=10)
    assert x.ravel().tolist() == [9, 2, 3, *(i // 3 * 10 + i % 3 + 1 for i in range(3, 34)), 8]
    read = codec.decode(stored := codec.encode(x))
    assert (read.shape, read.strides, codec.encode(read)) == (x.shape, (0, 0), stored)
    assert recipe_of(x + 1) is recipe_of(x[1:]) is None
    for spoilt in ({"shape": [2**40]}, {"cycle": [stored["cycle"][0], 0, [99], []]}):
        with pytest.raises(ValueError, match=r"limit|recipe"):
            codec.decode(stored | spoilt)


FAULTS = """
def exp(x):
    result = np.exp(x)
    if x.size > 2**20:
        result.reshape(-1)[-1] = 0
    return result
def flip(x, axis=None):
    return np.flip(x, axis) if x.size < 2**19 else x.copy()
"""


def test_the_script_of_a_large_fault_is_short_and_exits_1_until_it_is_fixed(project):
    project.library(FAULTS)
    selection = ("--suite", "math", "--op", "exp,flip", "--dtype", "float32", "--cases", 0)
    project.xpmatrix("run", "--backend", "mylib", *selection)
    for cell in project.results().cells:
        (finding,) = cell.findings
        script = script_for(cell, finding)
        assert len(script) < 30_000
        project.write(f"bug_{cell.op}.py", script)
    for status in (1, 0):
        assert [project.python(f"bug_{op}.py").status for op in ("exp", "flip")] == [status] * 2
        project.library()
