"""xpmatrix report, with its files and its mistakes."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from made_results import baseline_text, cell, finding, large, results
from xpmatrix.cli import main
from xpmatrix.report.formats import FORMATS
from xpmatrix.store.results import write_results

MARKERS = {
    "md": ("<!-- xpmatrix:begin -->", "<!-- xpmatrix:end -->"),
    "html": ("  <!--XPMATRIX:BEGIN-->", "  <!-- xpmatrix:end --> "),
    "rst": (".. xpmatrix:begin", ".. xpmatrix:end"),
}
REGION = "\n".join(MARKERS["md"])


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_results(Path("old.json"), results(cell(finding()), cell(op="sin")))
    write_results(Path("new.json"), results(cell(), cell(op="sin"), version="2.0"))


def report(arguments):
    return main(["report", *arguments.split()])


@pytest.mark.parametrize("format", FORMATS)
def test_a_file_holds_what_would_be_printed(format, capsys):
    assert report(f"old.json new.json --format {format.upper()}") == 0
    assert report(f"old.json new.json --format {format} --output made/here") == 0
    assert Path("made/here").read_text("utf-8") == capsys.readouterr().out
    assert report(f"old.json new.json --format {format} --output made/here --check") == 0
    assert report(f"old.json --format {format} --output made/here --check") == 1


@pytest.mark.parametrize("format", [format for format in FORMATS if format != "text"])
def test_each_baseline_gives_its_reasons(format, capsys):
    write_results(Path("other.json"), results(cell(finding(), backend="other")))
    before = Path("old.json").read_bytes()
    Path("known").mkdir()
    Path("known/quick.json").write_text(baseline_text("From the folder."))
    Path("file.json").write_text(baseline_text("From the file.", "other"))
    assert (
        report(f"old.json other.json --format {format} --baseline known --baseline file.json") == 0
    )
    text = capsys.readouterr().out
    assert "From the folder." in text
    assert "From the file." in text
    assert Path("old.json").read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--baseline absent.json", "absent.json does not exist"),
        ("--baseline new.json", "new.json is a results file"),
        ("--baseline quick.json --output quick.json", "quick.json holds a baseline"),
        ("--baseline . --output quick.json", "quick.json holds a baseline"),
    ],
)
def test_a_mistaken_baseline_is_named_and_none_is_overwritten(arguments, words, capsys):
    Path("quick.json").write_text(baseline_text("Known."))
    assert report(f"old.json {arguments}") == 2
    assert words in capsys.readouterr().err
    assert Path("quick.json").read_text() == baseline_text("Known.")


def test_neither_hash_seed_nor_locale_changes_a_byte():
    write_results(Path("large.json"), large(ops=3))
    calls = (f"main(['report', 'large.json', '--format', '{format}'])" for format in FORMATS)
    code = "\n".join(["from xpmatrix.cli import main", *calls])

    def output(**variables):
        command, env = [sys.executable, "-c", code], os.environ | variables
        return subprocess.run(command, env=env, capture_output=True, check=True).stdout

    assert output(PYTHONHASHSEED="1") == output(PYTHONHASHSEED="2", PYTHONIOENCODING="ascii") != b""


def test_a_selection_narrows_the_table(capsys):
    assert report("old.json --op C*,cos --dtype FLOAT64 --view Support") == 0
    text = capsys.readouterr().out
    assert ("`cos`" in text, "`sin`" in text, "Totals" in text) == (True, False, False)


@pytest.mark.parametrize("suffix", MARKERS)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("bom", ["", "\ufeff"], ids=["bare", "bom"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_into_keeps_the_rest_byte_for_byte(suffix, newline, bom, encoding):
    begin, end = MARKERS[suffix]
    before = f"{bom}Café \t\r\nmixed\n{newline}{begin}{newline}".encode(encoding)
    after = f"{end}{newline}no final newline  ".encode(encoding)
    page = Path(f"page.{suffix}")
    page.write_bytes(stale := before + f"old table{newline}".encode(encoding) + after)

    assert report(f"old.json --into {page} --check") == 1
    assert page.read_bytes() == stale
    assert report(f"old.json --into {page}") == 0
    written = page.read_bytes()
    assert written.startswith(before)
    assert written.endswith(after)
    region = written[len(before) : -len(after)].decode(encoding)
    assert "✓" in region
    assert "old table" not in region
    assert region.count("\n") == region.count(newline)
    assert report(f"old.json --into {page} --check") == 0
    assert report(f"new.json --into {page} --check") == 1


def test_regions_have_names():
    page = Path("page.md")
    page.write_text("\n".join(REGION.replace("begin", f"begin {name}") for name in ("a", "b-2")))
    assert report("old.json --into page.md --region B-2") == 0
    assert page.read_text("utf-8").index("`cos`") > page.read_text("utf-8").index("begin b-2")


def test_a_message_cannot_end_the_region():
    fault = finding(message=f"\n{MARKERS['md'][1]}\n")
    write_results(Path("old.json"), results(cell(fault, dtype="int8")))
    Path("page.md").write_text(REGION)
    assert report("old.json --into page.md") == report("old.json --into page.md --check") == 0


@pytest.mark.parametrize(
    ("arguments", "page", "cause"),
    [
        ("--format markdwon", "", "did you mean 'markdown'"),
        ("--view coverag", "", "did you mean 'coverage'"),
        ("--op coss", "", "did you mean 'cos'"),
        ("--format csv --view totals", "", "--view does not apply"),
        ("--check", "", "--check needs"),
        ("--region a", "", "--region needs --into"),
        ("--output old.json", "", "would overwrite"),
        ("--output .", "", "cannot write"),
        ("absent.json", "", "cannot read absent.json"),
        ("--into absent.md", "", "cannot read absent.md"),
        ("--into page.md --format csv", REGION, "markdown, rst or html"),
        ("--into page.md", "text", "page.md has no marked region"),
        ("--into page.md", MARKERS["md"][0], "closes"),
        ("--into page.md", "\n".join(MARKERS["md"][::-1]), "closes"),
        ("--into page.md", f"{REGION}\n{REGION}", "2 times"),
        ("--into page.md --region a", f"<!-- xpmatrix:begin a -->\nkeep\n{REGION}", "closes"),
        ("--into page.md", f"<<<<<<< ours\n{REGION}", "merge-conflict"),
        ("--into page.md", f"caf\xe9\n{REGION}", "not UTF-8"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_lost(arguments, page, cause, capsys):
    Path("page.md").write_text(page, "latin-1")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert report(f"old.json {arguments}") == 2
    assert cause in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
