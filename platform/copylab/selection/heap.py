"""A heap of sentences for compiled loops. The top has the highest key, and then the lowest line."""

from copylab.arrays.compiled import compiled_in_place
from copylab.arrays.ragged import Array


@compiled_in_place
def rise(heap: Array, keys: Array, size: int, sentence: int, key: float) -> None:
    """Add a sentence to a heap that has `size` so far."""
    at = size
    while at and _precedes(key, sentence, keys[(at - 1) // 2], heap[(at - 1) // 2]):
        parent = (at - 1) // 2
        heap[at], keys[at], at = heap[parent], keys[parent], parent
    heap[at], keys[at] = sentence, key


@compiled_in_place
def sink(heap: Array, keys: Array, size: int, sentence: int, key: float) -> None:
    """Put a sentence in the place of the top."""
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size:
            child += _precedes(keys[child + 1], heap[child + 1], keys[child], heap[child])
        if _precedes(key, sentence, keys[child], heap[child]):
            break
        heap[at], keys[at], at = heap[child], keys[child], child
    heap[at], keys[at] = sentence, key


@compiled_in_place
def _precedes(key: float, sentence: int, other_key: float, other: int) -> bool:
    return (key > other_key) | ((key == other_key) & (sentence < other))
