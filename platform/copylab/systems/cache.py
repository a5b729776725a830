"""The sentence cache: a system's outputs on disk, so that no sentence is translated twice."""

import hashlib
import json
import sqlite3
import time
from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from copylab.errors import LabError
from copylab.model.pairs import Segment
from copylab.systems.interface import Output, Subwords
from copylab.systems.translator import Translator

_CHECKPOINT_SECONDS = 1.0
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS output (sentence BLOB, run INTEGER, output TEXT);
    CREATE INDEX IF NOT EXISTS by_sentence ON output (sentence);
    CREATE TABLE IF NOT EXISTS pace (tokens INTEGER, seconds REAL)"""


def key(segment: Segment) -> bytes:
    return hashlib.blake2b(f"{segment.text}\n{segment.keep_case}".encode(), digest_size=16).digest()


def _packed(output: Output) -> str:
    subwords = output.subwords and [[side.pieces, side.surfaces] for side in output.subwords]
    return json.dumps([output.text, output.cropped, subwords, output.links], ensure_ascii=False)


def _unpacked(text: str) -> Output:
    text, cropped, sides, links = json.loads(text)
    subwords = (Subwords(*sides[0]), Subwords(*sides[1])) if sides else None
    return Output(text, cropped=cropped, subwords=subwords, links=links)


@dataclass(frozen=True)
class Cache:
    """The cache of one system and one `Decoding`. `trusted` limits it to those runs' outputs."""

    path: Path
    trusted: Collection[int] | None = None

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self.path, timeout=600)) as connection:
                connection.executescript(_SCHEMA)
                yield connection
        except sqlite3.Error as error:
            raise LabError(f"Cannot use {self.path}: {error}. It is safe to delete.") from None

    def stored(self, keys: Collection[bytes]) -> Iterator[tuple[bytes, Output]]:
        query = "SELECT run, output FROM output WHERE sentence = ? ORDER BY run DESC"
        with self._opened() as connection:
            for sentence in keys:
                for run, output in connection.execute(query, [sentence]).fetchall():
                    if self.trusted is None or run in self.trusted:
                        yield sentence, _unpacked(output)
                        break

    def translate(
        self, translate: Translator, segments: Sequence[Segment], run: int
    ) -> Generator[tuple[bytes, Output], None, None]:
        """Translate the shortest first. Outputs are saved as they come, and on an interruption."""
        segments = sorted(segments, key=lambda segment: len(segment.text))
        unsaved: list[tuple[bytes, int, str]] = []
        started = saved = time.monotonic()
        outputs = translate(segments)
        with self._opened() as connection, closing(outputs):

            def save() -> None:
                with connection:
                    connection.executemany("INSERT INTO output VALUES (?, ?, ?)", unsaved)
                unsaved.clear()

            try:
                for done, (segment, output) in enumerate(zip(segments, outputs, strict=True), 1):
                    sentence = key(segment)
                    unsaved.append((sentence, run, _packed(output)))
                    # Save at the end of a batch, because the next one may take long.
                    if (
                        done % translate.system.batch_size == 0
                        or time.monotonic() > saved + _CHECKPOINT_SECONDS
                    ):
                        save()
                        saved = time.monotonic()
                    yield sentence, output
            finally:
                save()
        self.note_pace(sum(len(segment.tokens) for segment in segments), time.monotonic() - started)

    def note_pace(self, tokens: int, seconds: float) -> None:
        with self._opened() as connection, connection:
            connection.execute("INSERT INTO pace VALUES (?, ?)", [tokens, seconds])

    def seconds_a_token(self) -> float | None:
        """The system's mean speed so far, or None if it has not translated yet."""
        with self._opened() as connection:
            [(pace,)] = connection.execute("SELECT sum(seconds) / sum(tokens) FROM pace")
        return None if pace is None else float(pace)
