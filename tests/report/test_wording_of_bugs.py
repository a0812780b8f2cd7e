"""A bug is told as what it is, and as whose it is, in each format."""

from made_results import blame, cell, finding, measured, results
from xpmatrix.model import Topic
from xpmatrix.model.results import Advisory, Example, NoteData
from xpmatrix.report import render
from xpmatrix.report.functions import function_lines
from xpmatrix.store.results import write_results

RAISED = "IndexError for an index object"


def shown(project, sample, *name):
    write_results(project.root / "results.json", sample)
    return " ".join(project.xpmatrix("show", "results.json", *name).out.split())


def test_a_broken_rule_is_no_wrong_value_and_its_lawful_twin_says_why_it_differs(project):
    example = Example(text="x[i]", returned=RAISED, right="[]")
    more = {"example": example, "blame": blame(layer="frontend"), "bug": "index"}
    more |= {"cause": "lib builds a faulty model", "party_only": True}
    advisory = Advisory("index-object", RAISED, Example(text="x[i:j]", returned=RAISED))
    sample = results(cell(finding("index-object", message=RAISED, **more), advisories=[advisory]))
    text = shown(project, sample, "index")
    assert text.startswith("error in place of an answer on lib")
    assert "right the same as with plain integers why IndexError" in text
    assert "cause lib's own Python code" in text
    assert "lawful here, as a bound of a slice" in render([sample], "markdown", views=["bugs"])


def test_only_what_shows_units_speaks_of_saiunit(project):
    cells = cell(finding(bug="plain")), cell(finding(bug="unit"), suite="units")
    sample = results(*cells, versions={"lib": {"saiunit": "1"}})
    assert "saiunit" not in shown(project, sample, "plain")
    assert "judged on saiunit" in shown(project, sample, "unit")
    html = render([sample], "html")
    assert html.index("judged on saiunit") > html.index('<section id="run"')


def test_a_page_of_bugs_names_its_backends_and_leads_with_each_reason():
    found = finding(bug="one", cause="it casts", baseline_reason="It loses digits.")
    text = render([results(cell(found), cell(backend="b"))], "markdown", views=["bugs"])
    assert "2 judged cells of `b`, `lib` show 1 bug." in text
    assert "**one**: It loses digits.\n" in text
    assert "- Cause: it casts.\n" in text


def test_the_html_list_leads_with_the_party_and_counts_gaps_as_its_table_does(opened):
    omitted = {"notes": ["left out"], "note_data": [NoteData(Topic.OMITTED)]}
    page = opened(
        results(
            cell(finding(blame=blame("runtime"))),
            cell(finding(verdict="unsupported", bug="gap"), op="sin"),
            cell(finding(verdict="unsupported", bug="omitted"), op="tan", **omitted),
            cell(finding(verdict="unavailable"), op="exp"),
        )
    )
    assert "runtime (seen on lib), wrong values" in page.locator("#cause-1").inner_text()
    assert "1 bug (runtime 1), and 1 gap." in page.locator("#tally").inner_text()


def test_a_function_s_fault_comes_before_its_finite_errors_and_is_no_mere_exception():
    noted = {
        "notes": ["the largest finite absolute error is 1e-06"],
        "note_data": [NoteData(Topic.ERROR)],
    }
    checked = measured(5e5, finding("logaddexp"), suite="user", op="loss", **noted)
    text = " ".join(function_lines([checked]))
    parts = "wrong, logaddexp", "worst finite error", "largest finite absolute", "One ULP is"
    assert sorted(parts, key=text.index) == list(parts)
    page = render([results(checked)], "markdown")
    assert "**wrong** (in logaddexp)" in page
    assert page.index("2 for 1") < page.index("largest finite absolute")
    assert "(only" not in page
