"""The segments of an XLIFF file, in version 1.2 or 2."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from copylab.corpus.files import InputFile
from copylab.corpus.formats.shared.inline import is_break, text_of
from copylab.corpus.formats.shared.markup import XML_LANG, Element, elements, enclosing, name_of
from copylab.corpus.records import one_line

_TRADOS = "{http://sdl.com/FileTypes/SdlXliff/1.0}"
_TRADOS_CODE = f"{_TRADOS}tag"
# A header can have more of these than fit between two units.
_TRADOS_DEFINITIONS = (_TRADOS_CODE, f"{_TRADOS}cxt-def", f"{_TRADOS}fmt-def", f"{_TRADOS}rep-def")
_PHRASE = "{http://www.memsource.com/mxlf/2.0}"
_PHRASE_CODE = re.compile(r"\{(\d+|j)\}|\{(?:\d+|[biu_^]{1,4})>|<(?:\d+|[biu_^]{1,4})\}")
_MEMOQ_STATE = "{MQXliff}status"
_PO_HEADER = "x-gettext-domain-header"  # in XLIFF that was made from a PO file
_NOT_STARTED = {"new", "needs-translation", "initial", "NotStarted"}


class Segment(NamedTuple):
    source: str
    target: str  # empty if there is none
    tags: tuple[str, str]  # the languages of both, or empty strings
    document: str | None
    line: int
    is_translatable: bool
    is_started: bool  # false if its state says that nobody has translated it yet


class _Pair(NamedTuple):
    source: str
    target: str
    holder: Element  # the parent of its <source> and <target>


def segments(file: InputFile, encoding: str) -> Iterator[Segment]:
    """Give each segment that has text. Suggestions, as in <alt-trans>, are not its target."""
    breaks, current = set[str](), None
    for unit in elements(
        file,
        encoding,
        *("trans-unit", "unit", *_TRADOS_DEFINITIONS),
        attachments=("internal-file", "skeleton"),
    ):
        if (part := enclosing("{*}file", unit)) is not current:
            breaks, current = set(), part
        if unit.tag == _TRADOS_CODE and is_break(unit.findtext(f"{_TRADOS}ph") or ""):
            breaks.add(unit.get("id"))
        if part is None or unit.tag in _TRADOS_DEFINITIONS or unit.get("restype") == _PO_HEADER:
            continue
        marks = (one.get("translate") for one in (unit, *unit.iterancestors()))
        is_translatable = next(filter(None, marks), "yes") != "no"
        pairs = _version_2(unit) if name_of(unit) == "unit" else _version_1(unit, breaks)
        for *texts, holder in pairs:
            line = holder.sourceline
            source, target = (one_line(text, file, line).strip(" ") for text in texts)
            if source.strip() or target.strip():
                yield Segment(
                    source,
                    target if target.strip() else "",
                    _tags(holder, part),
                    part.get("original") or part.get("id"),
                    line,
                    is_translatable,
                    _is_started(holder),
                )


def _child(holder: Element, name: str) -> Element | None:
    """A tool's own elements may have the same names, but they have another namespace."""
    namespace = holder.tag.removesuffix(name_of(holder))
    return next(holder.iterchildren(namespace + name), None)


def _attribute(holder: Element, name: str, key: str) -> str | None:
    child = _child(holder, name)
    return None if child is None else child.get(key)


def _tags(holder: Element, part: Element) -> tuple[str, str]:
    root = part.getroottree().getroot()
    source, target = (
        _attribute(holder, side, XML_LANG) or part.get(f"{side}-language") or root.get(key) or ""
        for side, key in (("source", "srcLang"), ("target", "trgLang"))
    )
    return source, target


def _is_started(holder: Element) -> bool:
    states = holder.get("state"), holder.get(_MEMOQ_STATE), _attribute(holder, "target", "state")
    return _NOT_STARTED.isdisjoint(states)


def _text(element: Element | None, breaks: set[str]) -> str:
    return "" if element is None else text_of(element, breaks)


def _version_2(unit: Element) -> Iterator[_Pair]:
    """A target's `order` moves it in the finished document. It still translates its own source."""
    data = unit.iterfind("{*}originalData/{*}data")
    breaks = {one.get("id") for one in data if is_break(text := text_of(one)) or text.isspace()}
    for segment in unit.iterchildren("{*}segment"):
        source, target = (_text(_child(segment, side), breaks) for side in ("source", "target"))
        yield _Pair(source, target, segment)


def _version_1(unit: Element, breaks: set[str]) -> Iterator[_Pair]:
    """A unit is split into its marked segments, unless its target is not split in the same way."""
    source, split, target = (_child(unit, name) for name in ("source", "seg-source", "target"))
    whole = [_text(split if source is None else source, breaks), _text(target, breaks)]
    if any(key.startswith(_PHRASE) for key in unit.attrib):
        whole = [_without_phrase_codes(text, unit) for text in whole]
    if split is not None:
        (sources, between), (targets, added) = _marked(split, breaks), _marked(target, breaks)
        if sources and targets.keys() <= sources.keys() and added in ("", between):
            for key, text in sources.items():
                yield _Pair(text, targets.get(key, ""), unit)
            return
    yield _Pair(whole[0], whole[1], unit)


def _marked(side: Element | None, breaks: set[str]) -> tuple[dict[str, str], str]:
    """The text of each marked segment, and the text outside them without its spaces."""
    texts = defaultdict[str, str](str)
    if side is None:
        return texts, ""
    marks = [mark for mark in side.iter("{*}mrk") if mark.get("mtype") == "seg"]
    for at, mark in enumerate(marks):
        texts[mark.get("mid", f"#{at}")] += text_of(mark, breaks)
        mark.clear(keep_tail=True)
    return texts, "".join(text_of(side).split())


def _without_phrase_codes(text: str, unit: Element) -> str:
    """Phrase writes its codes as text, such as {1} and {b>bold<b}."""
    marks = unit.iterfind(f"{_PHRASE}tunit-metadata/{_PHRASE}mark")
    breaks = {one.get("id") for one in marks if is_break(one.findtext(f"{_PHRASE}content") or "")}
    return _PHRASE_CODE.sub(lambda code: "\n" if code[1] in {"j", *breaks} else "", text)
