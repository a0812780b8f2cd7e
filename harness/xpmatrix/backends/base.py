"""The adapter between the harness and an array library."""

import contextlib
import functools
import importlib.metadata
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from xpmatrix.backends.built_in import QUANTIZATION_ROUTES, UNITS_LIBRARIES
from xpmatrix.backends.evaluation import evaluate
from xpmatrix.backends.layouts import LAYOUTS, lay_out
from xpmatrix.dialects.quantization.route import Route
from xpmatrix.dialects.units.hosts import Host
from xpmatrix.dtypes import _standard as standard
from xpmatrix.model import Answer, Array, Interface, Traits, Variant, dtype_info
from xpmatrix.model.dtype import storage_dtype
from xpmatrix.model.errors import refusing
from xpmatrix.model.program import Program
from xpmatrix.model.traits import Opinion

_EXPORTS: dict[str, Callable[[Any], Array]] = {
    "todense": lambda array: np.asarray(array.todense()),
    "__array__": np.asarray,
    "__dlpack__": np.from_dlpack,
}
"""Ways to read an array, by the member that offers each."""


class Backend:
    """Runs programs on the Array API namespace `xp`, one eager call at a time.

    An adapter passes its namespace to this constructor and, where the defaults do not fit,
    overrides `from_numpy`, `to_numpy`, `is_array` or `versions`. The other members are private.
    """

    variants: tuple[Variant, ...] = LAYOUTS
    interfaces = Interface.NONE
    costly_shapes = False
    calls_per_process = Traits.calls_per_process
    """After this many calls the next cell gets a new process."""
    distributions: tuple[str, ...] = ()

    def __init__(self, xp: Any) -> None:
        self.xp = xp
        if xp is np:
            self.interfaces |= Interface.NUMPY_ARRAYS

    def configure(self, options: Mapping[str, str]) -> None:
        """Called once, before any program."""

    def from_numpy(self, array: Array) -> Any:
        """An array of the library with the same elements, dtype and, if it can, strides."""
        # NumPy holds the types of ml_dtypes without having an attribute for them.
        dtype = array.dtype if self.xp is np else self.dtype(array.dtype.name)
        return self.xp.asarray(array, dtype=dtype)

    def to_numpy(self, array: Any) -> Array:
        """The elements of one of the library's arrays."""
        failures = []
        for member, read in _EXPORTS.items():
            if hasattr(array, member):
                try:
                    return read(array)
                except (TypeError, ValueError, RuntimeError, BufferError) as error:
                    failures.append(error)
        try:
            return self._element_by_element(array)
        except Exception:
            # A lazy array computes when it is first read, so the first error names the cause.
            if failures:
                raise failures[0] from None
            raise

    def _element_by_element(self, array: Any) -> Array:
        """Indexing and Python scalars are all that the standard guarantees."""
        dtype = storage_dtype(self.dtype_name(array.dtype) or str(array.dtype))
        info = dtype_info(dtype)
        kinds = {bool: info.boolean, int: info.integer, complex: info.complex, float: True}
        scalar = next(scalar for scalar, fits in kinds.items() if fits)
        elements = [scalar(array[index]) for index in np.ndindex(*array.shape)]
        return np.array(elements, dtype).reshape(array.shape)

    def is_array(self, value: Any) -> bool:
        """Whether a returned object is one of the library's arrays."""
        return not isinstance(value, type) and hasattr(value, "dtype") and hasattr(value, "shape")

    def versions(self) -> dict[str, str]:
        """The versions to record with the results, by name."""
        if self.distributions:
            return installed_versions(self.distributions)
        package = getattr(self.xp, "__name__", type(self).__name__).partition(".")[0]
        versions = {package: str(getattr(self.xp, "__version__", "unknown"))}
        # A namespace may be a thin layer over the library that makes its arrays.
        maker = package
        with contextlib.suppress(Exception):
            maker = type(self.from_numpy(np.zeros(1, "float32"))).__module__.partition(".")[0]
        return versions | installed_versions((package, maker))

    def api_version(self) -> str | None:
        return getattr(self.xp, "__array_api_version__", None)

    def dtype(self, name: str) -> Any:
        return getattr(self.xp, name)

    def dtype_name(self, value: Any) -> str | None:
        """The name of one of the library's dtype objects; None for anything else."""
        for name in (*standard.ALL, "float16", "bfloat16"):
            with contextlib.suppress(Exception):
                if value == self.dtype(name):
                    return name
        return None

    def default_dtypes(self) -> dict[str, str]:
        """The dtype behind each role: as declared, else as seen, else the widest."""
        xp = self.xp
        seen: dict[str, tuple[str, Callable[[], Any]]] = {
            standard.DEFAULT_FLOAT: ("float64", lambda: xp.asarray(1.0).dtype),
            standard.DEFAULT_COMPLEX: ("complex128", lambda: xp.asarray(1j).dtype),
            standard.DEFAULT_INT: ("int64", lambda: xp.asarray(1).dtype),
            standard.INDEX: ("int64", lambda: xp.argmax(xp.asarray([1.0])).dtype),
        }
        defaults = {}
        for role, (widest, observe) in seen.items():
            name = None
            with contextlib.suppress(Exception):
                name = self.dtype_name(xp.__array_namespace_info__().default_dtypes()[role])
            with contextlib.suppress(Exception):
                name = name or self.dtype_name(observe())
            defaults[role] = name or widest
        return {**defaults, standard.DEFAULT_UINT: f"u{defaults[standard.DEFAULT_INT]}"}

    def execute(self, program: Program, variant: str = "") -> Answer:
        """Run one program. What the library raises leaves here as `Refused`."""
        with refusing("input"):
            inputs = [self.from_numpy(array) for array in lay_out(program.inputs, variant)]
        result = evaluate(program, self, inputs)
        with refusing("output"):
            outputs = [self.to_numpy(array) for array in result.arrays]
            after = [self.to_numpy(array) for array in inputs]
            changed = dict(_changed_inputs(program.inputs, after))
            if changed:
                # What the way in does to an array, such as narrowing it, is not the op's doing.
                fresh = lay_out(program.inputs, variant)
                entered = [self.to_numpy(self.from_numpy(array)) for array in fresh]
                changed = dict(_changed_inputs(entered, after))
        return Answer(result.unflatten(outputs), changed)

    def second_opinions(self) -> Mapping[Opinion, "Backend"]:
        """This backend on other runtimes."""
        return {}

    @functools.cached_property
    def quantization_route(self) -> Route:
        library = getattr(self.xp, "__name__", type(self).__name__)
        if library not in QUANTIZATION_ROUTES:
            raise NotImplementedError(
                "the Array API has no quantization,"
                f" and the harness knows no route to it in {library}"
            )
        route: Route = importlib.import_module(QUANTIZATION_ROUTES[library]).ROUTE
        return route

    @functools.cached_property
    def units_host(self) -> Host:
        """Raises LookupError where brainunit would compute on some other library than `xp`."""
        for name in UNITS_LIBRARIES:
            if self.xp is sys.modules.get(name):
                return Host(name, self.xp, self.is_array)
        raise LookupError("brainunit cannot be reached on this backend; use numpy, ndonnx or onert")


def _changed_inputs(before: Sequence[Array], after: list[Array]) -> Iterator[tuple[int, Array]]:
    for position, (old, new) in enumerate(zip(before, after, strict=True)):
        if (old.shape, old.dtype) != (new.shape, new.dtype) or old.tobytes() != new.tobytes():
            yield position, new


def installed_versions(distributions: tuple[str, ...]) -> dict[str, str]:
    versions = {}
    for name in distributions:
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            versions[name] = importlib.metadata.version(name)
    return versions
