"""BPE markers and Moses escapes that another pipeline left in a text."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass

from copylab.text.tokenizing import unescape

log = logging.getLogger(__name__)

MOSES_ESCAPE = re.compile(r"&(?:amp|apos|quot|lt|gt|#91|#93|#124);")
_BPE_MARKER = re.compile(r"(?<=\S)@@(?: |$)")
SAMPLE_LINES = 10_000  # this many are searched for marks
_NOTICEABLE_SHARE = 0.01  # of lines; real text has a stray one here and there


@dataclass(frozen=True)
class Leftovers:
    """Which marks to undo."""

    bpe: bool
    escapes: bool

    def undo(self, text: str) -> str:
        if self.bpe:
            text = _BPE_MARKER.sub("", text)
        return unescape(text) if self.escapes else text

    def warn_of_others(self, name: object, sample: Sequence[str]) -> None:
        for undone, pattern, what, option in (
            (self.bpe, _BPE_MARKER, "is split into @@ subwords", "--undo-bpe"),
            (self.escapes, MOSES_ESCAPE, "has Moses escapes such as &apos;", "--unescape"),
        ):
            marked = sum(pattern.search(text) is not None for text in sample)
            if not undone and marked > _NOTICEABLE_SHARE * len(sample):
                log.warning("It seems that %s %s. To undo that, give %s.", name, what, option)
