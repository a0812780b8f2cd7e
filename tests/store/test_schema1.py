"""Files that xpmatrix wrote at schema 1 open whole. schema1/make says how they were made."""

import json
import re
import shutil

import jsonschema
import msgspec
import numpy as np
import pytest

import made_results as made
from made_results import SCHEMA_1
from support import judge, namespace
from xpmatrix import call
from xpmatrix.engine.forms import form_of
from xpmatrix.model.cases import CaseLog
from xpmatrix.model.results import SCHEMA, Reason
from xpmatrix.model.verdict import Kind, Layer, Topic, Verdict
from xpmatrix.ops import Case
from xpmatrix.report.formats import FORMATS
from xpmatrix.selection import STANDARD_SUITES
from xpmatrix.store.baseline import read_baseline
from xpmatrix.store.results import json_schema, read_results, write_results

GATED = ("standard", "precision", "units", "codes")
EVERY = (*GATED, "faulty", "absent")
BASELINE = SCHEMA_1 / "baseline.json"


def path(name):
    return SCHEMA_1 / f"{name}.json"


def cells():
    return {cell.address: cell for name in EVERY for cell in read_results(path(name)).cells}


def test_the_files_hold_every_suite_verdict_and_kind():
    old = cells().values()
    assert {cell.suite for cell in old} == {*STANDARD_SUITES, "units", "dtypes", "quantization"}
    findings = [finding for cell in old for finding in cell.findings]
    assert {finding.verdict for finding in findings} == set(Verdict) - {Verdict.PASS}
    assert {finding.kind for finding in findings} == set(Kind)


@pytest.mark.parametrize("name", EVERY)
def test_every_field_survives_and_no_origin_is_invented(name):
    written = json.loads(path(name).read_text())
    read = json.loads(msgspec.json.encode(read_results(path(name))))
    jsonschema.validate(read, json_schema())
    for cell in read["cells"]:
        assert len(cell.pop("note_data", ())) == len(cell.get("notes", ()))
        for finding in cell["findings"]:
            assert bool(finding.pop("blame", None)) == ("cause" in finding)
            finding.pop("reason", None)
            assert finding.pop("bug")
    assert written["schema"] == 1
    assert read == {**written, "schema": SCHEMA}


@pytest.mark.parametrize(
    ("address", "party", "layer", "kernel"),
    [
        ("math/cos/float64/ndonnx", "ndonnx", Layer.FRONTEND, ""),
        ("math/remainder/float32/ndonnx", "onnxruntime", Layer.OPTIMISER, ""),
        ("math/tril/float32/onert", "onert", Layer.KERNEL, "SELECT_V2"),
        ("math/copysign/float32/onert", "xpmatrix", Layer.FRONTEND, ""),
        ("units/average/float32/numpy", "brainunit", Layer.FRONTEND, ""),
        ("units/dstack/float32/numpy", "numpy", Layer.UNKNOWN, ""),
    ],
)
def test_causes_become_blame(address, party, layer, kernel):
    blames = [finding.blame for finding in cells()[address].findings if finding.blame]
    assert (party, layer, kernel) in [(b.party, b.layer, b.kernel) for b in blames]


def test_refusals_get_their_reason_and_notes_their_topic():
    old = cells()
    assert old["linalg/linalg.eigvals/float32/numpy"].findings[0].reason == Reason(needs="2025.12")
    assert old["math/cos/float64/onert"].findings[0].reason.lacks_dtype
    (absent,) = old["fft/fft.rfft/float32/ndonnx"].findings
    assert absent.reason == Reason(raised=absent.message)
    for backend, rule in (("numpy", "half_even"), ("onert", "half_away")):
        notes = old[f"quantization/quantize/int16/{backend}"].note_data
        assert [note.values["rule"] for note in notes if note.topic is Topic.TIES] == [rule]


@pytest.mark.parametrize("name", EVERY)
def test_the_tables_say_what_those_did_that_were_written_with_them(project, name):
    """Schema 1's support tables have another layout, so only their verdicts are compared."""

    def sections(page):
        return dict(part.partition("\n")[::2] for part in page.split("\n## ")[1:])

    def rows(text):
        return [line for line in text.splitlines() if line.startswith("| `")]

    def verdicts(texts):
        found = {}
        for row in rows("\n".join(texts)):
            op, entries = row.split("`")[1], row.split(" | ", 1)[1]
            found[op] = set(re.findall("|".join(["✓", *Verdict]), entries))
        return found

    then = sections((SCHEMA_1 / f"{name}.md").read_text())
    now = sections(project.xpmatrix("report", path(name), "--scope", "all").out)
    assert rows(now["Totals"].replace(" any input |", "")) == rows(then["Totals"])
    suites = [title.removeprefix("Suite ") for title in then if title.startswith("Suite ")]
    before = verdicts(then[f"Suite {suite}"] for suite in suites)
    tables = (text for text in now.values() if re.search(r"^\| (function|check) \|", text, re.M))
    assert verdicts(tables) == before != {}
    for title in then.keys() - {"Totals", "Legend", "Notes", *(f"Suite {s}" for s in suites)}:
        assert now[title] == then[title]


