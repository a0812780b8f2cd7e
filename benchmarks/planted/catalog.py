"""The planted faults."""

import numpy as np

from benchmarks.planted import effects as e
from benchmarks.planted.effects import at, rounded_to, ulps, when
from benchmarks.planted.fault import in_builtin, in_function, in_graph, in_operator, in_optimiser
from benchmarks.planted.rewrites import (
    attribute,
    cast_through,
    constant,
    dropped,
    operator,
    swapped,
)

_GRAPHS = (
    in_graph("floor/float32", "Ceil for Floor", operator("Floor", "Ceil")),
    in_graph("less_equal/int32", "Less for LessOrEqual", operator("LessOrEqual", "Less")),
    in_graph("bitwise_xor/int32", "BitwiseOr for BitwiseXor", operator("BitwiseXor", "BitwiseOr")),
    in_graph("sinh/float32", "Sin for Sinh", operator("Sinh", "Sin")),
    in_graph("isfinite/float64", "And for Or", operator("Or", "And")),
    in_graph("logaddexp/float32", "Max for Add", operator("Add", "Max")),
    in_graph("max/int32", "ReduceMin for ReduceMax", operator("ReduceMax", "ReduceMin")),
    in_graph("vecdot/float32", "Add for Mul", operator("Mul", "Add")),
    in_graph(
        "argmax/int32", "the last of ties", attribute("ArgMax", "select_last_index", lambda _: 1)
    ),
    in_graph(
        "cumulative_sum/int64", "an exclusive sum", attribute("CumSum", "exclusive", lambda _: 1)
    ),
    in_graph(
        "tril/float32", "the other triangle", attribute("Trilu", "upper", lambda old: 1 - old)
    ),
    in_graph("isinf/float32", "no -inf", attribute("IsInf", "detect_negative", lambda _: 0)),
    in_graph("remainder/int32", "C's remainder", attribute("Mod", "fmod", lambda _: 1)),
    in_graph(
        "sort/int32", "the other direction", attribute("TopK", "largest", lambda old: 1 - old)
    ),
    in_graph("log2/float64", "a constant of float32", constant("f", np.float32)),
    in_graph("log10/float32", "a constant of three digits", constant("f", lambda c: c.round(2))),
    in_graph("trunc/float32", "a threshold off by one", constant("f", lambda c: c + 1)),
    in_graph("subtract/int64", "swapped operands", swapped("Sub")),
    in_graph("pow/float32", "swapped operands", swapped("Pow")),
    in_graph("trunc/float64", "swapped branches", swapped("Where")),
    in_graph("floor_divide/float32", "swapped operands", swapped("Div")),
    in_graph("exp/float64", "a cast to float32", cast_through("Exp", "float64", "float32")),
    in_graph("add/int64", "a cast to float64", cast_through("Add", "int64", "float64")),
    in_graph("sum/float32", "a cast to float16", cast_through("ReduceSum", "float32", "float16")),
    in_graph("abs/int32", "a cast to int16", cast_through("Abs", "int32", "int16")),
    in_graph("not_equal/uint8", "no Not", dropped("Not")),
    in_graph("std/float32", "no Sqrt", dropped("Sqrt")),
    in_graph("clip/float32", "no upper bound", dropped("Min")),
    in_graph("floor_divide/float64", "no Floor", dropped("Floor")),
)
_FUNCTIONS = (
    in_function("negative/float32", "0 - x", lambda xp, f, x: 0 - x),
    in_function("expm1/float32", "exp(x) - 1", lambda xp, f, x: xp.exp(x) - 1),
    in_function("round/float64", "floor(x + 0.5)", lambda xp, f, x: xp.floor(x + 0.5)),
    in_function(
        "cosh/float32", "exponentials that overflow", lambda xp, f, x: (xp.exp(x) + xp.exp(-x)) / 2
    ),
    in_function("sqrt/float32", "a wider result", lambda xp, f, x: xp.astype(f(x), xp.float64)),
    in_function("square/int32", "a flat result", lambda xp, f, x: xp.reshape(f(x), (-1,))),
    in_function("can_cast/float32", "always true", lambda xp, f, *args: True),
    in_function("result_type/int32", "always int64", lambda xp, f, *args: xp.int64),
    in_function("iinfo/int32", "the limits of int16", lambda xp, f, x: f(xp.int16)),
    in_function("isdtype/uint8", "the opposite", lambda xp, f, *a, **k: not f(*a, **k)),
)
_OPTIMISER = (
    in_optimiser("ceil/float32", "Round for Ceil", operator("Ceil", "Round")),
    in_optimiser("divide/float64", "swapped operands", swapped("Div")),
    in_optimiser("log/float64", "a cast to float32", cast_through("Log", "float64", "float32")),
    in_optimiser("isfinite/float32", "no Not", dropped("Not")),
    in_optimiser("log2/float32", "a constant folded coarsely", constant("f", np.float16)),
    in_optimiser("var/float64", "no Sub", dropped("Sub")),
    in_optimiser("minimum/int32", "Max for Min", operator("Min", "Max")),
)
_OPERATORS = (
    in_operator("exp/float32", "Exp", "12 ULP off", ulps(12)),
    in_operator("add/float64", "Add", "1 ULP off", ulps(1)),
    in_operator("sin/float32", "Sin", "40 ULP off above 3", at(lambda x: x > 3, ulps(40))),
    in_operator("sqrt/float64", "Sqrt", "in single precision", rounded_to("float32"), "float64"),
    in_operator("log2/float32", "Log", "10 ULP off", ulps(10)),
    in_operator("log10/float64", "Div", "in single precision", rounded_to("float32")),
    in_operator("log1p/float32", "Log", "30 ULP off", ulps(30)),
    in_operator("std/float64", "Sqrt", "in single precision", rounded_to("float32")),
    in_operator("sum/float32", "ReduceSum", "in half precision", rounded_to("float16")),
    in_operator("matmul/float32", "MatMul", "2000 ULP off", ulps(2000)),
    in_operator("logaddexp/float64", "Exp", "in single precision", rounded_to("float32")),
    in_operator("pow/float32", "Pow", "100 ULP off", ulps(100)),
    in_operator("multiply/int32", "Mul", "one too high", e.gross, "int32"),
    in_operator("abs/int64", "Abs", "one too high if negative", at(lambda x: x < 0, e.gross)),
    in_operator("negative/uint8", "Neg", "doubled", e.doubled),
    in_operator("bitwise_left_shift/int32", "BitShift", "one bit too far", e.doubled),
    in_operator("bitwise_left_shift/int64", "Cast", "one too high from uint64", e.gross, "uint64"),
    in_operator("not_equal/float32", "Equal", "inverted if negative", at(lambda x: x < 0, e.gross)),
    in_operator("isfinite/float32", "Or", "inverted", e.gross),
    in_operator("std/float32", "Pow", "doubled", e.doubled),
    in_operator("var/float32", "Sub", "one too high", e.gross),
    in_operator("mean/float64", "ReduceProd", "one too high on int64", e.gross, "int64"),
    in_operator(
        "remainder/float32", "Mod", "one too high if negative", at(lambda x: x < 0, e.gross)
    ),
    in_operator("remainder/float64", "Less", "inverted", e.gross),
    in_operator("log1p/float64", "Sub", "doubled", e.doubled),
    in_operator("logaddexp/float32", "Add", "doubled", e.doubled),
    in_operator("trunc/float32", "Ceil", "one too high", e.gross),
    in_operator("max/int32", "ReduceMax", "one too high", e.gross),
    in_operator("argmax/float32", "ArgMax", "one too high", e.gross),
    in_operator("sort/float32", "TopK", "in reverse", e.reversed_order),
    in_operator("roll/int32", "Concat", "in reverse", e.reversed_order),
    in_operator(
        "cumulative_sum/int32",
        "CumSum",
        "without its tail",
        when(lambda x: x.size > 4, e.last_element),
    ),
    in_operator("vecdot/float64", "Mul", "without its tail", e.last_element),
    in_operator(
        "matrix_transpose/uint8",
        "Transpose",
        "in reverse from rank 3",
        when(lambda x: x.ndim > 2, e.reversed_order),
    ),
    in_operator("negative/float32", "Neg", "without -0", e.positive_zero),
    in_operator("floor_divide/float32", "Floor", "without -0", e.positive_zero),
    in_operator("tan/float32", "Tan", "without -0", e.positive_zero),
    in_operator("maximum/float32", "Max", "without nan", e.nan_as_zero),
    in_operator("clip/float64", "Min", "without nan", e.nan_as_zero),
    in_operator("log2/float64", "Log", "with nan for inf", e.infinity_as_nan),
    in_operator("sign/int32", "Sign", "flat", e.flattened),
    in_operator("floor_divide/float64", "Div", "squeezed", e.squeezed),
    in_operator("count_nonzero/int32", "ReduceSum", "squeezed", e.squeezed),
    in_operator(
        "reciprocal/float32", "Reciprocal", "crashing if empty", when(lambda x: not x.size, e.crash)
    ),
    in_operator(
        "logaddexp/float32", "Log", "crashing on inf", when(lambda x: np.isinf(x).any(), e.crash)
    ),
    in_operator(
        "stack/int64", "Unsqueeze", "crashing from rank 2", when(lambda x: x.ndim > 1, e.crash)
    ),
)
_BUILTINS = (
    in_builtin("exp/float32", "EXP", "12 ULP off", ulps(12)),
    in_builtin("tan/float32", "COS", "20 ULP off", ulps(20)),
    in_builtin("sqrt/float32", "SQRT", "in half precision", rounded_to("float16")),
    in_builtin("log2/float32", "LOG", "50 ULP off", ulps(50)),
    in_builtin("matmul/float32", "BATCH_MATMUL", "in half precision", rounded_to("float16")),
    in_builtin("negative/int32", "NEG", "one too high", e.gross, "int32"),
    in_builtin("ceil/float32", "FLOOR", "one too high if negative", at(lambda x: x < 0, e.gross)),
    in_builtin("cumulative_sum/int32", "ADD", "one too high", e.gross),
    in_builtin("cumulative_prod/float32", "CONCATENATION", "in reverse", e.reversed_order),
    in_builtin("std/float32", "SQUARE", "doubled", e.doubled),
    in_builtin("logaddexp/float32", "EXP", "doubled", e.doubled),
    in_builtin("argmin/int32", "ARG_MIN", "one too high", e.gross),
    in_builtin("roll/int32", "GATHER", "without its tail", e.last_element),
    in_builtin("sin/float32", "SIN", "without -0", e.positive_zero),
    in_builtin("tan/float32", "DIV", "without nan", e.nan_as_zero),
    in_builtin("abs/float32", "ABS", "flat", e.flattened),
    in_builtin(
        "tanh/float32", "TANH", "crashing on nan", when(lambda x: np.isnan(x).any(), e.crash)
    ),
    in_builtin(
        "sort/float32", "TOPK_V2", "crashing from rank 2", when(lambda x: x.ndim > 1, e.crash)
    ),
)

FAULTS = {
    fault.name: fault for fault in (*_GRAPHS, *_FUNCTIONS, *_OPTIMISER, *_OPERATORS, *_BUILTINS)
}
