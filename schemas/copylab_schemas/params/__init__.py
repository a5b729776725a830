"""One parameter model a step.

A model is its step's Python signature, its command's arguments and help, its table in an
experiment file, its reuse key and its MLflow parameters. Fields before KW_ONLY are positional in
Python and on the command line.
"""

from copylab_schemas.params.base import Params
from copylab_schemas.params.copying import (
    Audit,
    CategorizeWords,
    CountTags,
    FindContexts,
    LabelCopies,
    Probe,
    ProbeCasing,
    ProbeContexts,
)
from copylab_schemas.params.corpora import (
    AlignCorpus,
    CleanCorpus,
    DownloadCorpus,
    GenerateCorpus,
    ImportCorpus,
    MergeCorpora,
    ReverseCorpus,
    TagCorpus,
)
from copylab_schemas.params.experiments import RunExperiment
from copylab_schemas.params.scoring import (
    Compare,
    CountPhrases,
    FindUntranslated,
    ImportMetric,
    Rank,
    Score,
    ScoreCasing,
)
from copylab_schemas.params.selection import Coverage, Select
from copylab_schemas.params.systems import (
    AddSystem,
    ImportTranslation,
    TrainSystem,
    Translate,
    TuneSystem,
)

__all__ = [
    "AddSystem",
    "AlignCorpus",
    "Audit",
    "CategorizeWords",
    "CleanCorpus",
    "Compare",
    "CountPhrases",
    "CountTags",
    "Coverage",
    "DownloadCorpus",
    "FindContexts",
    "FindUntranslated",
    "GenerateCorpus",
    "ImportCorpus",
    "ImportMetric",
    "ImportTranslation",
    "LabelCopies",
    "MergeCorpora",
    "Params",
    "Probe",
    "ProbeCasing",
    "ProbeContexts",
    "Rank",
    "ReverseCorpus",
    "RunExperiment",
    "Score",
    "ScoreCasing",
    "Select",
    "TagCorpus",
    "TrainSystem",
    "Translate",
    "TuneSystem",
]
