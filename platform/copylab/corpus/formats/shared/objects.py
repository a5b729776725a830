"""Rows that are objects: flat, or nested like Hugging Face's `translation`."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from copylab.corpus.files import InputFile, checked_length
from copylab.corpus.formats.interface import Request
from copylab.corpus.headings import DOCUMENT_HEADINGS, named_columns, wanted_columns
from copylab.corpus.records import Record, Rows, one_line
from copylab.errors import LabError, counted, some
from copylab.model.pairs import SIDES

OTHER_REFERENCES = "other_references"
_SURROGATE = re.compile("[\ud800-\udfff]")
_LONGEST_PREFIX = 200  # a nested key repeats its object's key, cut to this length

Objects = Iterator[tuple[int, Mapping[str, Any]]]  # each with its line number


def object_reader(objects: Callable[[Request], Objects]) -> Callable[[Request], Rows]:
    """Make a format's `read` from a function that gives a file's objects."""
    return lambda request: Rows(lambda: _records(request, objects(request)))


def as_objects(records: Iterable[Record], languages: Sequence[str]) -> Iterator[dict[str, Any]]:
    """Give each record the shape of Hugging Face's `translation`."""
    keys = languages if len(set(languages)) == len(languages) else SIDES
    for texts, document in records:
        row = {"translation": dict(zip(keys, texts, strict=False)), "document": document}
        yield row | ({OTHER_REFERENCES: texts[2:]} if texts[2:] else {})


def _flat(row: Mapping[str, Any]) -> dict[str, Any]:
    """Flatten an object to lower-case keys such as `translation.en`."""
    flat: dict[str, Any] = {}
    for key, value in row.items():
        if isinstance(value, dict):
            prefix = key[:_LONGEST_PREFIX]
            flat |= {f"{prefix}.{inner}".casefold(): held for inner, held in value.items()}
        else:
            flat[key.casefold()] = value
    return flat


def _keys(request: Request, keys: list[str]) -> list[str]:
    """The keys of the source and of each reference."""
    file, languages = request.file, request.languages
    if columns := request.options.columns:
        wanted = wanted_columns(columns, languages)
        found = [next((k for k in keys if w in (k, k.rpartition(".")[2])), "") for w in wanted]
    else:
        found = [keys[at] for at in named_columns(file, keys, languages)] or [""]
        found += [OTHER_REFERENCES] if OTHER_REFERENCES in keys and len(languages) > 1 else []
    if not all(found):
        raise LabError(
            f"{file.path} has the keys {some(keys, 12)}. Name the keys of the source and the "
            "target with --columns."
        )
    return found


def _text(value: object, key: str, file: InputFile, line: int) -> str:
    text = "" if value is None else str(value) if type(value) is int else value
    if not isinstance(text, str) or _SURROGATE.search(text):
        raise LabError(f"{file.path}, line {line}: {key} is not text.")
    if "\n" in text:
        return one_line(text, file, line)
    return checked_length(text.replace("\ufeff", "").rstrip("\r"), file, line)


def _records(request: Request, objects: Objects) -> Iterator[Record]:
    """A target that is a list gives several references."""
    file, keys, width = request.file, list[str](), 0
    for line, row in objects:
        flat, texts = _flat(row), list[str]()
        keys = keys or _keys(request, list(flat))
        for at, key in enumerate(keys):
            if key not in flat:
                raise LabError(f"{file.path}, line {line}: there is no {key}.")
            values = flat[key] if at and isinstance(flat[key], list) else [flat[key]]
            texts += [_text(value, key, file, line) for value in values]
        if len(texts) != (width := width or max(len(texts), len(request.languages))):
            raise LabError(
                f"{file.path}, line {line}: {counted(len(texts) - 1, 'reference')}, where "
                f"every line needs {width - 1}."
            )
        key = next((key for key in DOCUMENT_HEADINGS if key in flat), "")
        document = flat.get(key)
        named = isinstance(document, str | int) and _text(document, key, file, line)
        yield Record(texts, named or None)
