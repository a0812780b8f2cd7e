"""The suite programs: what it covers, and how it files what it finds."""

import dataclasses
import itertools

import numpy as np
import pytest

from benchmarks.rewrites import LAWFUL, WRONG, Rewriting
from support import judge, namespace, record
from xpmatrix import call
from xpmatrix.engine.cases import random_cases
from xpmatrix.inputs import Fill
from xpmatrix.inputs.fill import DEFAULT
from xpmatrix.model import TOGETHER, Constant, DType, Layer, Verdict, codec
from xpmatrix.model.calls import arrays_in, calls_in
from xpmatrix.model.cyclic import recipe_of
from xpmatrix.model.program import Program
from xpmatrix.ops.reference import Invalid
from xpmatrix.repro import require_script
from xpmatrix_suites.programs import constants, drawn, pairs, quantized
from xpmatrix_suites.programs.build import GRAPHS, Build, family, placed
from xpmatrix_suites.programs.steps import STEPS, applying, chain


def nodes(graph):
    return [node.op for node in calls_in(graph) if node.op != TOGETHER]


def only(*chains, dtype="float64", backend="numpy"):
    """The cell of a family that has just these graphs."""
    sketches = [placed(chain(*steps), (4, 4)) for steps in chains]
    return judge(family("some", lambda: sketches, (dtype,)), dtype, backend, "programs")


NEARLY_ONE = (STEPS["abs"], applying("multiply", 1 + 1e-10), STEPS["abs"])


def test_nearly_every_ordered_pair_of_the_fused_ops_is_a_valid_graph():
    build, valid = Build(Fill("float32", 0, DEFAULT)), 0
    for first in STEPS.values():
        for second in STEPS.values():
            try:
                GRAPHS.enclose(chain(first, second)(build, build.input(pairs.CUBE)))
                valid += 1
            except Invalid:
                # No type lies beyond these.
                assert first is second
                assert first in (STEPS["widen"], STEPS["narrow"])
    assert valid == len(STEPS) ** 2 - 2
    assert set().union(*pairs._GROUPS.values()) == set(STEPS)


def test_a_chain_stands_once_inside_a_graph_and_once_at_its_end():
    graph = placed(chain(STEPS["exp"], STEPS["log"]), (2,))(Build(Fill("float32", 0, DEFAULT)))
    inside, last = map(nodes, graph.args)
    assert (inside, last) == (["negative", "exp", "log", "negative"], ["exp", "log"])


def test_random_graphs_have_two_to_twelve_ops_and_draw_on_many_records():
    cases = random_cases(record("programs", "random"), "float32", DEFAULT, 0, 60)
    graphs = [nodes(case.call) for case in cases]
    assert {len(graph) for graph in graphs} <= set(range(2, 13))
    assert max(map(len, graphs)) >= 10
    assert len({op for graph in graphs for op in graph}) > 45


def test_a_record_joins_the_random_graphs_by_its_own_arguments():
    joined = {op.name for op in drawn.records_for("float32")}
    assert {"cos", "tile", "cumulative_prod", "linalg.trace", "take_along_axis"} <= joined
    opening = {op.name for op in drawn.records_for("float32", opening=True)}
    assert {"linalg.outer", "tensordot", "vecdot"} <= opening


def test_the_constants_hold_values_that_only_round_to_one():
    build, found = Build(Fill("float64", 0, DEFAULT)), set()
    for sketch in list(constants._sketches())[:400]:
        for node in calls_in(sketch(build)):
            found |= {(node.op, x) for x in node.args if isinstance(x, float)}
    assert {("multiply", 1.0), ("multiply", 1 + 1e-10), ("add", 1e-50)} <= found


def test_onnxruntime_s_dropped_product_shrinks_to_two_nodes_and_is_the_optimiser_s():
    cell = only((STEPS["exp"], *NEARLY_ONE, STEPS["add"]), backend="ndonnx")
    (finding,) = cell.findings
    assert (finding.blame.party, finding.blame.layer) == ("onnxruntime", Layer.OPTIMISER)
    assert "multiply" in (ops := nodes(codec.decode(finding.example.call)))
    assert len(ops) == 2
    assert finding.bug == "onnxruntime-optimiser-noopelimination-value"
    assert only(NEARLY_ONE).verdict is Verdict.PASS


def test_a_faulty_op_joins_its_own_bug_and_hides_no_rewrite_beside_it():
    cell = only((applying("cos"), *NEARLY_ONE), backend="ndonnx")
    own = {finding.bug for finding in judge("cos", "float64", "ndonnx").findings}
    by_layer = {finding.blame.layer: finding for finding in cell.findings}
    assert by_layer[Layer.FRONTEND].check == "cos"
    assert by_layer[Layer.FRONTEND].bug in own
    assert "cos" not in by_layer[Layer.OPTIMISER].example.text


def test_an_op_that_a_backend_lacks_is_left_out_and_named():
    def refused(x):
        raise NotImplementedError

    lacking = namespace(tanh=refused)
    cell = only((STEPS["tanh"], STEPS["exp"], STEPS["abs"]), backend=lacking)
    assert cell.verdict is Verdict.PASS
    assert any("tanh" in note for note in cell.notes)


def test_a_graph_that_is_refused_though_each_op_runs_is_a_finding():
    class Picky(Rewriting):
        def execute(self, program, *args, **keywords):
            if {"exp", "log"} <= {node.op for node in program.nodes}:
                return super().execute(Program.of(call("reshape", np.ones(2), (3,))))
            return super().execute(program, *args, **keywords)

    cell = only((STEPS["exp"], STEPS["log"]), (STEPS["exp"], STEPS["abs"]), backend=Picky())
    (finding,) = cell.findings
    assert finding.verdict is Verdict.PARTIAL
    assert sorted(nodes(codec.decode(finding.example.call))) == ["exp", "log"]


