"""Between NumPy's arrays and Terrace's element types and bytes."""

import importlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._native import Type

_NUMPY_NAMES = {
    "i1": "bool",
    "index": "int64",
    **{f"{prefix}{width}": f"int{width}" for prefix in ("i", "si") for width in (2, 4, 8, 16, 32, 64)},
    **{f"ui{width}": f"uint{width}" for width in (2, 4, 8, 16, 32, 64)},
    **{f"f{width}": f"float{width}" for width in (16, 32, 64)},
    "bf16": "bfloat16",
    **{
        f"f{width}{layout}": f"float{width}_{layout.lower()}"
        for width, layouts in [
            (4, "E2M1FN"),
            (6, "E2M3FN E3M2FN"),
            (8, "E3M4 E4M3 E4M3FN E4M3FNUZ E4M3B11FNUZ E5M2 E5M2FNUZ E8M0FNU"),
        ]
        for layout in layouts.split()
    },
    "complex<f32>": "complex64",
    "complex<f64>": "complex128",
}
_ELEMENTS = {numpy: element for element, numpy in _NUMPY_NAMES.items() if not element.startswith(("si", "index"))}
_RAW_BF16 = np.dtype("V2")


def dtype_of(element: str) -> np.dtype[Any]:
    """NumPy's type for `element`. The narrow ones come from ml_dtypes; without that, bf16 is two raw bytes."""
    name = _NUMPY_NAMES.get(element)
    if name in np.sctypeDict:
        return np.dtype(name)
    if name is None:
        raise TypeError(f"NumPy has no type for {element}")
    try:
        dtype: np.dtype[Any] = np.dtype(getattr(importlib.import_module("ml_dtypes"), name))
        return dtype
    except ImportError:
        if element == "bf16":
            return _RAW_BF16
        raise TypeError(f"arrays of {element} need the package ml_dtypes") from None


def element_of(dtype: np.dtype[Any]) -> str:
    """The inverse of `dtype_of`."""
    element = "bf16" if dtype == _RAW_BF16 else _ELEMENTS.get(dtype.name)
    if element is None:
        raise TypeError(f"an array of {dtype} has no element type in MLIR")
    return element


def bytes_of(array: NDArray[Any]) -> NDArray[np.uint8]:
    """The little-endian bytes of `array` in row-major order, which are not copied if it has them so."""
    if array.dtype.byteorder == ">":
        array = array.astype(array.dtype.newbyteorder("<"))
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)


def to_elements(value: object) -> tuple[str, bytes]:
    """The type and the data of a dense attribute."""
    array = np.asarray(value)
    sizes = "".join(f"{size}x" for size in array.shape)
    return f"tensor<{sizes}{element_of(array.dtype)}>", bytes_of(array).tobytes()


def from_elements(type: Type, data: bytes) -> NDArray[Any]:
    """The array of a dense attribute, whose data is one element if all are equal."""
    flat = np.frombuffer(data, dtype_of(str(type.element_type)))
    shape = [size or 0 for size in type.shape or ()]
    return np.broadcast_to(flat.reshape(()), shape) if flat.size == 1 else flat.reshape(shape)
