"""The texts in a WMT file: a source, references and system outputs. They are held in memory."""

from dataclasses import dataclass, field

from copylab.corpus.files import InputFile
from copylab.corpus.headings import language_of
from copylab.corpus.records import one_line
from copylab.errors import LabError
from copylab.text.capacity import Capacity

Place = tuple[str, str]  # a document id and a segment id

CAPACITY = Capacity(2_000_000, 200_000_000, "segments")
SOURCE, REFERENCE, SYSTEM = "src", "ref", "hyp"


@dataclass
class Text:
    role: str  # empty for plain text
    author: str  # a translator or a system
    language: str | None  # if the file gives one
    must_be_complete: bool = False  # whether, as a reference, it needs every source segment
    segments: dict[Place, str] = field(default_factory=dict)


class Texts:
    """Collects the segments that a parser finds."""

    def __init__(self, file: InputFile, must_be_complete: bool = False) -> None:
        self._must_be_complete = must_be_complete
        self._file, self._found = file, dict[tuple[str, str, str | None], Text]()
        self._segments = self._characters = 0

    def add(self, role: str, author: str, tag: str, place: Place, text: str, line: int) -> None:
        self._segments += 1
        self._characters += len(text) + len(author) + len(place[0]) + len(place[1])
        CAPACITY.check(self._segments, self._characters, self._file.path, line)
        key = role, "" if role == SOURCE else author, None if tag == "any" else language_of(tag)
        segments = self._found.setdefault(key, Text(*key, self._must_be_complete)).segments
        if place in segments:
            raise LabError(
                f"{self._file.path}, line {line}: {place[0]!r} has segment {place[1]} twice."
            )
        segments[place] = one_line(text, self._file, line).strip(" ")

    def all(self, kind: str) -> list[Text]:
        if not self._found:
            raise LabError(
                f"{self._file.path} has no segment of a WMT test set in {kind}. If it is in "
                "another format, name that with --format or by the file's ending."
            )
        return list(self._found.values())
