"""The suite units: brainunit's array functions, judged by our own dimension algebra.

A row of `tables` gives a function its `forms` and one of the `rules`. `scenarios` says what to try,
and `cases` makes the calls. `program` works out what a call means, one `step` at a time, `expect`
judges the answer, and `blame` says whose fault it is.
"""

from xpmatrix.ops.record import Op
from xpmatrix_suites.units.chains import CHAIN
from xpmatrix_suites.units.claims import CLAIMS
from xpmatrix_suites.units.inventory import INVENTORY
from xpmatrix_suites.units.records import record_of
from xpmatrix_suites.units.tables import ROWS

OPS: tuple[Op, ...] = (*map(record_of, ROWS.values()), CHAIN, *CLAIMS, *INVENTORY)
DIALECTS = ("units",)
DISTRIBUTIONS = ("brainunit", "saiunit", "jax")
