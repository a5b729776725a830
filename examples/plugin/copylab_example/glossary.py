"""An engine that translates word by word from a glossary."""

import re

from pydantic import BaseModel, FilePath

from copylab import LabError
from copylab.systems import TextSystem

WORD = re.compile(r"\w+")


class Glossary(TextSystem):
    """Replaces each word that the glossary has, and copies the others."""

    repeatable = True  # a sentence always gets the same output, so copylab may reuse it

    class Options(BaseModel):
        words: FilePath  # each line has a word, a tab and its translation

    def __init__(self, options: Options, languages: tuple[str, str]) -> None:
        lines = options.words.read_text(encoding="utf-8-sig").splitlines()
        entries = [line.split("\t") for line in lines if line.strip()]
        if any(len(entry) != 2 for entry in entries):
            raise LabError("Each line of the glossary must be a word, a tab and its translation.")
        self.words = dict(entries)

    def translate_batch(self, sentences: list[str]) -> list[str]:
        return [WORD.sub(self.translate_word, sentence) for sentence in sentences]

    def translate_word(self, word: re.Match[str]) -> str:
        return self.words.get(word[0], word[0])
