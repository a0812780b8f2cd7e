"""The suite programs: graphs of several ops, aimed at what optimisers do.

Each record is a family of sketches: functions that write one graph for a given dtype. `build` makes
their inputs, and `steps` has the ops that optimisers commonly fuse. The records of `math` and
`linalg` say what is right.
"""

from xpmatrix.ops import records_in

OPS = records_in(__name__)
