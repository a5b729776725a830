"""The tokens of sacremoses, many times faster: each stretch between spaces is tokenised once.

Moses's rules look across a space only for whether a text starts or ends there, and for whether the
next character is a small letter or a digit. So a stretch is remembered with those facts, if its own
first or last character lets them matter.
"""

import re
from collections.abc import Collection

from sacremoses import MosesTokenizer

Tokens = tuple[str, ...]
Rule = tuple[re.Pattern[str], str]

_REMEMBERED = 1_000_000
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1b]")  # Moses deletes these, and so perhaps a stretch
_RIVALS = re.compile(r"'\s+'")  # its rules for two apostrophes compete for the space between them
_HAS_RULES = re.compile(r"[.,']|MULTI")  # the last is in its placeholder for a row of dots


class Moses(MosesTokenizer):  # type: ignore[misc]
    def __init__(self, language: str) -> None:
        super().__init__(language)
        if language == "tr":
            self._keep_suffixes()
        self._lower, self._letters = frozenset(self.IsLower), frozenset(self.IsAlpha)
        self.NONBREAKING_PREFIXES: Collection[str] = frozenset(self.NONBREAKING_PREFIXES)
        self._anywhere: dict[str, Tokens] = {}
        self._in_place: dict[tuple[str, str, str], Tokens] = {}

    def _keep_suffixes(self) -> None:
        """Turkish writes a suffix after an apostrophe, as in İzmir'de and A.Ş.'nin."""
        suffix = r"(?<=[\w.]['’])[^\W\d_]"
        others = self.PAD_NOT_ISALNUM[0].pattern
        self.PAD_NOT_ISALNUM: Rule = re.compile(f"(?!’{suffix}){others}"), r" \1 "
        self.NON_SPECIFIC_APOSTROPHE: Rule = re.compile(f"'(?!{suffix})"), " ' "

    # sacremoses would rebuild these two sets for every full stop.
    def islower(self, text: str) -> bool:
        return self._lower.issuperset(text)

    def isanyalpha(self, text: str) -> bool:
        return not self._letters.isdisjoint(text)

    def tokens(self, text: str) -> list[str]:
        if (not text.isprintable() and _CONTROL.search(text)) or (
            "'" in text and _RIVALS.search(text)
        ):
            return list(self.tokenize(text, escape=False))
        stretches, known, tokens = text.split(), self._anywhere.get, list[str]()
        for at, stretch in enumerate(stretches):
            tokens += known(stretch) or self._placed(stretches, at)
        return tokens

    def _is_one_token(self, text: str) -> bool:
        """Whether no rule touches it, wherever it stands."""
        if text.isascii() and text.isalnum():
            return "MULTI" not in text
        return bool(text) and not (_HAS_RULES.search(text) or self.PAD_NOT_ISALNUM[0].search(text))

    def _afresh(self, before: str, stretch: str, after: str) -> Tokens:
        if len(self._anywhere) + len(self._in_place) > _REMEMBERED:
            self._anywhere.clear()
            self._in_place.clear()
        if self._is_one_token(stretch):
            return (stretch,)
        if stretch[-1] == "." and self._is_one_token(stretch[:-1]):
            framed = self.handles_nonbreaking_prefixes(before + stretch + after).split()
        elif _HAS_RULES.search(stretch):
            framed = self.tokenize(before + stretch + after, escape=False)
        else:
            framed = " ".join(self.PAD_NOT_ISALNUM[0].split(stretch)).split()
        return tuple(framed[bool(before) : len(framed) - bool(after)])

    def _placed(self, stretches: list[str], at: int) -> Tokens:
        stretch, before, after = stretches[at], "", ""
        if stretch[-1] == "," and self._is_one_token(stretch[:-1]):
            self._anywhere[stretch] = stretch[:-1], ","
            return self._anywhere[stretch]
        if stretch[0] not in ",'" and stretch[-1] not in ".,'":
            found = self._anywhere[stretch] = self._afresh("", stretch, "")
            return found
        # A letter or digit stands in for each neighbour.
        if at and stretch[0] in ",'":
            before = "A "
        if at + 1 < len(stretches):
            after = self._stand_in(stretches[at + 1][0]) if stretch[-1] == "." else " A"
        if (known := self._in_place.get((before, stretch, after))) is None:
            known = self._in_place[before, stretch, after] = self._afresh(before, stretch, after)
        return known

    def _stand_in(self, character: str) -> str:
        if character in self._lower:
            return " a"
        return " 1" if "0" <= character <= "9" else " A"
