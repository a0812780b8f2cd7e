"""A planted fault, with the blame that it deserves."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from benchmarks.planted.effects import Effect, WrongKernel
from benchmarks.planted.rewrites import Rewrite
from benchmarks.planted.runtimes import WrongCircleKernel, WrongOnnxKernel, WrongOptimiser
from xpmatrix.model import Layer
from xpmatrix.model.results import Culprit


@dataclass(frozen=True)
class Fault:
    what: str
    cell: str
    """The op and dtype of `math` in which to look for it, such as ``std/float32``."""
    backend: str
    plant: Callable[[Any], None]
    """Spoils a loaded backend."""
    party: str
    layer: Layer
    kernels: tuple[str, ...] | None
    """The right values of `blame.kernel`; None leaves it open."""

    @property
    def family(self) -> str:
        return f"{self.party} {self.layer}"

    @property
    def name(self) -> str:
        return f"{self.family}: {self.what} in {self.cell}"

    def is_named_by(self, blame: Culprit | None) -> bool:
        if blame is None or (blame.party, blame.layer) != (self.party, self.layer):
            return False
        return self.kernels is None or blame.kernel in self.kernels


def in_graph(cell: str, what: str, rewrite: Rewrite) -> Fault:
    """ndonnx builds a wrong model. Blame need name no operator, but may not name a bystander."""

    def plant(backend: Any) -> None:
        build = backend.xp.build
        backend.xp.build = lambda *args, **kwargs: rewrite(build(*args, **kwargs))

    kernels = ("", rewrite.operator, *rewrite.adds)
    return Fault(what, cell, "ndonnx", plant, "ndonnx", Layer.FRONTEND, kernels)


def in_function(cell: str, what: str, wrong: Callable[..., Any]) -> Fault:
    """`wrong` takes the namespace and the right function or operator, then the arguments."""

    def plant(backend: Any) -> None:
        name = cell.partition("/")[0]
        owner = backend.xp.Array if name.startswith("__") else backend.xp
        right = getattr(owner, name)
        setattr(owner, name, lambda *args, **kwargs: wrong(backend.xp, right, *args, **kwargs))

    return Fault(what, cell, "ndonnx", plant, "ndonnx", Layer.FRONTEND, ("",))


def in_optimiser(cell: str, what: str, rewrite: Rewrite) -> Fault:
    def plant(backend: Any) -> None:
        backend.runtime = WrongOptimiser(rewrite=rewrite)

    # A constant is no step of its own, so a spoilt one shows in whichever operator reads it.
    kernels = None if rewrite.operator == "Constant" else (rewrite.operator,)
    return Fault(what, cell, "ndonnx", plant, "onnxruntime", Layer.OPTIMISER, kernels)


def in_operator(cell: str, name: str, what: str, effect: Effect, dtype: str = "") -> Fault:
    def plant(backend: Any) -> None:
        backend.runtime = WrongOnnxKernel(kernel=WrongKernel(name, effect, dtype))

    return Fault(f"{name} {what}", cell, "ndonnx", plant, "onnxruntime", Layer.KERNEL, (name,))


def in_builtin(cell: str, name: str, what: str, effect: Effect, dtype: str = "") -> Fault:
    def plant(backend: Any) -> None:
        backend.runtime = WrongCircleKernel(kernel=WrongKernel(name, effect, dtype))

    return Fault(f"{name} {what}", cell, "onert", plant, "onert", Layer.KERNEL, (name,))
