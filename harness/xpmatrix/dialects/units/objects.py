"""Making and combining `Unit` objects. Scripts hold this function's source."""

from typing import Any


def unit_member(u: Any, name: str, *args: Any, **keywords: Any) -> Any:
    """A unit, a truth value or a text. A list stands for the exponents of a dimension."""
    import copy
    import operator
    import pickle

    given = [u.get_or_create_dimension(arg) if isinstance(arg, list) else arg for arg in args]
    spelt: dict[str, Any] = {
        "__init__": u.Unit,
        "__mul__": operator.mul,
        "__truediv__": operator.truediv,
        "__rtruediv__": lambda unit, number: number / unit,
        "__pow__": operator.pow,
        "__eq__": operator.eq,
        "__hash__": lambda first, second: hash(first) == hash(second),
        "__str__": str,
        "__deepcopy__": copy.deepcopy,
        "__reduce__": lambda unit: pickle.loads(pickle.dumps(unit)),
        "parse_unit": lambda text: u.parse_unit(str(text)),
        "prefixes": lambda attribute: getattr(u, attribute),
    }
    result = (spelt.get(name) or getattr(u.Unit, name))(*given, **keywords)
    if isinstance(result, bool | str):
        return result
    number, unit = (1, result) if isinstance(result, u.Unit) else u.split_mantissa_unit(result)
    bases = ("m", "kg", "s", "A", "K", "mol", "cd")
    exponents = tuple(float(unit.dim.get_dimension(base)) for base in bases)
    return {"exponents": exponents, "scale": float(number) * float(unit.magnitude)}
