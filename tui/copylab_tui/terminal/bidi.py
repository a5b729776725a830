"""Right-to-left text, put in visual order just before it is drawn.

Most terminals draw characters from left to right, whatever their script. The others reorder a
whole line, so text moves from one column into the next. The browser therefore follows "BiDi in
Terminal Emulators" (terminal-wg.pages.freedesktop.org/bidi): it reorders each cell itself, and
asks the terminal not to.
"""

from collections.abc import Iterator
from itertools import accumulate, groupby
from typing import NamedTuple

import regex
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.color import Color
from textual.filter import LineFilter

_RTL = r"[\p{bc=R}\p{bc=AL}\p{bc=AN}]"
_RTL_CHARACTER = regex.compile(_RTL)
_RTL_WORD, _LTR_WORD = regex.compile(r"[\p{bc=R}\p{bc=AL}]+"), regex.compile(r"\p{bc=L}+")
CLUSTER = regex.compile(r"\p{Regional_Indicator}{1,2}|\X")  # \X alone is quadratic in flags
# Text that is not marked as a passage: from one such letter to the last before a column's gap.
_STRETCH = regex.compile(rf"{_RTL}(?:(?:(?!  |[│|]).)*{_RTL})?")
_DIRECTION_MARKS = dict.fromkeys(map(ord, "\u200e\u200f\u061c"))
_NON_JOINER, _LAM, _TATWEEL = "\u200c", "\u0644", "\u0640"
_STYLES = {rtl: Style(meta={"rtl": rtl}) for rtl in (False, True)}
_SAMPLE = 2_000


class _Cluster(NamedTuple):
    text: str
    style: Style | None


def is_right_to_left(text: str) -> bool:
    """Whether most words are. The first letter would mislead where a Latin name comes first."""
    sample = text[:_SAMPLE]
    words = len(_RTL_WORD.findall(sample))
    return words > 0 and words >= len(_LTR_WORD.findall(sample))


def as_passage(text: Text, right_to_left: bool | None = None) -> Text:
    """Mark a text, so that each of its lines is reordered as a whole and apart from all else."""
    if right_to_left or _RTL_CHARACTER.search(text.plain):
        text.stylize(
            _STYLES[is_right_to_left(text.plain) if right_to_left is None else right_to_left]
        )
    return text


def _joined(clusters: list[_Cluster]) -> Iterator[_Cluster]:
    """Give Arabic letters their joined forms, which a terminal cannot find in reversed text."""
    import icu

    # A tatweel after lam prevents the ligature lam-alef, which would take one cell for two.
    spelled = [
        text[0] + _NON_JOINER * (_NON_JOINER in text[1:]) + _TATWEEL * (text[0] == _LAM and before)
        for (text, _), before in zip(clusters, _before_alef(clusters), strict=True)
    ]
    options = icu.Shape.LETTERS_SHAPE | icu.Shape.LENGTH_FIXED_SPACES_NEAR
    shaped = str(icu.Shape.shapeArabic("".join(spelled), options))
    starts = accumulate(map(len, spelled), initial=0)
    for (text, style), start in zip(clusters, starts, strict=False):
        yield _Cluster(shaped[start] + text[1:] if text[0].isalpha() else text, style)


def _before_alef(clusters: list[_Cluster]) -> list[bool]:
    return [text[0] in "آأإا" for text, _ in clusters[1:]] + [False]


def _visual(clusters: list[_Cluster], right_to_left: bool) -> Iterator[_Cluster]:
    """Unicode's bidirectional algorithm, on whole clusters."""
    import icu

    bases = [text[0] for text, _ in clusters]
    owners = [at for at, base in enumerate(bases) for _ in range(1 + (base > "\uffff"))]  # UTF-16
    bidi, shaped = icu.Bidi(), list(_joined(clusters))
    bidi.setPara(icu.UnicodeString("".join(bases)), int(right_to_left))
    levels = dict(zip(owners, bidi.getLevels(), strict=True))
    for at in dict.fromkeys(owners[unit] for unit in bidi.getVisualMap()):
        text, style = shaped[at]
        if levels[at] % 2:
            text = chr(icu.Char.charMirror(ord(text[0]))) + text[1:]
        yield _Cluster(text.translate(_DIRECTION_MARKS), style)


def _unmarked(clusters: list[_Cluster]) -> Iterator[_Cluster]:
    done = 0
    for stretch in _STRETCH.finditer("".join(text[0] for text, _ in clusters)):
        yield from clusters[done : stretch.start()]
        yield from _visual(clusters[stretch.start() : (done := stretch.end())], True)
    yield from clusters[done:]


def _direction(segment: Segment) -> bool | None:
    return segment.style.meta.get("rtl") if segment.style else None


class VisualOrder(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        if not any(_RTL_CHARACTER.search(segment.text) for segment in segments):
            return segments
        line: list[_Cluster] = []
        for direction, group in groupby(segments, _direction):
            clusters = [_Cluster(c, s.style) for s in group for c in CLUSTER.findall(s.text)]
            if clusters:
                line += _unmarked(clusters) if direction is None else _visual(clusters, direction)
        return list(Segment.simplify(Segment(*cluster) for cluster in line if cluster.text))
