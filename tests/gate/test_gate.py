import json

import pytest

from made_results import cell, finding, results
from xpmatrix.model import Topic
from xpmatrix.model.results import NoteData
from xpmatrix.store.results import write_results

INEXACT = {"verdict": "inexact", "measure": "ULP"}
PARTIAL = {"verdict": "partial"}
UNSUPPORTED = cell(finding(verdict="unsupported"))


@pytest.fixture
def gate(project):
    return project.gate


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        (cell(), cell(), 0),
        (cell(), cell(finding()), 1),
        (cell(finding()), cell(finding(message="other words")), 0),
        (cell(finding()), cell(), 0),
        (cell(finding("empty", "crash")), cell(finding("empty", "crash"), finding()), 1),
        (cell(finding()), cell(finding(), finding(kind="sign")), 1),
        (cell(finding(**INEXACT, error=5)), cell(finding(**INEXACT, error=79)), 0),
        (cell(finding(**INEXACT, error=5)), cell(finding(**INEXACT, error=80)), 1),
        (UNSUPPORTED, cell(finding("keywords", **PARTIAL)), 0),
        (UNSUPPORTED, cell(finding()), 1),
        (cell(finding("empty", "unsupported")), cell(finding("empty", "partial")), 0),
        (cell(), cell(finding(**PARTIAL)), 1),
        (cell(), UNSUPPORTED, 1),
        (cell(finding(**PARTIAL)), UNSUPPORTED, 1),
        (cell(), cell(finding(verdict="unavailable")), 2),
        (cell(), cell(verdict="crash"), 1),
        (cell(op="sin"), cell(), 0),
        (cell(op="sin"), UNSUPPORTED, 0),
        (cell(op="sin"), cell(finding(**PARTIAL)), 1),
    ],
)
def test_what_fails(gate, before, after, status):
    assert gate(results(before), "--update").status == 0
    assert gate(results(after)).status == status


def test_strict_fails_on_a_stale_entry_of_a_cell_that_ran(gate):
    gate(results(cell(finding()), cell(op="sin")), "--update")
    assert gate(results(cell(op="sin")), "--strict").status == 0
    fixed = gate(results(cell()), "--strict")
    assert fixed.status == 1
    assert "stale math/cos/float64/lib" in fixed.out


def test_update_keeps_reasons_and_cells_that_did_not_run(gate, project):
    gate(results(cell(finding()), cell(finding(), op="sin")), "--update")
    path = project.root / "base.json"
    edited = json.loads(path.read_text())
    edited["bugs"][0]["reason"] = "https://example.org/bug/1"
    path.write_text(json.dumps(edited))
    gate(results(cell(finding(), finding("empty"), finding(kind="shape"))), "--update")
    bugs = json.loads(path.read_text())["bugs"]
    assert [(bug["id"], bug["reason"], bug["cells"]) for bug in bugs] == [
        ("unknown-lib-cos-shape", "", {"math/cos/*/lib": "float64"}),
        ("unknown-lib-cos-value", "https://example.org/bug/1", {"math/cos/*/lib": "float64"}),
        ("unknown-lib-sin-value", "", {"math/sin/*/lib": "float64"}),
    ]


def test_a_baseline_does_not_depend_on_the_order_of_cells(gate, project):
    cells = [cell(finding(), op="sin"), cell(dtype="float32"), cell(finding())]
    gate(results(*cells), "--update")
    first = (project.root / "base.json").read_bytes()
    (project.root / "base.json").unlink()
    gate(results(*reversed(cells)), "--update")
    assert (project.root / "base.json").read_bytes() == first


@pytest.mark.parametrize("options", [(), ("--update",)])
@pytest.mark.parametrize(
    "unsound", [results(cell(), complete=False), results(cell(finding(verdict="error")))]
)
def test_unsound_results_neither_pass_nor_become_a_baseline(gate, project, unsound, options):
    gate(results(cell()), "--update")
    before = (project.root / "base.json").read_bytes()
    assert gate(unsound, *options).status == 3
    assert (project.root / "base.json").read_bytes() == before


def test_another_profile_is_refused_and_another_version_named(gate):
    gate(results(cell()), "--update")
    assert gate(results(cell(), profile="default")).status == 2
    newer = gate(results(cell(), version="2.1"))
    assert (newer.status, "lib is 2.1, was 1.0" in newer.out) == (0, True)


def test_a_missing_baseline_says_how_to_make_one(gate):
    finished = gate(results(cell()))
    assert (finished.status, "--update" in finished.err) == (2, True)


def test_a_message_cannot_drive_the_terminal_or_the_ci_log(gate):
    gate(results(cell()), "--update")
    finished = gate(results(cell(finding(message="\x1b[2J\n::error::x ##[group]"))))
    out = finished.out
    assert finished.status == 1
    assert r"\x1b[2J\n::error::x ## [group]" in out
    assert "\x1b" not in out
    assert "##[" not in out
    assert not any(line.lstrip().startswith("::") for line in out.splitlines())


def test_diff_lists_verdicts_and_findings(project):
    write_results(
        project.root / "old.json", results(cell(finding("empty")), cell(op="sin"), cell(op="tan"))
    )
    write_results(
        project.root / "new.json", results(cell(finding(**INEXACT)), cell(op="sum"), cell(op="tan"))
    )
    finished = project.xpmatrix("diff", "old.json", "new.json")
    assert finished.status == 0
    assert finished.out.splitlines() == [
        "math/cos/float64/lib: wrong -> inexact",
        "  - empty wrong (value): 2 for 1",
        "  + ordinary inexact (value): 2 for 1",
        "math/sin/float64/lib: pass, only in the old results",
        "math/sum/float64/lib: pass, only in the new results",
        "3 of 4 cells changed",
    ]


def test_diff_only_warns_of_unsound_results(project):
    write_results(project.root / "cut.json", results(cell(), complete=False))
    finished = project.xpmatrix("diff", "cut.json", "cut.json")
    assert (finished.status, "incomplete" in finished.err) == (0, True)


def test_another_backend_s_baseline_is_refused(gate):
    gate(results(cell(backend="other")), "--update")
    finished = gate(results(cell()))
    assert (finished.status, "shares no cell" in finished.err) == (2, True)
    assert gate(results(cell()), "--update").status == 0
    assert gate(results(cell())).status == 0


def unrepeated(death, *findings):
    data = NoteData(Topic.FLAKY, {"death": death})
    return cell(*findings, notes=["it died once"], note_data=[data])


@pytest.mark.parametrize(
    ("known", "death", "strict"),
    [
        ((), "crash", 1),
        ((), "hang", 1),
        ((finding(),), "crash", 1),
        ((finding(),), "hang", 0),
        ((finding("empty", "crash"),), "crash", 0),
    ],
)
def test_a_death_that_nothing_repeats_fails_strict_unless_expected(gate, known, death, strict):
    gate(results(cell(*known)), "--update")
    finished = gate(results(unrepeated(death, *known)))
    assert (finished.status, "it died once" in finished.out) == (0, True)
    assert gate(results(unrepeated(death, *known)), "--strict").status == strict


def test_a_failing_gate_leads_with_what_is_new_of_each_op(gate):
    ops = [f"op{number}" for number in range(40)]
    gate(results(*(cell(finding(), op=op) for op in ops), version="1"), "--update")
    many = [cell(finding(), op="add", dtype=f"int{bits}") for bits in range(99)]
    out = gate(results(*many, cell(finding(), op="tan"), *(cell(op=op) for op in ops))).out
    assert out.startswith("FAIL math/add")
    assert "FAIL math/tan" in out
    assert len(out.splitlines()) < 70
