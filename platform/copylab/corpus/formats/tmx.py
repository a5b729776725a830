"""Translation memories in TMX."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from importlib import metadata
from pathlib import Path

from lxml import etree

from copylab.corpus.files import InputFile
from copylab.corpus.formats.interface import Format, Request
from copylab.corpus.formats.shared.markup import Element, elements
from copylab.corpus.headings import language_of, wanted_columns
from copylab.corpus.records import Record, Rows, one_line
from copylab.errors import LabError, counted, some
from copylab.runtime.saving import text_output

log = logging.getLogger(__name__)

_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
# These elements hold the markup of the original document.
_CODES = [f"{{*}}{tag}" for tag in ("bpt", "ept", "it", "ph", "ut")]
_BREAK = re.compile(r"(?:<(?:w:)?(?:br|tab)|\\(?:line|tab|par))\b", re.IGNORECASE)
_DOCUMENT = "x-document"


def _text(variant: Element, file: InputFile) -> str:
    for code in variant.iter(*_CODES):
        if _BREAK.match(code.text or "") or code.get("type") in ("lb", "x-tab"):
            code.tail = f"\n{code.tail or ''}"
    etree.strip_elements(variant, *_CODES, with_tail=False)
    text = "".join(part for seg in variant.iterfind("{*}seg") for part in seg.itertext())
    return one_line(text, file, variant.sourceline).strip(" ")


def _tag(variant: Element) -> str:
    tag: str = variant.get(_LANG) or variant.get("lang") or ""
    return tag.casefold().replace("_", "-")


def _read(request: Request) -> Rows:
    """With --columns, a variant needs exactly the given tag. Otherwise its language is enough."""
    file, languages, columns = request.file, request.languages, request.options.columns
    wanted = (
        [w.replace("_", "-") for w in wanted_columns(columns, languages)] if columns else languages
    )
    warned = set[str]()

    def warn(message: str) -> None:
        if message not in warned:
            warned.add(message)
            log.warning("%s: %s", file.path, message)

    def read() -> Iterator[Record]:
        tags, counts = set[str](), Counter[str]()
        for unit in elements(file, request.encoding, "tu"):
            variants = unit.findall("{*}tuv")
            tags.update(map(_tag, variants))
            names = [_tag(v) if columns else language_of(_tag(v)) for v in variants]
            texts = []
            for name in wanted:
                if name in names:
                    texts.append(_text(variants[names.index(name)], file))
                    names[names.index(name)] = None
            whole = len(texts) == len(wanted)
            counts.update(whole=int(whole), partial=int(not whole))
            if whole:
                counts["doubled"] += any(name in names for name in wanted)
                yield Record(texts, unit.findtext(f"{{*}}prop[@type='{_DOCUMENT}']"))
        if not counts["whole"]:
            held = f"Its languages are {some(sorted(tags), 12)}." if tags else "Is it TMX?"
            raise LabError(f"{file.path} has no unit in {' and '.join(wanted)}. {held}")
        if counts["partial"]:
            warn(f"left out {counted(counts['partial'], 'unit')} without {' or '.join(wanted)}.")
        if counts["doubled"]:
            warn(
                f"a language has several variants in {counted(counts['doubled'], 'unit')}; took "
                f"the first. Choose among {some(sorted(tags), 12)} with --columns. Give a tag "
                "twice to take two variants."
            )

    return Rows(read)


def _write(path: Path, records: Iterable[Record], languages: Sequence[str]) -> None:
    """Each reference is a variant in the target language."""
    header = etree.Element(
        "header",
        {"o-tmf": "copylab"},
        creationtool="copylab",
        creationtoolversion=metadata.version("copylab"),
        segtype="sentence",
        adminlang="en",
        srclang=languages[0],
        datatype="plaintext",
    )
    with text_output(path) as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n')
        file.write(etree.tostring(header, encoding="unicode") + "\n<body>\n")
        for line, (texts, document) in enumerate(records, 1):
            unit = etree.Element("tu", tuid=str(line))
            try:
                if document:
                    etree.SubElement(unit, "prop", type=_DOCUMENT).text = document
                for at, text in enumerate(texts):
                    variant = etree.SubElement(unit, "tuv", {_LANG: languages[min(at, 1)]})
                    etree.SubElement(variant, "seg").text = text
            except ValueError:
                raise LabError(
                    f"Line {line} holds a control character, which XML cannot keep. Export JSON "
                    "Lines or Parquet."
                ) from None
            file.write(etree.tostring(unit, encoding="unicode") + "\n")
        file.write("</body>\n</tmx>\n")


FORMAT = Format("TMX", endings=[".tmx"], options=["columns"], read=_read, write=_write)
