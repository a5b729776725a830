"""Unicode normalisation in linear time. Python alone sorts combining marks in quadratic time."""

import re
import unicodedata
from functools import partial
from itertools import groupby
from typing import Literal

Form = Literal["NFC", "NFD", "NFKC", "NFKD"]

_SHORT = 500  # characters
# `re` has no class of marks, so this takes in symbols too. The two letters decompose into marks.
_PERHAPS_MARKS = re.compile(r"[\W\uff9e\uff9f]{30,}")
_SURPLUS_MARKS = r"(?<=[\pM\uff9e\uff9f]{30})[\pM\uff9e\uff9f]++"  # no language needs more than 30


def normal(form: Form, text: str) -> str:
    """The same text as `unicodedata.normalize` gives."""
    if len(text) > _SHORT and not text.isascii():
        text = _PERHAPS_MARKS.sub(partial(_in_order, "NFKD" if "K" in form else "NFD"), text)
    return unicodedata.normalize(form, text)


nfc = partial(normal, "NFC")


def _in_order(decomposed: Form, run: re.Match[str]) -> str:
    """Unicode's canonical order: a stable sort of each run of marks by their combining class."""
    parts = "".join(map(partial(unicodedata.normalize, decomposed), run[0]))
    runs = groupby(parts, lambda part: unicodedata.combining(part) > 0)
    return "".join("".join(sorted(marks, key=unicodedata.combining)) for _, marks in runs)


def normalised(form: Form, text: str) -> str:
    """For comparing and measuring. In a long text, a letter keeps only its first 30 marks."""
    if len(text) > _SHORT and _PERHAPS_MARKS.search(text):
        import regex

        text = regex.sub(_SURPLUS_MARKS, "", text)
    return normal(form, text)
