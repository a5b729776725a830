"""Universal POS tags, and the word shapes that stand in for them where there is no tagger."""

import unicodedata
from collections.abc import Sequence

from copylab.errors import LabError
from copylab.text.stems import is_word

UNIVERSAL = tuple(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()
)
SHAPES = ("capitalised", "other", "numeric")
ALL = UNIVERSAL + SHAPES
NAMES = ("PROPN", "capitalised")

STUDIED = ("PROPN", "NOUN", "NUM")
_PENN = {"NNP": "PROPN", "NN": "NOUN", "CD": "NUM"}  # as Knowles and Koehn write them


def shape(token: str) -> str:
    if token[0].isupper():
        return "capitalised"
    is_number = any(map(str.isdigit, token)) and not any(map(str.isalpha, token))
    return "numeric" if is_number else "other"


def of_symbols(token: str) -> str | None:
    """The tag of a token that has no letter or digit."""
    if is_word(token):
        return None
    return "PUNCT" if unicodedata.category(token[0])[0] == "P" and token != "%" else "SYM"


def named(name: str) -> str | None:
    """The tag with this name, in any casing, or with this Penn Treebank name."""
    wanted = _PENN.get(name.upper(), name).lower()
    return next((tag for tag in ALL if tag.lower() == wanted), None)


def fitted(tag: str, shapes: bool) -> str:
    """In text that has only shapes, PROPN, NOUN and NUM mean the shapes nearest to them."""
    if shapes and tag in STUDIED:
        return SHAPES[STUDIED.index(tag)]
    if shapes != (tag in SHAPES):
        choices = ", ".join(SHAPES if shapes else UNIVERSAL)
        raise LabError(f"The text has no tag {tag!r}. Its tags are {choices}.")
    return tag


def studied(names: Sequence[str], shapes: bool | None) -> list[str]:
    """The tags that the user named, or else those of Knowles and Koehn.

    If `shapes` is None, the names are only checked.
    """
    tags = [named(part) or part for name in names for part in name.replace(",", " ").split()]
    if unknown := [tag for tag in tags if tag not in ALL]:
        raise LabError(f"{unknown[0]!r} is not a tag. Choose from {', '.join(ALL)}.")
    if shapes is None:
        return tags
    return list(dict.fromkeys(fitted(tag, shapes) for tag in tags or STUDIED))
