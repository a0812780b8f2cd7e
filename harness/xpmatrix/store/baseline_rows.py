"""The cells of a baseline as rows: ``suite/op/*/backend``, each with a list of dtypes."""

import collections
from collections.abc import Iterable, Iterator

from xpmatrix.errors import unknown_name
from xpmatrix.model import Verdict
from xpmatrix.store.names import backend_name, op_name


def rows_of(addresses: Iterable[str]) -> dict[str, str]:
    rows = collections.defaultdict(list)
    for address in sorted(set(addresses)):
        suite, op, dtype, backend = address.split("/", 3)
        rows[f"{suite}/{op}/*/{backend}"].append(dtype)
    return {row: " ".join(dtypes) for row, dtypes in sorted(rows.items())}


def addresses_in(rows: dict[str, str]) -> Iterator[str]:
    for row, dtypes in rows.items():
        if "," in dtypes or ";" in dtypes:
            raise ValueError(f"{row!r} has the dtypes {dtypes[:80]!r}; part them by spaces alone")
        yield from (address_of(row, dtype) for dtype in dtypes.split())


def verdict_rows(cells: dict[str, Verdict]) -> dict[str, dict[str, str]]:
    rows: dict[str, dict[str, str]] = collections.defaultdict(dict)
    for verdict in sorted(set(cells.values())):
        for row, dtypes in rows_of(a for a, own in cells.items() if own is verdict).items():
            rows[row][verdict] = dtypes
    return dict(sorted(rows.items()))


def verdicts_in(rows: dict[str, dict[str, str]]) -> dict[str, Verdict]:
    cells = {}
    for row, verdicts in rows.items():
        for verdict, dtypes in verdicts.items():
            if verdict.casefold() not in list(Verdict):
                raise unknown_name(f"verdict in {row!r}:", verdict, map(str, Verdict))
            for address in addresses_in({row: dtypes}):
                if address in cells:
                    raise ValueError(f"the cell {address!r} is listed twice")
                cells[address] = Verdict(verdict.casefold())
    return cells


def address_of(text: str, dtype: str = "") -> str:
    parts = text.strip().split("/", 3)
    if len(parts) != 4:
        raise ValueError(f"{text[:80]!r} is not an address of the form suite/op/dtype/backend")
    suite, op, own_dtype, backend = parts
    dtype = (dtype or own_dtype).casefold()
    return f"{suite.casefold()}/{op_name(op)}/{dtype}/{backend_name(backend)}"
