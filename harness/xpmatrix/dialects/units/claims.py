"""Probes for the promises of brainunit's ndonnx page.

Scripts hold these functions' source, so each imports what it needs. `u` is brainunit or saiunit.
"""

from typing import Any

import numpy as np


def import_with_extra(u: Any, xp: Any) -> dict[str, str]:
    """What importing the library says when only its extra ``ndonnx`` is installed."""
    import importlib.metadata
    import importlib.util
    import subprocess
    import sys

    name = "brainunit" if importlib.util.find_spec("brainunit") else "saiunit"
    listed = [
        line for dist in {name, "saiunit"} for line in importlib.metadata.requires(dist) or ()
    ]
    brought = [line for line in listed if "extra" not in line or '"ndonnx"' in line]
    hidden = [] if any(line.startswith("jax") for line in brought) else ["jax", "jaxlib"]
    code = f"import sys; sys.modules.update(dict.fromkeys({hidden})); import {name}, ndonnx"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    failure = run.stderr.strip().rpartition("\n")[2] or f"exit status {run.returncode}"
    return {"library": name, "seen": failure if run.returncode else "no error"}


def backend_names(u: Any, xp: Any, x: Any) -> dict[str, str]:
    q = u.Quantity(x, unit=u.meter)
    return {"seen": f"{q.backend} and {(q + q).backend}"}


def evaluation(u: Any, xp: Any, x: Any) -> dict[str, str]:
    """A list stands for the page's own way to make a mantissa."""
    q = u.Quantity(xp.asarray(np.array(x)) if isinstance(x, list) else x, unit=u.meter)
    mantissa = (q + q).mantissa
    try:
        mantissa.unwrap_numpy()
    except ValueError:
        return {"seen": "a symbolic sum"}
    return {"seen": "a sum that is computed at once"}


def mismatch_error(u: Any, xp: Any, x: Any, y: Any) -> dict[str, str]:
    try:
        u.Quantity(x, unit=u.meter) + u.Quantity(y, unit=u.second)
    except Exception as error:
        return {"seen": type(error).__name__}
    return {"seen": "no error"}


def materialised(u: Any, xp: Any, x: Any) -> dict[str, str]:
    q = u.Quantity(xp.asarray(np.array(x)) if isinstance(x, list) else x, unit=u.meter)
    eager, wrapped = q.to_numpy(), np.asarray(q.mantissa)
    unwrapped = f"{eager.backend} {eager.mantissa.tolist()} {eager.unit}"
    return {"seen": f"{unwrapped}, and a {wrapped.ndim}-d {wrapped.dtype} array"}


def missing_op_error(u: Any, xp: Any, x: Any, name: str, count: int) -> dict[str, str]:
    """Who raises when ``math.<name>`` of `count` operands needs an op that ndonnx lacks."""
    try:
        getattr(u.math, name)(*[u.Quantity(x)] * count)
    except Exception as error:
        try:
            getattr(xp, name)(*[x] * count)
        except Exception as own:
            if repr(own) != repr(error):
                return {"seen": f"{error!r} in place of {own!r}"}
    return {"seen": "no error but ndonnx's own"}


def graph_contents(u: Any, xp: Any) -> dict[str, str]:
    """Whether a unit's name gets into a model, and which export helpers there are."""
    x = xp.argument(shape=(2,), dtype=xp.float32)
    q = u.Quantity(x, unit=u.kvolt).to(u.volt)
    model = str(xp.build({"x": x}, {"y": q.mantissa}))
    found = [name for name in ("volt", "kV") if name in model]
    names = [*dir(u), *dir(u.Quantity)]
    found += [n for n in names if "export" in n.lower() or "onnx" in n.replace("ndonnx", "")]
    return {"seen": ", ".join(found) or "no unit and no helper"}
