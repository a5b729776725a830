"""Converting between Arrow and NumPy. Arrow's own converters import pandas, which is slow."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from copylab.arrays.ragged import Array


def numbers(values: Array) -> pa.Array:
    if values.dtype == bool:
        data, kind = np.packbits(values, bitorder="little"), pa.bool_()
    else:
        data, kind = np.ascontiguousarray(values), pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(data)])


def lists(values: pa.Array, offsets: Array) -> pa.Array:
    return pa.LargeListArray.from_arrays(numbers(offsets), values)


def texts(values: Sequence[str]) -> pa.Array:
    encoded = list(map(str.encode, values))
    offsets = np.cumsum(np.fromiter(map(len, [b"", *encoded]), np.int64))
    return pa.LargeStringArray.from_buffers(
        len(values), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))
    )


def to_numpy(array: pa.Array | pa.ChunkedArray) -> Array:
    """The array must hold numbers, and no NULLs."""
    whole = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    return np.from_dlpack(whole) if len(whole) else np.empty(0, np.int32)


def bytes_of(strings: pa.Array) -> tuple[Array, Array]:
    """The UTF-8 bytes and the offsets of an array that `texts` made."""
    _, offsets, data = strings.buffers()
    return np.frombuffer(data, np.uint8), np.frombuffer(offsets, np.int64)
