"""What all screens share."""

from dataclasses import dataclass, field
from pathlib import Path

from copylab import Result
from copylab.errors import counted
from copylab.lab.scribe import Scribe
from copylab.model.contents import Contents

SECTIONS = ("Runs", "Translations", "Corpora", "Probes", "SQL")


@dataclass
class Session:
    lab: Path
    open_first: int | str | None  # a run, or the name of what one made
    contents: Contents = field(default_factory=Contents)
    has_read: bool = False
    trouble: str = ""  # why the contents may be out of date
    came_from: str = SECTIONS[0]
    evidence: dict[int, int] = field(default_factory=dict)  # result id -> chosen corpus id
    scribe: Scribe = field(init=False)

    def __post_init__(self) -> None:
        self.scribe = Scribe(self.lab)

    @property
    def unsaved(self) -> str:
        """Why some verdicts are not stored yet, if there is a reason."""
        count, trouble = len(self.scribe.unsaved), self.scribe.trouble
        return f"{counted(count, 'verdict')} to store. {trouble}" if count and trouble else ""

    def training_for(self, subject: Result) -> Result | None:
        chosen = self.contents.by_id.get(self.evidence.get(subject.id, 0))
        return chosen or self.contents.evidence_for(subject)
