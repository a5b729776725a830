"""Which step takes which parameters. A step's module is loaded only when it is run."""

from pkgutil import resolve_name
from typing import Any

from copylab.steps.base import Step
from copylab_schemas import params

_STEPS: dict[type[params.Params], str] = {
    params.ImportCorpus: "import_corpus:ImportStep",
    params.MergeCorpora: "merge:MergeStep",
    params.ReverseCorpus: "reverse:ReverseStep",
    params.CleanCorpus: "clean:CleanStep",
    params.LabelCopies: "label:LabelStep",
    params.Select: "select:SelectStep",
    params.Coverage: "coverage:CoverageStep",
    params.TrainSystem: "train:TrainStep",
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
}


def step_for(parameters: params.Params) -> type[Step[Any]]:
    step: type[Step[Any]] = resolve_name(f"copylab.steps.{_STEPS[type(parameters)]}")
    return step
