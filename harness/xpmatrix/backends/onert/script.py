"""Scripts for onert: the Circle model itself, run through the wheel's C API."""

from collections.abc import Mapping

from xpmatrix.backends.onert.backend import OnertBackend
from xpmatrix.backends.onert.binding_models import identity_model, sample_model
from xpmatrix.backends.onert.own_binding import write_binding
from xpmatrix.backends.onert.runtime import Onert
from xpmatrix.backends.script import NumPyWriter, ReplayWriter
from xpmatrix.model import Shape
from xpmatrix.model.errors import NotInstalled, Refused
from xpmatrix.model.outcome import HARNESS
from xpmatrix.model.program import Input
from xpmatrix.script import Code, NoScript, Script


class OnertWriter(NumPyWriter):
    def __init__(self, target: str, options: Mapping[str, str]) -> None:
        super().__init__(target, options)
        self.runtime = Onert.of(options)

    def write(self, script: Script) -> tuple[list[str], list[str]]:
        dialect = script.program.nodes[-1].dialect
        if dialect == "binding":
            return self._on_binding(script)
        if dialect == "units" and script.party != Onert.name:
            # A stored model would go on showing a fault of brainunit's after its fix.
            return ReplayWriter(self.target, self.options).write(script)
        if isinstance(script.wanted.of, Input) or script.party == HARNESS:
            raise NoScript("the limit is the harness's own lowering, not onert")
        return _stored_model(script, self.runtime)

    def _on_binding(self, script: Script) -> tuple[list[str], list[str]]:
        written = super().write(script)
        if self.runtime.library:
            write_binding(script, self.runtime.library)
        return written

    def identity_model(self, tensor_type: str, shape: Shape) -> bytes:
        return identity_model(tensor_type, shape)

    def sample_model(self, tensor_type: str, shape: Shape) -> bytes:
        return sample_model(tensor_type, shape)


def _stored_model(script: Script, runtime: Onert) -> tuple[list[str], list[str]]:
    try:
        model = OnertBackend().build(script.program)
    except (ModuleNotFoundError, NotInstalled) as absent:
        raise NoScript(f"building its model needs the extra onert ({absent})") from absent
    except Refused as refused:
        raise NoScript("the call has no Circle model, so onert never saw it") from refused
    if not model.result.arrays:
        raise NoScript("the call computes no array, so onert never saw it")

    script.need("xp = np\nfetch = np.asarray")
    runtime.write(script)
    result = model.result.unflatten([Code(f"y[{i}]") for i in range(len(model.result.arrays))])
    setup = [
        f"model = {script.bytes_source(model.content)}",
        f"inputs = {script.source(list(script.program.inputs))}",
    ]
    return setup, ["y = list(run(model, inputs))", f"result = {script.source(result)}"]
