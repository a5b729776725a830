"""Texts that stay in UTF-8 on their way from a file to the store."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from copylab.arrays import arrow
from copylab.arrays.ragged import Array


class Encoded(Sequence[str]):
    """A Python string is made only for a text that is asked for."""

    def __init__(self, array: pa.Array) -> None:
        self.array = array  # as `arrow.texts` makes it, and not a slice

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Encoded":
        return texts if isinstance(texts, Encoded) else cls(arrow.texts(texts))

    @classmethod
    def from_lines(cls, text: str) -> Self:
        """Each line of the text must end in LF."""
        data = text.encode()
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
        offsets = np.concatenate([[0], ends - np.arange(len(ends))])
        buffers = map(pa.py_buffer, (offsets, data.replace(b"\n", b"")))
        return cls(pa.LargeStringArray.from_buffers(len(ends), *buffers))

    @property
    def lengths(self) -> Array:
        """In characters."""
        return arrow.to_numpy(pc.utf8_length(self.array))

    def __len__(self) -> int:
        return len(self.array)

    def __iter__(self) -> Iterator[str]:
        texts: list[str] = self.array.to_pylist()
        return iter(texts)

    def __getitem__(self, at: Any) -> Any:
        return self.array[at].to_pylist() if isinstance(at, slice) else self.array[at].as_py()
