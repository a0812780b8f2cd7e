"""One bug reads as one item, and two bugs as two."""

import pytest

from made_results import blame, cell, finding, large, results
from xpmatrix.model.results import Reason
from xpmatrix.report.causes import group_findings
from xpmatrix.report.survey import Survey


def grouped(*cells):
    return [group.ops for group in group_findings(Survey([results(*cells)]))]


def test_a_bug_is_one_item_across_dtypes_checks_and_operators():
    cells = [
        cell(finding(), finding("extreme", "inexact"), finding("scalar"), op=op, dtype=dtype)
        for op in ("__rrshift__", "__rshift__", "bitwise_right_shift")
        for dtype in ("int8", "int64")
    ]
    assert grouped(*cells) == [["bitwise_right_shift", "__rrshift__", "__rshift__"]]


@pytest.mark.parametrize(
    "other",
    [
        finding(verdict="crash"),
        finding(kind="sign"),
        finding(blame=blame()),
        finding("empty"),
    ],
)
def test_unlike_faults_of_one_op_stay_apart(other):
    assert len(grouped(cell(finding("special"), other, op="max", dtype="float32"))) == 2


@pytest.mark.parametrize(
    ("found", "items"),
    [
        (finding(), 2),
        (finding(blame=blame(layer="frontend")), 2),
        (finding(blame=blame(kernel="DIV")), 1),
        (finding("empty", "crash"), 1),
        (
            finding(
                verdict="inexact", error=1e13, measure="ULP", points=[(1, 6e8), (2, 9e8), (3, 1e13)]
            ),
            1,
        ),
        (
            finding(verdict="inexact", error=6e8, measure="ULP", points=[(1, 2), (2, 9), (3, 6e8)]),
            2,
        ),
    ],
)
def test_ops_join_only_on_shared_evidence(found, items):
    assert len(grouped(*(cell(found, op=op) for op in ("cos", "tan")))) == items


def test_builtins_that_die_on_the_same_shapes_are_one_item_that_names_them_all():
    cells = [
        cell(
            finding("empty", "crash", cause=f"{op.upper()} dies", blame=blame(kernel=op.upper())),
            op=op,
            dtype="float32",
            backend="onert",
        )
        for op in ("mean", "sum")
    ]
    (group,) = group_findings(Survey([results(*cells)]))
    assert group.cause == "MEAN dies; likewise SUM"


def test_refusals_join_by_reason_and_cause_whatever_values_they_quote():
    def refusing(op, values, party):
        return cell(
            finding(verdict="partial", message=f"got {values} km", blame=blame(party)),
            op=op,
            dtype="int8",
        )

    ours = [refusing("a", "[1.]", "units"), refusing("b", "[[-2.5e-07 3. ]\n [ 1. 2.]]", "units")]
    assert grouped(*ours, refusing("c", "[1.]", "the backend")) == [["a", "b"], ["c"]]


def test_two_symptoms_of_one_kernel_stay_apart():
    found = [finding(blame=blame(kernel="ADD", symptom=tag)) for tag in ("shape", "unwritten")]
    assert len(grouped(cell(found[0], op="add"), cell(found[1], op="sum"))) == 2


def test_answers_that_need_a_later_standard_join_only_within_an_op():
    later = finding(verdict="partial", reason=Reason(needs="2025.12"))
    cells = [cell(later, op=op, dtype=dtype) for op in "ab" for dtype in ("int8", "bool")]
    assert grouped(*cells) == [["a"], ["b"]]


def test_backends_stay_apart():
    assert len(grouped(*(cell(finding(), backend=name) for name in "ab"))) == 2


def test_every_finding_is_in_one_group_and_the_worst_come_first():
    sample = large(ops=6)
    groups = group_findings(Survey([sample]))
    filed = [id(member.finding) for group in groups for member in group.members]
    assert sorted(filed) == sorted(id(found) for one in sample.cells for found in one.findings)
    severities = [group.verdict.severity for group in groups]
    assert severities == sorted(severities, reverse=True)
