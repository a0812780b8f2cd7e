"""A hand edit of a baseline either does what it seems to, or is refused."""

import json

import pytest

from made_results import baseline_text, cell, finding, results

ROW, BUG = "math/cos/*/lib", "unknown-lib-cos-value"
CELLS = cell(finding()), cell(finding(), dtype="float32"), cell(op="sin")


def edited(project, edit):
    project.gate(results(*CELLS), "--update")
    data = json.loads((project.root / "base.json").read_text())
    edit(data, data["bugs"][0])
    return project.write("base.json", json.dumps(data))


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda _, bug: bug.update(id="mine"), f"give it back its id, {BUG!r}"),
        (lambda file, _: file["bugs"].append({"id": "zz", "cells": {}}), "Take it off the list"),
        (lambda _, bug: bug["cells"].update({"math/sin/*/lib": "float64"}), "Take that cell off"),
        (lambda file, _: file["detail"]["cells"].pop(CELLS[0].address), "Take that cell off"),
        (lambda _, bug: bug["cells"].update({ROW: "float32, float64"}), "by spaces"),
        (lambda file, _: file["cells"][ROW].update(wrong="float32,float64"), "by spaces"),
        (lambda file, _: file["cells"].update({ROW: {"pass": "float64"}}), "Put the verdict back"),
    ],
)
def test_an_edit_that_would_mislead_is_refused(project, edit, words):
    path = edited(project, edit)
    before = path.read_bytes()
    for options in ((), ("--update",)):
        finished = project.gate(results(*CELLS), *options)
        assert (finished.status, words in finished.err) == (2, True), finished
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("edit", "status"),
    [
        (lambda file, _: file["bugs"].clear(), 1),
        (lambda _, bug: bug["cells"].clear(), 1),
        (lambda _, bug: bug["cells"].update({ROW: "float32"}), 1),
        (lambda file, _: file["cells"].pop(ROW), 1),
        (lambda file, _: file.update(bugs=[], cells={ROW: {"pass": "float64"}}), 1),
        (lambda _, bug: bug.update(id=BUG.upper(), cells={ROW.upper(): "FLOAT32 Float64"}), 0),
        (lambda _, bug: bug.update(reason="mine", example="mine"), 0),
    ],
)
def test_other_edits_hold_until_their_cells_are_updated(project, edit, status):
    edited(project, edit)
    assert project.gate(results(*CELLS)).status == status
    assert project.gate(results(*CELLS[2:]), "--update").status == 0
    assert project.gate(results(*CELLS)).status == status
    assert project.gate(results(*CELLS), "--update").status == 0
    assert project.gate(results(*CELLS), "--strict").status == 0


def test_what_schema_1_let_pass_is_migrated_to_a_file_that_opens(project):
    old = json.loads(baseline_text("one"))
    old["cells"][ROW] = {"pass": "float64"}
    old["entries"].append(old["entries"][0] | {"reason": "another"})
    project.write("base.json", json.dumps(old))
    assert project.gate(results(*CELLS[2:]), "--update").status == 0
    assert project.gate(results(*CELLS[:1])).status == 0
