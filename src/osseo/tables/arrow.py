"""Conversions between Arrow and NumPy.

`pyarrow.array` and `Array.to_numpy` import pandas, which would triple the start-up time of
`osseo predict`. Going through buffers does not.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


def from_strings(strings: Iterable[str]) -> pa.Array:
    """An Arrow array of text."""
    encoded = [string.encode(errors="replace") for string in strings]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.StringArray.from_buffers(
        len(encoded), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))
    )


def from_numpy(values: NDArray[Any]) -> pa.Array:
    """An Arrow array of numbers or booleans, in which NaN is null."""
    if values.dtype == bool:
        return from_numpy(values.astype(np.uint8)).cast(pa.bool_())
    valid = np.packbits(~np.isnan(values), bitorder="little")
    buffers = [pa.py_buffer(valid), pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def to_floats(array: pa.Array) -> NDArray[np.float64]:
    """Numbers, booleans or plain numerals as floats, in which null is NaN."""
    floats = array.cast(pa.float64(), safe=False)
    values = np.frombuffer(floats.buffers()[1], np.float64, len(floats), 8 * floats.offset).copy()
    if floats.null_count:
        values[to_mask(floats.is_null())] = np.nan
    return values


def to_mask(array: pa.Array) -> NDArray[np.bool_]:
    """Booleans with no nulls."""
    return np.from_dlpack(array.cast(pa.uint8())).astype(bool)


def to_text(array: pa.Array) -> pa.Array:
    """Any column as text, in which null is empty."""
    return pc.coalesce(array.cast(pa.string()), from_strings([""])[0])


def content(text: pa.Array) -> bytes:
    """The bytes of all cells, end to end: far quicker to search than the cells one by one."""
    _, offsets, data = text.buffers()
    start, stop = np.frombuffer(offsets, np.int32)[[text.offset, text.offset + len(text)]]
    return data[start:stop].to_pybytes()


def matches(text: pa.Array, pattern: str) -> NDArray[np.bool_]:
    """Which cells of text hold the regular expression."""
    return to_mask(pc.match_substring_regex(text, pattern))


def is_empty(array: pa.Array) -> NDArray[np.bool_]:
    """Which cells hold nothing."""
    if pa.types.is_string(array.type):
        return np.from_dlpack(pc.binary_length(array)) == 0
    return to_mask(array.is_null())
