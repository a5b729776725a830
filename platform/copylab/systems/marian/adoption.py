"""Adding a Marian model that was trained elsewhere."""

import logging
import os
import zipfile
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from copylab.errors import LabError
from copylab.languages.language import Language
from copylab.model.pairs import SIDES, Segment, SideName
from copylab.systems import language_codes
from copylab.systems.interface import copy_into
from copylab.systems.marian import configuration, vocabulary
from copylab.systems.marian.pipeline import SPLIT_HYPHEN, Pipeline
from copylab.systems.marian.setup import Setup, SideSetup
from copylab.text import pieces, subwords
from copylab.text.capacity import read_configuration
from copylab.text.leftovers import MOSES_ESCAPE

log = logging.getLogger(__name__)

# Options that are dropped: they concern the original machine, or the output's format.
_LEFT_BEHIND = {
    *("devices", "cpu-threads", "num-devices", "input", "output", "log", "quiet", "log-level"),
    *("n-best", "alignment", "word-scores", "mini-batch-words", "config", "workspace"),
}


@dataclass(frozen=True)
class Foreign:
    """A model's files by their roles, and the other options of its configuration."""

    files: dict[str, Path]
    decoder_options: dict[str, Any]


def _locate(name: str, config: Path) -> Path:
    """Marian writes paths as they were during training, so look beside the configuration too."""
    path = Path(name)
    for candidate in (config.parent / path, path, config.parent / path.name):
        if os.path.isfile(candidate):  # noqa: PTH113 - which takes a name of any length
            return candidate
    raise LabError(f"{config} names {name}, which is neither there nor beside it.")


def _options(text: bytes) -> dict[str, Any]:
    """Parse YAML. Anything but a valid mapping gives no options."""
    try:
        return {str(name): value for name, value in yaml.safe_load(text).items()}
    # PyYAML lets the errors of int() and datetime() through.
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, RecursionError):
        return {}


def _are_names(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(n, str) for n in value)


def _read_config(path: Path) -> dict[str, Any]:
    config = _options(read_configuration(path))
    shortlist = config.get("shortlist")
    if shortlist and not (isinstance(shortlist, list) and _are_names(shortlist[:1])):
        raise LabError(f"The `shortlist` of {path} must be a list that starts with a file's name.")
    if all(map(_are_names, map(config.get, ("models", "vocabs")))) and len(config["vocabs"]) == 2:
        return config
    raise LabError(
        f"{path} is not a decoder configuration: YAML with a list of `models` and two `vocabs`. "
        "Marian's training writes one as model.npz.decoder.yml."
    )


def find(config_path: Path, given: dict[str, Path | None]) -> Foreign:
    """`given` may name `bpe`, and a `sentencepiece` model and a `truecaser` for each side."""
    config = _read_config(config_path)
    files = {
        f"model-{number}": _locate(name, config_path)
        for number, name in enumerate(config.pop("models"), 1)
    }
    for side, name in zip(SIDES, config.pop("vocabs"), strict=True):
        path = files[f"{side}-vocabulary"] = _locate(name, config_path)
        beside = config_path.with_name(f"{side}.spm")
        if path.suffix == ".spm":
            files[f"{side}-sentencepiece"] = path
        elif beside.is_file() and not given["bpe"]:
            files[f"{side}-sentencepiece"] = beside
    if config.get("shortlist"):
        files["shortlist"] = _locate(config["shortlist"][0], config_path)
    files |= {role: path for role, path in given.items() if path}
    if "bpe" in files and "source-sentencepiece" in files:
        raise LabError("This model's vocabulary is a SentencePiece model. Leave out --bpe.")
    return Foreign(files, {name: config[name] for name in sorted(config.keys() - _LEFT_BEHIND)})


def fitted(foreign: Foreign, known: Collection[str]) -> Foreign:
    """Keep only what a Marian with these options can read."""
    for role, path in foreign.files.items():
        if role.startswith("model-"):
            configuration.require_readable_model(path, known)
    return replace(foreign, decoder_options=configuration.readable(foreign.decoder_options, known))


