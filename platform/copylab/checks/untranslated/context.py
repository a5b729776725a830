"""What the punctuation around a word says: is it quoted, code, or the start of a sentence?"""

from bisect import bisect_left, bisect_right
from functools import cached_property
from operator import attrgetter

import regex

from copylab.checks.text import Text, Word

# Languages pair quotation marks in every way, so any mark closes any other. A mark opens if no
# letter or stop stands before it, or if a script without spaces does.
_QUOTED = regex.compile(
    r"[(\[（【〔][^()\[\]（）【】〔〕]{1,300}+[)\]）】〕]"
    r"|[「『《〈][^「『《〈」』》〉]{1,300}+[」』》〉]"
    r"""|["“”„«»][^"“”„«»]{1,300}+["“”„«»]"""
    r"|(?<![\p{LC}\pN])['‘‚‹›](?:[^'‘’‚‹›]|(?<=\pL)['’](?=\p{LC})){1,300}+['‘’‹›]"
    r"|`[^`]{1,2000}+`|<(code|pre|tt|kbd|i|em|cite)>[^<]{1,2000}+</\1>"
)
_SIGN_BEFORE = regex.compile(r"(?<=[_\\/$%=@#&*~^|+]|=\s|[A-Za-z\d][.:]|(?:^|[\s-])-)")
_SIGN_AFTER = regex.compile(r"[_\\/=*^|+(\[]|[.:][A-Za-z\d]|\s?[={]")
_HYPHENS = ("-", "‐", "‑", "'", "’")
_CODE = regex.compile(r"[=_{}|\\]|\w\(|(?:(?<!\S)--|\s-)[A-Za-z]|\s[<>*]\s")
_INTRODUCING_WORDS = 3  # as in "(known in Spanish as siesta)"
_WORDS_A_SIGN = 8  # prose has a sign of code now and then
_STOP = regex.compile(r"[\p{Sentence_Terminal}…:]")


class Context:
    """Answers for the words of one text, which it knows by their positions in `text.words`."""

    def __init__(self, text: Text) -> None:
        self.text, self.words = text, text.words

    @cached_property
    def _quote_edges(self) -> list[int]:
        return [edge for match in _QUOTED.finditer(self.text.text) for edge in match.span()]

    def is_quoted(self, at: int, run: range) -> bool:
        """Whether it is in quotation marks, brackets or italics that its run nearly fills."""
        edges = self._quote_edges
        after = bisect_right(edges, self.words[at].start)
        if after % 2 == 0:
            return False
        first, last = (
            bisect_left(self.words, edge, key=attrgetter("start"))
            for edge in edges[after - 1 : after + 1]
        )
        return last - first <= 2 * len(run) + _INTRODUCING_WORDS

    def is_joined(self, word: Word) -> bool:
        """Whether it is part of a compound, a file name or an identifier."""
        prose = self.text.prose
        return bool(
            (prose.endswith(_HYPHENS, 0, word.start) and prose[word.start - 2].isalnum())
            or prose.startswith(_HYPHENS, word.end)
            or _SIGN_BEFORE.match(prose, word.start)
            or _SIGN_AFTER.match(prose, word.end)
        )

    def is_code(self, run: range) -> bool:
        start, end = self.words[run[0]].start, self.words[run[-1]].end
        signs = _CODE.findall(self.text.prose, max(start - 2, 0), end + 2)
        return len(signs) * _WORDS_A_SIGN >= len(run)

    def starts_sentence(self, at: int) -> bool:
        """True also after the last word."""
        if at in (0, len(self.words)):
            return True
        return bool(_STOP.search(self.text.prose, self.words[at - 1].end, self.words[at].start))

    def ends_with_stop(self) -> bool:
        return bool(_STOP.search(self.text.prose, self.words[-1].end))
