"""What a gate prints."""

from made_results import blame, cell, finding, results
from xpmatrix.cli.ending import present
from xpmatrix.cli.gate import enforce
from xpmatrix.cli.gate_summary import Summary
from xpmatrix.gate.changes import Change
from xpmatrix.gate.compare import Comparison
from xpmatrix.gate.update import updated
from xpmatrix.model.scope import EVERYTHING
from xpmatrix.store.results import write_results


def lines(comparison, input_of=lambda change: "", room=80):
    sample = results(cell())
    summary = Summary(comparison, updated(None, sample), sample, EVERYTHING, input_of, False, "")
    return summary.within(room)


def test_stale_is_explained_where_it_appears():
    said = lines(Comparison(stale=[Change(cell(), "empty check, crash: gone")]))
    assert said[0].startswith("stale math/cos/float64/lib")
    assert said[1].startswith("stale: that is, a known fault that is now gone or milder")
    assert said[2] == "gate passed: 0 cells, 0 new findings, 1 stale entries"


def test_only_the_inputs_that_are_shown_are_worked_out():
    asked = []
    failures = [Change(cell(), "fails", case=str(number)) for number in range(40)]
    said = lines(Comparison(failures=failures), lambda c: asked.append(c.case) or "f(x)", room=20)
    assert len(said) <= 20
    assert len(asked) == said.count("    f(x)") == 6


def detoured():
    def found(check):
        return finding(check, bug="lib-detour", blame=blame(), cause="it casts to float32")

    return results(cell(found("ordinary"), found("extreme")), cell(found("ordinary"), op="sin"))


def test_the_findings_of_a_new_bug_are_told_once_with_its_cause_and_the_real_paths(project):
    write_results(project.root / "old.json", results(cell(), cell(op="sin")))
    write_results(project.root / "now.json", detoured())
    project.xpmatrix("gate", "old.json", "--baseline", "my base.json", "--update")
    assert project.xpmatrix("gate", "now.json", "--baseline", "my base.json").out.splitlines() == [
        "FAIL math/cos/float64/lib: wrong values (plain calls, huge or tiny values), from the new "
        "bug lib-detour (3 new findings in 2 cells)",
        "    call    f(float64([1.0]))",
        "    result  2 for 1",
        "    cause   it casts to float32",
        "    checks  ordinary is wrong, extreme is wrong",
        "    also in math/sin/float64/lib",
        "gate failed: 2 cells, 3 new findings, 0 stale entries",
        "to accept these results: xpmatrix gate now.json --baseline 'my base.json' --update",
    ]


def test_a_gated_run_opens_with_its_gate_and_is_brief_about_what_is_known(tmp_path, capsys):
    now = detoured()
    for before, headline in (
        (now, "The gate passes: any fault below is known."),
        (results(cell(), cell(op="sin")), "The gate fails on 1 new bug; see FAIL below."),
    ):
        gate = enforce(updated(None, before), now, EVERYTHING, strict=False)
        present(now, tmp_path, gate=gate.lines, headline=gate.headline)
        out = capsys.readouterr().out
        assert out.startswith(f"{headline}\n")
        assert "  wrong   lib-detour: cos, sin on float64" in out
        assert "returned" not in out
