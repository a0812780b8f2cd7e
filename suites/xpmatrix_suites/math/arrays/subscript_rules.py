"""What a subscript must do beside selecting: take any integer, and raise IndexError."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from xpmatrix.dtypes._standard import ALL
from xpmatrix.inputs import Fill
from xpmatrix.model import Array, call
from xpmatrix.ops import Capability, Case, Right, require
from xpmatrix.ops.kinds import partner_dtypes
from xpmatrix.oracle import Expectation
from .keys import is_mask
from .probed import SIZE, Obeys, RaisesRightly, probe, raising, rule, sample
from .rules import as_tuple

_INDEX_OBJECT = "index-object"


def cases_of_rules(op: str, fill: Fill) -> Iterator[Case]:
    x, value = sample(fill.dtype), [sample(fill.dtype, ())] * (op == "__setitem__")
    for array, key in (
        (sample(fill.dtype, SIZE), -2),
        (x, (1, ...)),
        (x, (0, 2)),
        (x, np.s_[1, 1:3]),
    ):
        yield Case(probe("index_objects", array, key, *value), _INDEX_OBJECT)
    subscript, rows = functools.partial(call, op, x), np.ones(2, bool)
    for valid, invalid in (
        ((0, 0), (0, 0, 0)),
        ((0, ...), (..., 0, ...)),
        (rows, np.ones(3, bool)),
        (rows, np.ones((2, 3, 1), bool)),
    ):
        yield raising("IndexError", subscript(valid, *value), subscript(invalid, *value))
    if value:
        wider = partner_dtypes(fill.dtype, ALL)["wider"][:1]
        for unfit in (sample(fill.dtype, (2, 2, 3)), *(sample(name) for name in wider)):
            yield Case(probe("kept_form", x, unfit), "keeps-form")


def rules_of(right: Right) -> dict[str, Right]:
    """`right` is the reference of the subscript itself."""

    def by_objects(x: Array, key: Any, *value: Any) -> Expectation:
        # The standard asks for `__index__` of an index. Of a slice it names only integers.
        bounds = any(isinstance(part, slice) for part in as_tuple(key))
        obeys = Obeys(_INDEX_OBJECT if bounds else "", result=right(x, key, *value))
        obeys.foreign_operand = True
        return obeys

    def index_error(op: str, valid: Any, *rest: Any) -> Expectation:
        x, key, *_ = valid[0]
        require(not is_mask(key) or key.shape == x.shape[:1], "the valid mask does not fit")
        return RaisesRightly(Obeys(feature=Capability.BOOLEAN_INDEXING if is_mask(key) else None))

    return {
        **rule("index_objects", by_objects),
        **rule("error_type", index_error),
        **rule(
            "kept_form",
            lambda x, value: RaisesRightly(Obeys()).needing(
                "2022.12" if value.ndim > x.ndim else ""
            ),
        ),
    }
