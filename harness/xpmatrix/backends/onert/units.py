"""brainunit on the tracing array, and what it asks of NumPy's interface that has no composition.

brainunit rewords a failed lookup and a rejected keyword, so only the error's text is left to read.
"""

import contextlib
import re
import traceback
from collections.abc import Iterator

from xpmatrix.backends.onert.array import Tracer
from xpmatrix.backends.onert.namespace import NO_ROUTE
from xpmatrix.dialects.units.hosts import CupyStandIn
from xpmatrix.model import Refusal
from xpmatrix.model.errors import Refused

_FUNCTION = re.compile(r"(?:has no operation '|no route for )([\w.]+)")
_KEYWORD = re.compile(r"(.) got an unexpected keyword argument '(\w+)'")
_OUR_CALLERS = ("xpmatrix.backends.onert.errors", "xpmatrix.dialects.units.numpy_names")


class TracerHost(CupyStandIn):
    @contextlib.contextmanager
    def active(self, *, creating: bool) -> Iterator[None]:
        """What the harness does not compose is refused in the harness's name."""
        try:
            with super().active(creating=creating):
                yield
        except Exception as error:
            if missing := _not_composed(error):
                message = f"xpmatrix cannot compose {missing} from onert's builtins"
                raise Refused(Refusal("", message, "call", ours=True)) from error
            raise


def _not_composed(error: Exception) -> str:
    if isinstance(error, ModuleNotFoundError) and error.name == "cupy":
        return "a call that brainunit writes anew for each backend"
    if isinstance(error, AttributeError):
        if isinstance(error.obj, Tracer):
            return f"NumPy's ndarray.{error.name}"
        if (function := _FUNCTION.search(str(error))) and function[1] not in NO_ROUTE:
            return f"NumPy's {function[1]}"
    # brainunit quotes the name of a function of ours; Python's own words may be of brainunit's.
    if (keyword := _KEYWORD.search(str(error))) and (keyword[1] == "'" or _raised_by_us(error)):
        return f"the keyword {keyword[2]}"
    return ""


def _raised_by_us(error: Exception) -> bool:
    *_, (innermost, _) = traceback.walk_tb(error.__traceback__)
    return innermost.f_globals.get("__name__") in _OUR_CALLERS
