import numpy as np
import pytest

from support import judge, namespace


def refusing(function, when):
    def picky(*args, **kwargs):
        given = [*args, *kwargs.values()]
        dtypes = {np.dtype(x).name for x in given if isinstance(x, np.dtype | type)}
        if when(dtypes | {x.dtype.name for x in given if isinstance(x, np.ndarray)}, args):
            raise TypeError("not that")
        return function(*args, **kwargs)

    return picky


def without(op, dtype):
    return namespace(**{op: refusing(getattr(np, op), lambda dtypes, _: dtype in dtypes)})


def test_a_dtype_that_the_op_lacks_is_the_finding_of_its_own_cell():
    library = without("add", "uint64")
    cell = judge("add", "uint8", library)
    assert (cell.verdict, cell.note_data[0].values) == ("pass", {"partner": "uint64"})
    assert judge("add", "uint64", library).verdict == "unsupported"


def test_a_lacking_result_dtype_is_no_finding_of_the_input_s_cell():
    assert judge("sum", "float32", without("sum", "float64")).verdict == "pass"


def test_a_dtype_that_astype_lacks_is_the_finding_of_its_own_cell():
    library = without("astype", "int16")
    verdicts = [judge("astype", dtype, library).verdict for dtype in ("int8", "float32", "int16")]
    assert verdicts == ["pass", "pass", "unsupported"]


def test_a_refusal_of_the_mixed_pair_alone_is_a_finding():
    library = namespace(add=refusing(np.add, lambda dtypes, _: dtypes == {"uint8", "uint64"}))
    assert judge("add", "uint8", library).checks["promotion"] == "partial"


def test_indices_are_no_partner():
    take = refusing(np.take, lambda _, args: args[0].dtype == "int64" or args[0].ndim > 4)
    assert judge("take", "int8", namespace(take=take)).verdict == "partial"


@pytest.mark.parametrize(
    ("suite", "op", "dtype", "skipped"),
    [
        ("math", "add", "int32", "int64"),
        ("math", "add", "float64", "complex128"),
        ("math", "sum", "float32", "float64"),
        ("math", "result_type", "uint32", "int64"),
        ("dtypes", "astype", "int8", "uint16"),
    ],
)
def test_a_skipped_dtype_is_no_partner_argument_or_promoted_result(suite, op, dtype, skipped):
    def garbling(*args, **kwargs):
        result = getattr(np, op)(*args, **kwargs)
        return None if (result if op == "result_type" else result.dtype) == skipped else result

    library = namespace(**{op: garbling})
    assert judge(op, dtype, library, suite).verdict == "wrong"
    assert judge(op, dtype, library, suite, skipped_dtypes=(skipped,)).verdict == "pass"


def test_a_cell_that_cannot_do_without_a_skipped_dtype_is_not_judged():
    assert judge("where", "int8", skipped_dtypes=("bool",)).verdict == "unavailable"
