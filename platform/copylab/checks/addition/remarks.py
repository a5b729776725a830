"""What a chat model puts around a translation. It is known by its form, so in any language.

Each rule needs a form that the source and the references lack, and the rest of the output must be
long enough to be the whole translation.
"""

import re

import regex

from copylab.checks.addition.cues import Cues, quotes_source
from copylab.checks.interface import Fault, Pair
from copylab.checks.text import Span, Text
from copylab.languages.length import length

_COLON = re.compile(r":(?=[\s*\"“„«'‘])|：")  # not that of a time or a URL
_ANY_COLON = re.compile(r"[:：︰፦፥៖](?![\d/])")
_QUOTATION_MARK = re.compile(r"[\"“”„«»「」『』‘]|(?<!\w)'")
_IN_QUOTES = regex.compile(r"[\s*]*+\p{Quotation_Mark}.*\p{Quotation_Mark}[\s*.。]*+", regex.DOTALL)
_LABEL = regex.compile(r"[\s*(\[（]*+[\pL\pM]{1,20}+(?: [\pL\pM]{1,20}+)?\**+\s?(?::[\s*]|：)")
_BRACKET = re.compile(r"[(\[（【]")
_IN_BRACKETS = regex.compile(r"\**+[(\[（【].*[)\]）】][*.。]*+", regex.DOTALL)
_REFUSAL = re.compile(
    r"\bI(?:['’]m| am)? (?:can(?:no|['’])t|won['’]t|will not|unable to|not able to) "
    r"[^.]{0,40}?translat"
)
_FENCE = "```"
_LONGEST_LEAD_IN = 200  # characters
_SHORTEST_REMARK = 20  # letters, unless it has a cue


def _given(pair: Pair) -> tuple[Text, ...]:
    return pair.source, *pair.references


def _is_new(form: re.Pattern[str], pair: Pair) -> bool:
    """Whether the output has more of a form than the source and each reference."""
    count = len(form.findall(pair.output.text))
    return all(len(form.findall(text.text)) < count for text in _given(pair))


def _is_longer(pair: Pair, share: float) -> bool:
    return all(pair.output.length > share * text.length for text in _given(pair))


def around(pair: Pair, cues: Cues) -> list[Fault]:
    """A lead-in, a note, or both."""
    note = _note(pair, cues)
    lead_in = _lead_in(pair, cues, end=note.start if note else len(pair.output.text))
    return [
        Fault(f"The source has no {what} like {pair.output.quote(span)}.", None, span)
        for what, span in (("lead-in", lead_in), ("note", note))
        if span
    ]


def _lead_in(pair: Pair, cues: Cues, end: int) -> Span | None:
    """Such as "Here is the German translation:"."""
    source, output = pair.source, pair.output
    colon = _COLON.search(output.text, 1, min(end, _LONGEST_LEAD_IN))
    if not colon or not _is_new(_ANY_COLON, pair):
        return None
    head, rest = output.text[: colon.end()], output.text[colon.end() : end]
    share = length(rest) / source.length
    is_set_apart = (rest.lstrip(" *\r").startswith("\n") and "\n" not in source.text) or (
        _IN_QUOTES.fullmatch(rest) and not any(_QUOTATION_MARK.search(t.text) for t in _given(pair))
    )
    if (
        (share > 0.6 and cues.are_in(head, pair))
        or (share > 0.85 and is_set_apart and _is_longer(pair, 1.2))
        or (share > 0.85 and length(head) > _SHORTEST_REMARK and _is_longer(pair, 1.8))
        or (share > 0.7 and _starts_as_a_reference(pair, colon.end()))
    ):
        return Span(0, colon.end())
    return None


def _starts_as_a_reference(pair: Pair, start: int) -> bool:
    if not pair.references:
        return False
    first = [word.folded for word in pair.output.words if word.start >= start][:3]
    return len(first) == 3 and any(
        first == [word.folded for word in text.words[:3]]
        and pair.output.length - text.length > 0.7 * length(pair.output.text[:start])
        for text in pair.references
    )


def _note(pair: Pair, cues: Cues) -> Span | None:
    """Sentences after the translation, such as "(Note: ...)"."""
    source, output = pair.source, pair.output
    if output.length < source.length + _SHORTEST_REMARK or not _is_longer(pair, 1.25):
        return None
    for sentence in output.sentences[len(source.sentences) :][:4]:
        span = Span(sentence.start, output.sentences[-1].end)
        head, tail = output.text[: span.start], output.at(span)
        if (
            length(head) < 0.7 * source.length
            or head.rstrip().endswith((":", "："))
            or length(tail) < _SHORTEST_REMARK
        ):
            continue
        if (
            (_IN_BRACKETS.fullmatch(tail) and _is_new(_BRACKET, pair))
            or (_LABEL.match(tail) and _is_new(_ANY_COLON, pair))
            or (head.rstrip(" ").endswith("\n") and "\n" not in source.text)
            or cues.are_in(tail, pair)
            or quotes_source(tail, pair)
        ):
            return span
    return None


def refusal(pair: Pair) -> Fault | None:
    """In English, which chat models fall back to. Other refusals show only in their length."""
    output = pair.output
    found = _REFUSAL.search(output.text)
    if not found or any("translat" in text.text.lower() for text in _given(pair)):
        return None
    return Fault(f"The output is a refusal: {output.quote(output.whole)}.", None, output.whole)


def fence(pair: Pair) -> Fault | None:
    """Markdown's code fence comes from the prompt, and what follows it is a remark."""
    start = pair.output.text.find(_FENCE)
    if start < 0 or any(_FENCE in text.text for text in _given(pair)):
        return None
    span = Span(start, len(pair.output.text) if start else len(_FENCE))
    return Fault(f"The output adds a code fence: {pair.output.quote(span)}.", None, span)


def echo(pair: Pair) -> Fault | None:
    """The source itself, beside its translation."""
    source, output = pair.source, pair.output
    if source.length < _SHORTEST_REMARK or not _is_longer(pair, 1.6):
        return None
    text = source.text.strip()
    start = output.text.find(text)
    if start < 0 or len(source.words) < 4:
        return None
    span = Span(start, start + len(text))
    return Fault("The output repeats the source, beside other text.", source.whole, span)
