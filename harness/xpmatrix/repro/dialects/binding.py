"""Scripts for the dialect `binding`: a probe's source, and the bytes of its model."""

from typing import Any

from xpmatrix.dialects.binding import identity_model
from xpmatrix.dialects.binding.probes import OF_MODELS, OF_PACKAGE, open_session
from xpmatrix.repro.frame import assemble
from xpmatrix.repro.script import NoScript, Script


def expression(name: str, args: list[str], kwargs: dict[str, str], script: Script) -> str:
    raise NoScript("a use of the binding is no part of another call")


def whole_script(script: Script) -> str:
    name, args = script.call.op.partition(":")[2], script.call.args
    probe = (OF_MODELS | OF_PACKAGE).get(name)
    if probe is None:
        raise NoScript("it asks the C API for a type, and runs no model")
    script.need("import onert")
    setup, given = [], ["onert"]
    if name in OF_MODELS:
        script.need("import tempfile")
        script.copy(open_session)
        setup = [
            f"# One RESHAPE that changes nothing, of {script.source(args[:2])}",
            f"model = {script.bytes_source(_model(args[:2]))}",
        ]
        given, args = ["onert", "model"], args[2:]
    script.copy(probe)
    script.need("fetch = np.asarray")
    return assemble(script, setup, f"{name}({', '.join([*given, *map(script.source, args)])})")


def _model(described: tuple[Any, ...]) -> bytes:
    try:
        return identity_model(*described)
    except (TypeError, ValueError, OverflowError, NotImplementedError) as error:
        raise NoScript("its example is malformed") from error
    except ModuleNotFoundError as absent:
        raise NoScript(f"building its model needs the extra onert ({absent})") from absent
