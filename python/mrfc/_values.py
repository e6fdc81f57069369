"""Arrays and params, in the forms that the library takes."""

from __future__ import annotations

import numbers
import os
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import usage_error

Path: TypeAlias = str | os.PathLike[str]
Array: TypeAlias = NDArray[Any]
Data: TypeAlias = Mapping[str, ArrayLike | Path]
"""Arrays, or the files that hold them, by name."""
Params: TypeAlias = Mapping[str, ArrayLike]

STORED_TYPES = [np.dtype(name) for name in ("uint8", "uint16", "int32", "int64", "float32", "float64")]


def as_array(name: str, value: Any) -> Array:
    """The value itself if the library stores its type, and else a copy in the nearest type that holds it."""
    if np.ma.is_masked(value):  # type: ignore[no-untyped-call]
        raise usage_error(f"'{name}' has masked entries: say what stands for them, with .filled()")
    try:
        array = np.asarray(value)
        if array.dtype == object and all(isinstance(entry, numbers.Number | np.bool_) for entry in array.flat):
            array = np.array(array.tolist())
    except ValueError as error:
        raise usage_error(f"'{name}' is not an array: {error}") from None
    kind = array.dtype.kind
    if kind not in "biuf":
        raise usage_error(f"'{name}' must hold real numbers, but its type is {array.dtype}")
    if kind == "u" and array.itemsize == 8 and array.max(initial=0) <= np.uint64(np.iinfo(np.int64).max):
        return array.astype(np.int64)
    stored = next((type_ for type_ in STORED_TYPES if np.can_cast(array.dtype, type_)), STORED_TYPES[-1])
    return array.astype(stored, copy=False)


def as_arrays(data: Data | None, read: Callable[[str, Path], Array]) -> dict[str, Array]:
    if data is not None and not hasattr(data, "items"):
        raise TypeError(f"expected a dict of arrays by their names in the spec, not {type(data).__name__}")
    return {
        name: read(name, value) if isinstance(value, str | os.PathLike) else as_array(name, value)
        for name, value in (data.items() if data is not None else ())
    }


def param_text(name: str, value: Any) -> str:
    """As it would be written in the spec."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return repr(float(value))
    if isinstance(value, list | tuple | range):
        return f"[{', '.join(param_text(name, entry) for entry in value)}]"
    if hasattr(value, "tolist"):
        return param_text(name, value.tolist())
    raise usage_error(f"the param '{name}' takes a number, a bool or a list, not {value!r}")


def param_texts(params: Params | None) -> dict[str, str]:
    return {name: param_text(name, value) for name, value in (params or {}).items()}


def read_array(path: Path) -> Array:
    """Reads an image, a .npy file or a table."""
    return _native.read_array(path)


def write_array(path: Path, array: ArrayLike) -> None:
    """Writes every value exactly, in the format of the extension, or fails and leaves any old file as it was."""
    _native.write_array(path, as_array(os.fspath(path), array))
