"""The form in which tokens are compared to see whether one is a copy of another."""

import re
from collections.abc import Collection, Sequence

# An apostrophe after one letter, as in O'Neill, belongs to the name.
_TURKISH_SUFFIX = re.compile(r"(?<=..)['’].*")


def comparable(tokens: Sequence[str], languages: Collection[str | None]) -> Sequence[str]:
    """The tokens themselves; with Turkish on either side, their stems before an apostrophe."""
    if "tr" not in languages:
        return tokens
    return [_TURKISH_SUFFIX.sub("", token) for token in tokens]
