"""The suite units: brainunit's array functions, judged by our own dimension algebra.

A row of `tables` gives a function its `forms` and one of the `rules`. `scenarios` says what to try,
and `cases` makes the calls. `program` works out what a call means, one `step` at a time, `expect`
judges the answer, and `blame` and `refusals` say whose fault it is.
"""

from xpmatrix.ops import records_in

OPS = records_in(__name__)
DIALECTS = ("units",)
DISTRIBUTIONS = ("brainunit", "saiunit", "jax")
