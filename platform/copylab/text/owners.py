"""Finding the token that each subword is part of (its owner), for any subword pipeline."""

from collections.abc import Sequence
from difflib import SequenceMatcher

NO_OWNER = -1


def _characters(parts: Sequence[str]) -> tuple[str, list[int]]:
    """The parts as one caseless string, and the part that each character came from."""
    folded = [part.replace("İ", "i").casefold().replace("ı", "i") for part in parts]
    return "".join(folded), [index for index, part in enumerate(folded) for _ in part]


def find_owners(surfaces: Sequence[str], tokens: Sequence[str]) -> list[int]:
    """Match subwords, without their markers, to tokens by their characters.

    A subword that spans tokens goes to the first. A bare word-start marker goes with the subword
    after it. Any other with no character in a token, such as a language tag, has no owner.
    """
    subword_text, subword_at = _characters(surfaces)
    token_text, token_at = _characters(tokens)
    if token_text.startswith(subword_text):
        blocks = [(0, 0, len(subword_text))]
    else:
        matcher = SequenceMatcher(None, subword_text, token_text, autojunk=False)
        blocks = [(block.a, block.b, block.size) for block in matcher.get_matching_blocks()]
    owners = [NO_OWNER] * len(surfaces)
    for subword_start, token_start, size in reversed(blocks):
        for offset in reversed(range(size)):
            owners[subword_at[subword_start + offset]] = token_at[token_start + offset]
    for index in reversed(range(len(surfaces) - 1)):
        if not surfaces[index]:
            owners[index] = owners[index + 1]
    return owners
