"""The mapping table as Markdown: ``python -m xpmatrix.dtypes._report``."""

from xpmatrix.dtypes._systems import SYSTEMS
from xpmatrix.dtypes._table import NAMES, STORAGE_OF

_HEAD = """\
# Dtype mapping

How each system spells a dtype. `xpmatrix.dtypes.convert` goes between the entries of one row, and
raises `ConversionError` where the target's entry is empty; see [the manual](../docs/dtypes.md).
An entry marked "with parameters" holds only the codes: `split` and `join` reach it, and carry scale
and zero point beside it. onert reads every Circle `UINT8` as `quint8`, so plain `uint8` does not
convert between `circle` and the last two columns.

To write this page anew: `python -m xpmatrix.dtypes._report > reports/dtype-mapping.md`
"""


def mapping_table() -> str:
    rows = [["dtype", *(f"`{system}`" for system in SYSTEMS)], ["---"] * (len(SYSTEMS) + 1)]
    rows += [[name, *(_entry(name, system) for system in SYSTEMS)] for name in NAMES]
    return "\n".join([_HEAD, *(f"| {' | '.join(row)} |" for row in rows)])


def _entry(name: str, system_name: str) -> str:
    system = SYSTEMS[system_name]
    if name in system.names:
        return f"`{system.label(name)}`"
    return f"`{system.label(STORAGE_OF[name])}` with parameters" if name in STORAGE_OF else ""


if __name__ == "__main__":
    print(mapping_table())
