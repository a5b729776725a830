"""The texts in a file of WMT, IWSLT or NIST: a source, references and system outputs."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from copylab.corpus import metadata
from copylab.corpus.files import InputFile
from copylab.corpus.formats.shared.matching import CAPACITY
from copylab.corpus.formats.shared.tags import accepted, listed, tagged
from copylab.corpus.records import one_line
from copylab.corpus.spools import Place, Segments, Shelf
from copylab.errors import LabError
from copylab.languages.language import Language
from copylab.model.pairs import Fields

SOURCE, REFERENCE, SYSTEM = "src", "ref", "hyp"
_NOT_METADATA = {"id", "docid", "sysid", "document"}  # among the attributes of a <doc>


@dataclass
class Text:
    role: str  # empty for plain text
    author: str  # a translator or a system
    languages: set[Language]  # empty if the file gives none
    segments: Segments
    empty: Segments  # those without even a space
    must_be_complete: bool = False  # whether, as references, these need every source segment
    test_suites: set[str] = field(default_factory=set)  # the documents that are marked as such
    attributes: dict[str, Fields] = field(default_factory=dict)  # of each document


class Texts:
    """Collects the segments that a parser finds."""

    def __init__(self, file: InputFile, must_be_complete: bool = False) -> None:
        self.test_suites = set[str]()
        self._attributes, self._alike = dict[str, Fields](), dict[object, Fields]()
        self._must_be_complete = must_be_complete
        self._file, self._found = file, dict[tuple[str, str, Language | None], Text]()
        self._segments = self._characters = 0
        self._shelf = Shelf()

    def describe(self, document: str, attributes: Mapping[str, str]) -> None:
        """Keep the attributes of a <doc>, such as its domain, genre and original language."""
        named = ((name.casefold(), value) for name, value in attributes.items())
        kept = metadata.fields_of(one for one in named if one[0] not in _NOT_METADATA)
        alike = self._alike.setdefault(tuple(kept.items()), kept)  # documents share most of them
        self._attributes.setdefault(document, alike)

    def add(self, role: str, author: str, tag: str, place: Place, text: str, line: int) -> None:
        self._segments += 1
        self._characters += len(text) + len(author) + len(place[0]) + len(place[1])
        CAPACITY.check(self._segments, self._characters, self._file.path, line)
        author, language = "" if role == SOURCE else author, tagged(tag)
        if (found := self._found.get((role, author, language))) is None:
            held = Segments(self._shelf), Segments(self._shelf)
            languages = {language} if language else set()
            found = Text(role, author, languages, *held, self._must_be_complete)
            found.test_suites, found.attributes = self.test_suites, self._attributes
            self._found[role, author, language] = found
        if not found.segments.add(place, one_line(text, self._file, line).strip(" ")):
            raise LabError(
                f"{self._file.path}, line {line}: {place[0]!r} has segment {place[1]} twice."
            )
        if not text:
            found.empty.add(place, "")

    def all(self, kind: str) -> list[Text]:
        if not self._found:
            raise LabError(
                f"{self._file.path} has no segment of a WMT test set in {kind}. If it is in "
                "another format, name that with --format or by the file's ending."
            )
        return list(self._found.values())


def fitting(
    path: Path,
    texts: Sequence[Text],
    role: str,
    side: Language | None,
    sides: Collection[Language] = (),
) -> list[Text]:
    """The texts with this role that can be this side. A text without a language can be any."""
    own = [text for text in texts if text.role == role]
    if side is None:
        return own
    languages = accepted(path, side, (one for text in own for one in text.languages), sides)
    return [text for text in own if text.languages <= languages]


def chosen(
    path: Path,
    texts: Sequence[Text],
    roles: Sequence[str],
    side: Language | None,
    sides: Collection[Language] = (),
) -> list[Text]:
    """Each author's text in this language, of the first role that has any.

    The second role lets a test set be read in the opposite direction.
    """
    for role in (*roles, ""):
        by_author: dict[str, Text] = {}
        for text in fitting(path, texts, role, side, sides):
            earlier = by_author.get(text.author)
            by_author[text.author] = _joined(path, earlier, text) if earlier else text
        if by_author:
            return [by_author[author] for author in sorted(by_author)]
    held = {f"{t.role} in {one}" for t in texts for one in t.languages or ["any language"]}
    wanted = f"{roles[0]} in {side}" if side else roles[0]
    raise LabError(f"{path} has no {wanted}, but {' and '.join(sorted(held))}.")


def _joined(path: Path, one: Text, other: Text) -> Text:
    """One author's documents may be tagged in different ways, such as de and de-DE."""
    languages = one.languages | other.languages
    if both := next((place for place in other.segments if place in one.segments), None):
        raise LabError(
            f"{path}: {both[0]!r} has segment {both[1]} twice, in {listed(languages)}. "
            "Write one of these in the corpus's --langs, with _ for -."
        )
    shelf = one.segments.shelf
    segments = Segments(shelf, chain(one.segments.entries(), other.segments.entries()))
    empty = Segments(shelf, chain(one.empty.entries(), other.empty.entries()))
    return replace(one, languages=languages, segments=segments, empty=empty)