def test_their_bugs_are_listed_by_party_and_claim_nothing_of_everyday_input(project):
    text = project.xpmatrix("report", path("standard"), "--view", "bugs,kernels").out
    assert "## Bugs of onert" in text
    assert "| `onnxruntime` | 1 | not recorded |" in text
    assert "Wrong sign of zero, as in `math/remainder/float32/ndonnx`" in text
    assert "These results record no kernels." in text


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_names_every_op(project, format):
    finished = project.xpmatrix("report", *map(path, EVERY), "--format", format)
    assert finished.status == 0
    assert all(cell.op in finished.out for cell in cells().values())


def test_they_merge_pass_their_gate_and_give_a_baseline_with_the_same_contents(project):
    assert project.xpmatrix("merge", *map(path, GATED), "--output", "all.json").status == 0
    assert project.xpmatrix("gate", "all.json", "--baseline", BASELINE, "--strict").status == 0
    shutil.copy(BASELINE, "baseline.json")
    project.xpmatrix("gate", "all.json", "--baseline", "baseline.json", "--update")
    new, old = read_baseline(project.root / "baseline.json"), read_baseline(BASELINE)
    assert json.loads((project.root / "baseline.json").read_text())["schema"] == 2
    assert (new.cells, new.versions) == (old.cells, old.versions)
    assert contents(new) == contents(old)
    for entry in old.entries:
        assert old.bugs[entry.bug].reason in reason_of(new, entry.cell, entry.key)
    assert (
        project.xpmatrix("gate", "all.json", "--baseline", "baseline.json", "--strict").status == 0
    )


def contents(baseline):
    return {(e.cell, e.key): (e.error, e.variant, e.call) for e in baseline.entries}


def reason_of(baseline, address, key):
    (entry,) = (e for e in baseline.entries if (e.cell, e.key) == (address, key))
    return baseline.bugs[entry.bug].reason


def test_a_fault_that_the_baseline_lacks_fails_the_gate(project):
    lines = BASELINE.read_text().splitlines()
    project.write("less.json", "\n".join(line for line in lines if "computed in" not in line))
    finished = project.xpmatrix("gate", path("precision"), "--baseline", "less.json")
    assert (finished.status, "FAIL math/cos/float64/ndonnx" in finished.out) == (1, True)


def test_one_does_not_differ_from_itself_at_the_new_schema(project):
    project.xpmatrix("merge", path("standard"), "--output", "new.json")
    assert json.loads((project.root / "new.json").read_text())["schema"] == SCHEMA
    assert project.xpmatrix("diff", path("standard"), "new.json").out == "0 of 33 cells changed\n"


@pytest.mark.parametrize(
    ("name", "address"),
    [
        ("precision", "math/cos/float64/ndonnx"),
        ("standard", "math/tril/float32/onert"),
        ("units", "units/average/float32/numpy"),
    ],
)
def test_a_script_shows_the_stored_fault(project, name, address):
    project.write("script.py", project.xpmatrix("repro", path(name), address).out)
    finished = project.python("script.py")
    assert (finished.status, "\nAssertionError" in finished.err) == (1, True)


