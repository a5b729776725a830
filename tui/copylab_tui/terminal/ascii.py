"""Drawing the screen in terminals that can show only ASCII."""

import codecs
import locale
import os
import sys
import unicodedata
from functools import lru_cache

from rich.cells import cell_len, split_graphemes
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

_DRAWN = {"─━–—": "-", "│┃▕▏": "|", "┌┐└┘├┤┬┴┼╭╮╰╯": "+", "·": ".", "░": ":", "▒": "o", "▓": "O"}
_DRAWN |= {"█": "#", "•": "*", "…": ".", "←": "<", "→": ">", "↑": "^", "↓": "v", "×": "x"}
_DRAWN |= {"‘’‚": "'", "“”„«»": '"', "▁": "_", "ı": "i", "ß": "s"}
_STAND_INS = {character: plain for characters, plain in _DRAWN.items() for character in characters}


def terminal_lacks_unicode() -> bool:
    # Python uses UTF-8 both for LANG=C and for an unset LANG. Only LANG=C asks for ASCII.
    said_so = sys.flags.utf8_mode and os.environ.get("LANG") in ("C", "POSIX")
    is_old = os.environ.get("TERM", "").startswith("vt")
    return bool(said_so or is_old or codecs.lookup(locale.getencoding()).name != "utf-8")


@lru_cache(4_096)
def _ascii(text: str) -> str:
    """Replace other characters with ASCII of the same width, to keep the layout."""
    parts = []
    for start, end, _ in split_graphemes(text)[0]:
        first, width = text[start], cell_len(text[start:end])
        base = _STAND_INS.get(first) or unicodedata.normalize("NFKD", first)[0]
        parts.append((base if base.isascii() else "?").ljust(width, "?")[:width])
    return "".join(parts)


class AsciiOnly(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [s if s.text.isascii() else s._replace(text=_ascii(s.text)) for s in segments]
