"""WMT's test sets and submissions in XML, as used since 2021."""

from functools import partial
from itertools import groupby

from copylab.corpus.files import InputFile
from copylab.corpus.formats.shared.markup import Element, elements
from copylab.corpus.formats.shared.wmt import REFERENCE, SOURCE, SYSTEM, Text, Texts, wmt_format


def _enclosing(tags: str | tuple[str, ...], element: Element) -> Element | None:
    return next(element.iterancestors(tags), None)


def _parse(file: InputFile, encoding: str) -> list[Text]:
    texts = Texts(file)
    documents = groupby(elements(file, encoding, "seg"), partial(_enclosing, "{*}doc"))
    for number, (document, held) in enumerate(documents, 1):
        if document is None:
            continue
        name = document.get("id", str(number))
        for part, segs in groupby(held, partial(_enclosing, (SOURCE, REFERENCE, SYSTEM))):
            if part is None:
                continue
            author = part.get("translator") or part.get("system") or ""
            language = part.get("lang") or part.get("language") or ""
            for at, seg in enumerate(segs, 1):
                place, text = (name, seg.get("id", str(at))), "".join(seg.itertext())
                texts.add(part.tag, author, language, place, text, seg.sourceline)
    return texts.all("XML")


FORMAT = wmt_format("WMT XML", [".xml"], _parse)
