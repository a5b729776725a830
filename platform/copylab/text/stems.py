"""Which tokens are words, and the form in which they are compared to find copies."""

import re
from collections.abc import Collection, Sequence
from functools import cache

from copylab.languages.caches import text_cache
from copylab.languages.language import Language

# An apostrophe after one letter, as in O'Neill, belongs to the name.
_TURKISH_SUFFIX = re.compile(r"(?<=..)['’].*")
_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
_HAN = re.compile("[\u3005\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]")


@text_cache(1 << 16)
def is_word(token: str) -> bool:
    """Whether it holds a letter or a digit."""
    return token.isalnum() or any(map(str.isalnum, token))


@cache
def _conventions(*tags: str | None) -> tuple[bool, bool]:
    languages = [Language.of(tag) for tag in tags if tag]
    return any(one.code == "tr" for one in languages), any(one.is_cjk_unspaced for one in languages)


def has_chinese_characters(languages: Collection[str | None]) -> bool:
    return _conventions(*languages)[1]


def comparable(tokens: Sequence[str], languages: Collection[str | None]) -> Sequence[str]:
    """The tokens without what a faithful copy may change.

    If either language is Turkish, that is a suffix after an apostrophe. If either is Chinese or
    Japanese, it is the width of letters and digits, as in ＮＨＫ.
    """
    is_turkish, is_cjk = _conventions(*languages)
    if is_cjk:
        tokens = [token.translate(_FULL_WIDTH) for token in tokens]
    return [_TURKISH_SUFFIX.sub("", token) for token in tokens] if is_turkish else tokens


def length_in_letters(token: str) -> int:
    """A Chinese character counts as two letters, since most names have only two characters."""
    return len(token) + len(_HAN.findall(token))
