"""Detokenising an output so that the URLs, handles, tags and the like that it copies stay whole.

The tokenizer splits `%1$s` and `<b>` into several tokens, and only the source shows where their
spaces were. Nothing but spaces is taken from it, so a literal that the system got wrong stays so.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from copylab.checks import verbatim
from copylab.checks.verbatim import Item
from copylab.languages.normal_forms import nfc
from copylab.text import detokenizing
from copylab.text.finding import has_unspaced_script

VERSION = {detokenizing.DETOKENIZER: "2"}

_MARK = "\U000f0002"
_STAND_IN = re.compile(rf"w{_MARK}(\d+){_MARK}")  # Moses's rules take it for a word
_MOST_ITEMS = 500  # of one source, since each costs a search of the output


def _literals(source: str) -> list[Item]:
    return verbatim.items(source, numbered_placeholders=True)[:_MOST_ITEMS]


def has_literals(source: str) -> bool:
    return bool(_literals(source))


def detokenize(words: Sequence[str], language: str, source: str) -> str:
    source, spaced = nfc(source), " ".join(words)
    items = [] if _MARK in spaced else _literals(source)
    last = {item.text: at for at, item in enumerate(items)}  # it takes any surplus copies too
    # The longest comes first, since a short one may be the start of it.
    for at, item in sorted(enumerate(items), key=lambda one: -len(one[1].text)):
        most = 0 if last[item.text] == at else 1
        spaced = re.sub(_as_tokens(item.text), f"w{_MARK}{at}{_MARK} ", spaced, count=most)
    text = detokenizing.detokenize(spaced.split(), language)
    if not items:
        return text
    parts = _STAND_IN.split(text)
    copied = [items[int(number)] for number in parts[1::2]]
    parts[1::2] = [item.text for item in copied]
    for at, item in zip(range(1, len(parts), 2), copied, strict=True):
        before, after = "".join(parts[max(at - 2, 0) : at]), "".join(parts[at + 1 : at + 3])
        if _touches(item, source[: item.start][-1:], before.rstrip()[-1:], left=True):
            parts[at - 1] = parts[at - 1].rstrip()
        if _touches(item, source[item.end :][:1], after.lstrip()[:1], left=False):
            parts[at + 1] = parts[at + 1].lstrip()
    return "".join(parts)


def _as_tokens(text: str) -> str:
    """A pattern for the text, with a space wherever a tokenizer may have put one."""

    def gap(left: str, right: str) -> str:
        if right.isspace():
            return ""
        in_a_word = (left + right).isalnum() and not has_unspaced_script(left + right)
        return "" if in_a_word else " ?"

    rest = (gap(a, b) + re.escape(b.strip()) for a, b in pairwise(text))
    first = re.escape(text[0])
    if text[0].islower():  # copylab capitalises an output's first word
        first = f"(?:{first}|^{text[0].upper()})"
    # Moses leaves the full stop on a word that has one inside, as in `example.com.`
    return rf"(?<!\S){first}{''.join(rest)}(?=\.?(?!\S))"


def _touches(item: Item, in_source: str, in_output: str, *, left: bool) -> bool:
    """Whether there is no space between an item and the character on one side of it.

    A tag holds on to whatever it encloses. Anything else holds on only to the same symbol.
    """
    if not in_source.strip():
        return False
    if item.sort == "tag" and (item.text.endswith("/>") or item.text.startswith("</") == left):
        return True
    return in_source == in_output and not in_source.isalnum()
