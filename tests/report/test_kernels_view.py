"""--view kernels"""

import pytest

from made_results import blame, cell, finding, results, without_links
from xpmatrix.model.results import RuntimeInfo
from xpmatrix.report import render

RUNTIMES = {"lib": RuntimeInfo("rt", ["Abs", "Cast", "Cos", "Loop"])}
RIGHT = cell(op="fine", kernels=["Cos"], kernels_right={"Cos": ["float32", "float64"]})


def page(*cells):
    text = render([results(*cells, runtimes=RUNTIMES)], "markdown", views=["kernels"])
    return without_links(text)


def on_cos(party="rt", layer="kernel", dtype="float64", **more):
    return finding(blame=blame(party, layer, kernel="Cos", dtype=dtype), **more)


@pytest.mark.parametrize(
    ("findings", "entry"),
    [
        ([], "✓"),
        ([on_cos(everyday=True)], "**wrong** [1]"),
        ([on_cos(everyday=False)], "wrong (edge) [1]"),
        ([on_cos(everyday=True, kind="sign")], "wrong (±0) [1]"),
        ([on_cos(everyday=False), on_cos(everyday=True)], "**wrong** [1]"),
        (
            [on_cos(everyday=False, bug="a"), on_cos(everyday=True)],
            "**wrong** [1], wrong (edge) [2]",
        ),
        ([on_cos(verdict="partial")], "✓, some refused [1]"),
        ([on_cos("front", "frontend", everyday=True)], "✓"),
        ([on_cos("rt", "optimiser", everyday=True)], "✓"),
        ([on_cos("xpmatrix", "adapter", verdict="partial")], "✓"),
    ],
)
def test_an_entry_is_of_one_kernel_on_one_type(findings, entry):
    assert f"| `Cos` | ✓ | {entry} |\n" in page(RIGHT, cell(*findings))


def test_every_kernel_of_the_format_is_accounted_for():
    refused = finding(verdict="unsupported", blame=blame("rt", kernel="Abs", dtype="int8"))
    wrong = on_cos(everyday=True, bug="rt-cos")
    text = page(RIGHT, cell(wrong, kernels=["Cast", "Cos"]), cell(refused, op="abs"))
    assert "| `rt` | `lib` | 4 | 1 | 0 | 0 | 0 | 1 | 1 | 1 |\n" in text
    assert "| kernel | int8 | float32 | float64 |\n" in text
    assert "| `Abs` | refused | · | · |\n" in text
    assert "\n1. `rt-cos`: wrong values on everyday input." in text
    assert "failed for another reason: `Cast`.\n" in text
    assert "Never exercised: `Loop`.\n" in text


def test_a_partial_refusal_has_the_words_of_its_own_kernel_and_type():
    def refusal(dtype, message):
        return cell(on_cos(dtype=dtype, verdict="partial", message=message, bug="gap"), dtype=dtype)

    wrong = cell(on_cos(everyday=True), op="sec")
    text = page(RIGHT, wrong, refusal("float32", "rank 5"), refusal("float64", "rank 6"))
    assert "| `Cos` | ✓, some refused [2] | **wrong** [1], some refused [3] |\n" in text
    assert "\n2. Refused: `rank 5`.\n3. Refused: `rank 6`.\n" in text


def test_a_fault_of_no_recorded_type_is_not_lost():
    assert "| `Cos` | ✓ | ✓ | **wrong** [1] |" in page(RIGHT, cell(on_cos(dtype="")))


def test_a_backend_without_a_runtime_says_so():
    text = page(cell(backend="numpy"))
    assert text.startswith("# Kernels\n")
    assert "These results record no kernels." in text


def test_the_html_report_has_the_table_where_there_is_a_runtime():
    assert "Kernels of rt" in render([results(RIGHT, runtimes=RUNTIMES)], "html")
    assert 'href="#kernels"' not in render([results(RIGHT)], "html")
