"""Byte pair encoding, by subword-nmt."""

import io
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import redirect_stderr
from pathlib import Path

from subword_nmt.apply_bpe import BPE
from subword_nmt.learn_bpe import learn_bpe

from copylab.errors import LabError

MARKER = "@@"
_HEADER = "#version"
_KNOWN_HEADER = re.compile(r"#version: +0\.[12] *")

# Inside a token, `@@` would be lost on joining, and `</s>`, `<unk>` or `</w>` read as a symbol.
# So `shield` replaces `@` and `<` in such tokens with private-use characters.
_SHIELD = str.maketrans("@<", "\U000f0040\U000f003c")
_UNSHIELD = {shield: character for character, shield in _SHIELD.items()}


def shield(token: str) -> str:
    return token.translate(_SHIELD) if MARKER in token or ("<" in token and token != "<") else token


def unshield(text: str) -> str:
    return text.translate(_UNSHIELD)


def learn_codes(word_counts: Mapping[str, int], merges: int, path: Path) -> None:
    entries = [f"{word} {count}" for word, count in word_counts.items()]
    with path.open("w", encoding="utf-8") as codes, redirect_stderr(io.StringIO()):
        if any(len(word) > 1 for word in word_counts):
            # It fails once every word is one symbol, unless some pair is left that it cannot merge.
            learn_bpe([*entries, "\ufeff\ufeff 0"], codes, merges, is_dict=True)


class Bpe:
    """With a vocabulary, a merge that gives a subword outside it is undone."""

    def __init__(self, path: Path, vocabulary: Collection[str] | None = None) -> None:
        try:
            lines = path.read_text(encoding="utf-8-sig").removesuffix("\n").split("\n")
        except UnicodeDecodeError:
            raise LabError(f"{path.name} is not a file of BPE codes in UTF-8.") from None
        merges = [line for line in lines[lines[0].startswith(_HEADER) :] if line]
        # subword-nmt would exit the process on either fault.
        if any(len(merge.strip(" ").split(" ")) != 2 for merge in merges):
            raise LabError(f"{path.name} is not subword-nmt's BPE codes (two symbols a line).")
        header = lines[:1] if lines[0].startswith(_HEADER) else []
        if header and not _KNOWN_HEADER.fullmatch(header[0]):
            raise LabError(f"{path.name}, line 1: subword-nmt's codes have version 0.1 or 0.2.")
        codes = io.StringIO("\n".join(header + (merges or ["\ufeff \ufeff"])))
        self._bpe = BPE(codes, vocab=vocabulary)

    def __call__(self, tokens: Sequence[str]) -> list[str]:
        subwords: list[str] = self._bpe.segment_tokens(tokens)
        return subwords


def surface(subword: str) -> str:
    return subword.removesuffix(MARKER)


def join(subwords: Iterable[str]) -> list[str]:
    words, word = [], ""
    for subword in subwords:
        word += surface(subword)
        if not subword.endswith(MARKER):
            words.append(word)
            word = ""
    return [*words, word] if word else words
