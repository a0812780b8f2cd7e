"""The backend: a tracing frontend, and the wheel's runtime."""

import functools
from collections.abc import Mapping
from typing import Any

from xpmatrix.backends.built_in import BUILT_IN
from xpmatrix.backends.models import Model, ModelBackend
from xpmatrix.backends.onert.array import DataType, Tracer
from xpmatrix.backends.onert.binding_models import identity_model, sample_model
from xpmatrix.backends.onert.build import version_of
from xpmatrix.backends.onert.frontend import build_model
from xpmatrix.backends.onert.interpreter import Interpreter
from xpmatrix.backends.onert.namespace import xp
from xpmatrix.backends.onert.own_binding import take_binding_from
from xpmatrix.backends.onert.quantization import ROUTE
from xpmatrix.backends.onert.runtime import CircleRuntime, Onert
from xpmatrix.backends.onert.units import TracerHost
from xpmatrix.dialects.units.hosts import Host
from xpmatrix.model.outcome import HARNESS
from xpmatrix.model.program import Program


class OnertBackend(ModelBackend):
    # A model reads C-ordered buffers alone.
    variants = ()
    interfaces = BUILT_IN["onert"].interfaces
    # A kernel that writes out of bounds must not spoil the next cell.
    calls_per_process = 1
    distributions = ("onert", "circle-schema")
    runtime: CircleRuntime
    reference = Interpreter()
    frontend = HARNESS
    quantization_route = ROUTE
    identity_model, sample_model = staticmethod(identity_model), staticmethod(sample_model)

    def __init__(self) -> None:
        super().__init__(xp)
        self.runtime = Onert()

    def option_keys(self, offered: Mapping[str, str]) -> tuple[str, ...]:
        return "library", "kernels"

    def take_options(self, options: Mapping[str, str]) -> None:
        runtime = Onert.of(options)
        # Held open, so that each forked process need not load the kernels again.
        runtime.native()
        if options:
            self.runtime = runtime
        if runtime.library:
            take_binding_from(runtime.library)

    def versions(self) -> dict[str, str]:
        runtime = Onert.of(self.taken_options)
        own = (
            {runtime.name: version_of(runtime.library, runtime.backends)} if runtime.library else {}
        )
        return super().versions() | own

    def is_array(self, value: Any) -> bool:
        return isinstance(value, Tracer)

    def dtype_name(self, value: Any) -> str | None:
        return value.name if isinstance(value, DataType) else None

    @functools.cached_property
    def units_host(self) -> Host:
        return TracerHost(self.xp, self.is_array)

    def build(self, program: Program, variant: str = "") -> Model:
        return build_model(program, self)
