"""A user's own word lists and templates."""

import logging
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from copylab.copying.templates import Template
from copylab.copying.verbatim import KOREAN_PARTICLE
from copylab.errors import LabError
from copylab.languages.normal_forms import nfc
from copylab.text.capacity import LIST, phrase_lines
from copylab.text.tagging import tagset
from copylab.text.tokenizing import Tokenizer

log = logging.getLogger(__name__)

_SLOT = re.compile(r"\[([A-Za-z]+)\]|\{\w*\}")
_CSV_ROW = re.compile(r'""|^\d+[,;][^\d\s]|[.!?"][,;]\w+$')
_TAG_COLUMN = re.compile(r"[,; ] *(PROPN|NOUN|NUM|NNP|NN|pos|tag)($|[,;])")
_UNWRITABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_HEADINGS = {"word", "words", "token", "name", "names"}


class Listed(NamedTuple):
    word: str
    pos: str | None
    category: str | None


def _entries(lines: Iterable[str], name: object, what: str) -> Iterator[tuple[str, str]]:
    """Yield each line that is not blank, with its file and line number for messages."""
    found = False
    for number, line in LIST.numbered(lines, name):
        if line.strip():
            found = True
            yield f"{name}, line {number}", nfc(line)
    if not found:
        raise LabError(f"{name} holds no {what}.")


def _rows(lines: Iterable[str], name: object) -> Iterator[tuple[str, list[str]]]:
    """Yield each line's word, tag and category. A header line is skipped."""
    for index, (place, line) in enumerate(_entries(lines, name, "words")):
        word, tag, category, *surplus = [*map(str.strip, line.split("\t")), "", ""]
        if index == 0 and word.lower() in _HEADINGS and tag.lower() in ("", "pos", "tag"):
            log.info("Taking the first line of %s as a header.", name)
        elif not word or any(surplus):
            raise LabError(
                f"{place}: there is {'a fourth column' if word else 'no word before the tab'}. "
                "A line has a word, and optionally a tag and a category, separated by tabs."
            )
        elif tag and not tagset.named(tag):
            raise LabError(f"{place}: {tag!r} is not a tag. The tags are {', '.join(tagset.ALL)}.")
        else:
            yield place, [word, tag, category]


def expected_phrases(
    lines: Iterable[str], name: object, tokenize: Tokenizer
) -> dict[str, tuple[str, ...]]:
    """Each line's text, with its tokens."""
    rows = _rows(phrase_lines(lines, name), name)
    return {phrase: tuple(tokenize(phrase)) for _, (phrase, *_) in rows}


def is_one_token(word: str, tokenize: Tokenizer) -> bool:
    return tokenize(f"a {word} a")[1:-1] == [word]


def probe_words(lines: Iterable[str], name: object, tokenize: Tokenizer) -> list[Listed]:
    words: dict[tuple[str, str | None], Listed] = {}
    for place, (word, tag, category) in _rows(lines, name):
        if not is_one_token(word, tokenize):
            if _TAG_COLUMN.search(word):
                raise LabError(f"{place}: {word!r} seems to have columns. Separate them with tabs.")
            if _UNWRITABLE.search(word) or not tokenize(word):
                raise LabError(f"{place}: {word!r} has a control character. Remove it.")
        entry = Listed(word, tagset.named(tag), category or None)
        if words.setdefault(entry[:2], entry) != entry:
            raise LabError(f"{place}: {word!r} is already listed with another category.")
    if not words:
        raise LabError(f"{name} holds no words.")
    return list(words.values())


def templates(
    lines: Iterable[str], name: object, tokenize: Tokenizer
) -> Iterator[tuple[str | None, Template]]:
    """Read sentences with one slot, such as [PROPN] or {}. Yield each after its slot's tag."""
    for place, entry in _entries(lines, name, "templates"):
        line = entry.strip()
        if "\t" in line or _CSV_ROW.search(line):
            raise LabError(
                f"{place} seems to have columns or CSV quotes. Give one plain sentence a line."
            )
        slots = [slot for slot in _SLOT.finditer(line) if not slot[1] or tagset.named(slot[1])]
        if len(slots) != 1:
            raise LabError(
                f"{place} has {len(slots)} slots. Mark one with its tag, as in "
                "'Thank you, Mrs [PROPN].'"
            )
        typed = line[: slots[0].start()], line[slots[0].end() :]
        word = max(re.findall("Words*", line), key=len, default="Word") + "s"  # not in the line
        gap = " " if KOREAN_PARTICLE.match(typed[1]) else ""
        tokens = tokenize((word + gap).join(typed))
        if word not in tokens:
            raise LabError(f"{place}: the slot must be a word of its own.")
        at = tokens.index(word)
        template = Template(line, " ".join(tokens[:at]), " ".join(tokens[at + 1 :]), typed)
        yield tagset.named(slots[0][1] or ""), template
