"""Tags from a CoNLL-U file, matched to a corpus's tokens by their characters.

So the file may split words and sentences in its own way, as long as its text is the same.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice
from typing import NamedTuple

from copylab.errors import LabError
from copylab.languages.normal_forms import nfc
from copylab.text.tagging import tagset

_COLUMNS = 10
_ID = re.compile(r"\d{1,9}([-.]\d{1,9})?")
_MAX_PARTS = 100  # of a contraction
_INVISIBLE = re.compile(r"[\s\x00-\x1f]")  # a tokeniser drops these


class Word(NamedTuple):
    form: str
    tag: str
    line: int  # in the file


def _characters(text: str) -> str:
    return _INVISIBLE.sub("", nfc(text))


def _rows(lines: Iterable[str], name: object) -> Iterator[tuple[str, Word]]:
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.startswith("#"):
            continue
        fields = line.split("\t")
        if not 4 <= len(fields) <= _COLUMNS or not _ID.fullmatch(fields[0]):
            raise LabError(
                f"{name}, line {number}: this is not CoNLL-U, which has a word's number, form, "
                "lemma, tag and six more fields, with tabs between."
            )
        if fields[0].isdigit() and fields[3] not in tagset.UNIVERSAL:
            raise LabError(f"{name}, line {number}: {fields[3]!r} is not a Universal POS tag.")
        if "." not in fields[0]:  # an empty node has no text
            yield fields[0], Word(_characters(fields[1]), fields[3], number)


def words(lines: Iterable[str], name: object) -> Iterator[Word]:
    """Give the surface words. A contraction such as `zum` gets the tag of its first part."""
    rows = _rows(lines, name)
    for numbers, word in rows:
        first, _, last = numbers.partition("-")
        count = int(last) - int(first) + 1 if last else 0
        if not 0 <= count <= _MAX_PARTS:
            raise LabError(
                f"{name}, line {word.line}: {numbers} is not a range of up to {_MAX_PARTS} words."
            )
        parts = [part for _, part in islice(rows, count)]
        if not parts:
            yield word
        elif "".join(part.form for part in parts) == word.form:
            yield from parts
        else:
            yield word._replace(tag=parts[0].tag)


def matched(
    sentences: Iterable[Sequence[str]], tagged: Iterator[Word], name: object
) -> Iterator[list[str]]:
    """For each token, the tag of the word in which it starts."""
    for line, tokens in enumerate(sentences, 1):
        forms = [_characters(token) for token in tokens]
        text = "".join(forms)
        tags: list[str] = []  # one for each character
        while len(tags) < len(text):
            word = next(tagged, None)
            if word is None:
                raise LabError(f"{name} ends before line {line:,} of the corpus does.")
            if not text.startswith(word.form, len(tags)):
                raise LabError(
                    f"{name}, line {word.line}: {word.form!r} is not what comes next in line "
                    f"{line:,} of the corpus, {text[len(tags) :][:20]!r}. Is it the same text?"
                )
            tags += [word.tag] * len(word.form)
        starts = accumulate(map(len, forms), initial=0)
        yield [tags[start] if form else "X" for form, start in zip(forms, starts, strict=False)]
    if surplus := next(tagged, None):
        raise LabError(f"{name}, line {surplus.line}: the corpus ends before this.")
