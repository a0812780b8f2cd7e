"""A second fault beside a known one, on real cells."""

import dataclasses
import itertools
import json

import numpy as np
import pytest

from made_results import results
from support import judge, namespace, record
from xpmatrix import call
from xpmatrix.engine.cases import fixed_cases
from xpmatrix.engine.suites import catalogue_of
from xpmatrix.model import Kind, Verdict

CATALOGUE = catalogue_of(["math"])


class Gated:
    """Accepts one library's cells as the baseline, and gates another's."""

    def __init__(self, project):
        self.project = project

    def gate(self, cells, *options, catalogue=CATALOGUE, seed=0):
        return self.project.gate(results(*cells, catalogue=catalogue, seed=seed), *options)

    def accept(self, *cells, **more):
        assert self.gate(cells, "--update", **more).status == 0

    def change(self, op, dtype, before, after, *options, **plan):
        self.accept(judge(op, dtype, namespace(**before)))
        cell = judge(op, dtype, namespace(**after), **plan)
        return self.gate([cell], *options, seed=plan.get("seed", 0))


@pytest.fixture
def gated(project):
    return Gated(project)


def in_single(x):
    return np.cos(x.astype("float32")).astype(x.dtype)


def where(condition, spoil, right=np.cos):
    return lambda x: np.asarray(np.where(condition(x), spoil(right(x)), right(x)))


def refusing(condition, right=np.cos):
    def function(x):
        if condition(x):
            raise ValueError("not this one")
        return right(x)

    return function


def ulps(count):
    return lambda y: y + count * np.spacing(y)


def test_one_element_gone_from_inexact_to_wrong_is_shown_by_its_input(gated):
    at_pi = where(lambda x: x == np.pi, abs, in_single)
    finished = gated.change("cos", "float64", {"cos": in_single}, {"cos": at_pi})
    assert finished.status == 1
    assert finished.out.startswith("FAIL math/cos/float64/planted: ")
    assert "3.141592653589793" in finished.out.splitlines()[1]


NEGATED = where(lambda x: (x > 2) & (x < 8), np.negative)
SECOND_FAULTS = {
    "more elements": (NEGATED, where(lambda x: (x > 1.7) & (x < 8), np.negative), "used to"),
    "as many, but others": (NEGATED, where(lambda x: (x < -2) & (x > -8), np.negative), "used to"),
    "inexact to wrong": (where(lambda x: x > 2, ulps(1e6)), NEGATED, "wrong"),
    "more inexact": (where(lambda x: x > 4, ulps(99)), where(lambda x: x > 3, ulps(99)), "used to"),
    "less exact": (where(lambda x: x > 2, ulps(99)), where(lambda x: x > 2, ulps(9e3)), "grew"),
    "another refused": (
        refusing(lambda x: x.ndim == 2),
        refusing(lambda x: x.ndim in (2, 3)),
        "refused calls in",
    ),
    "refused to wrong": (refusing(lambda x: (x > 2).any()), NEGATED, "wrong values"),
    "wrong to refused": (NEGATED, refusing(lambda x: (x > 2).any()), "not this one"),
    "behind a wrong dtype": (
        lambda x: np.cos(x).astype("complex128"),
        lambda x: NEGATED(x).astype("complex128"),
        "wrong values",
    ),
}


@pytest.mark.parametrize(("first", "second", "words"), SECOND_FAULTS.values(), ids=SECOND_FAULTS)
def test_a_second_fault_fails_and_the_first_alone_passes(gated, first, second, words):
    finished = gated.change("cos", "float64", {"cos": first}, {"cos": second})
    assert (finished.status, words in finished.out) == (1, True)
    assert "cos(float64(" in finished.out
    assert gated.gate([judge("cos", "float64", namespace(cos=first))], "--strict").status == 0


def test_a_changed_input_hides_no_wrong_value(gated):
    def changing(function):
        def cos(x):
            result = function(x)
            x[...] = 0
            return result

        return cos

    before, after = {"cos": changing(np.cos)}, {"cos": changing(NEGATED)}
    assert gated.change("cos", "float64", before, after).status == 1


def misreading(function):
    """It takes the elements of a Fortran-ordered array as they lie in memory."""
    return lambda x: function(x.ravel("K").reshape(x.shape) if x.flags.f_contiguous else x)


@pytest.mark.parametrize(
    "first",
    [in_single, lambda x: np.cos(x).astype("complex128"), NEGATED],
    ids=["inexact", "wrong dtype", "wrong"],
)
def test_a_fault_in_every_layout_hides_none_in_one(gated, first):
    assert judge("cos", "float64", namespace(cos=first)).checks.get("layout", "pass") == "pass"
    finished = gated.change("cos", "float64", {"cos": first}, {"cos": misreading(first)})
    assert finished.status == 1
    assert "layout is wrong" in finished.out or "layout check, wrong values" in finished.out


