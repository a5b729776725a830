"""The steps that make systems."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY
from typing import Annotated, Any, Literal, cast

from pydantic import AfterValidator, BeforeValidator

from copylab_schemas import fields
from copylab_schemas.fields import CorpusName, Mark, Names, SystemName
from copylab_schemas.params.base import (
    Devices,
    File,
    MarianOptions,
    NewName,
    OptionalText,
    Params,
    doc,
    model,
)
from copylab_schemas.params.texts import NO_FILE, Holds

_TUNER = "PRO (pairwise ranking) or MERT (minimum error rate)"
Iterations = Annotated[int, doc("Phrase-based: the number of tuning iterations.", ge=2, le=1000)]
TuneLines = Annotated[int, doc("Tune on at most this many evenly spaced lines of --dev.", ge=1)]


def _assignments(given: object) -> object:
    """Python may give a dictionary, or a single KEY=VALUE."""
    if isinstance(given, Mapping):
        return tuple(f"{key}={value}" for key, value in given.items() if value is not None)
    return (given,) if isinstance(given, str) else given or ()


def weights_of(mix: Sequence[str] | Mapping[str, float]) -> dict[str, float]:
    """Read the values of --mix."""
    weights: dict[str, float] = {}
    for value in cast(Sequence[str], _assignments(mix)):
        name, _, number = value.rpartition("=")
        try:
            weight = float(number)
        except ValueError:
            weight = math.nan
        if not (name and 0 < weight < math.inf):
            raise ValueError(
                f"should be CORPUS=WEIGHT with a weight above 0, such as names=0.5, not {value!r}"
            )
        if name in weights:
            raise ValueError(f"{name!r} is given twice")
        weights[name] = weight
    return weights


def _check_mix(mix: Sequence[str]) -> Sequence[str]:
    weights_of(mix)
    return mix


_PHRASE_BASED = "lm lm_order max_jump tuner iterations tune_lines".split()
_TRAINING_OPTIONS = {
    "marian": "preset init mix merges updates keep guided_alignment marian_options devices".split(),
    "phrase": _PHRASE_BASED,
    "moses": [*_PHRASE_BASED, "pop_limit"],
}


def _unread(engine: str, options: dict[str, list[str]]) -> list[str]:
    """The options that only other engines read."""
    return [name for names in options.values() for name in names if name not in options[engine]]


def _refuse_others(params: Params, engine: str, options: dict[str, list[str]], flag: str) -> None:
    for name in _unread(engine, options):
        if getattr(params, name) != getattr(type(params), name):
            others = " or ".join(flag + other for other in options if name in options[other])
            raise ValueError(f"--{name.replace('_', '-')} goes with {others}")


@model
class TrainSystem(Params):
    """Train a Marian system with early stopping, or a phrase-based one with tuning.

    If it is stopped, the same command resumes it.
    """

    step = "system train"
    spreads = True
    makes = "system"
    name: NewName
    _: KW_ONLY
    train: Annotated[CorpusName, doc("The training corpus or selection.")]
    dev: Annotated[CorpusName, doc("The corpus to validate or tune on.")]
    engine: Annotated[
        Literal["marian", "phrase", "moses"],
        doc("marian (neural), phrase (built-in phrase-based) or moses (your own installation)."),
    ] = "marian"
    preset: Annotated[
        Literal["cpu", "tiny", "transformer-base", "rnn"] | None,
        doc("Marian's model size and schedule. Default: cpu, or the --init system's preset."),
    ] = None
    init: Annotated[
        str | None,
        doc(
            "A Marian system to fine-tune. It keeps its subwords and casing, and gains characters."
        ),
        Names.SYSTEM,
    ] = None
    mix: Annotated[
        Sequence[str] | Mapping[str, float],
        BeforeValidator(_assignments),
        AfterValidator(_check_mix),
        doc(
            "CORPUS=WEIGHT: also train on this corpus. The weight is how many of its pairs Marian "
            "sees for each pair of --train. Repeat it for more."
        ),
        Names.CORPUS,
        Mark.WEIGHTED,
    ] = ()
    merges: Annotated[
        int | None, doc("Number of joint BPE merges. Default: the preset's.", ge=1)
    ] = None
    casing: Annotated[
        Literal["tc", "lctc"] | None,
        doc("Truecase the text (tc, the default), or lowercase and then truecase it (lctc)."),
    ] = None
    updates: Annotated[
        int | None, doc("The maximum number of Marian's updates.", ge=1, lt=2**31)
    ] = None
    keep: Annotated[
        Literal["best", "last"],
        doc("Keep the model that is best on --dev, or run all --updates and keep the last."),
    ] = "best"
    guided_alignment: Annotated[
        bool | None, doc("Train attention on a word alignment. Default: on for transformers.")
    ] = None
    marian_options: MarianOptions = ""
    devices: Devices = None
    lm: Annotated[
        str | None, doc("Phrase-based: an extra corpus for the language model."), Names.CORPUS
    ] = None
    lm_order: Annotated[
        int | None,
        doc("Phrase-based: the language model's order. Default: 4 (Moses: 6).", ge=2, le=6),
    ] = None
    max_jump: Annotated[
        int | None,
        doc("Phrase-based: the distortion limit, in words. Default: 0 (Moses: 6).", ge=0, le=20),
    ] = None
    pop_limit: Annotated[int, doc("Moses: the pop limit of cube pruning.", ge=1, le=100_000)] = 400
    tuner: Annotated[Literal["pro", "mert", "none"], doc(f"Phrase-based: {_TUNER}.")] = "pro"
    iterations: Iterations = 8
    tune_lines: TuneLines = 500
    seed: fields.Seed = 1
    workers: fields.Workers = None
    replace: fields.Replace = False

    def __post_init__(self) -> None:
        _refuse_others(self, self.engine, _TRAINING_OPTIONS, "--engine ")
        if self.init is not None and self.merges is not None:
            raise ValueError("--merges cannot go with --init, which keeps that system's subwords")
        if self.init is not None and self.casing is not None:
            raise ValueError("--casing cannot go with --init, which keeps that system's casing")

    def given(self) -> dict[str, Any]:
        """Leave out the options that the chosen engine does not read."""
        unread = _unread(self.engine, _TRAINING_OPTIONS)
        return {name: value for name, value in Params.given(self).items() if name not in unread}


@model
class TuneSystem(Params):
    """Make a new phrase-based system from another, by tuning its weights.

    If it is stopped, the same command resumes it.
    """

    step = "system tune"
    spreads = True
    makes = "system"
    name: NewName
    _: KW_ONLY
    system: Annotated[SystemName, doc("The phrase-based system to start from.")]
    dev: Annotated[CorpusName, doc("The corpus to tune on.")]
    tuner: Annotated[Literal["pro", "mert"], doc(f"{_TUNER}.")] = "pro"
    iterations: Iterations = 8
    tune_lines: TuneLines = 500
    seed: fields.Seed = 1
    workers: fields.Workers = None
    replace: fields.Replace = False


PROMPT_OPTIONS = "prompt examples pool example_method seed terms earlier_lines".split()
_ENGINE_OPTIONS = {
    "endpoint": [*"model api_key_env option timeout".split(), *PROMPT_OPTIONS],
    "hf": [*"prefix source_code target_code runtime precision option".split(), *PROMPT_OPTIONS],
    "marian": """sentencepiece target_sentencepiece bpe truecaser target_truecaser tokenize
        escape prefix""".split(),
    "moses": "truecaser target_truecaser escape lowercase".split(),
    "command": "directory timeout batch_size".split(),
    "python": ["directory", "batch_size"],
    "engine": ["option", "directory"],
}


def _check_endpoint(url: str) -> str:
    """Parameters are stored, so a URL that may hold a secret is refused, and is not repeated."""
    if re.search("[@?#]", url):
        raise ValueError(
            "give the URL without a user, a password or a query. Put the key into an environment "
            "variable, and name that with --api-key-env"
        )
    if not re.fullmatch(r"https?://[^\s/:]\S*", url):
        raise ValueError("should be a URL, such as http://localhost:8080/v1")
    return url.rstrip("/").removesuffix("/chat/completions")


def _check_variable(name: str) -> str:
    """Only capitals are allowed, which tells a variable's name from a key such as `hf_aBc1`."""
    if not re.fullmatch("[A-Z_][A-Z0-9_]*", name):
        raise ValueError(
            "should be the name of an environment variable, in capitals and without $, such as "
            "OPENAI_API_KEY. Do not give the key itself"
        )
    return name


