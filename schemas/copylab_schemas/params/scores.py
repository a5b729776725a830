"""The steps that score, rank and compare translations."""

import re
from collections.abc import Sequence
from dataclasses import KW_ONLY
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator

from copylab_schemas.fields import (
    CorpusName,
    Languages,
    Mark,
    Name,
    Names,
    Replace,
    Seed,
    TranslationName,
    Workers,
)
from copylab_schemas.params.base import (
    FileEncoding,
    Params,
    Tokenized,
    UndoBpe,
    Unescape,
    doc,
    listed,
    model,
)

_TAKEN = "bleu chrf chrfpp ter translation place rank group translations tokenized transductive"


def _check_metric(name: str) -> str:
    name = name.lower()
    if not re.fullmatch(r"[a-z][a-z0-9-]{0,39}", name):
        raise ValueError("a metric's name is a letter and up to 39 letters, digits or hyphens")
    if name in _TAKEN.split():
        raise ValueError(f"{name!r} is taken; choose another name")
    return name


Translation = Annotated[TranslationName, doc("The translation.")]
Tokenize = Annotated[
    Literal["13a", "intl", "zh", "ja-mecab", "ko-mecab", "char", "none"] | None,
    doc("BLEU's tokeniser; by default, sacrebleu's for the target language."),
]
Lowercase = Annotated[bool, doc("Ignore case in BLEU, chrF and chrF++.")]
CasedTer = Annotated[bool, doc("Heed case in TER, which otherwise ignores it.")]
Baseline = Annotated[
    str | None,
    doc("Test each against this one; by default, against every other."),
    Names.TRANSLATION,
]
RankBy = Annotated[
    Annotated[str, AfterValidator(lambda name: name.lower().replace("++", "pp"))] | None,
    doc("Rank by bleu (the default), chrf, chrfpp, ter or an imported metric."),
]
Samples = Annotated[int, doc("Bootstrap samples.", ge=100, le=100_000)]
Groups = Annotated[
    Sequence[str],
    BeforeValidator(listed),
    doc("A pattern such as 'base.*', for the names of one system's training seeds."),
]
Train = Annotated[
    str | None, doc("A training corpus, for word frequencies and the audit."), Names.CORPUS
]


@model
class Score(Params):
    """Score a translation against all references: BLEU, chrF, chrF++ and TER, as sacrebleu does."""

    step = "score"
    translation: Translation
    _: KW_ONLY
    tokenize: Tokenize = None
    lowercase: Lowercase = False
    cased_ter: CasedTer = False


@model
class ImportMetric(Params):
    """Import another tool's score for each sentence, so that translations can be ranked by it.

    The file has one number a line, or is what comet-score prints or saves.
    """

    step = "metric import"
    metric: Annotated[str, AfterValidator(_check_metric), doc("Its name, as comet.")]
    translation: Translation
    file: Annotated[Path, doc("The scores."), Mark.INCIDENTAL]
    _: KW_ONLY
    system: Annotated[str | None, doc("Which of the file's systems, if it has several.")] = None
    lower_is_better: Annotated[bool, doc("It measures error, as MetricX does.")] = False
    encoding: FileEncoding = "utf-8"


@model
class Rank(Params):
    """Rank translations of one corpus, with intervals and paired bootstrap tests."""

    step = "rank"
    translations: Annotated[
        Sequence[str],
        BeforeValidator(listed),
        doc("The translations.", min_length=1),
        Names.TRANSLATION,
    ]
    _: KW_ONLY
    baseline: Baseline = None
    metric: RankBy = None
    group: Groups = ()
    audit: Annotated[bool, doc("Add what each copies.")] = False
    differences: Annotated[
        bool, doc("Find where they differ, by word, length and n-gram, for the report.")
    ] = False
    train: Train = None
    tokenize: Tokenize = None
    lowercase: Lowercase = False
    cased_ter: CasedTer = False
    samples: Samples = 1_000
    seed: Seed = 12_345
    workers: Workers = None

    def __post_init__(self) -> None:
        if self.train is not None and not (self.audit or self.differences):
            raise ValueError(
                "--train is for the audit and the differences, which are not asked for"
            )


@model
class Compare(Params):
    """Import, score and audit any number of systems' outputs, and rank them in one table.

    The source may be a WMT XML file, whose references and systems are then taken too.
    """

    step = "compare"
    outputs: Annotated[Sequence[Path], BeforeValidator(listed), doc("A file for each system.")] = ()
    _: KW_ONLY
    langs: Annotated[Languages, doc("Languages, as en-de.")]
    source: Annotated[Path, doc("The source text.")]
    reference: Annotated[
        Sequence[Path],
        BeforeValidator(listed),
        doc("A reference. Without one, there is only the audit."),
    ] = ()
    name: Annotated[Name | None, doc("Name of the test set; by default, from the source's.")] = None
    baseline: Annotated[
        str | None, doc("An output to test each against; by default, every other.")
    ] = None
    metric: RankBy = None
    group: Groups = ()
    scores_only: Annotated[bool, doc("Leave out the audit and the differences.")] = False
    train: Train = None
    tokenize: Tokenize = None
    lowercase: Lowercase = False
    cased_ter: CasedTer = False
    samples: Samples = 1_000
    seed: Seed = 12_345
    tokenized: Tokenized = False
    undo_bpe: UndoBpe = False
    unescape: Unescape = False
    encoding: FileEncoding = "utf-8"
    workers: Workers = None
    replace: Replace = False

    def __post_init__(self) -> None:
        if "-" not in self.langs:
            raise ValueError("a comparison needs two languages, as in --langs en-de")


@model
class CountPhrases(Params):
    """Count key phrases or terms in a translation, and give their F1 (Biçici's Table 11).

    The list has a phrase a line; or a source term, a tab, and its translations with tabs between.
    """

    step = "suite phrases"
    translation: Translation
    _: KW_ONLY
    list: Annotated[Path, doc("The phrases."), Mark.INCIDENTAL]
    ignore_case: Annotated[bool, doc("Count a phrase in any casing.")] = False
    encoding: FileEncoding = "utf-8"


@model
class FindUntranslated(Params):
    """Find copied words that training data translates, and unknown words (Biçici's Table 3)."""

    step = "suite untranslated"
    translation: Translation
    _: KW_ONLY
    train: Annotated[CorpusName, doc("The corpus whose word alignment gives the lexical table.")]
    workers: Workers = None
