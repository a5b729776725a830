"""The ways of casing a system's output that Biçici compares in his Table 6."""

from collections.abc import Sequence
from dataclasses import dataclass

from copylab.text.casing import Truecaser, capitalized, detruecase, lowercase, uppercase


@dataclass(frozen=True)
class Variant:
    """0 detruecases, 1 only truecases, and 2 truecases and then detruecases."""

    number: int = 0
    align: bool = False  # before detruecasing, give each word its source word's casing

    def __str__(self) -> str:
        return f"{self.number}{' align' * self.align}"

    def __call__(
        self,
        words: Sequence[str],
        sources: Sequence[str | None],
        truecaser: Truecaser,
        capitalize: bool = True,
    ) -> list[str]:
        """`words` are as the model wrote them, and `sources` has the word linked to each."""
        language = truecaser.language
        words = truecaser.as_moses(words) if self.number else list(words)
        if self.align:
            words = [cased_like(w, s, language) for w, s in zip(words, sources, strict=True)]
        if capitalize and self.number != 1:
            return detruecase(words, language, truecaser.moses)
        return words


VARIANTS = [Variant(number, align) for number in range(3) for align in (False, True)]


def cased_like(word: str, source: str | None, language: str) -> str:
    """Give a word its source word's casing. A copy gets the source word's exact spelling."""
    if source is None or source.lower() == source.upper():
        return word
    if lowercase(word, language) in (lowercase(source, language), source.lower()):
        return source
    if source.islower():
        return lowercase(word, language)
    if source.isupper() and len(source) > 1:
        return uppercase(word, language)
    return capitalized(word, language) if source[0].isupper() else word
