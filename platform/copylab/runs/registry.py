"""Which step takes which parameters. A step's module is loaded only when it is run."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from copylab.records import Result
from copylab.steps.base import Step
from copylab_schemas import params

if TYPE_CHECKING:
    from copylab.runs.runner import Runner

_STEPS: dict[type[params.Params], str] = {
    params.ImportCorpus: "import_corpus:ImportStep",
    params.GenerateCorpus: "generate:GenerateStep",
    params.MergeCorpora: "merge:MergeStep",
    params.ReverseCorpus: "reverse:ReverseStep",
    params.CleanCorpus: "clean:CleanStep",
    params.LabelCopies: "label:LabelStep",
    params.Select: "select:SelectStep",
    params.Coverage: "coverage:CoverageStep",
    params.TrainSystem: "train:TrainStep",
    params.TuneSystem: "tune:TuneStep",
    params.AddSystem: "add_system:AddStep",
    params.Translate: "translate:TranslateStep",
    params.ImportTranslation: "import_translation:ImportTranslationStep",
    params.TagCorpus: "tag:TagStep",
    params.AlignCorpus: "align:AlignStep",
    params.CountTags: "count_tags:CountTagsStep",
    params.FindContexts: "contexts:ContextsStep",
    params.CategorizeWords: "categories:CategoriesStep",
    params.Audit: "audit:AuditStep",
    params.ProbeContexts: "probe:ProbeStep",
    params.ProbeCasing: "probe:ProbeStep",
    params.Score: "score:ScoreStep",
    params.ImportMetric: "import_metric:ImportMetricStep",
    params.Rank: "rank:RankStep",
    params.CountPhrases: "phrases:PhrasesStep",
    params.FindUntranslated: "untranslated:UntranslatedStep",
    params.ScoreCasing: "casing:CasingStep",
}
# Commands that run steps.
_WORKFLOWS: dict[type[params.Params], str] = {
    params.Compare: "comparing:compare",
    params.DownloadCorpus: "downloading:download",
    params.RunExperiment: "experiments.running:run_file",
}

Workflow = Callable[[Any, "Runner"], Result]


def workflow_for(parameters: params.Params) -> Workflow | None:
    name = _WORKFLOWS.get(type(parameters))
    return resolve_name(f"copylab.runs.{name}") if name else None


def step_for(parameters: params.Params) -> type[Step[Any]]:
    name = _STEPS[type(parameters)]
    if isinstance(parameters, params.TrainSystem) and parameters.engine != "marian":
        name = "train_phrase:TrainPhraseStep"
    step: type[Step[Any]] = resolve_name(f"copylab.steps.{name}")
    return step