def test_a_run_replays_the_baseline_and_an_update_keeps_its_reasons(project):
    """Only the stored counterexample is wrong in this library, so only a replay can find it."""
    (entry,) = (
        entry
        for entry in read_baseline(BASELINE).entries
        if entry.cell == "math/cos/float64/ndonnx" and entry.key[:2] == ("extreme", "inexact")
    )
    stored = bytes.fromhex(entry.call["args"][0]["hex"])
    shape = tuple(entry.call["args"][0]["shape"])
    project.library(f"""
        def cos(x):
            known = x.shape == {shape} and x.tobytes() == {stored}
            return np.cos(x) * (1 + 1e-9 * known)
    """)
    project.write("baseline.json", BASELINE.read_text().replace("/ndonnx", "/mylib"))
    selection = ("--backend", "mylib", "--suite", "math", "--op", "cos", "--dtype", "float64")
    gated = ("--baseline", "baseline.json")
    assert project.xpmatrix("run", *selection, "--profile", "quick", *gated).status == 0
    (finding,) = project.results().cells[0].findings
    assert (finding.key, finding.origin) == (entry.key, "replayed")
    project.xpmatrix("gate", "xpmatrix-results", *gated, "--update")
    old, new = read_baseline(BASELINE), read_baseline(project.root / "baseline.json")
    assert "computed in" in finding.baseline_reason == old.bugs[entry.bug].reason
    assert new.bugs[finding.bug].reason == finding.baseline_reason
    assert list(new.cases) == ["math/cos/float64/mylib"]
    unselected = [e for e in old.entries if e.cell != "math/cos/float64/ndonnx"]
    for each in unselected:
        address = each.cell.replace("/ndonnx", "/mylib")
        assert reason_of(new, address, each.key) == old.bugs[each.bug].reason
    assert (len(new.entries), len(new.cells)) == (len(unselected) + 1, len(old.cells))


@pytest.mark.parametrize(
    ("op", "dtype", "check", "status"),
    [
        ("cos", "float64", "ordinary", 1),
        ("tan", "float64", "ordinary", 1),
        ("cos", "float64", "of-a-later-release", 0),
        ("cos", "float8", "ordinary", 0),
        ("later", "float64", "ordinary", 0),
        ("a_project_s_own", "float64", "ordinary", 1),
    ],
)
def test_what_a_later_release_adds_fails_only_a_strict_gate(project, op, dtype, check, status):
    found = made.cell(
        made.finding(check, kind="unit"), op=op, dtype=dtype, backend="ndonnx", cases=CaseLog()
    )
    catalogue = {"math": {"float64 float8": "cos tan later"}}
    write_results(project.root / "new.json", made.results(found, catalogue=catalogue))
    finished = project.xpmatrix("gate", "new.json", "--baseline", BASELINE)
    assert (finished.status, finished.out.split()[0]) == (status, ("new", "FAIL")[status])
    assert project.xpmatrix("gate", "new.json", "--baseline", BASELINE, "--strict").status == 1


@pytest.mark.parametrize(
    ("fails", "status"),
    [
        (lambda x, y: np.ndim(x) == np.ndim(y) == 1, 1),
        (lambda x, y: np.ndim(x) > 4 and np.ndim(y) == 0, 0),
    ],
    ids=["on vectors", "on five dimensions and a scalar"],
)
def test_a_fault_is_new_if_the_release_had_no_case_of_its_form(project, fails, status):
    library = namespace(subtract=lambda x, y: np.asarray(x - y + fails(x, y)))
    write_results(project.root / "new.json", made.results(judge("subtract", "int32", library)))
    cells = {"math/subtract/*/planted": {"pass": "int32"}}
    old = {"schema": 1, "profile": "quick", "versions": {}, "cells": cells, "entries": []}
    project.write("old.json", json.dumps(old))
    finished = project.xpmatrix("gate", "new.json", "--baseline", "old.json")
    assert (finished.status, finished.out.split()[0]) == (status, ("new", "FAIL")[status])
    assert project.xpmatrix("gate", "new.json", "--baseline", "old.json", "--strict").status == 1


def test_forms_are_made_as_those_on_record_were():
    case = call("sum", np.ones((3, 4), "float32"), axis=-1, keepdims=True)
    assert form_of(checked(case, "keywords"), "float32") == "UUv"


@pytest.mark.parametrize("uses", [1, 2])
def test_large_programs_share_one_form(uses):
    def form(steps):
        y = np.ones(3, "float32")
        for _ in range(steps):
            y = call("add", y, y if uses == 2 else 1.0)
        return form_of(checked(y, "ordinary"), "float32")

    assert form(2) != form(3) != form(500) == form(1000)


def checked(made, check):
    case = Case(made)
    case.check = check
    return case


def test_a_saved_script_for_brainunit_on_onert_still_tells_fault_from_fix(project):
    script = (SCHEMA_1 / "take.script").read_text()
    standing = project.python(project.write("standing.py", script))
    assert (standing.status, standing.out) == (1, "got array([2000.])\n")
    assert "AssertionError" in standing.err
    # With what brainunit gives today taken for right, as after a fix.
    mended = script.replace("np.array([-812.5199350612902]", "np.array([2000.0]")
    assert project.python(project.write("mended.py", mended)).status == 0
