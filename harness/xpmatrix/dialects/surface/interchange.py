"""DLPack and the buffer protocol."""

from typing import Any

import numpy as np


def buffered(xp: Any, elements: list[Any], dtype: str, **keywords: Any) -> Any:
    """From a NumPy array, which offers the buffer protocol."""
    return xp.asarray(np.array(elements, dtype), **keywords)


def from_memoryview(xp: Any, elements: list[Any], name: str, dtype: Any) -> Any:
    """From an object that offers nothing but the buffer protocol."""
    return xp.asarray(np.array(elements, name).data, dtype=dtype)


def imported(xp: Any, elements: list[Any], dtype: str, **keywords: Any) -> Any:
    """From NumPy. With `copy` set, the source is then reversed, which only a view shows."""
    source = np.array(elements, dtype)
    try:
        result = xp.from_dlpack(source, **keywords)
    except (BufferError, ValueError):
        if keywords.get("copy") is not False:
            raise
        xp.from_dlpack(source)  # Unless this fails too, the library needs a copy, and may say so.
        return None
    if keywords.get("copy") is not None:
        source[...] = source[::-1].copy()
    return result


def exported(xp: Any, x: Any, **keywords: Any) -> tuple[str, tuple[int, ...], Any]:
    """What NumPy reads from the array's capsule."""

    import ctypes

    relabelled = []

    class Producer:
        def __dlpack__(self, **asked: Any) -> Any:
            capsule = x.__dlpack__(**{**asked, **keywords})
            # NumPy cannot read bfloat16, whose code is 4, but it can read its bits as uint16.
            shape = (ctypes.py_object, ctypes.c_char_p)
            pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, *shape)(
                ("PyCapsule_GetPointer", ctypes.pythonapi)
            )
            for label, start in ((b"dltensor", 0), (b"dltensor_versioned", 32)):
                if f'"{label.decode()}"' in repr(capsule):
                    code = ctypes.c_uint8.from_address(pointer(capsule, label) + start + 20)
                    if code.value == 4:
                        code.value = 1
                        relabelled.append("bfloat16")
            return capsule

    array = np.from_dlpack(Producer())
    if relabelled:
        return (
            "bfloat16",
            array.shape,
            np.asarray(array.astype("uint32") << np.uint32(16)).view("float32").tolist(),
        )
    return array.dtype.name, array.shape, array.tolist()


def export_flags(xp: Any, x: Any) -> list[str]:
    """Only a capsule of DLPack 1 has flags, after its version, its owner and its deleter."""
    import ctypes

    capsule = x.__dlpack__(max_version=(1, 0), copy=True)
    if '"dltensor_versioned"' not in repr(capsule):
        return []
    shape = (ctypes.py_object, ctypes.c_char_p)
    pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, *shape)(("PyCapsule_GetPointer", ctypes.pythonapi))
    flags = ctypes.c_uint64.from_address(pointer(capsule, b"dltensor_versioned") + 24).value
    return [] if flags & 2 else ["copy=True did not set DLPACK_FLAG_BITMASK_IS_COPIED"]


def failed_import(xp: Any, x: Any) -> tuple[list[str], Any]:
    """From a producer that cannot export. Then the result for `x`."""

    class Producer:
        def __dlpack__(self, **asked: Any) -> Any:
            raise BufferError("no export")

        def __dlpack_device__(self) -> tuple[int, int]:
            return 1, 0

    result = xp.from_dlpack(x)
    try:
        xp.from_dlpack(Producer())
    except BufferError:
        return [], result
    except Exception as error:
        return [f"{type(error).__name__} in place of the producer's BufferError"], result
    return ["no error in place of the producer's BufferError"], result


def export_copies(xp: Any, x: Any, copy: bool) -> list[str]:
    class Producer:
        def __dlpack__(self, **asked: Any) -> Any:
            return x.__dlpack__(**{**asked, "copy": copy})

    plain = np.from_dlpack(x)
    try:
        shared = np.shares_memory(plain, np.from_dlpack(Producer()))
    except BufferError:
        if copy:
            raise
        return []
    return [f"copy={copy} made {'no' if copy else 'a'} copy"] if shared == copy else []


def export_elsewhere(xp: Any, x: Any) -> list[str]:
    """To a Verilog simulator, which no array library is expected to serve."""
    import enum

    class Kind(enum.IntEnum):
        VPI = 9

    x.__dlpack__(max_version=(1, 0), dl_device=None)
    try:
        x.__dlpack__(max_version=(1, 0), dl_device=(Kind.VPI, 0))
    except BufferError:
        return []
    except Exception as error:
        return [f"{type(error).__name__} in place of BufferError for a foreign device"]
    return ["no BufferError for a foreign device"]


def export_device(xp: Any, x: Any) -> list[str]:
    pair = x.__dlpack_device__()
    if not isinstance(pair, tuple) or len(pair) != 2:
        return [f"{pair!r} is not a pair"]
    kind = getattr(pair[0], "value", pair[0])
    known = kind in (1, 2, 3, 4, 7, 8, 9, 10, 13, 14) and isinstance(pair[1], int | np.integer)
    return [] if known else [f"{pair!r} is not a type of device and a number"]
