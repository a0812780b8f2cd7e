"""The one reducer: smaller forms of a failing program, the most promising first.

It drops a node, then a feature of an argument, then shrinks the arrays. A candidate may be no
valid program at all; the engine drops those that the reference rejects.
"""

import contextlib
import functools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from xpmatrix.inputs import shrink
from xpmatrix.model import TOGETHER, Call
from xpmatrix.model.calls import with_arrays
from xpmatrix.model.program import Program
from xpmatrix.ops.argument import bind, fitted, spell
from xpmatrix.ops.case import Case
from xpmatrix.ops.record import Index, Op


def candidates(op: Op, case: Case, at: Index = None) -> Iterator[Call]:
    call, arrays = case.call, case.arrays
    # A check that a case names, such as a round trip, is a claim about its very nodes.
    if not case.named_check and not op.arguments_of(call):
        yield from _heeded(op, case, fewer_nodes(case.program))
    yield from op.shrink(call, at)
    yield from _with_each(op, call, shrink.one_element(arrays, at))
    yield from _plainer_arguments(op, call)
    # A search without a wrong element is a short one, and must still end under the right check.
    if at is None:
        yield from _with_each(op, call, shrink.plain_values(arrays))
    yield from _fewer_keywords(op, call)
    yield from _heeded(op, case, _fewer_inner_keywords(case.program))
    yield from _with_each(op, call, shrink.smaller_shapes(arrays))
    # A wrong value keeps its own inputs: with simpler ones it might show another fault.
    if at is None or any(array.size > 1 for array in arrays):
        yield from _with_each(op, call, shrink.simpler_values(arrays))


def _heeded(op: Op, case: Case, graphs: Iterator[Call]) -> Iterator[Call]:
    """A project's reference may take its graph for granted, and then gives the same for another."""
    for graph in graphs:
        other = None if op.vocabulary else op.valid_case(Case(graph))
        values = [repr(getattr(each.expectation, "values", "")) for each in (case, other or case)]
        if op.vocabulary or values[0] != values[1]:
            yield graph


def fewer_nodes(program: Program) -> Iterator[Call]:
    """The program cut off after an earlier node, or with nodes replaced by their operands."""
    *inner, output = program.evaluate(program.inputs, lambda node: node)
    if output.op == TOGETHER and len(output.args) > 1:
        half = len(output.args) // 2
        for part in (output.args[:half], output.args[half:]):
            yield part[0] if len(part) == 1 and isinstance(part[0], Call) else Call(TOGETHER, part)
        return
    # Long runs go first, so that a deep program takes few steps.
    run = len(inner)
    while run:
        yield inner[-run]
        for start in range(0, len(inner), run):
            for operand in (0, 1):
                yield _bypassed(program, range(start, min(start + run, len(inner))), operand)
        run //= 2
    yield from inner


def _bypassed(program: Program, dropped: range, operand: int) -> Call:
    numbers = iter(range(len(program.nodes)))

    def apply(node: Call) -> Any:
        operands = [arg for arg in node.args if isinstance(arg, np.ndarray | Call)]
        return operands[operand % len(operands)] if next(numbers) in dropped and operands else node

    output: Call = program.evaluate(program.inputs, apply)[-1]
    return output


def _plainer_arguments(op: Op, call: Call) -> Iterator[Call]:
    arguments = op.arguments_of(call)
    for argument in arguments:
        # An axis that is out of range, say, cannot be moved.
        with contextlib.suppress(ValueError, IndexError):
            for given in argument.simpler(bind(arguments, call)):
                yield fitted(arguments, spell(call.op, arguments, given, set(call.kwargs)))


def _fewer_keywords(op: Op, call: Call) -> Iterator[Call]:
    required = {argument.name for argument in op.arguments_of(call) if argument.required}
    for dropped in (name for name in call.kwargs if name not in required):
        kept = {name: value for name, value in call.kwargs.items() if name != dropped}
        yield fitted(op.arguments_of(call), Call(call.op, call.args, kept))


def _fewer_inner_keywords(program: Program) -> Iterator[Call]:
    """Each goes from all nodes at once, so that nodes whose results are compared stay alike."""

    def without(dropped: str, node: Call) -> Call:
        return replace(node, kwargs={k: v for k, v in node.kwargs.items() if k != dropped})

    for name in dict.fromkeys(name for node in program.nodes[:-1] for name in node.kwargs):
        # Without arrays, only that keyword ties the program to the dtype of its cell.
        if name != "dtype" or program.inputs:
            yield program.evaluate(program.inputs, functools.partial(without, name))[-1]


def _with_each(op: Op, call: Call, choices: Iterator[list[Any]]) -> Iterator[Call]:
    return (fitted(op.arguments_of(call), with_arrays(call, arrays)) for arrays in choices)
