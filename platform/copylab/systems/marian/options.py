"""Marian's flags as a mapping. Marian refuses a flag given twice, so they are merged first."""

import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path

from copylab.errors import UsageError

Options = dict[str, list[str]]

_FLAG = re.compile(r"--([a-z][\w-]*)(?:=(.*))?|-([a-zA-Z])", re.DOTALL)
_SHORT = {"c": "config", "w": "workspace", "v": "vocabs", "d": "devices", "b": "beam-size"}
_SHORT |= {"n": "normalize"}
_SHORT_IN_TRAINING = _SHORT | {"m": "model", "t": "train-sets", "e": "after-epochs", "a": "after"}
_SHORT_IN_TRAINING |= {"o": "optimizer", "l": "learn-rate", "T": "tempdir"}
_SHORT_IN_DECODING = _SHORT | {"m": "models", "i": "input", "o": "output"}

_ITS_FILES = "copylab provides these files"
_ITS_OUTPUT = "copylab could not read Marian's output"
_RESERVED = {
    **dict.fromkeys(("model", "models", "vocabs", "train-sets", "valid-sets"), _ITS_FILES),
    **dict.fromkeys(("input", "output", "valid-translation-output"), _ITS_FILES),
    **dict.fromkeys(("alignment", "n-best", "word-scores", "quiet", "log-level"), _ITS_OUTPUT),
    **dict.fromkeys(("help", "version", "dump-config"), _ITS_OUTPUT),
    "guided-alignment": "give copylab's --guided-alignment or --no-guided-alignment",
    "cpu-threads": "give copylab's --workers",
    "config": "give its options as flags, so that the run records them",
    "data-weighting": "copylab leaves out some pairs, so the weights would not line up",
    "right-left": "its attention would be mirrored",
}
_RESERVED_IN_DECODING = _RESERVED | {
    "max-length": "give copylab's --max-length",
    "max-length-crop": "without it, Marian silently stops at a long line",
}


def parse(text: str, short: Mapping[str, str] = _SHORT) -> Options:
    """Split flags as a shell would. If a flag is given twice, the last one counts."""
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise UsageError(f"--marian-options: {error}.") from None
    options: Options = {}
    values = None
    for word in words:
        if flag := _FLAG.fullmatch(word):
            name, value, letter = flag.groups()
            if letter and letter not in short:
                raise UsageError(f"--marian-options: give {word} by its long name.")
            values = options[name or short[letter]] = [] if value is None else [value]
        elif values is None:
            raise UsageError(f"--marian-options: {word!r} is not a flag such as --dim-emb.")
        else:
            values.append(word)
    return options


def _checked(options: Options, reserved: Mapping[str, str]) -> Options:
    for name in options:
        if name in reserved:
            raise UsageError(f"--marian-options cannot hold --{name}: {reserved[name]}.")
    return options


def for_training(text: str) -> Options:
    return _checked(parse(text, _SHORT_IN_TRAINING), _RESERVED)


def for_decoding(text: str) -> Options:
    return _checked(parse(text, _SHORT_IN_DECODING), _RESERVED_IN_DECODING)


def files_read(text: str) -> dict[str, Path]:
    """The files that flags name, whose contents shape the result."""
    return {
        f"{name}-{number}": Path(value)
        for name, values in parse(text, _SHORT_IN_TRAINING | _SHORT_IN_DECODING).items()
        for number, value in enumerate(values, 1)
        if name not in ("log", "valid-log", "sqlite") and os.path.isfile(value)  # noqa: PTH113
    }


def overridden(options: Options, overrides: Options) -> Options:
    """Apply the user's flags. Some of them remove a default flag that has another name."""
    merged = options | overrides
    for given, replaced in (
        ("devices", "cpu-threads"),
        ("after-epochs", "after"),
        ("after-batches", "after"),
        ("mini-batch", "mini-batch-words"),
    ):
        if given in overrides and replaced not in overrides:
            merged.pop(replaced, None)
    return merged


def to_flags(options: Options) -> list[str]:
    return [word for name, values in options.items() for word in (f"--{name}", *values)]