def test_a_fix_that_misses_one_layout_fails_nothing(gated):
    def cos(x):
        return np.cos(x) if x.flags.c_contiguous else -np.cos(x)

    assert gated.change("cos", "float64", {"cos": lambda x: -np.cos(x)}, {"cos": cos}).status == 0


def test_a_partial_fix_passes_and_is_stale(gated):
    mended = {"cos": where(lambda x: (x > 3) & (x < 8), np.negative)}
    finished = gated.change("cos", "float64", {"cos": NEGATED}, mended)
    assert (finished.status, "stale math/cos" in finished.out) == (0, True)
    assert len(finished.out.splitlines()) <= 6
    assert gated.change("cos", "float64", {"cos": NEGATED}, mended, "--strict").status == 1


def test_a_case_that_got_worse_is_not_called_better(gated):
    worse = refusing(lambda x: not x.ndim, in_single)
    finished = gated.change("cos", "float64", {"cos": in_single}, {"cos": worse})
    assert (finished.status, "stale math" in finished.out) == (1, False)


@pytest.mark.parametrize(("answer", "status"), [(in_single, 0), (lambda x: -np.cos(x), 1)])
def test_an_input_that_was_refused_may_be_as_inexact_as_the_others(gated, answer, status):
    before = {"cos": refusing(lambda x: not x.ndim, in_single)}
    after = {"cos": lambda x: in_single(x) if x.ndim else answer(x)}
    assert gated.change("cos", "float64", before, after).status == status


def test_new_garbage_fails_where_the_answer_was_only_inexact(gated):
    draws = np.random.default_rng(0)

    def cos(x):
        return draws.random(x.shape) + 2 if x.size >= 16 else in_single(x)

    assert gated.change("cos", "float64", {"cos": in_single}, {"cos": cos}).status == 1


def test_a_check_that_no_longer_runs_is_named(gated):
    def asarray(x, **keywords):
        array = np.asarray(x, **keywords)
        return np.asarray(np.where(array != array, np.zeros_like(array), array))

    finished = gated.change("cos", "float64", {}, {"asarray": asarray})
    assert (finished.status, "the check special no longer runs" in finished.out) == (1, True)


def test_a_skipped_dtype_loses_no_check(gated):
    finished = gated.change("add", "float32", {}, {}, "--strict", skipped_dtypes=("float64",))
    assert finished.status == 0


