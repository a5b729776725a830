"""A name that was lost or replaced.

A name is *lost* if the source has it and the output has no counterpart of it, and *new* the other
way round. Translators often leave a name to a pronoun, spell one out, or use a local name, so
one such name is a finding only if it is sure. These are the rules:

- A source name that any translation would keep is lost.
- A name is lost and another is new, and one of them is of that sort.
- Such a name is new, and the source has no capitals. Into English, it is enough that the source
  capitalises all nouns, or has any capitalised word that is lost.
- A name of the references is lost, and the source has it too, or the output has a new one.

A name counts as lost only if every reference has it, and as new only if no reference has it.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from copylab.checks.encoder import Meaning
from copylab.checks.interface import Check, Fault, Pair
from copylab.checks.name.by_meaning import is_missing
from copylab.checks.name.counterparts import FAR, NEAR, SAME, Side
from copylab.checks.name.likelihood import Kept, is_english_acronym
from copylab.checks.name.mentions import Name
from copylab.checks.text import Span, Text
from copylab.languages import sounds, vocabulary
from copylab.languages.gazetteer import Gazetteer
from copylab.languages.language import WORD_BREAKER


class Missing(NamedTuple):
    """A name of one text that another text lacks."""

    name: Name
    side: Side  # the text that has it
    is_sure: bool  # enough for a finding, with nothing else against the output
    is_likely: bool
    is_part: bool = False  # of a longer name, whose other words are there

    @property
    def quoted(self) -> str:
        return self.side.text.quote(self.name.span)


def _missing(
    side: Side, other: Side, names: Iterable[Name], confirmed: bool = False
) -> Iterator[Missing]:
    """Less is needed to be sure of a name that a reference must also have `confirmed`."""
    for name in names:
        near, far = other.limits(name)
        distance = other.distance_to(name)
        by_meaning = is_missing(name, side, other) if distance > SAME else None
        if distance > near if by_meaning is None else by_meaning:
            is_sure = by_meaning or (name.sureness >= Kept.SURELY - confirmed and distance > far)
            yield Missing(name, side, is_sure, name.sureness >= Kept.LIKELY)
        else:
            for part in name.parts:
                if other.distance_to(part) > FAR:
                    yield Missing(part, side, is_sure=False, is_likely=True, is_part=True)


def _in_all(name: Name, references: Sequence[Side]) -> bool:
    return all(reference.distance_to(name) <= NEAR for reference in references)


def _lost_from_references(source: Side, output: Side, references: list[Side]) -> Iterator[Missing]:
    first, *others = references
    for lost in _missing(first, output, first.names(output)):
        if _in_all(lost.name, others):
            anchor = source.distance_to(lost.name)
            is_in_source = anchor <= SAME and not lost.is_part
            may_be_in_source = anchor <= FAR or not source.has_case
            is_sure = is_in_source or (lost.is_sure and may_be_in_source)
            yield lost._replace(is_sure=is_sure, is_likely=True)


def _with_acronym(name: Name, source: Side) -> Name:
    is_kept = len(name.words) == 1 and is_english_acronym(name.words[0].text, source.language)
    return name._replace(kept=(Kept.SURELY,)) if is_kept else name


def _lost(source: Side, output: Side, references: list[Side]) -> list[Missing]:
    names = source.names(output)
    if output.language.common_code == "en":
        names = (_with_acronym(name, source) for name in names)
    names = (name for name in names if references or name.sureness >= Kept.LIKELY)
    missing = _missing(source, output, names, confirmed=bool(references))
    lost = [one for one in missing if _in_all(one.name, references)]
    if references:
        lost = _merged(lost, _lost_from_references(source, output, references), source)
    return _distinct([one for one in lost if one.is_likely])


def _new(source: Side, output: Side, references: list[Side]) -> list[Missing]:
    home = Gazetteer.of(source.language).home or ""  # "our country" is often spelled out
    names = (
        name
        for name in output.names(source)
        if name.sureness >= Kept.LIKELY or (references and name.words[-1].text.isupper())
        if name.place != home
    )
    missing = _missing(output, source, names, confirmed=bool(references))
    return _distinct(
        [one for one in missing if all(side.distance_to(one.name) > NEAR for side in references)]
    )


def _only_new(source: Side, output: Side, references: list[Side]) -> list[Missing]:
    """The new names that stand for something which we could not tell was a name."""
    if references or not source.has_case:
        return [one for one in _new(source, output, references) if one.is_sure]
    if output.language.common_code != "en":  # elsewhere, a rare form may be any word inflected
        return []
    # Translators add a place to explain something, but seldom another name.
    new = [one for one in _new(source, output, []) if one.is_sure and not one.name.place]
    has_room = not source.capitals_show_names or (
        new and any(_missing(source, output, source.names(output)))
    )
    return new if has_room else []


class NameCheck(Check):
    """A name that was lost or replaced."""

    libraries = (*sounds.LIBRARIES, vocabulary.LIBRARY, WORD_BREAKER)

    def faults(self, pair: Pair) -> Iterator[Fault]:
        meaning = Meaning.of(self.settings)
        source, output = Side(pair.source, meaning), Side(pair.output, meaning)
        for lost, new in zip_longest(*self._lost_and_new(source, output, pair)):
            yield _fault(lost, new, source)

    def _lost_and_new(
        self, source: Side, output: Side, pair: Pair
    ) -> tuple[list[Missing], list[Missing]]:
        if not output.text.words:  # `omission` reports that
            return [], []
        references = [Side(text) for text in pair.references]
        if not (lost := _lost(source, output, references)):
            return [], _only_new(source, output, references)
        new = _new(source, output, references)
        if not references and not any(one.name.sureness == Kept.SURELY for one in lost + new):
            return [], []
        return _strongest(lost, len(new)), _strongest(new, len(lost))


def _merged(lost: list[Missing], by_reference: Iterable[Missing], source: Side) -> list[Missing]:
    """A name that both the source and the reference have is reported once, as the source's."""
    for one in by_reference:
        same = (at for at, own in enumerate(lost) if own.side is source and _are_one(own, one))
        if (at := next(same, None)) is None:
            lost.append(one)
        else:
            lost[at] = lost[at]._replace(is_sure=lost[at].is_sure or one.is_sure, is_likely=True)
    return lost


def _are_one(first: Missing, second: Missing) -> bool:
    alone = Text(first.side.text.at(first.name.span), first.name.language)
    return Side(alone).distance_to(second.name) <= NEAR


def _distinct(names: list[Missing]) -> list[Missing]:
    return list({one.quoted: one for one in reversed(names)}.values())[::-1]


def _strongest(names: list[Missing], partners: int) -> list[Missing]:
    """The sure names, and as many others as have a partner on the other side."""
    ranked = sorted(names, key=lambda one: not one.is_sure)
    return [one for at, one in enumerate(ranked) if one.is_sure or at < partners]


def _fault(lost: Missing | None, new: Missing | None, source: Side) -> Fault:
    in_source: Span | None = lost.name.span if lost and lost.side is source else None
    whose = "The name" if in_source else "The reference's name"
    if lost and new:
        message = f"{whose} {lost.quoted} is missing, and the output has {new.quoted} instead."
    elif lost:
        message = f"{whose} {lost.quoted} is missing from the output."
    else:
        assert new
        message = f"The output has the name {new.quoted}, which is not in the source."
    return Fault(message, in_source, new.name.span if new else None)
