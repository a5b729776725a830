"""A training pair as two concordance lines, with a word lined up above its translation."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.text import Text

from copylab.model.sentences import Sentence, Token
from copylab_tui.looks import MARKS, fitted, plain
from copylab_tui.terminal.bidi import as_passage, is_right_to_left

LINES = 2


def gutter(lines: int) -> int:
    return len(str(lines)) + 2


def _partner(word: Token, others: Sequence[Token], usual: Sequence[str]) -> int | None:
    """Find the word's copy, or else its likeliest translation, or else a word containing it."""
    texts = [token.text for token in others]
    if word.mark and word.text in texts:
        return texts.index(word.text)
    lowered = [text.lower() for text in texts]
    translated = (lowered.index(translation) for translation in usual if translation in lowered)
    holding = (at for at, text in enumerate(texts) if len(word.text) > 2 and word.text in text)
    return next(translated, next(holding, None))


def _centred(tokens: Sequence[Token], position: int, style: str, width: int) -> Text:
    room, words = width * 2 // 5, [token.text for token in tokens]
    if turned := is_right_to_left(" ".join(words)):  # the word's left end stays in its column
        room = max(width - room - cell_len("".join(words[position : position + 1])), 1)
    before = " ".join([*words[max(position - room, 0) : position], ""])[-2 * room :]
    if cell_len(before) > room:
        while cell_len(before) >= room:
            before = before[1:]
        before = "…" + before
    word, after = words[position : position + 1], words[position + 1 : position + width]
    line = Text.assemble(plain("".join(word), style), " ", plain(" ".join(after)))
    whole = fitted(plain(before), room, right=True) + fitted(line, width - room)
    return as_passage(whole, turned)


def lines(
    sentence: Sentence, side: str, position: int, usual: Sequence[str], margin: int, width: int
) -> list[Text]:
    assert sentence.target is not None
    own, other = (sentence.source.tokens, sentence.target.tokens)[:: 1 if side == "source" else -1]
    style = f"bold {MARKS['copied'].style}" if own[position].mark else "bold magenta"
    partner = _partner(own[position], other, usual)
    room = width - margin - 1
    first = _centred(own, position, f"{style} underline", room)
    if partner is None:
        second = _centred(other, position * len(other) // len(own), "", room)
    else:
        second = _centred(other, partner, style, room)
    number = fitted(Text(str(sentence.line), "bold"), margin, right=True)
    return [Text.assemble(number, " ", first), Text.assemble(" " * (margin + 1), second)]
