"""Reports take kernels, causes and tie rules from data, so no sentence of ours can change them."""

import itertools

import pytest

from made_results import SCHEMA_1, blame, cell, finding, print_summary, results
from xpmatrix.model.verdict import Origin
from xpmatrix.report import render
from xpmatrix.report.causes import group_findings
from xpmatrix.report.survey import Survey
from xpmatrix.store.results import read_results, write_results


def reworded(original, folder):
    """No two sentences stay alike, and each has what a parser might take for a kernel or a tie."""
    sentences = ("ties round DECOY " + "".join(w) for w in itertools.product("abcdefgh", repeat=4))
    write_results(folder / "results.json", original)
    changed = read_results(folder)
    for one in changed.cells:
        one.notes = [next(sentences) for _ in one.notes]
        for found in one.findings:
            found.message, found.example.right = next(sentences), next(sentences)
            found.example.returned = next(sentences)
            found.cause = found.cause and next(sentences)
    write_results(folder / "results.json", changed)
    return read_results(folder)


def causes(one):
    groups = group_findings(Survey([one]))
    return [(g.id, [(m.cell.address, m.finding.key) for m in g.members]) for g in groups]


def tie_rules(one):
    return [line for line in render([one], "markdown", views=["lawful"]).split("\n") if "|" in line]


def assert_rewording_changes_nothing(original, folder):
    changed = reworded(original, folder)
    assert causes(changed) == causes(original)
    assert tie_rules(changed) == tie_rules(original)
    kernels = {f.blame.kernel for c in original.cells for f in c.findings if f.blame} - {""}
    for format in ("markdown", "html", "junit"):
        text = render([changed], format)
        assert "DECOY" in text
        assert all(kernel in text for kernel in kernels)
    assert kernels
    assert any("away from zero" in line for line in tie_rules(changed))


def test_results_of_schema_1(project):
    parts = [SCHEMA_1 / f"{name}.json" for name in ("standard", "precision", "units", "codes")]
    project.xpmatrix("merge", *parts, "--output", "all.json")
    assert_rewording_changes_nothing(read_results(project.root / "all.json"), project.root)


@pytest.mark.parametrize("format", ["html", "junit", "terminal"])
def test_a_finding_in_full_shows_its_origin_and_kernel(format, capsys):
    sample = results(cell(finding(origin=Origin.RANDOM, cause="lib", blame=blame(kernel="Cos"))))
    print_summary(sample)
    text = capsys.readouterr().out if format == "terminal" else render([sample], format)
    assert "a random case" in text
    assert "lib (kernel Cos)" in text
