"""What a backend says about itself."""

from dataclasses import dataclass, field

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")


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
    second_opinions: tuple[str, ...] = ()
    """Variants on other executors, run only to find the cause of a fault."""
    costly_shapes: bool = False
    """Each new shape costs a model, which takes far longer to build than to run."""
    calls_per_process: int = 1_000_000
    source_stamp: str = ""
    """Changes when the backend's files do, so that an edited library is never resumed."""
