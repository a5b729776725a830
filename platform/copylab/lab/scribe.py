"""Writing the browser's verdicts in the background. This is not part of the public API."""

from collections.abc import Callable
from pathlib import Path
from threading import Condition, Thread

from copylab.errors import LabError
from copylab.model.review import Verdict
from copylab.store import verdicts
from copylab.store.guest import Guest

_RETRY_SECONDS = 2.0


class Scribe:
    """It takes a verdict at once, and stores it as soon as no command is using the lab.

    Verdicts that arrive during a wait go into one write. After an error, it tries again.
    """

    def __init__(self, lab: Path) -> None:
        self.log: list[tuple[str, Verdict | None]] = []  # each id and verdict, in order
        self.saved = 0  # how many of them are stored
        self.trouble = ""  # why the others are not
        self.changed: Callable[[], object] = lambda: None  # called from the writing thread
        self._db = Guest(lab, lambda: False, self._tell)
        self._turn, self._failures = Condition(), 0
        self._thread: Thread | None = None

    @property
    def unsaved(self) -> dict[str, Verdict | None]:
        return dict(self.log[self.saved :])

    def mark(self, id: str, verdict: Verdict | None) -> None:
        self._db.require_writable()
        with self._turn:
            self.log.append((id, verdict))
            if self._thread is None:
                self._thread = Thread(target=self._write, daemon=True)
                self._thread.start()

    def _tell(self, trouble: str) -> None:
        if trouble != self.trouble:
            self.trouble = trouble
            self.changed()

    def _write(self) -> None:
        while True:
            with self._turn:
                due, end = self.unsaved, len(self.log)
                if not due:
                    self._thread = None
                    self._turn.notify_all()
                    return
            try:
                verdicts.write(self._db, due)
            except Exception as error:
                self._tell(str(error))
                with self._turn:
                    self._failures += 1
                    self._turn.notify_all()
                    self._turn.wait(_RETRY_SECONDS)
            else:
                self.saved = end
                self._tell("")

    def finish(self) -> None:
        """Wait until all verdicts are stored. If that fails, the error lists the others."""
        try:
            with self._turn:
                failures = self._failures
                self._turn.notify_all()
                self._turn.wait_for(lambda: self._thread is None or self._failures > failures)
        except KeyboardInterrupt:
            self.trouble = "You stopped the wait."
        if unsaved := self.unsaved:
            raise LabError(
                f"Some verdicts are not stored. {self.trouble}\nTo store them later, run this in "
                f"Python:\n  copylab.Lab({str(self._db.folder.root)!r}).finding.mark({unsaved})"
            )