def jittered(function, dtype, seed):
    """As another CPU computes it: a last digit of `dtype` up or down, for a third of the inputs."""

    def cos(x):
        y = function(x).astype(dtype)
        turn = (np.nan_to_num(x).astype("float64").view("uint64") // 7 + seed) % 6
        moved = y + np.spacing(y) * ((turn == 0) * 1 - (turn == 1)).astype(dtype)
        return np.asarray(np.where(np.isfinite(y) & (x != 0), moved, y).astype(x.dtype))

    return cos


@pytest.mark.parametrize(
    ("function", "dtype"),
    [
        (in_single, "float32"),
        (where(lambda x: x != 0, ulps(5)), "float64"),
        (where(lambda x: x != 0, lambda y: y * 1.01), "float64"),
    ],
    ids=["in single precision", "at the budget", "between inexact and wrong"],
)
def test_a_last_digit_flips_nothing(gated, function, dtype):
    before, after = ({"cos": jittered(function, dtype, seed)} for seed in (0, 2))
    finished = gated.change("cos", "float64", before, after, "--strict")
    assert finished.status == 0, finished.out


def test_the_last_digit_of_a_correctly_rounded_op_counts(gated):
    def off(limit):
        return {"reciprocal": where(lambda x: (x > limit) & (x < 9), ulps(1), np.reciprocal)}

    assert gated.change("reciprocal", "float64", off(4), off(3)).status == 1


def half_written(x, right=np.negative):
    result = np.empty_like(x, order="C")
    written = x.size if x.ndim != 2 else x.size // 2
    result.reshape(-1)[:written] = right(x).reshape(-1)[:written]
    return result


def test_unwritten_memory_flips_nothing_and_hides_no_steady_fault(gated):
    library = namespace(negative=half_written)
    gated.accept(judge("negative", "int8", library))
    for byte in range(6):
        buffers = [np.full(size, byte * 51, "uint8") for size in range(300) for _ in range(7)]
        buffers.clear()
        finished = gated.gate([judge("negative", "int8", library)], "--strict")
        assert finished.status == 0, finished.out
    worse = namespace(negative=lambda x: half_written(x, where(lambda x: x > 50, abs, np.negative)))
    assert gated.gate([judge("negative", "int8", worse)]).status == 1


@pytest.mark.parametrize("op", ["fft.irfft", "fft.irfftn"])
def test_a_read_beside_an_empty_array_fails_alike_in_every_run(op):
    if not np.fft.irfft(np.ones(8, "complex128")[:0], n=4).any():
        pytest.skip("this NumPy has the fix")
    logs = []
    for byte in (0, 255):
        buffers = [np.full(16, byte, "uint8") for _ in range(20)]
        for buffer in buffers:
            buffer.resize(0, refcheck=False)
        buffers.clear()
        failures = judge(op, "complex128", suite="fft").cases.failures
        logs.append({(each.case, each.elements) for each in failures if each.verdict == "wrong"})
    assert logs[0] == logs[1] != set()


def test_other_garbage_from_empty_input_in_another_layout_is_no_second_fault():
    def sum_(x, **keywords):
        total = np.array(np.sum(x, **keywords))
        if total.size and not x.size:
            total.flat[0 if x.strides[-1] == x.itemsize else -1] = 7
        return total

    failures = judge("sum", "float32", namespace(sum=sum_)).cases.failures
    assert failures
    assert [each.case for each in failures if "+" in each.case] == []


def test_another_seed_fails_only_with_another_kind_of_fault(gated):
    known = {"cos": where(lambda x: x > 0, np.negative)}
    assert gated.change("cos", "float64", known, known, "--strict", seed=5, cases=24).status == 0
    fixed = {case.arrays[0].shape for case in fixed_cases(record("math", "cos"), "float64", 0)}
    rare = {"cos": refusing(lambda x: x.shape not in fixed, known["cos"])}
    assert gated.change("cos", "float64", known, rare, seed=5, cases=24).status == 1


def with_case(value):
    """The record of cos, as a later release with one more hard input has it."""
    cos = record("math", "cos")
    first = [call("cos", np.array([value]))]
    return dataclasses.replace(cos, sweep=lambda fill: itertools.chain(first, cos.sweep(fill)))


def test_a_case_that_a_release_adds_is_new_and_hides_no_other(gated):
    unseen = where(lambda x: x == 1.2345, np.negative, NEGATED)
    gated.accept(judge("cos", "float64", namespace(cos=unseen)))
    later = [judge(with_case(1.2345), "float64", namespace(cos=unseen))]
    finished = gated.gate(later)
    assert (finished.status, finished.out.startswith("new math/cos")) == (0, True)
    assert "1 case" in finished.out
    assert gated.gate(later, "--strict").status == 1
    worse = namespace(cos=where(lambda x: x == np.pi / 2, np.exp, unseen))
    assert gated.gate([judge(with_case(1.2345), "float64", worse)]).status == 1


def test_a_case_that_a_release_drops_fails_nothing(gated):
    library = namespace(cos=where(lambda x: x == 1.2345, np.negative))
    gated.accept(judge(with_case(1.2345), "float64", library))
    finished = gated.gate([judge("cos", "float64", library)])
    assert (finished.status, finished.out.startswith("stale")) == (0, True)


def test_a_cell_is_new_only_if_the_release_lacked_it(gated):
    cos, sin = judge("cos", "float64"), judge("sin", "float64", namespace(sin=np.cos))
    sin.backend = cos.backend
    gated.accept(cos)
    assert gated.gate([cos, sin]).status == 1
    (gated.project.root / "base.json").unlink()
    gated.accept(cos, catalogue={**CATALOGUE, "math": {"float64": "cos"}})
    finished = gated.gate([cos, sin])
    assert (finished.status, finished.out.startswith("new math/sin")) == (0, True)
    assert gated.gate([cos, sin], "--strict").status == 1


def test_a_baseline_reads_as_bugs_and_a_reason_reaches_the_terminal(gated):
    single = namespace(cos=in_single, sin=lambda x: np.sin(x.astype("float32")).astype(x.dtype))
    cells = [judge(op, "float64", single) for op in ("cos", "sin")]
    gated.accept(*cells)
    path = gated.project.root / "base.json"
    written = json.loads(path.read_text())
    (bug,) = written["bugs"]
    assert bug["cells"] == {"math/cos/*/planted": "float64", "math/sin/*/planted": "float64"}
    assert bug["example"].startswith("cos(float64([")
    path.write_text(path.read_text().replace('"reason": ""', '"reason": "No kernel."'))
    finished = gated.gate(cells, "--strict")
    assert finished.out.splitlines()[0] == "known planted-float32-detour: No kernel."
    before = path.read_text()
    gated.accept(*cells)
    assert path.read_text() == before
    mended = [judge(op, "float64", namespace()) for op in ("cos", "sin")]
    assert "whose reason was: No kernel." in gated.gate(mended, "--update").out


def test_a_bug_taken_off_the_list_is_accepted_no_more(gated):
    cell = judge("cos", "float64", namespace(cos=NEGATED))
    gated.accept(cell)
    path = gated.project.root / "base.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), "bugs": []}))
    gated.accept(judge("sin", "float64", namespace()))
    assert gated.gate([cell]).status == 1
    assert gated.gate([judge("cos", "float64", namespace())], "--strict").status == 0


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"failing": {"', '"failing": {"no key": "", "', "not a check, a verdict and a kind"),
        ('"failing": {"', '"failing": {"a wrong value": "abc:!!!A", "', "set of elements"),
    ],
)
def test_damaged_detail_is_refused_with_its_cell(gated, old, new, words):
    cell = judge("cos", "float64", namespace(cos=NEGATED))
    gated.accept(cell)
    path = gated.project.root / "base.json"
    path.write_text(path.read_text().replace(old, new))
    finished = gated.gate([cell])
    assert finished.status == 2
    assert words in finished.err
    assert cell.address in finished.err


