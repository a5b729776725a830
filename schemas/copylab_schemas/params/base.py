"""What all parameter models share."""

import dataclasses
from pathlib import Path
from typing import (
    Annotated,
    Any,
    ClassVar,
    TypeVar,
    cast,
    dataclass_transform,
    get_type_hints,
)

import pydantic
from pydantic import Field

from copylab_schemas.fields import Encoding, Input, Mark, Name

_Model = TypeVar("_Model")


@dataclass_transform(frozen_default=True, field_specifiers=(dataclasses.field,))
def model(cls: type[_Model]) -> type[_Model]:
    config = pydantic.ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)
    return cast(type[_Model], pydantic.dataclasses.dataclass(cls, frozen=True, config=config))


def doc(text: str, **limits: float) -> object:
    return Field(description=text, **limits)  # type: ignore[call-overload]


def listed(value: object) -> object:
    return [value] if isinstance(value, str | Path) else value


File = Annotated[Path | None, Mark.INCIDENTAL]
NewName = Annotated[Name, doc("Name of the result.")]
Corpus = Annotated[Input, doc("A corpus or selection.")]
FileEncoding = Annotated[Encoding, doc("Encoding of files that have no byte order mark.")]
Tokenized = Annotated[bool, doc("The text is tokenised already: split it at spaces only.")]
UndoBpe = Annotated[bool, doc("Join subwords that are marked with @@.")]
Unescape = Annotated[bool, doc("Undo Moses escapes such as &apos; and &#91;.")]
MarianOptions = Annotated[
    str, doc("Marian's own flags, as in '--after 20e --dim-emb 256'. They override copylab's.")
]
Beam = Annotated[int, doc("Beam size.", ge=1, le=1000)]
Normalize = Annotated[float, doc("Length normalisation.", ge=0)]
MaxLength = Annotated[int, doc("Crop longer sources to this many subwords.", ge=1)]
RecaseInput = Annotated[
    bool, doc("Give a source word the casing that training had, if it never had this one.")
]
Reuse = Annotated[
    bool,
    doc("Take a --command system's earlier outputs, and do not ask it again."),
    Mark.INCIDENTAL,
]
Timeout = Annotated[
    float | None,
    doc("Seconds for one call of a --command system, this time.", gt=0, le=1e7),
    Mark.INCIDENTAL,
]
BatchSize = Annotated[
    int | None,
    doc("Most lines in one call of a --command system, this time.", ge=1),
    Mark.INCIDENTAL,
]
Devices = Annotated[
    str | None, doc("GPUs to run on, as in '0 1'. Without it, CPUs are used."), Mark.INCIDENTAL
]


@model
class Params:
    step: ClassVar[str]

    def given(self) -> dict[str, Any]:
        """Every parameter, as JSON."""
        values = pydantic.TypeAdapter(type(self)).dump_python(self, mode="json")
        return {name.rstrip("_"): value for name, value in values.items()}

    @classmethod
    def incidental(cls) -> set[str]:
        return {
            name.rstrip("_")
            for name, hint in get_type_hints(cls, include_extras=True).items()
            if Mark.INCIDENTAL in getattr(hint, "__metadata__", ())
        }

    def essential(self) -> dict[str, Any]:
        """The parameters that shape the result."""
        incidental = self.incidental()
        return {name: value for name, value in self.given().items() if name not in incidental}
