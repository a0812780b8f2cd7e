"""Reading JSON that can be written back, and saying what is wrong with any other."""

import collections
import json
import re
from pathlib import Path
from typing import Any

from xpmatrix.errors import UsageError
from xpmatrix.store.files import read_text

MAX_NESTING = 100
# Half a surrogate pair, or a number past the range of a double, parses but cannot be written back.
_SUSPECT = re.compile(r"\\u[dD][89a-fA-F]|[eE]\+?\d{3,}\s*[,\]}]")


def read_json(path: Path) -> Any:
    """Strict JSON within the limits of size and nesting."""
    text = read_text(path)
    if not text.strip():
        raise UsageError(f"{path} is empty")
    too_deep = UsageError(f"{path} is nested deeper than the limit of {MAX_NESTING} levels")
    try:
        data = json.loads(text, object_pairs_hook=_unique_keys, parse_constant=_no_constant)
        if _SUSPECT.search(text):
            json.dumps(data, ensure_ascii=False, allow_nan=False).encode()
    except json.JSONDecodeError as error:
        rest = text[error.pos :].strip()
        cut = error.msg.startswith("Unterminated") or (
            len(rest) < 8 and rest[-1:] not in ("}", "]")
        )
        what = "is truncated" if cut and text.lstrip()[0] in "{[" else "is not JSON"
        raise UsageError(f"{path} {what}: {error}") from error
    except ValueError as error:
        raise UsageError(f"{path} is not strict JSON: {error}") from error
    except RecursionError:
        raise too_deep from None
    if _nesting(data) > MAX_NESTING:
        raise too_deep
    return data


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        repeated = collections.Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"the key {repeated!r} appears twice in one object")
    return mapping


def _no_constant(name: str) -> Any:
    raise ValueError(f"it holds a bare {name}")


def _nesting(data: Any) -> int:
    depth, level = 0, [data] if isinstance(data, dict | list) else []
    while level:
        depth += 1
        parents = (node.values() if isinstance(node, dict) else node for node in level)
        level = [child for each in parents for child in each if isinstance(child, dict | list)]
    return depth
