"""Random cases come from Hypothesis, and whatever they show is a finding."""

import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies

import xpmatrix
from support import judge, known_fault, namespace, record
from xpmatrix import Close, Exactly, Op, call
from xpmatrix.engine.cases import random_cases
from xpmatrix.inputs.search import Search
from xpmatrix.model import codec

DRAWS = """
import sys
from xpmatrix.inputs.search import Search
if sys.argv[1:]:
    import constants
def make(draw):
    return draw.integer(0, 10**6), draw.integer(90, 110), draw.shape()
print(Search(make, "int8", 1, 0, 300).generate())
"""


def drawn(make, seed=1, count=20):
    return list(Search(make, "float32", seed, 0, count).generate().values())


def test_local_modules_do_not_change_what_is_drawn(project):
    project.write("constants.py", f"VALUES = {[*range(500_000, 500_400), *range(-200, 200)]}")
    project.write("draws.py", DRAWS)
    alone, beside = project.python("draws.py"), project.python("draws.py", "with constants")
    assert alone.status == 0
    assert alone.out == beside.out


def test_a_run_leaves_nothing_of_hypothesis_behind(project):
    project.library()
    run = ("run", "--backend", "mylib", "--suite", "math", "--op", "cos", "--cases", "30")
    assert project.xpmatrix(*run).status == 0
    assert not (project.root / ".hypothesis").exists()


def test_only_hypothesis_s_public_modules_are_used():
    private = re.compile(r"hypothesis\.(internal|control|core|_)")
    sources = Path(xpmatrix.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if private.search(path.read_text())] == []


def test_a_repeated_structure_gets_fresh_values():
    assert len(set(drawn(lambda draw: draw.ordinary(4).tobytes()))) == 20


def test_the_seed_decides_the_cases():
    def shapes(seed):
        return drawn(lambda draw: draw.shape(), seed)

    assert shapes(1) == shapes(1) != shapes(2)


def test_shapes_reach_every_rank_and_empty_and_long_axes():
    shapes = drawn(lambda draw: draw.shape(), count=500)
    assert {len(shape) for shape in shapes} == set(range(7))
    assert {0, 1} < {side for shape in shapes for side in shape}
    assert any(side > 1000 for shape in shapes for side in shape)
    assert max(np.prod(shape) for shape in shapes) <= 20_000


def test_an_integer_keeps_to_its_range_and_reaches_both_ends():
    assert set(drawn(lambda draw: draw.integer(95, 105), count=200)) == set(range(95, 106))
    assert all(-300 <= n <= 250 for n in drawn(lambda draw: draw.integer(-300, 250), count=200))


def positive(draw):
    return Op(
        "positive",
        ("float64",),
        lambda made: Exactly(made.args[0]),
        lambda fill: [call("positive", np.array([1.0]))],
        draw,
    )


def findings(op, function, **plan):
    cell = judge(op, "float64", namespace(positive=function), **plan)
    return {(*finding.key, finding.origin) for finding in cell.findings}


def always(values):
    return lambda draw: call("positive", np.array(values))


def test_a_random_fault_in_a_check_that_is_as_bad_already_is_a_finding():
    assert findings(positive(always([2.0, 3.0])), lambda x: x[:1] + 1) == {
        ("ordinary", "wrong", "value", "fixed"),
        ("ordinary", "wrong", "shape", "random"),
    }


def test_a_fault_that_a_fixed_case_shows_too_does_not_follow_the_seed():
    found = findings(positive(always(np.full((1, 1, 1, 1, 2), 3.0))), lambda x: x + 1)
    assert found == {("ordinary", "wrong", "value", "fixed")}


@pytest.mark.parametrize(("values", "check"), [([], "empty"), ([[[[[1.0]]]]], "high-rank")])
def test_even_quick_judges_whatever_is_drawn(values, check):
    def refusing(x):
        if x.shape != (1,):
            raise ValueError("one element only")
        return x

    found = findings(positive(always(values)), refusing)
    assert found == {(check, "unsupported", "refusal", "random")}


def test_a_stored_example_is_the_origin_only_of_what_no_case_finds():
    stored = call("positive", np.array([77.0]))
    known = known_fault("positive", "float64", "ordinary", stored)
    for function, origin in ((lambda x: x % 50, "replayed"), (lambda x: -x, "fixed")):
        found = findings(positive(None), function, known=known)
        assert found == {("ordinary", "wrong", "value", origin)}


def test_hypothesis_shrinks_what_the_reducer_cannot():
    def rolled(made):
        x, shift = made.args
        return Exactly(x[(np.arange(len(x)) - shift) % len(x)])

    def draw(draw):
        return call("roll", np.arange(97.0), draw(strategies.integers(0, 90)))

    op = Op("roll", ("float64",), rolled, lambda fill: [call("roll", np.ones(2), 1)], draw)
    planted = namespace(roll=lambda x, shift: np.roll(x, shift + (shift >= 37)))
    (finding,) = judge(op, "float64", planted, cases=24).findings
    x, shift = codec.decode(finding.example.call).args
    assert (finding.origin, x.size, shift) == ("random", 2, 37)


def test_a_case_that_fails_only_once_ends_the_shrinking_without_an_error():
    answers = iter([False])
    search = Search(lambda draw: draw.integer(0, 50), "int8", 1, 0, 5)
    search.shrink(max(search.generate()), lambda case: next(answers, False))
    assert next(answers, "asked") == "asked"


def test_no_random_case_counts_twice():
    cases = list(random_cases(record("math", "exp"), "float64", 1, 0, 24))
    assert len({case.identity for case in cases}) == len(cases) > 12


def test_replaying_a_refusal_does_not_change_its_verdict():
    def refusing(x):
        if x.size > 1:
            raise ValueError("one element at most")
        return x

    sweep = [call("positive", np.ones(())), call("positive", np.full(2, np.inf))]
    op = Op("positive", ("float64",), lambda made: Exactly(made.args[0]), lambda fill: sweep)
    (first,) = judge(op, "float64", namespace(positive=refusing)).findings
    stored = call("positive", np.ones(2))
    known = known_fault("positive", "float64", "ordinary", stored)
    again = judge(op, "float64", namespace(positive=refusing), known=known).findings
    assert {f.key for f in again} == {first.key, ("ordinary", "partial", "refusal")}


def test_a_second_fault_of_a_stored_example_is_filed_where_it_was_before():
    def flawed(x, **keywords):
        return np.where(x < 0, np.nan, x * (1 + 1e-6 * bool(keywords)))

    def reference(made):
        return Close(made.args[0], 1e-12, "float64")

    stored = call("positive", np.array([-1.0, 2.0]), fast=True)
    op = Op("positive", ("float64",), reference, lambda fill: [call("positive", -np.ones(1))])
    known = known_fault("positive", "float64", "keywords", stored)
    cell = judge(op, "float64", namespace(positive=flawed), known=known)
    assert {f.key[:2] for f in cell.findings} == {("ordinary", "wrong"), ("keywords", "inexact")}
