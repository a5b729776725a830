"""A user's own word lists and templates."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from copylab.copying.templates import Template
from copylab.errors import LabError
from copylab.text.tagging import tagset
from copylab.text.tokenizing import Tokenizer

_SLOT = re.compile(r"\[([A-Za-z]+)\]|\{\w*\}")
_HEADINGS = {"word", "words", "token", "name", "names"}


class Listed(NamedTuple):
    word: str
    pos: str | None
    category: str | None


def _entries(lines: Iterable[str], name: object, what: str) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, after the place to name in a message."""
    found = False
    for number, line in enumerate(lines, 1):
        if line.strip():
            found = True
            yield f"{name}, line {number}", unicodedata.normalize("NFC", line).strip()
    if not found:
        raise LabError(f"{name} holds no {what}.")


def expected_phrases(
    lines: Iterable[str], name: object, tokenize: Tokenizer
) -> set[tuple[str, ...]]:
    return {tuple(tokenize(line.split("\t")[0])) for _, line in _entries(lines, name, "words")}


def probe_words(lines: Iterable[str], name: object, tokenize: Tokenizer) -> list[Listed]:
    """Lines of a word and, after tabs, perhaps its tag and a category."""
    words: dict[tuple[str, str | None], Listed] = {}
    for index, (place, line) in enumerate(_entries(lines, name, "words")):
        word, tag, category, *surplus = [*map(str.strip, line.split("\t")), "", ""]
        if index == 0 and word.lower() in _HEADINGS and tag.lower() in ("pos", "tag"):
            continue
        if any(surplus) or tokenize(f"a {word} a") != ["a", word, "a"]:
            raise LabError(
                f"{place}: {line!r} is not one token. A line has a word and, after tabs, perhaps "
                "its tag and a category."
            )
        if tag and not tagset.named(tag):
            raise LabError(f"{place}: {tag!r} is not a tag. Choose from {', '.join(tagset.ALL)}.")
        entry = Listed(word, tagset.named(tag), category or None)
        if words.setdefault(entry[:2], entry) != entry:
            raise LabError(f"{place}: {word!r} is listed before, with another category.")
    return list(words.values())


def templates(
    lines: Iterable[str], name: object, tokenize: Tokenizer
) -> Iterator[tuple[str | None, Template]]:
    """Sentences with one slot, as [PROPN] or {}, each after the slot's tag if it has one."""
    for place, line in _entries(lines, name, "templates"):
        slots = [slot for slot in _SLOT.finditer(line) if not slot[1] or tagset.named(slot[1])]
        if len(slots) != 1:
            raise LabError(
                f"{place} has {len(slots)} slots. Mark one with its tag, as in "
                "'Thank you, Mrs [PROPN].'"
            )
        typed = line[: slots[0].start()], line[slots[0].end() :]
        word = "Word"
        while word in line:
            word += "s"
        tokens = tokenize(word.join(typed))
        if word not in tokens:
            raise LabError(f"{place}: the slot must be a word of its own.")
        at = tokens.index(word)
        template = Template(line, " ".join(tokens[:at]), " ".join(tokens[at + 1 :]), typed)
        yield tagset.named(slots[0][1] or ""), template
