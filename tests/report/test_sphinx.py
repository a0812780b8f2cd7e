"""The directive, in a real Sphinx build."""

import html
import os
import re
import subprocess
import sys

from made_results import HOSTILE, baseline_text, cell, finding, measured, results
from xpmatrix.report import render
from xpmatrix.report.wording import one_line
from xpmatrix.store.results import write_results


def build(source, page=None):
    if page:
        (source / "conf.py").write_text('extensions = ["xpmatrix.sphinx"]\n')
        (source / "index.rst").write_text(f"Title\n=====\n\n{page}", "utf-8")
    command = [sys.executable, "-m", "sphinx", "-W", "-q", "-b", "html", source, source / "_build"]
    done = subprocess.run(command, capture_output=True, text=True)
    return done, (source / "_build" / "index.html").read_text("utf-8")


def test_the_table_follows_the_results(tmp_path):
    path = tmp_path / "results.json"
    write_results(path, results(measured(7.25, finding(), at=HOSTILE[:99]), cell(op="tanh")))
    odd = cell(finding(message=HOSTILE), op=HOSTILE[:12], dtype="int8", notes=[HOSTILE])
    write_results(tmp_path / "odd name.json", results(odd))
    directives = ".. xpmatrix:: results.json\n   :op: cos\n\n.. xpmatrix:: /odd\\ name.json\n\n"
    directives += ".. xpmatrix:: results.json\n   :view: bugs, kernels, accuracy\n"
    directives += "   :baseline: .\n\n"
    (tmp_path / "quick.json").write_text(baseline_text("<b>Known</b> -- *so*"))
    done, page = build(
        tmp_path, directives + render([results(cell(finding(), op="sin"))], "rst", fragment=True)
    )
    assert done.returncode == 0, done.stderr
    notes = re.findall(r'<strong>wrong</strong> \[<a [^>]*href="#([\w-]+)">1</a>\]', page)
    assert notes
    assert all(f' id="{note}"' in page for note in notes)
    assert "Summary of bugs" in page
    assert "Summary of kernels" in page
    assert "<strong>7.25</strong>" in page
    assert "tanh" not in page
    assert re.sub("<.*?>", "", page).count(html.escape("<b>Known</b> -- *so*")) == 1
    assert "<img src=x" not in page
    assert one_line(HOSTILE) in html.unescape(page)

    write_results(path, results(cell(finding(verdict="hang"))))
    later = path.stat().st_mtime + 5
    os.utime(path, (later, later))
    assert "<strong>hang</strong> [<a" in build(tmp_path)[1]


def test_a_bad_file_fails_the_build_and_is_named(tmp_path):
    done, _ = build(tmp_path, ".. xpmatrix:: absent.json\n")
    assert done.returncode != 0
    assert "cannot read" in done.stderr
    assert "Traceback" not in done.stderr