@model
class AddSystem(Params):
    """Add a language model's endpoint, a model from elsewhere, a command, a function or a plug-in.

    A model's files are copied into the lab, and a trial translation is shown.
    """

    step = "system add"
    makes = "system"
    name: NewName
    _: KW_ONLY
    langs: Annotated[fields.Languages, doc("Source and target language, such as en-de.")]
    marian: Annotated[File, doc("A Marian decoder configuration with models and vocabs.")] = None
    moses: Annotated[File, doc("The moses.ini of a phrase-based system.")] = None
    hf: Annotated[
        str | None, doc("A Hugging Face sequence-to-sequence or chat model, by name or folder.")
    ] = None
    command: Annotated[
        str | None, doc("A program with arguments. It must print one line per input line.")
    ] = None
    endpoint: Annotated[
        Annotated[str, AfterValidator(_check_endpoint)] | None,
        doc("The URL of an OpenAI-compatible server, such as http://localhost:8080/v1."),
    ] = None
    python: Annotated[
        str | None, doc("MODULE:FUNCTION, which turns a list of strings into a list of strings.")
    ] = None
    engine: Annotated[
        str | None, doc("An engine from a plug-in. `copylab doctor` lists them."), Mark.INCIDENTAL
    ] = None
    option: Annotated[
        Sequence[str] | Mapping[str, object],
        BeforeValidator(_assignments),
        doc(
            "KEY=VALUE: an option of --engine or of a chat model, or a field of --endpoint's "
            "requests, such as max_tokens=500. Repeat it for more."
        ),
        Mark.INCIDENTAL,  # the engine puts both into the reuse key, with files by their content
    ] = ()
    model: Annotated[str | None, doc("With --endpoint: the model's name on the server.")] = None
    api_key_env: Annotated[
        Annotated[str, AfterValidator(_check_variable)] | None,
        doc("With --endpoint: the environment variable that holds the key. Default: no key."),
    ] = None
    prompt: Annotated[
        OptionalText,
        doc("For a language model: a prompt template, with {source} and other placeholders."),
        Holds.PROSE,
    ] = NO_FILE
    examples: Annotated[
        int | None, doc("How many pairs of --pool each prompt shows as examples.", ge=0, le=1000)
    ] = None
    pool: Annotated[
        str | None, doc("The corpus or selection that examples come from."), Names.CORPUS
    ] = None
    example_method: Annotated[
        Literal["fda", "bm25", "random"],
        doc("How each sentence's examples are chosen: by feature decay, by BM25 or at random."),
    ] = "fda"
    seed: Annotated[fields.Seed, doc("The seed of --example-method random.")] = 1
    terms: Annotated[
        OptionalText,
        doc("A list of terms, as for `check`. A prompt shows those that its source has."),
        Holds.FIELDS,
    ] = NO_FILE
    earlier_lines: Annotated[
        int, doc("How many earlier source lines of the document each prompt shows.", ge=0, le=1000)
    ] = 0
    sentencepiece: Annotated[
        File, doc("Source SentencePiece model. Default: source.spm beside the configuration.")
    ] = None
    target_sentencepiece: Annotated[
        File, doc("Target SentencePiece model, if it differs. Only fine-tuning needs it.")
    ] = None
    bpe: Annotated[File, doc("BPE codes of subword-nmt.")] = None
    truecaser: Annotated[File, doc("Moses truecasing model of the source language.")] = None
    target_truecaser: Annotated[
        File, doc("Truecasing model of the target language, for tuning and casing.")
    ] = None
    lowercase: Annotated[bool, doc("With --moses: the model reads only lower case.")] = False
    tokenize: Annotated[
        bool | None,
        doc("Apply the Moses tokeniser. Default: yes, unless the model uses SentencePiece."),
    ] = None
    escape: Annotated[
        bool | None,
        doc("Apply Moses escapes. Default: yes for Moses; for Marian, if its vocabulary has them."),
    ] = None
    prefix: Annotated[
        str | None,
        doc("With --hf or --marian: text before each source, such as >>deu<<. Default: T5's own."),
    ] = None
    source_code: Annotated[
        str | None, doc("With --hf: the source language's code, such as eng_Latn.")
    ] = None
    target_code: Annotated[
        str | None, doc("With --hf: the target language's code, such as deu_Latn.")
    ] = None
    runtime: Annotated[
        Literal["ctranslate2", "transformers"],
        doc("With --hf: the library that runs it. transformers runs what CTranslate2 cannot."),
    ] = "ctranslate2"
    precision: Annotated[
        Literal["int8", "float16", "float32"], doc("With --hf: the weights' type in CTranslate2.")
    ] = "int8"
    directory: Annotated[
        File, doc("The folder that --command or --python runs in, or where --option's paths start.")
    ] = None
    timeout: Annotated[
        float,
        doc("With --command or --endpoint: the time limit for one call, in seconds.", gt=0, le=1e7),
    ] = 3600.0
    batch_size: Annotated[
        int, doc("With --command or --python: the most lines per call.", ge=1)
    ] = 500
    trial: Annotated[
        str | None, doc("A sentence to try the system on. A command or plug-in has no default.")
    ] = None
    replace: fields.Replace = False

    @property
    def _given_flags(self) -> list[str]:
        return [flag for flag in _ENGINE_OPTIONS if getattr(self, flag) is not None]

    @property
    def engine_name(self) -> str:
        return self._given_flags[0] if self.engine is None else self.engine

    @property
    def languages(self) -> tuple[str, str]:
        source, target = self.langs.split("-")
        return source, target

    @property
    def option_values(self) -> dict[str, str]:
        pairs = (assignment.partition("=") for assignment in self.option)
        return {key.replace("-", "_"): value for key, _, value in pairs}

    def given(self) -> dict[str, Any]:
        """Only random examples have a seed."""
        values = Params.given(self)
        if not (self.examples and self.example_method == "random"):
            del values["seed"]
        return values

    def __post_init__(self) -> None:
        if "-" not in self.langs:
            raise ValueError("a system needs two languages, as in --langs en-de")
        if len(self._given_flags) != 1 or self.engine in _ENGINE_OPTIONS:
            raise ValueError(
                "give one of --marian CONFIG, --moses INI, --hf MODEL, --endpoint URL, "
                "--command 'CMD', --python MODULE:FUNCTION and --engine PLUG-IN"
            )
        _refuse_others(self, self._given_flags[0], _ENGINE_OPTIONS, "--")
        if len(self.option_values) < len(self.option) or not all("=" in one for one in self.option):
            raise ValueError("--option takes KEY=VALUE, and each key only once")
        if self.endpoint and not self.model:
            raise ValueError("--endpoint needs --model, the model's name on the server")
        if self.examples and self.pool is None:
            raise ValueError("--examples needs --pool, the corpus that they come from")
        if self.examples is None and (self.pool or (self.example_method, self.seed) != ("fda", 1)):
            raise ValueError("--pool, --example-method and --seed go with --examples N")
        if self.lowercase and (self.truecaser or self.target_truecaser):
            raise ValueError("give --lowercase or truecasers, not both")
        if self.bpe and self.sentencepiece:
            raise ValueError("give --bpe or --sentencepiece, not both")
