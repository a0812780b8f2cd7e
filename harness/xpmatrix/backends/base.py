"""The adapter between the harness and an array library."""

import contextlib
import copy
import functools
import importlib.metadata
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any

import numpy as np

from xpmatrix.backends.built_in import QUANTIZATION_ROUTES, UNITS_LIBRARIES
from xpmatrix.backends.eager import (
    CONSTANTS,
    MOST_CHUNK_SIDE,
    UNEVEN_CHUNKS,
    creating_on,
    find_device,
    from_bfloat16,
    move,
    split,
    split_unevenly,
)
from xpmatrix.backends.evaluation import Flattened, evaluate
from xpmatrix.backends.layouts import LAYOUTS, lay_out
from xpmatrix.backends.options import BadOption, count, import_object, trying
from xpmatrix.dialects.quantization.route import Route
from xpmatrix.dialects.units.hosts import Host
from xpmatrix.dtypes import _standard as standard
from xpmatrix.model import Answer, Array, Interface, Refusal, Traits, Variant, dtype_info
from xpmatrix.model.dtype import storage_dtype
from xpmatrix.model.errors import Refused, refusing
from xpmatrix.model.program import Program
from xpmatrix.model.traits import Opinion

_EXPORTS: dict[str, Callable[[Any], Array]] = {
    "todense": lambda array: np.asarray(array.todense()),
    "__array__": np.asarray,
    "__dlpack__": np.from_dlpack,
}
"""Ways to read an array, by the member that offers each."""
_MANY_ELEMENTS = 2**15
"""From this size on, comparing with NumPy is quicker than comparing copies of the bytes."""
_SAMPLE = np.zeros(1, "float32")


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
    taken_options: Mapping[str, str] = MappingProxyType({})
    """Those that it took, as the results record them."""
    borrowed_dtypes: Mapping[str, str] = MappingProxyType({})
    # Mangled, since an adapter may well have a `_device` of its own.
    __device: Any = None
    __host: Any = None
    __compiler: Any = None
    __chunk_side = 0

    def __init__(self, xp: Any) -> None:
        self.xp = xp
        if xp is np:
            self.interfaces |= Interface.NUMPY_ARRAYS
            self.borrowed_dtypes = {"bfloat16": "ml_dtypes"}

    def option_keys(self, offered: Mapping[str, str]) -> tuple[str, ...]:
        """The options that it knows, which may depend on the value of one that is `offered`."""
        with contextlib.suppress(Exception):
            if offered and hasattr(self.from_numpy(_SAMPLE), "rechunk"):
                return "device", "compile", "chunks"
        return "device", "compile"

    def take_options(self, options: Mapping[str, str]) -> None:
        """Called once, before any program, with options that it knows. Raises `BadOption`."""
        if "chunks" in options:
            self.__chunk_side = count("chunks", options["chunks"], MOST_CHUNK_SIDE)
            self.variants += (UNEVEN_CHUNKS,)
        if "device" in options:
            self.__use_device(options["device"])
        if "compile" in options:
            self.__compiler, self.costly_shapes = import_object("compile", options["compile"]), True
            self.variants += (CONSTANTS,)
            with trying("compile", options["compile"]):
                self.__leave(self.__compiler(lambda x: x)(self.__enter(_SAMPLE)))

    def _use_caches(self) -> None:
        """From now on it may spare its library work that the library has done before."""

    def __use_device(self, name: str) -> None:
        try:
            self.__host, self.__device = self.from_numpy(_SAMPLE).device, find_device(self.xp, name)
            placed = self.__enter(_SAMPLE)
            # Some libraries take any name and move nothing.
            if placed.device != self.__device and not str(placed.device).startswith(name):
                raise ValueError(f"the array is on {placed.device}")
            self.__leave(placed)
        except Exception as error:
            listed = ""
            with contextlib.suppress(Exception):
                devices = filter(None, self.xp.__array_namespace_info__().devices())
                listed = f"; it lists {', '.join(map(str, devices))}"
            raise BadOption(f"device={name} does not work ({error}){listed}") from error

    def __enter(self, array: Array) -> Any:
        """`from_numpy`, then the device and the chunks that the options ask for."""
        own = self.from_numpy(array)
        own = own if self.__device is None else move(self.xp, own, self.__device)
        return split(own, self.__chunk_side) if self.__chunk_side else own

    def program_constant(self, array: Array) -> Any:
        """A program's own array. Under a compiler, or in a model, it is known beforehand."""
        return self.__enter(array)

    def __leave(self, array: Any) -> Array:
        return self.to_numpy(array if self.__device is None else move(self.xp, array, self.__host))

    def __entered(self, program: Program, variant: str) -> list[Any]:
        inputs = [self.__enter(array) for array in lay_out(program.inputs, variant)]
        if variant == UNEVEN_CHUNKS.name:
            return [split_unevenly(x, position) for position, x in enumerate(inputs)]
        return inputs

    def _evaluate_program(self, program: Program, inputs: list[Any], variant: str) -> Flattened:
        program = program if self.__device is None else creating_on(self.__device, program)
        if self.__compiler is None:
            return evaluate(program, self, inputs)
        traces: list[Flattened] = []

        def traced(*inputs: Any) -> tuple[Any, ...]:
            traces.append(evaluate(program, self, inputs))
            return tuple(traces[-1].arrays)

        with refusing("call"):
            if variant == CONSTANTS.name:
                arrays = self.__compiler(lambda: traced(*inputs))()
            else:
                arrays = self.__compiler(traced)(*inputs)
            return Flattened(list(arrays), traces[-1].structure)

    def from_numpy(self, array: Array) -> Any:
        """An array of the library with the same elements, dtype and, if it can, strides."""
        # NumPy holds the types of ml_dtypes without having an attribute for them.
        dtype = array.dtype if self.xp is np else self.dtype(array.dtype.name)
        if array.dtype.name == "bfloat16":
            return from_bfloat16(self.xp, array, dtype)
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
            if self.dtype_name(array.dtype) == "bfloat16" and hasattr(array, "view"):
                return self.to_numpy(array.view(self.xp.int16)).view(storage_dtype("bfloat16"))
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
            maker = type(self.from_numpy(_SAMPLE)).__module__.partition(".")[0]
        return versions | installed_versions((package, maker, self._compiler_package or package))

    def api_version(self) -> str | None:
        return getattr(self.xp, "__array_api_version__", None)

    def dtype(self, name: str) -> Any:
        if name in self.borrowed_dtypes:
            return storage_dtype(name).type
        return getattr(self.xp, name)

    def dtype_name(self, value: Any) -> str | None:
        """The name of one of the library's dtype objects; None for anything else."""
        for name in standard.ALL + standard.HALF:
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
        defaults, where = {}, {} if self.__device is None else {"device": self.__device}
        for role, (widest, observe) in seen.items():
            name = None
            with contextlib.suppress(Exception):
                name = self.dtype_name(xp.__array_namespace_info__().default_dtypes(**where)[role])
            with contextlib.suppress(Exception):
                name = name or self.dtype_name(observe())
            defaults[role] = name or widest
        return {**defaults, standard.DEFAULT_UINT: f"u{defaults[standard.DEFAULT_INT]}"}

    def execute(self, program: Program, variant: str = "") -> Answer:
        """Run one program. What the library raises leaves here as `Refused`."""
        with refusing("input"):
            inputs = self.__entered(program, variant)
        result = self._evaluate_program(program, inputs, variant)
        with refusing("output"):
            outputs = [self.__leave(array) for array in result.arrays]
            after = [self.__leave(array) for array in inputs]
            changed = dict(_changed_inputs(program.inputs, after))
            if changed:
                # What `from_numpy` does to an array, such as narrowing it, is not the op's doing.
                entered = list(map(self.__leave, self.__entered(program, variant)))
                changed = dict(_changed_inputs(entered, after))
        return Answer(result.unflatten(outputs), changed)

    def second_opinions(self) -> Mapping[Opinion, "Backend"]:
        """This backend on other runtimes."""
        if self.__compiler is None:
            return {}
        plain = copy.copy(self)
        plain.__compiler = None
        return {Opinion.UNOPTIMISED: plain}

    @property
    def _compiler_package(self) -> str:
        return re.split("[.:]", self.taken_options.get("compile", ""))[0]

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
        """Raises `Refused` where brainunit would compute on some other library than `xp`."""
        for module, name in UNITS_LIBRARIES.items():
            if self.xp is sys.modules.get(module):
                return Host(name, self.xp, self.is_array)
        message = "brainunit cannot be reached on this backend, since it does not know its arrays"
        raise Refused(Refusal("LookupError", message, "lookup", ours=True))


def _changed_inputs(before: Sequence[Array], after: list[Array]) -> Iterator[tuple[int, Array]]:
    for position, (old, new) in enumerate(zip(before, after, strict=True)):
        if (old.shape, old.dtype) != (new.shape, new.dtype) or not _same_bits(old, new):
            yield position, new


def _same_bits(one: Array, other: Array) -> bool:
    if one.size < _MANY_ELEMENTS or one.itemsize not in (1, 2, 4, 8):
        return one.tobytes() == other.tobytes()
    return np.array_equal(one.view(f"u{one.itemsize}"), other.view(f"u{one.itemsize}"))


def installed_versions(distributions: tuple[str, ...]) -> dict[str, str]:
    versions = {}
    for name in distributions:
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            versions[name] = importlib.metadata.version(name)
    return versions
