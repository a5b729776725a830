"""Collections that are too large for memory, for files that cannot be read in one pass.

Each is a temporary SQLite database, which stays in memory while it is small.
"""

import marshal
import sqlite3
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import count
from typing import Any, Generic, TypeVar

from copylab.errors import LabError

Place = tuple[str, str]  # a document id and a segment id

_Row = TypeVar("_Row", bound=tuple[Any, ...])


class _Temporary:
    def __init__(self, schema: str) -> None:
        self._connection = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._connection.close)
        self._connection.executescript(f"PRAGMA journal_mode = OFF; {schema}")

    def execute(self, query: str, *values: object) -> sqlite3.Cursor:
        try:
            return self._connection.execute(query, values)
        except sqlite3.OperationalError as error:
            raise LabError(
                f"Cannot keep a temporary file: {error}. Set TMPDIR to a folder with more room."
            ) from None


class Spool(Generic[_Row]):
    """A list of named tuples of plain values."""

    def __init__(self, kind: Callable[..., _Row], rows: Iterable[_Row]) -> None:
        self._kind, self._file, self._size = kind, _Temporary("CREATE TABLE spool (row)"), 0
        for row in rows:
            self._file.execute("INSERT INTO spool VALUES (?)", marshal.dumps(tuple(row)))
            self._size += 1

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[_Row]:
        return map(self._unpacked, self._file.execute("SELECT row FROM spool ORDER BY rowid"))

    def __getitem__(self, at: int) -> _Row:
        [found] = self._file.execute("SELECT row FROM spool WHERE rowid = ?", at + 1)
        return self._unpacked(found)

    def _unpacked(self, found: tuple[bytes]) -> _Row:
        return self._kind(*marshal.loads(found[0]))


def _number(id_: str) -> float:
    return float(id_) if id_.isdecimal() else 0


class Shelf(_Temporary):
    """Holds the `Segments` of one file, however many they are."""

    def __init__(self) -> None:
        super().__init__(
            """CREATE TABLE segment (owner, document, id, text, UNIQUE (owner, document, id));
               CREATE INDEX by_owner ON segment (owner)"""
        )
        self._connection.create_function("number", 1, _number)
        self.numbers = count()


class Segments(Mapping[Place, str]):
    """Texts by their place, in the order in which they were added."""

    def __init__(self, shelf: Shelf, items: Iterable[tuple[Place, str]] = ()) -> None:
        self.shelf, self._owner, self._size = shelf, next(shelf.numbers), 0
        self._last: Place | None = None
        self._is_sorted = True
        for place, text in items:
            self.add(place, text)

    def add(self, place: Place, text: str) -> bool:
        """Return whether the place was free."""
        self._is_sorted = self._is_sorted and self._follows(place)
        self._last = place
        query = "INSERT OR IGNORE INTO segment VALUES (?, ?, ?, ?)"
        added = self.shelf.execute(query, self._owner, *place, text).rowcount
        self._size += added
        return bool(added)

    def _follows(self, place: Place) -> bool:
        if self._last and self._last[0] == place[0]:
            return _number(self._last[1]) <= _number(place[1])
        query = "SELECT 1 FROM segment WHERE owner = ? AND document = ?"
        return not self.shelf.execute(query, self._owner, place[0]).fetchone()

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Place]:
        query = "SELECT document, id FROM segment WHERE owner = ? ORDER BY rowid"
        return self.shelf.execute(query, self._owner)

    def __getitem__(self, place: Place) -> str:
        query = "SELECT text FROM segment WHERE owner = ? AND document = ? AND id = ?"
        if self._size and (found := self.shelf.execute(query, self._owner, *place).fetchone()):
            return str(found[0])
        raise KeyError(place)

    def entries(self) -> Iterator[tuple[Place, str]]:
        """As `items`, in one query."""
        return self._read("SELECT document, id, text FROM segment WHERE owner = ? ORDER BY rowid")

    def by_number(self) -> Iterator[tuple[Place, str]]:
        """Keep the order of the documents, and sort each one's segments by number."""
        query = """SELECT document, id, text FROM segment JOIN (
                       SELECT document, min(rowid) AS first FROM segment
                       WHERE owner = ?1 GROUP BY document
                   ) USING (document)
                   WHERE owner = ?1 ORDER BY first, number(id), segment.rowid"""
        return self.entries() if self._is_sorted else self._read(query)

    def _read(self, query: str) -> Iterator[tuple[Place, str]]:
        return (((name, id_), text) for name, id_, text in self.shelf.execute(query, self._owner))
