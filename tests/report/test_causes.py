"""Findings with one id read as one item, and the most harmful item comes first."""

import random

from made_results import blame, cell, finding, large, results
from xpmatrix.report.causes import group_findings
from xpmatrix.report.survey import Survey


def groups_of(*cells):
    return group_findings(Survey([results(*cells)]))


def cells(bug, *everyday):
    return [cell(finding(bug=bug, everyday=e), op=f"{bug}{n}") for n, e in enumerate(everyday)]


def test_one_id_is_one_item_across_ops_suites_and_backends():
    def fault(bug="lib-detour", **more):
        return finding(bug=bug, blame=blame(), **more)

    groups = groups_of(
        cell(fault(), fault(check="extreme", verdict="inexact"), op="__add__"),
        cell(fault(), op="add", backend="other"),
        cell(fault(), op="add", suite="units"),
        cell(fault("lib-else"), op="add"),
    )
    assert [(g.id, g.ops, g.labels, g.cell_count) for g in groups] == [
        ("lib-detour", ["add", "__add__", "units/add"], ["lib", "other"], 3),
        ("lib-else", ["add"], ["lib"], 1),
    ]


def test_backends_that_fail_alike_stay_apart_while_nobody_is_blamed():
    groups = groups_of(*(cell(finding(), backend=name) for name in "ab"))
    assert [group.labels for group in groups] == [["a"], ["b"]]


def test_what_is_not_installed_is_said_once():
    absent = finding(verdict="unavailable", message="no brainunit")
    (group,) = groups_of(cell(absent, op="a"), cell(absent, op="b"))
    assert (group.id, group.ops) == ("", ["a", "b"])


def test_the_order_of_harm():
    ranked = [
        finding(verdict="error"),
        *(finding(verdict=verdict, everyday=True) for verdict in ("crash", "hang")),
        *(finding(kind=kind, everyday=True) for kind in ("value", "unit", "shape", "dtype")),
        finding(verdict="inexact", everyday=True),
        finding("empty", "crash", everyday=False),
        finding("ordinary", "wrong", everyday=False),
        finding(kind="sign", everyday=True),
        finding(kind="sign", everyday=False),
        finding(verdict="partial", everyday=True),
        finding(verdict="unsupported", everyday=True),
        finding(verdict="unavailable"),
    ]
    places = random.Random(0).sample(range(len(ranked)), len(ranked))
    for place, found in zip(places, ranked, strict=True):
        found.bug = f"bug{place:02}"
    groups = groups_of(*(cell(found, op=found.bug) for found in ranked))
    assert [group.representative.finding for group in groups] == ranked


def test_a_bug_ranks_as_its_worst_finding_and_then_by_breadth():
    groups = groups_of(*cells("a", *[False] * 3), *cells("b", True), *cells("c", False, True))
    assert [group.ops[0] for group in groups] == ["c1", "b0", "a0"]


def test_many_mild_findings_do_not_lift_a_bug_over_one_that_harms_more_cells():
    groups = groups_of(*cells("a", True, False, False), *cells("b", True, True))
    assert [group.id for group in groups] == ["b", "a"]


def test_where_everyday_is_not_recorded_the_ordinary_check_stands_for_it():
    groups = groups_of(cell(finding("empty", "crash"), op="a"), cell(finding(), op="b"))
    assert [(group.ops, group.everyday) for group in groups] == [(["b"], None), (["a"], None)]


def test_every_finding_is_in_one_group():
    sample = large(ops=6)
    groups = group_findings(Survey([sample]))
    filed = [id(member.finding) for group in groups for member in group.members]
    assert sorted(filed) == sorted(id(found) for one in sample.cells for found in one.findings)