def test_an_op_that_refuses_what_another_returns_is_no_optimiser_s_fault():
    def exp(x):
        return np.exp(x).view(np.recarray)

    def log(x):
        if isinstance(x, np.recarray):
            raise TypeError("not an array")
        return np.log(x)

    (finding,) = only((STEPS["exp"], STEPS["log"]), backend=namespace(exp=exp, log=log)).findings
    assert (finding.verdict, finding.blame.layer) == (Verdict.PARTIAL, Layer.FRONTEND)
    assert "optimiser" not in finding.bug


def test_a_fused_loop_that_drops_its_last_tile_is_caught_and_stored_as_a_recipe():
    class Tiled(Rewriting):
        def execute(self, program, *args, **keywords):
            answer = super().execute(program, *args, **keywords)
            if [node.op for node in program.nodes[-2:]] == ["matmul", "max"]:
                answer.value.flat[2**14 :] = 0
            return answer

    op = record("programs", "long_axes")
    firsts = [*itertools.islice(op.sweep(Fill("float32", 0, DEFAULT)), 6, 8)]
    cell = judge(dataclasses.replace(op, sweep=lambda fill: firsts), "float32", Tiled(), "programs")
    assert {finding.blame.layer for finding in cell.findings} == {Layer.OPTIMISER}
    for finding in cell.findings:
        assert all(map(recipe_of, arrays_in(codec.decode(finding.example.call))))


def test_onert_multiplies_by_a_constant_from_the_left():
    def from_the_left(b, y):
        return call("matmul", b.constant((4, 4)), y)

    cell = only([from_the_left], dtype="float32", backend="onert")
    assert (cell.verdict, cell.notes) == (Verdict.PASS, [])


def test_onert_computes_on_uint8_before_and_after_a_cast():
    to_codes = (STEPS["abs"], applying("astype", DType("uint8")), applying("add", 2))
    cell = only((*to_codes, applying("astype", DType("float32"))), dtype="float32", backend="onert")
    assert (cell.verdict, cell.notes) == (Verdict.PASS, [])


def test_the_script_of_a_fault_that_needs_two_outputs_builds_both_into_one_model():
    x = call("negative", np.float32([4]))
    half = call("multiply", x, 0.5)
    cubic = call("add", x, call("multiply", call("pow", x, 3.0), 0.044715))
    gate = call("add", call("tanh", call("multiply", cubic, 0.7978845608028654)), 1.0)
    graph = call(TOGETHER, call("negative", call("multiply", half, gate)), half)
    op = family("near_misses", lambda: [lambda b: graph], ("float32",))
    cell = judge(op, "float32", "ndonnx", "programs")
    with pytest.raises(Exception, match="is not a graph input"):
        exec(require_script(cell, cell.findings[0]), {})


def witnessed(rule):
    op = record("programs", "constants")
    op = dataclasses.replace(op, sweep=lambda fill: [call(TOGETHER, rule.witness)])
    return judge(op, "float32", Rewriting(rule), "programs")


@pytest.mark.parametrize("rule", LAWFUL, ids=lambda rule: rule.name)
def test_a_lawful_rewrite_passes(rule):
    assert witnessed(rule).verdict is Verdict.PASS


@pytest.mark.parametrize("rule", WRONG[::9], ids=lambda rule: rule.name)
def test_a_wrong_rewrite_is_blamed_on_the_optimiser(rule):
    findings = witnessed(rule).findings
    assert findings
    assert {finding.blame.layer for finding in findings} == {Layer.OPTIMISER}


def test_a_constant_is_stored_as_one():
    graph = call("add", np.float32([1, 2]), Constant(np.float32([3, 4])))
    _, constant = codec.decode(codec.encode(graph)).args
    assert isinstance(constant, Constant)
    assert constant.values.tolist() == [3, 4]


def test_two_round_trips_that_onnxruntime_merges_are_its_optimiser_s_fault():
    twice = (quantized.within("uint8", -4.2, 4.6), quantized.within("uint8", -1, 2))
    findings = only(twice, dtype="float32", backend="ndonnx").findings
    assert {f.bug for f in findings} == {"onnxruntime-optimiser-doubleqdqpairsremover-value"}
    assert only(twice, dtype="float32").verdict is Verdict.PASS


@pytest.mark.parametrize("backend", ["numpy", "ndonnx", "onert"])
def test_a_sum_of_codes_passes_fused_or_not(backend):
    codes = quantized.within("uint8", -9, 7)
    steps = (codes, lambda b, y: call("add", y, codes(b, b.beside(y))), codes)
    cell = only(steps, dtype="float32", backend=backend)
    assert (cell.verdict, cell.values > 30) == (Verdict.PASS, True)


def test_a_round_trip_is_enclosed_to_one_code_unless_its_operand_is_computed():
    build = Build(Fill("float32", 0, DEFAULT))
    codes = quantized.within("uint8", 0, 255)
    x = np.float32([1.4, 300, np.nan])
    direct = GRAPHS.enclose(codes(build, x))
    assert (direct.low.tolist(), direct.high.tolist()) == ([1, 255, 0], [1, 255, 255])
    computed = GRAPHS.enclose(codes(build, call("sqrt", x * x)))
    assert (computed.low[0], computed.high[0]) == (1, 2)
