"""The fixed cases of each record have every pair of features that its op allows."""

import itertools
import random

import pytest

from xpmatrix.engine.suites import load_suite
from xpmatrix.inputs.fill import DEFAULT, Fill
from xpmatrix.ops.argument import Chooser
from xpmatrix.ops.case import Cost
from xpmatrix.ops.reference import Invalid
from xpmatrix.oracle.expectation import Raises, Unspecified

DECLARED = [
    op for suite in ("math", "linalg", "fft") for op in load_suite(suite).ops if op.arguments
]
TRIES = 150


class AnyFeatures(Chooser):
    """Crosses all choices at once, and knows nothing of how the fixed cases are planned."""

    def __init__(self, op, dtype, seed):
        super().__init__(Fill(dtype, seed, DEFAULT), op.partners(dtype))
        self.random = random.Random(seed)

    def decide(self, name, offered, anywhere):
        feature = self.random.choice(list(offered))
        self.chosen[name] = feature, self.random.randrange(min(len(offered[feature]), 6))
        return offered[feature][self.chosen[name][1]]


def pairs_in(case, features):
    """A call that is left open or must raise shows nothing about its features."""
    judged = not isinstance(case.expectation, Unspecified | Raises)
    return set(itertools.combinations(sorted(features.items()), 2)) if judged else set()


def allowed_pairs(op, dtype):
    valid = []
    for seed in range(TRIES):
        chooser = AnyFeatures(op, dtype, seed)
        try:
            case = op.case_from(chooser)
        except Invalid:
            continue
        features = {name: feature for name, (feature, _) in chooser.chosen.items()}
        valid.append(pairs_in(case, features))
    assert valid, "every try was invalid"
    return set().union(*valid)


def default_cases(op, dtype):
    cases = op.fixed_cases(Fill(dtype, 0, DEFAULT))
    return itertools.takewhile(lambda case: case.cost < Cost.THOROUGH, cases)


@pytest.mark.parametrize("op", DECLARED, ids=lambda op: op.name)
def test_every_allowed_pair_has_a_fixed_case(op):
    # Each op takes another of its dtypes, so that all are met.
    dtype = op.dtypes[DECLARED.index(op) % len(op.dtypes)]
    covered = set().union(*(pairs_in(case, case.features) for case in default_cases(op, dtype)))
    assert allowed_pairs(op, dtype) - covered == set()


def test_every_record_of_the_standard_that_has_parameters_declares_them():
    records = [op for suite in ("math", "linalg", "fft") for op in load_suite(suite).ops]
    constants = {"e", "inf", "nan", "newaxis", "pi", "__array_api_version__"}
    undeclared = {op.name for op in records if not op.arguments or op.draw}
    assert undeclared == {*constants, "__array_namespace_info__", "signatures"}
