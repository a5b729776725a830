"""The parts of parameter models: checked types, and marks that say how a field is used."""

import codecs
import re
from enum import Enum
from typing import Annotated

from pydantic import AfterValidator, Field

MAX_NAME_LENGTH = 200
SUPERSEDED = r"~\d+$"  # ends the name of a result that has lost its own


class Mark(Enum):
    # Left out of the reuse key: a new name, a path or a worker count.
    INCIDENTAL = "incidental"


class Names(Enum):
    """Marks a field that names a result. The result's content enters the reuse key."""

    CORPUS = "corpus"
    SYSTEM = "system"
    TRANSLATION = "translation"


def superseded(name: object, run: int) -> str:
    return f"{name}~{run}"


def check_name(name: str) -> str:
    if not name or name != name.strip() or not name.isprintable() or len(name) > MAX_NAME_LENGTH:
        raise ValueError(
            f"a name is 1 to {MAX_NAME_LENGTH} printable characters without space at either end"
        )
    if re.search(SUPERSEDED, name):
        raise ValueError("names that end in ~ and a number are kept for replaced results")
    return name


def _check_languages(text: str) -> str:
    """Normalise `EN-deu` to `en-de`, because sacremoses silently ignores other spellings."""
    import langcodes

    codes = text.split("-")
    if len(codes) > 2 or not all(langcodes.tag_is_valid(code) for code in codes):
        raise ValueError(f"{text!r} is not a language code such as de, or a pair such as en-de")
    if len(codes) == 2 and codes[0].islower() and codes[1].isupper():
        raise ValueError(f"{text!r} looks like a region; give {codes[0]}, or a pair such as en-de")
    return "-".join(langcodes.Language.get(code).language or "und" for code in codes)


def _check_encoding(name: str) -> str:
    try:
        "a".encode(name)  # also refuses codecs that are not for text, such as hex
    except LookupError:
        raise ValueError(f"{name!r} is not an encoding; try cp1252, latin-1 or utf-16-le") from None
    return codecs.lookup(name).name


Name = Annotated[str, AfterValidator(check_name), Mark.INCIDENTAL]
CorpusName = Annotated[str, Names.CORPUS]
SystemName = Annotated[str, Names.SYSTEM]
TranslationName = Annotated[str, Names.TRANSLATION]
Languages = Annotated[str, AfterValidator(_check_languages)]
Encoding = Annotated[str, AfterValidator(_check_encoding)]

Replace = Annotated[
    bool,
    Field(description="Replace any other result that has this name."),
    Mark.INCIDENTAL,
]
Workers = Annotated[
    int | None, Field(ge=1, description="CPU cores to use. Default: all."), Mark.INCIDENTAL
]
Seed = Annotated[int, Field(ge=1, lt=2**31, description="Random seed.")]
