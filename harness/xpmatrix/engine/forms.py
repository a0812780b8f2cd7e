"""The form of a case: what is left of it without its lengths and its values.

A baseline of schema 1 knows no case, but the forms of its release's cases are on record, in
``store/schema1_release.json``. They were made by this rule, so it must not change.
"""

import base64
import hashlib
from typing import Any

import numpy as np

from xpmatrix.model import Call, DType
from xpmatrix.model.dtype import storage_name
from xpmatrix.ops import Case
from xpmatrix.ops.checks import HIGH_RANK, value_class

# No case on record is larger, and an outline doubles with each result that is used twice.
_MOST_CALLS = 200


def form_of(case: Case, dtype: str) -> str:
    """`dtype` is the cell's, so that an op's cells share their forms."""
    small = case.program.calls_as_tree() <= _MOST_CALLS
    text = f"{case.check} {_outline(case.call, dtype) if small else 'graph'}"
    return base64.urlsafe_b64encode(hashlib.blake2b(text.encode()).digest()).decode()[:3]


def _outline(node: Any, dtype: str) -> object:
    match node:
        case np.ndarray():
            own = _outline(DType(storage_name(node.dtype)), dtype)
            sides = min(node.ndim, HIGH_RANK), 1 in node.shape
            return own, sides if node.size else [not n for n in node.shape], value_class([node])
        case DType():
            return node.name != dtype and node.name
        case Call():
            return node.op, _outline(node.args, dtype), _outline(dict(node.kwargs), dtype)
        case dict():
            return [(key, _outline(node[key], dtype)) for key in sorted(node)]
        case tuple() | list():
            return [_outline(item, dtype) for item in node]
        case slice():
            return "slice", _outline((node.start, node.stop, node.step), dtype)
        case bool():
            return str(node)
        case int():
            return (node > 0) - (node < 0)
    return type(node).__name__
