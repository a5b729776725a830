"""Where each token is in the stored text. The view `token_spans` does the same in SQL."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from copylab.languages.normal_forms import nfc
from copylab.model.sentences import Span
from copylab_schemas.views.spans import COMPOSING_WINDOW


def _length_in_nfc(text: str) -> int:
    return len(nfc(text))


def _origins(text: str) -> list[int]:
    """For each character of the text in NFC, the offset in the text at which it began."""
    offsets: list[int] = []
    for at, character in enumerate(text):
        before = text[max(at - COMPOSING_WINDOW, 0) : at]
        offsets += [at] * (_length_in_nfc(before + character) - _length_in_nfc(before))
    return offsets


def spans(text: str, tokens: Sequence[str]) -> list[Span] | None:
    """Each token's start and end, in code points of the text. None if they are not its tokens.

    Tokens hold the characters of the text in NFC, in order, but for those that the tokenizer
    drops, such as spaces.
    """
    normal, joined = nfc(text), "".join(tokens)
    origins = [*(range(len(text)) if normal == text else _origins(text)), len(text)]
    in_tokens = set(joined)
    kept = [at for at, character in enumerate(normal) if character in in_tokens]
    if len(kept) != len(joined) or len(origins) != len(normal) + 1:
        return None
    bounds = pairwise(accumulate(map(len, tokens), initial=0))
    return [(origins[kept[first]], origins[kept[stop - 1] + 1]) for first, stop in bounds]
