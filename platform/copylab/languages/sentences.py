"""Where the sentences of a segment end, from Unicode's sentence-final marks."""

import regex

# Unicode does not count Tibetan's shad or the ellipsis as the end of a sentence.
_MARK = r"[\p{Sentence_Terminal}\u0f0d…]"
_CLOSERS = r"[\p{Pe}\p{Quotation_Mark}\p{Cf}]{0,4}+"
_ABBREVIATION = r"(?<![\pL\pM])(?:\p{Lu}\p{Ll}{0,2}|\pL)\.|(?<!\d)\d{1,2}\."  # Mrs., e.g. and 3.
_BREAK = regex.compile(
    rf"{_MARK}(?<!{_ABBREVIATION}){_CLOSERS}\s++(?!\p{{Ll}})"
    r"|[。！？](?![。！？])[\p{Pe}\p{Pf}]{0,4}+\s*+|\n\s*+"
)
_FINISHED = regex.compile(rf"{_MARK}{_CLOSERS}\s*+\Z", regex.REVERSE)


def spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence, without the spaces around it."""
    found, start = [], 0
    for end in [*(match.end() for match in _BREAK.finditer(text)), len(text)]:
        if sentence := text[start:end].strip():
            first = text.index(sentence[0], start)
            found.append((first, first + len(sentence)))
        start = end
    return found


def is_finished(text: str) -> bool:
    """Whether it ends as a sentence does."""
    return bool(_FINISHED.match(text.rstrip()))
