"""What a backend says about itself."""

from dataclasses import dataclass, field
from enum import Flag, auto

from xpmatrix.model.str_enum import StrEnum

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")


class Interface(Flag):
    """What a backend offers beside its namespace. Some ops have cells only where one is offered."""

    NONE = 0
    NUMPY_ARRAYS = auto()
    """Its arrays are NumPy's own."""
    NULLABLE_ARRAYS = auto()
    """It takes and returns masked arrays."""
    ONNX_MODELS = auto()
    """Its namespace builds ONNX models, which its runtime runs."""
    NNFW = auto()
    """Its runtime has the C API of ``nnfw.h``, and the Python binding of that."""
    MODELS_ONLY = auto()
    """No array of its namespace ever holds a value."""


class Opinion(StrEnum):
    """Another way to run the same program, asked only to find the cause of a fault."""

    MODEL = "model"
    """Of a library that runs each node as it is added: the same nodes as one model."""
    UNOPTIMISED = "unoptimised"
    """The backend's own runtime, with its optimiser off."""
    REFERENCE = "reference"
    """An interpreter that says what the model means."""


@dataclass(frozen=True)
class Variant:
    """Another way to run a call, which must give a right answer too."""

    name: str
    check: str
    costly: bool = False
    """Too slow to repeat every case with."""
    min_rank: int = 1
    """It changes nothing unless an input has this many dimensions."""


@dataclass(frozen=True)
class Traits:
    api_version: str = API_VERSIONS[-1]
    default_dtypes: dict[str, str] = field(default_factory=dict)
    """By the standard's keys: real floating, complex floating, integral, indexing."""
    versions: dict[str, str] = field(default_factory=dict)
    variants: tuple[Variant, ...] = ()
    interfaces: Interface = Interface.NONE
    second_opinions: tuple[Opinion, ...] = ()
    costly_shapes: bool = False
    """Each new shape costs a model, which takes far longer to build than to run."""
    calls_per_process: int = 1_000_000
    runtime: str = ""
    """The party that runs its models, if it builds any."""
    kernels: tuple[str, ...] = ()
    """All operators or builtins of its model format."""
    capabilities: dict[str, bool | int | None] = field(default_factory=dict)
    """What its ``capabilities()`` declares, by the standard's keys."""
    borrowed_dtypes: dict[str, str] = field(default_factory=dict)
    """For each dtype that its arrays hold though it has none, the library that supplies it."""
    options: dict[str, str] = field(default_factory=dict)
    """Those that it took."""
    option_keys: tuple[str, ...] = ()
    """Those that it knows."""
    files: dict[str, str] = field(default_factory=dict)
    """Where each top-level package comes from. Paths go into no results."""
    source_stamp: str = ""
    """Changes when the backend's files do, so that an edited library is never resumed."""