def adopt(
    foreign: Foreign,
    languages: tuple[str, str],
    folder: Path,
    *,
    tokenize: bool | None,
    escape: bool | None,
    prefix: str | None = None,
) -> Setup:
    """Copy the files into a system's folder, and infer missing options from the vocabulary."""
    # Marian tells a file's format by its ending.
    names = {role: role + path.suffix for role, path in foreign.files.items()}
    copy_into(folder, {names[role]: path for role, path in foreign.files.items()})

    def side_setup(side: SideName, language: str) -> SideSetup:
        setup = SideSetup(
            language,
            names[f"{side}-vocabulary"],
            names.get(f"{side}-truecaser"),
            names.get(f"{side}-sentencepiece"),
        )
        if not setup.vocabulary.endswith(".spm"):
            return setup
        # With a .spm vocabulary Marian hides the pieces. With a plain one it prints them.
        listed = f"{side}-vocabulary.json"
        model = pieces.SentencePiece(foreign.files[f"{side}-vocabulary"])
        vocabulary.write_numbered(folder / listed, model.pieces)
        (folder / setup.vocabulary).unlink()
        return replace(setup, vocabulary=listed)

    source, target = map(side_setup, SIDES, languages)
    entries = vocabulary.read(folder / source.vocabulary)
    _require_subword_model(entries, names)
    models = [name for role, name in names.items() if role.startswith("model-")]
    model_options = foreign.decoder_options | _model_options(folder / models[0])
    if model_options.get("right-left"):
        raise LabError("This model writes from right to left, so its attention would be mirrored.")
    setup = Setup(
        source,
        target,
        models,
        model_options.get("type"),
        bpe=names.get("bpe"),
        tokenize=source.sentencepiece is None if tokenize is None else tokenize,
        escape=any(map(MOSES_ESCAPE.fullmatch, entries)) if escape is None else escape,
        split_hyphens=SPLIT_HYPHEN in entries,
        foreign=True,
    )
    tags = language_codes.tags_in(entry.removeprefix(pieces.WORD_START) for entry in entries)
    if warning := language_codes.check_prefix(prefix, tags, Language.of(target.language)):
        log.warning("%s", warning)
    if prefix:
        by_marian = foreign.files["source-vocabulary"].suffix == ".spm"
        setup = replace(setup, prefix=_prefix(prefix, Pipeline(folder, setup, source), by_marian))
    decoder_options = dict(foreign.decoder_options)
    if "shortlist" in names:
        decoder_options["shortlist"] = [names["shortlist"], *decoder_options["shortlist"][1:]]
    setup.save(folder, decoder_options)
    return setup


def _prefix(text: str, source: Pipeline, by_marian: bool) -> list[str]:
    """A word of the vocabulary stays whole, unless Marian itself would split the model's input."""
    encoded = []
    for word in text.split():
        whole = word in source.vocabulary and not by_marian
        encoded += [word] if whole else source.encode(Segment(word, [word], keep_case=word))
    if unknown := [subword for subword in encoded if subword not in source.vocabulary]:
        raise LabError(f"--prefix {text!r}: the model's vocabulary does not have {unknown[0]!r}.")
    return encoded


def _require_subword_model(entries: set[str], roles: Iterable[str]) -> None:
    marked = {
        ("source-sentencepiece", "SentencePiece", "--sentencepiece MODEL"): sum(
            entry.startswith(pieces.WORD_START) for entry in entries
        ),
        ("bpe", "BPE", "--bpe CODES"): sum(entry.endswith(subwords.MARKER) for entry in entries),
    }
    for (role, kind, option), count in marked.items():
        if count > len(entries) // 20 and role not in roles:
            raise LabError(f"This model's vocabulary holds {kind} subwords. Give {option}.")


def _model_options(model: Path) -> dict[str, Any]:
    """Marian keeps a model's options inside its file."""
    try:
        with np.load(model) as arrays:
            return _options(arrays["special:model.yml"].tobytes().rstrip(b"\0"))
    except (KeyError, ValueError, EOFError, zipfile.BadZipFile):
        return {}  # a .bin model, or a damaged one that Marian will report
