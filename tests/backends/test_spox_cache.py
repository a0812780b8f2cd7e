BUILD = """
import hashlib, sys
import ndonnx as xp
import numpy as np
from xpmatrix.backends.ndonnx.spox_cache import remember_nodes
if sys.argv[1:]:
    remember_nodes()
for dtype, shape in [(xp.int8, (2, 3)), (xp.float32, (2, 3)), (xp.float32, ("N", 3))] * 2:
    x = xp.argument(shape=shape, dtype=dtype)
    for y in (x[::-1, 1], x[::2, 0], x % 3, x % 2, x + x, xp.max(x, axis=0), xp.max(x, axis=1)):
        print(hashlib.sha256(xp.build({"x": x}, {"y": y}).SerializeToString()).hexdigest())
    for value in (0.0, -0.0, 2.0):
        print((1 / xp.asarray(np.array([value]))).unwrap_numpy())
print(hasattr(sys.modules["spox._standard"].StandardNode.propagate_values_onnx, "__wrapped__"))
"""


def test_remembered_nodes_give_the_same_models_and_constants(project):
    project.write("build.py", BUILD)
    plain, remembered = (project.python("build.py", *a).out.split() for a in ([], ["remember"]))
    assert (plain[-1], remembered[-1]) == ("False", "True")
    assert plain[:-1] == remembered[:-1]
