"""Which tokens are words, and the form in which they are compared to find copies."""

import re
from collections.abc import Collection, Sequence

# An apostrophe after one letter, as in O'Neill, belongs to the name.
_TURKISH_SUFFIX = re.compile(r"(?<=..)['’].*")


def is_word(token: str) -> bool:
    """Whether it holds a letter or a digit."""
    return token.isalnum() or any(map(str.isalnum, token))


def comparable(tokens: Sequence[str], languages: Collection[str | None]) -> Sequence[str]:
    """If either language is Turkish, cut off each token's suffix after an apostrophe."""
    if "tr" not in languages:
        return tokens
    return [_TURKISH_SUFFIX.sub("", token) for token in tokens]
