"""The parts of parameter models: checked types, and marks that say how a field is used."""

import codecs
import re
from collections.abc import Callable
from enum import Enum
from typing import Annotated

from pydantic import AfterValidator, Field, WrapValidator

from copylab_schemas.language_tags import standard_langs

MAX_NAME_LENGTH = 200
SUPERSEDED = r"~\d+$"  # ends the name of a result that has lost its own


class Mark(Enum):
    # Left out of the reuse key: a new name, a path or a worker count.
    INCIDENTAL = "incidental"
    # Each value is a result's name and its weight, as in `names=0.5`.
    WEIGHTED = "weighted"


class Names(Enum):
    """Marks a field that names a result. The result's content enters the reuse key."""

    CORPUS = "corpus"
    SYSTEM = "system"
    TRANSLATION = "translation"
    PROBE = "probe"
    TRANSLATION_OR_PROBE = "translation or probe"


class Unset(float):
    """A default that can be told from the same number given by the user."""

    @classmethod
    def __get_pydantic_core_schema__(cls, _: type, schema_of: Callable[[type], object]) -> object:
        return schema_of(float)  # so that a JSON Schema can show it


def _keep_unset(value: object, validate: Callable[[object], float]) -> float:
    return value if isinstance(value, Unset) else validate(value)


def kinds_of(named: str) -> list[str]:
    """The kinds of result that a value of `Names` stands for."""
    return named.split(" or ")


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
Languages = Annotated[str, AfterValidator(standard_langs)]
Encoding = Annotated[str, AfterValidator(_check_encoding)]

KEEPS_UNSET = WrapValidator(_keep_unset)  # for when a model is copied

Replace = Annotated[
    bool,
    Field(description="Replace any other result that has this name."),
    Mark.INCIDENTAL,
]
Workers = Annotated[
    int | None, Field(ge=1, description="CPU cores to use. Default: all."), Mark.INCIDENTAL
]
Seed = Annotated[int, Field(ge=1, lt=2**31, description="Random seed.")]
