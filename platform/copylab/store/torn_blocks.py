"""Mending the block that DuckDB was writing when its process was killed.

DuckDB keeps its metadata in blocks of 64 slots. A checkpoint fills the free slots, and writes the
whole block over the old one. SIGKILL can cut that write short. The slots in use are the same in
the old block and the new, so nothing is lost. But the checksum fits neither, and DuckDB refuses the
file. So after a writer has died, the checksums of such blocks are computed again.
"""

import fcntl
import logging
import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

log = logging.getLogger(__name__)

# The layout of storage version 64, which every lab has. All numbers are little-endian.
_VERSION = b"DUCK" + (64).to_bytes(8, "little")
_HEADER_BYTES, _BLOCK_BYTES, _SLOT_BYTES = 4_096, 262_144, 4_088
_NO_SLOT = _ALL_BITS = 2**64 - 1

_examined: dict[Path, tuple[int, int]] = {}


def marker(database: Path) -> Path:
    """It exists while the file is open for writing. A large commit leaves no other trace."""
    return database.parent / "locks" / "writing"


def mend(database: Path) -> None:
    """The caller must hold the lab's lock. What cannot be mended is left for DuckDB to report."""
    if not (marker(database).exists() or Path(f"{database}.wal").exists()):
        return
    with suppress(OSError, struct.error, ValueError, OverflowError):
        status = database.stat()
        if _examined.get(database) == (state := (status.st_ino, status.st_mtime_ns)):
            return
        with database.open("r+b", buffering=0) as file:
            fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB)  # or another program may be writing
            for start in _blocks_with_free_slots(file):
                block = _read(file, start, _BLOCK_BYTES)
                if block[:8] != (checksum := _checksum(block)):
                    os.pwrite(file.fileno(), checksum, start)
                    os.fsync(file.fileno())
                    log.info("Mended a block of the database that a killed command half wrote.")
        _examined[database] = state


def _read(file: BinaryIO, start: int, size: int) -> bytes:
    if len(content := os.pread(file.fileno(), size, start)) < size:
        raise ValueError("the file ends too early")
    return content


def _checksum(block: bytes) -> bytes:
    """What the first eight bytes of a block or header should be."""
    total = 5381
    for (word,) in struct.iter_unpack("<Q", block[8:]):
        total ^= word * 0xBF58476D1CE4E5B9
    return (total & _ALL_BITS).to_bytes(8, "little")


def _start(block: int) -> int:
    return 3 * _HEADER_BYTES + block * _BLOCK_BYTES


def _blocks_with_free_slots(file: BinaryIO) -> Iterator[int]:
    """Where they start, according to the last checkpoint that was finished."""
    main, *headers = (_read(file, at * _HEADER_BYTES, _HEADER_BYTES) for at in range(3))
    if main[8:20] != _VERSION or any(one[:8] != _checksum(one) for one in headers):
        return
    _, _, slot = max(struct.unpack_from("<3Q", header, 8) for header in headers)
    lists, seen = b"", {_NO_SLOT}
    while slot not in seen:  # each slot begins with the block and the place of the next
        seen.add(slot)
        place, block = divmod(slot, 1 << 56)
        content = _read(file, _start(block) + 8 + place * _SLOT_BYTES, _SLOT_BYTES)
        slot, lists = int.from_bytes(content[:8], "little"), lists + content[8:]
    for entry_bytes in (8, 12):  # the lists of free blocks and of shared ones come first
        lists = lists[8 + entry_bytes * struct.unpack_from("<Q", lists)[0] :]
    [count] = struct.unpack_from("<Q", lists)
    for block, free_slots in struct.iter_unpack("<2Q", lists[8 : 8 + 16 * count]):
        if free_slots:
            yield _start(block)
