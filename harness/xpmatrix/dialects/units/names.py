"""The library, and which of its public names are array functions."""

import functools
import importlib.util
from typing import Any

from xpmatrix.model.errors import HarnessBug, NotInstalled, is_absence

UNITS_LIBRARIES = ("brainunit", "saiunit")

CHECKS = ("dimension", "value", "rescaling", "mismatch", "stays_on_backend")
"""The checks. Each has an op that takes results apart, so a stored call says what it is for."""

ON_NUMPY = "on_numpy"
"""Before an op's name, it has brainunit compute on NumPy whatever the backend."""

DEFAULT_BACKEND = "numpy"
"""brainunit's default in calls that have inputs, so that it must find the backend from those."""
NAMESPACES = ("math", "linalg", "fft")
UPDATES = ("get", "set", "add", "multiply", "divide", "power", "min", "max")
"""The methods of ``Quantity.at[index]``."""
PROPERTIES = (
    *("mantissa", "magnitude", "T", "mT", "real", "imag"),
    *("isreal", "isnan", "isinf", "isinfinite", "isfinite"),
)
"""Those members of `Quantity` that are not called."""

_BINARY = "add sub mul truediv floordiv mod pow matmul and or xor lshift rshift"
_OTHERS = "neg pos abs invert eq ne lt le gt ge getitem setitem divmod rdivmod"
_CONVERSIONS = "round iter len bool int float index array"
OPERATORS = {
    *(f"__{side}{name}__" for name in _BINARY.split() for side in ("", "r", "i")),
    *(f"__{name}__" for name in f"{_OTHERS} {_CONVERSIONS}".split()),
}
# These inspect types, units or memory, configure the library, or need a library of another device.
_HELPERS = """
    assert_quantity broadcast_shapes check_dims check_units display_in_unit einshape finfo iinfo
    fail_for_dimension_mismatch fail_for_unit_mismatch get_dim get_dtype get_magnitude get_mantissa
    get_or_create_dimension get_promote_dtypes get_unit is_dimensionless is_float is_int is_quantity
    is_unitless isscalar issubdtype maybe_decimal ndim result_type set_exprel_order shape size
"""
_QUANTITY_HELPERS = """
    at backend cpu cuda dim dtype has_same_unit is_unitless isscalar itemsize nbytes ndim
    repr_in_unit shape size strides to_cupy to_dask to_jax to_torch tree_flatten tree_unflatten unit
    update_mantissa with_unit
"""


@functools.cache
def library() -> Any:
    """brainunit where it can be imported, which takes jax; else saiunit, which it re-exports."""
    for name in UNITS_LIBRARIES:
        try:
            return importlib.import_module(name)
        except Exception as error:
            lacks_jax = isinstance(error, ImportError) and not importlib.util.find_spec("jax")
            if not (is_absence(error) or (name == "brainunit" and lacks_jax)):
                raise HarnessBug(f"{name} is installed, but fails to import: {error!r}") from error
    advice = 'in the checkout, run: pip install ".[units]"'
    raise NotInstalled(f"neither brainunit nor saiunit is installed; {advice}")


@functools.cache
def array_functions() -> frozenset[str]:
    """Those of the installed release, such as ``math.add`` and ``Quantity.__add__``."""
    u, helpers = library(), _HELPERS.split()
    found = {f"Quantity.at.{name}" for name in UPDATES}
    for space in NAMESPACES:
        module = getattr(u, space)
        members = {name: getattr(module, name, None) for name in module.__all__}
        found |= {
            f"{space}.{name}"
            for name, member in members.items()
            if callable(member) and not isinstance(member, type) and name not in helpers
        }
    public = {name for name in vars(u.Quantity) if name in OPERATORS or name[0] != "_"}
    return frozenset(found | {f"Quantity.{n}" for n in public - set(_QUANTITY_HELPERS.split())})
