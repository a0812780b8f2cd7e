"""The suite programs: graphs of several ops, aimed at what optimisers do.

A family yields sketches, which `build` turns into graphs. `steps` has the ops that optimisers
commonly fuse. The records of `math` and `linalg` say what is right.
"""

from xpmatrix.ops import records_in

OPS = records_in(__name__)
