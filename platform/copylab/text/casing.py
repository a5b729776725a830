"""Truecasing, with models in the format of Moses.

sacremoses's truecaser is not used: it keeps every training token in memory, splits tokens at `<`,
and its detruecaser capitalises after a colon.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Self

from copylab.errors import LabError
from copylab.languages.language import Language
from copylab.text.stems import is_word

_DOTTED_I = ("tr", "az")  # where I goes with ı, and İ with i
_SENTENCE_ENDS = frozenset(".:?!")  # where Moses starts a new sentence within a segment
_OPENERS = frozenset([*"([\"'„“‘‚«»¿¡-–—", "&apos;", "&quot;", "&#91;", "&#93;"])


def _starts(tokens: Sequence[str], sentence_ends: frozenset[str]) -> Iterator[bool]:
    """Whether each token starts a sentence, where a capital says nothing about the word."""
    start = True
    for token in tokens:
        yield start
        start = token in sentence_ends or (start and token in _OPENERS)


class Truecaser:
    """Gives a segment's first word its commonest form, if it is capitalised in the ordinary way.

    With `moses`, it recases any first word, also after a sentence's end, and any unseen form.
    That turns WHO into who and Mr Baker into a baker, so use it only for models trained that way.
    """

    def __init__(self, counts: Counter[str], language: str, moses: bool = False) -> None:
        self._counts, self.language, self.moses = counts, language, moses
        self._forms: dict[str, list[str]] = defaultdict(list)  # commonest first
        for form, _ in counts.most_common():
            self._forms[self._lower(form)].append(form)

    @classmethod
    def learn(cls, sentences: Iterable[Sequence[str]], language: str) -> Self:
        counts: Counter[str] = Counter()
        for tokens in sentences:
            starts = _starts(tokens, _SENTENCE_ENDS)
            counts.update(token for token, start in zip(tokens, starts, strict=True) if not start)
        cased = {form: n for form, n in counts.items() if form.lower() != form.upper()}
        return cls(Counter(cased), language)

    @classmethod
    def load(cls, path: Path, language: str, moses: bool = False) -> Self:
        """Read lines such as `the (90/100) The (10)`."""
        try:
            fields = path.read_text(encoding="utf-8-sig").split()
            counts = {
                form: int(float(count.strip("()").partition("/")[0]))
                for form, count in zip(fields[::2], fields[1::2], strict=True)
            }
        except (ValueError, OverflowError):
            raise LabError(f"{path.name} is not a Moses truecasing model in UTF-8.") from None
        return cls(Counter(counts), language, moses)

    def save(self, path: Path) -> None:
        with path.open("w", encoding="utf-8") as file:
            for best, *others in self._forms.values():
                total = sum(self._counts[form] for form in (best, *others))
                rest = "".join(f" {form} ({self._counts[form]})" for form in others)
                file.write(f"{best} ({self._counts[best]}/{total}){rest}\n")

    def __call__(self, tokens: Sequence[str]) -> list[str]:
        if self.moses:
            return self.as_moses(tokens)
        return [
            self._commonest(token) if start and token == token.capitalize() else token
            for token, start in zip(tokens, _starts(tokens, frozenset()), strict=True)
        ]

    def prepared(self, tokens: Sequence[str], casing: str, recase: bool) -> list[str]:
        """Case the tokens as a system expects its input."""
        cased = self.from_lower_case(tokens) if casing == "lctc" else self(tokens)
        return self.known(cased) if recase else cased

    def as_moses(self, tokens: Sequence[str]) -> list[str]:
        return [
            self._commonest(token) if start or token not in self._counts else token
            for token, start in zip(tokens, _starts(tokens, _SENTENCE_ENDS), strict=True)
        ]

    def from_lower_case(self, tokens: Sequence[str]) -> list[str]:
        """Biçici's lctc: every word gets its commonest form, and an unseen one lower case."""
        return [self._commonest(self._lower(token)) for token in tokens]

    def known(self, tokens: Sequence[str]) -> list[str]:
        """Replace each unseen casing of a word with its commonest form."""
        return [token if token in self._counts else self._commonest(token) for token in tokens]

    def _lower(self, word: str) -> str:
        return word.lower() if self.moses else lowercase(word, self.language)

    def _commonest(self, word: str) -> str:
        return self._forms.get(self._lower(word), [word])[0]


def sparing(kept: Container[str | None], words: Sequence[str], recased: Sequence[str]) -> list[str]:
    """The recased words, except that words in `kept` stay as they were."""
    return [old if old in kept else new for old, new in zip(words, recased, strict=True)]


def starts_in_lower_case(tokens: Sequence[str]) -> bool:
    first = next(filter(is_word, tokens), "")
    return first[:1].islower() and first.islower()


def detruecase(tokens: Sequence[str], language: str, moses: bool = False) -> list[str]:
    """Capitalise first words, except after a colon and in words such as `iPhone`."""
    starts = _starts(tokens, _SENTENCE_ENDS - {":"} if moses else frozenset())
    return [
        capitalized(token, language) if start and token.islower() else token
        for token, start in zip(tokens, starts, strict=True)
    ]


def _has_dotted_i(language: str) -> bool:
    return Language.of(language).common_code in _DOTTED_I


def capitalized(word: str, language: str) -> str:
    dotted = word[0] == "i" and _has_dotted_i(language)
    return ("İ" if dotted else word[0].title()) + word[1:]


def lowercase(word: str, language: str) -> str:
    if _has_dotted_i(language):
        word = word.replace("I", "ı")
    return word.replace("İ", "i").lower()


def uppercase(word: str, language: str) -> str:
    return (word.replace("i", "İ") if _has_dotted_i(language) else word).upper()
