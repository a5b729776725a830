"""References, of which a line may lack any but the first."""

from collections.abc import Sequence
from typing import cast

References = Sequence[Sequence[str | None]]  # one list of lines for each reference


def filled(references: References) -> list[Sequence[str]]:
    """Put the first reference in the place of each missing one.

    A repeated reference changes no best match and no closest length, so the score is that of the
    references which the line has. An empty one would be the closest to a short output.
    """
    first, *others = references
    whole = cast(Sequence[str], first)
    return [
        whole,
        *([a if b is None else b for a, b in zip(whole, texts, strict=True)] for texts in others),
    ]
