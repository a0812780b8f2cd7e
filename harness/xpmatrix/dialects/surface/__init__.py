"""Probes of what a plain call cannot show: signatures, devices, DLPack and the inspection API.

A repro script holds a probe's source, so each uses only its parameters, `np` and its own imports.
Those that return a list name what is amiss, and so return none for a right library. A problem is a
sentence, or a pair of a subject and a sentence where the gate should track each subject apart.
"""

import functools
from collections.abc import Callable
from typing import Any

from xpmatrix.dialects import probes_in
from xpmatrix.dialects.surface import (
    copies,
    devices,
    inspection,
    interchange,
    members,
    memory,
    protocols,
)

PROBES = probes_in(members, devices, interchange, inspection, memory, copies, protocols)


def resolve(name: str, backend: Any) -> Callable[..., Any]:
    return functools.partial(PROBES[name], backend.xp)
