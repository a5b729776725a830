"""Keeping columns straight where terminals disagree about the width of a word.

tmux gives the Hindi syllable कि two cells, and some terminals give it one. A thumb with a skin
tone takes two cells or four. So the layout leaves room for the wider syllable, and after every
such word the cursor is put where the layout expects it.
"""

import re
import unicodedata
from functools import cache

import regex
from rich import cells

# Rich takes any character after a zero-width joiner for a part of an emoji, and gives it no cell.
# Elsewhere, as in Sinhala, the layout therefore has an unused variation selector in its place.
_JOINER, _STAND_IN = "\u200d", "\U000e01ef"
_OTHER_JOINER = regex.compile(rf"{_JOINER}(?!\p{{Extended_Pictographic}})")

_DISPUTED = regex.compile(
    r"[\p{Mc}\p{InCB=Linker}\p{Emoji_Presentation}\u200d\ufe0e\ufe0f\xad\U000e01ef]"
)
# Escape sequences are matched first, so that a word never starts inside one.
_PARTS = re.compile(r"(?:\x1b\[[0-?]*[ -/]*[@-~])+|([^\x00-\x20]+)")
_SAVE, _RESTORE = "\x1b7", "\x1b8"


@cache
def count_spacing_marks() -> None:
    """Give a vowel sign such as ि a cell, as the C library does. Rich has no setting for this."""
    widths = cells.load_cell_table("auto").widths  # type: ignore[attr-defined]
    corrected = []
    for first, last, width in widths:
        if width:
            corrected.append((first, last, width))
        else:
            codes = (c for c in range(first, last + 1) if unicodedata.category(chr(c)) != "Mc")
            corrected += ((code, code, 0) for code in codes)
    widths[:] = corrected  # type: ignore[index]
    cells.get_character_cell_size.cache_clear()
    cells.cached_cell_len.cache_clear()


def measurable(text: str) -> str:
    """The text in a form that Rich measures correctly. Its length does not change."""
    return _OTHER_JOINER.sub(_STAND_IN, text) if _JOINER in text else text


def pinned(output: str) -> str:
    """Make each disputed word in a terminal's output take exactly the cells that Rich gave it."""

    def pin(part: re.Match[str]) -> str:
        word = part[1]
        if not (word and _DISPUTED.search(word)):
            return part[0]
        width, written = cells.cell_len(word), word.replace(_STAND_IN, _JOINER)
        if not width:
            return written
        blank = f"{_SAVE}{' ' * width}{_RESTORE}"  # in case the word leaves some cells as they were
        return f"{blank}{_SAVE}{written}{_RESTORE}\x1b[{width}C"

    return _PARTS.sub(pin, output) if _DISPUTED.search(output) else output
