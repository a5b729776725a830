"""Tags and placeholders. They may move, as long as the tags still nest."""

import re
from collections.abc import Hashable, Iterator

from copylab.checks.differences import Difference, paired, surplus
from copylab.checks.interface import Check, Fault, Pair
from copylab.checks.text import Span, Text, quoted
from copylab.checks.verbatim import Item

_NAME = re.compile(r"</?([\w:.-]*)")
_ATTRIBUTE = re.compile(r"""(?<=\s)([\w:.-]+)\s*=\s*("[^"]*"|'[^']*'|[^\s>]*)""")
# The attributes that the HTML standard calls translatable, and ARIA's label.
_TRANSLATED = {"abbr", "alt", "aria-label", "content", "label", "lang", "placeholder", "title"}
_POSITION = re.compile(r"(?<=^%)\d\$")  # %2$s is how a translator reorders %s


class MarkupCheck(Check):
    """A tag or placeholder was lost, changed or added, or the tags no longer nest."""

    def faults(self, pair: Pair) -> Iterator[Fault]:
        if not pair.source.verbatim and not pair.output.verbatim:
            return
        source, output = _markup(pair.source, pair.output), _markup(pair.output, pair.source)
        lost = surplus(source, output, _key)
        added = surplus(output, source, _key)
        # An item that touches a digit, as in 5%s, is there although it was not recognised.
        lost = [item for item in lost if item.text not in pair.output.prose]
        added = [item for item in added if item.text not in pair.source.prose]
        if lost or added:
            yield from (difference.fault(pair) for difference in paired(lost, added, _group))
        else:
            yield from _misnested(source, output)
            yield from _swapped(source, output)
        yield from _escaped(pair)


def _name(tag: Item) -> str:
    return match[1].lower() if (match := _NAME.match(tag.text)) else ""


def _closes(item: Item) -> bool:
    return item.text.startswith("</")


def _markup(text: Text, other: Text) -> list[Item]:
    """Its tags and placeholders, without words in angle brackets, such as <Enter>."""
    from lxml.html.defs import tags as html_tags

    closed = {_name(item) for item in (*text.verbatim, *other.verbatim) if _closes(item)}
    has_brackets = any(bracket in other.text for bracket in "<〈《«‹「『")

    def is_word(tag: Item) -> bool:
        word = tag.text[1:-1]
        is_element = word.lower() in closed or word.lower() in html_tags
        return word.isalpha() and not is_element and (has_brackets or not word.islower())

    return [
        item
        for item in text.verbatim
        if item.sort == "placeholder" or (item.sort == "tag" and not is_word(item))
    ]


def _key(item: Item) -> Hashable:
    if item.sort == "placeholder":
        return _POSITION.sub("", item.text).replace(" ", "")
    attributes = ((name.lower(), value) for name, value in _ATTRIBUTE.findall(item.text))
    kept = frozenset(
        (name, value.strip("\"'")) for name, value in attributes if name not in _TRANSLATED
    )
    return _closes(item), _name(item), kept


def _group(item: Item) -> Hashable:
    return item.text[0], _closes(item)


def _first_misnested(items: list[Item]) -> Item | None:
    closed = {_name(item) for item in items if _closes(item)}
    open_names: list[str] = []
    for tag in items:
        if _closes(tag):
            if not open_names or open_names.pop() != _name(tag):
                return tag
        elif tag.sort == "tag" and _name(tag) in closed and not tag.text.endswith("/>"):
            open_names.append(_name(tag))
    return None


def _misnested(source: list[Item], output: list[Item]) -> Iterator[Fault]:
    if (tag := _first_misnested(output)) and not _first_misnested(source):
        message = f"The tag {quoted(tag.text)} does not close the last tag that was opened."
        yield Fault(message, None, Span(tag.start, tag.end))


def _swapped(source: list[Item], output: list[Item]) -> Iterator[Fault]:
    """printf fills %s and %d in their order, so they cannot change places."""

    def in_order(items: list[Item]) -> list[Item]:
        return [item for item in items if re.fullmatch(r"%[^($]*[a-zX@]", item.text)]

    wanted, written = in_order(source), in_order(output)
    for one, other in zip(wanted, written, strict=True) if len(wanted) == len(written) else ():
        if one.text != other.text:
            message = (
                f"The placeholders {quoted(one.text)} and {quoted(other.text)} changed places."
            )
            yield Fault(message, Span(one.start, one.end), Span(other.start, other.end))
            return


def _escaped(pair: Pair) -> Iterator[Fault]:
    """A pipeline that forgets to undo its escaping leaves &quot; in plain text."""
    if not any(item.sort in ("entity", "tag") for item in pair.source.verbatim):
        entities = [item for item in pair.output.verbatim if item.sort == "entity"]
        yield from (Difference(None, item).fault(pair) for item in entities[:1])
