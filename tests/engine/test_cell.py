import dataclasses

import numpy as np
import pytest

from support import judge, known_fault, namespace, record
from xpmatrix import Close, Exactly, Op, Unspecified, call
from xpmatrix.model import codec
from xpmatrix.model.calls import arrays_in
from xpmatrix.model.results import Budget


def flipped_sign(case):
    (x,) = case.args
    if x.dtype.kind == "i" and (x == np.iinfo(x.dtype).min).any():
        return Unspecified("overflow")
    return Exactly(np.array([-v for v in x.flat], x.dtype).reshape(x.shape))


def sweep(fill):
    shapes = [(300,), (), (0, 2), (3, 4), (2, 1, 2, 1, 2)]
    yield from (call("negative", fill.ordinary(shape)) for shape in shapes)
    yield call("negative", fill.special((2, 1, 2, 1, 20)))
    yield call("negative", fill.special(50))
    if fill.dtype == "int32":
        yield call("negative", np.array([-(2**31)], "int32"))


NEGATIVE = Op(
    "negative",
    ("float32", "int32"),
    flipped_sign,
    sweep,
    lambda draw: call("negative", draw.ordinary(draw.shape())),
)


def planted(function, dtype="float32", op=NEGATIVE, **plan):
    return judge(op, dtype, namespace(negative=function), **plan)


def failing(cell):
    return {check: str(verdict) for check, verdict in cell.checks.items() if verdict != "pass"}


def refuse(x):
    raise TypeError("not that")


def example_input(finding):
    return arrays_in(codec.decode(finding.example.call))[0]


def test_a_right_backend_passes_every_check():
    cell = judge(NEGATIVE, "float32")
    assert cell.verdict == "pass"
    assert set(cell.checks) == {"ordinary", "zero-dim", "empty", "high-rank", "special", "layout"}


def test_values_count_each_input_once_and_nothing_unspecified():
    assert judge(NEGATIVE, "int32", cases=0).values == 300 + 1 + 12 + 8 + 80 + 50


def test_a_fault_is_filed_under_the_feature_that_it_needs():
    cell = planted(lambda x: np.nan_to_num(-x, nan=0, posinf=np.inf, neginf=-np.inf))
    assert failing(cell) == {"special": "wrong"}
    assert np.isnan(example_input(cell.findings[0])).tolist() == [True]


def test_a_fault_past_a_size_shrinks_to_that_size():
    cell = planted(lambda x: x if x.ndim == 1 and x.size > 128 else -x)
    assert example_input(cell.findings[0]).shape == (129,)


def test_a_fault_on_one_layout_has_its_own_check():
    cell = planted(lambda x: -x.ravel("K").reshape(x.shape))
    assert failing(cell) == {"layout": "wrong"}


def test_a_changed_input_is_wrong():
    cell = planted(lambda x: np.negative(x, out=x))
    assert cell.verdict == "wrong"
    assert "input 0 was changed" in cell.findings[0].message


def test_a_refused_check_beside_an_answered_one_is_partial():
    cell = planted(lambda x: -x if x.size else refuse(x))
    assert (cell.verdict, failing(cell)) == ("partial", {"empty": "unsupported"})


def test_refusing_everything_is_unsupported_with_the_backend_s_reason():
    cell = planted(refuse, "int32")
    assert (cell.verdict, cell.findings[0].message) == ("unsupported", "TypeError: not that")


def test_any_answer_or_refusal_passes_where_the_standard_is_silent():
    cell = planted(lambda x: refuse(x) if (x == -(2**31)).any() else -x, "int32")
    assert (cell.verdict, cell.checks["unspecified"]) == ("pass", "pass")


def test_a_feature_of_a_later_version_is_never_wrong():
    later = dataclasses.replace(NEGATIVE, since="2025.12")
    cell = planted(lambda x: np.zeros(3), op=later, api_version="2024.12")
    assert cell.verdict == "unsupported"
    assert cell.findings[0].message.startswith("a rule since version 2025.12")
    assert planted(np.negative, op=later, api_version="2024.12").verdict == "pass"


def test_a_broken_way_in_is_not_charged_to_the_op():
    narrowing = namespace(asarray=lambda x, dtype=None: np.asarray(x, "float16"))
    cell = judge(NEGATIVE, "float32", narrowing)
    assert cell.verdict == "unsupported"
    assert "cannot hold float32" in cell.findings[0].message


def test_a_failing_reference_is_our_error():
    broken = dataclasses.replace(NEGATIVE, reference=lambda case: 1 / 0)
    assert judge(broken, "float32", may_err=True).verdict == "error"


def test_a_stored_counterexample_is_replayed_and_a_foreign_call_is_not():
    touched = []
    library = namespace(negative=lambda x: np.where(x == 77.125, x, -x), save=touched.append)
    rare = np.array([77.125], "float32")

    def replaying(stored):
        known = known_fault("negative", "float32", "ordinary", stored)
        return judge(NEGATIVE, "float32", library, known=known).verdict

    assert replaying(call("negative", rare)) == "wrong"
    assert (replaying(call("save", rare)), touched) == ("pass", [])


@pytest.mark.parametrize(("limit", "verdict"), [(2, "inexact"), (100, "pass")])
def test_a_project_s_budget_replaces_the_record_s_and_is_noted(limit, verdict):
    def close(case):
        return Close(-case.args[0], 1e-6 * np.nan_to_num(abs(case.args[0])), "float32")

    op, budget = dataclasses.replace(NEGATIVE, reference=close), Budget("neg*", limit, "a table")
    cell = planted(lambda x: x * np.float32(-1.00001), op=op, budgets=[budget])
    assert (cell.verdict, cell.notes) == (verdict, [f"budget changed to {limit}: a table"])


def test_an_inexact_example_stays_clearly_over_its_budget():
    def close(case):
        return Close(-case.args[0].astype("float64"), 1e-3, "float32", scale=1e3)

    op = dataclasses.replace(NEGATIVE, reference=close, sweep=lambda fill: list(sweep(fill))[:1])
    cell = planted(lambda x: x.dtype.type(x.size * 1e-5) - x, op=op, cases=0)
    assert example_input(cell.findings[0]).size >= 150


def test_arithmetic_on_infinities_warns_of_nothing_while_a_fault_is_explained():
    asked = []

    def explain(made, attempt):
        asked.append(np.array(np.inf) - np.inf)

    op = dataclasses.replace(record("math", "negative"), explain=explain)
    assert judge(op, "float32", namespace(negative=np.positive)).verdict == "wrong"
    assert asked
