"""Unicode normalisation in linear time, for comparing and measuring text."""

import unicodedata
from typing import Literal

import regex

# Python sorts a run of combining marks in quadratic time. No language needs more than 30.
_SURPLUS_MARKS = regex.compile(r"(?<=[\pM\uff9e\uff9f]{30})[\pM\uff9e\uff9f]++")
_SHORT = 500  # characters


def normalised(form: Literal["NFC", "NFKC"], text: str) -> str:
    """In a long text, a letter keeps only its first 30 marks."""
    return unicodedata.normalize(form, _SURPLUS_MARKS.sub("", text) if len(text) > _SHORT else text)