CRASHING = """
    import os, time

    def cos(x):
        if x.ndim == 2 and x.size:
            os.abort()
        {}
        return np.cos(x)
"""


@pytest.mark.parametrize(
    ("second", "words"),
    [("x = x + (x.ndim == 3)", "is wrong"), ("time.sleep(9 * (x.shape == (2, 3, 4)))", "is hang")],
)
def test_a_known_crash_hides_no_second_fault_of_its_check(project, second, words):
    run = ("run", "--backend=mylib", "--suite=math", "--op=cos", "--dtype=float32", "--timeout=1.2")
    project.library(CRASHING.format(""))
    project.xpmatrix(*run, "--profile=quick")
    project.xpmatrix("gate", "xpmatrix-results", "--baseline", "base.json", "--update")
    project.library(CRASHING.format(second))
    finished = project.xpmatrix(*run, "--profile=quick", "--baseline", "base.json")
    assert (finished.status, words in finished.out) == (1, True)


def test_a_crash_that_has_become_a_refusal_is_stale(gated):
    def logged(verdict, kind):
        cell = judge("cos", "float64", namespace(cos=refusing(lambda x: x.ndim == 2)))
        for fault in (*cell.findings, *cell.cases.failures):
            fault.verdict, fault.kind = verdict, kind
        return cell

    gated.accept(logged(Verdict.CRASH, Kind.VALUE))
    finished = gated.gate([logged(Verdict.PARTIAL, Kind.REFUSAL)])
    assert (finished.status, "ordinary check, crash: gone" in finished.out) == (0, True)


def shifted_if(condition):
    return lambda x: np.cos(x) + x.dtype.type(condition(x))


def flat_if_empty(x):
    return np.cos(x if x.size else x.reshape(0, 0, 0, 7))


@pytest.mark.parametrize(
    ("option", "before", "after", "status"),
    [
        ("--scope=all", np.cos, flat_if_empty, 1),
        ("--scope=everyday", np.cos, flat_if_empty, 0),
        ("--ignore-check=empty", np.cos, flat_if_empty, 0),
        ("--ignore-check=special", np.cos, flat_if_empty, 1),
        ("--scope=everyday", np.cos, shifted_if(lambda x: x.ndim > 4), 0),
        ("--scope=everyday", shifted_if(lambda x: x.ndim > 4), shifted_if(lambda x: x.ndim > 2), 1),
        (
            "--scope=everyday",
            shifted_if(lambda x: x.ndim == 3),
            shifted_if(lambda x: x.ndim > 4 or x.ndim == 3),
            0,
        ),
        (
            "--scope=everyday",
            shifted_if(lambda x: x.ndim == 3),
            shifted_if(lambda x: 0 < x.ndim < 4),
            1,
        ),
    ],
)
def test_a_scope_spares_only_the_cases_that_it_leaves_out(gated, option, before, after, status):
    done = gated.change("cos", "float64", {"cos": before}, {"cos": after}, option)
    assert done.status == status, done.out
    assert ("not gated: " in done.out) == (option != "--scope=all")


def test_a_known_real_spectrum_may_show_on_any_case_but_a_new_one_fails(gated):
    def complex_at(orders):
        def eigvals(x):
            values = np.linalg.eigvals(x)
            return values.astype("complex128") if x.shape[-1] in orders else values

        linalg = namespace(np.linalg, eigvals=eigvals)
        return judge("linalg.eigvals", "float64", namespace(linalg=linalg), "linalg")

    never, some, always = complex_at(()), complex_at((4,)), complex_at(range(1000))
    assert len(never.cases.failures) > len(some.cases.failures) > len(always.cases.failures)
    for before, after, status in ((some, never, 0), (never, some, 0), (always, some, 1)):
        gated.accept(before)
        assert gated.gate([after], "--strict").status == status
