"""Steps that score, rank and test translations."""

from copylab.reports import rankings, scores
from copylab.steps.registration import Commands, step
from copylab_schemas.params import scores as params


class ScoreCommands(Commands):
    score = step(params.Score, "score:ScoreStep", comparison=scores.scores)
    rank = step(params.Rank, "rank.step:RankStep", report=rankings.ranking)
    compare = step(params.Compare, "compare:compare")


class MetricCommands(Commands):
    import_ = step(params.ImportMetric, "import_metric:ImportMetricStep")


class SuiteCommands(Commands):
    phrases = step(params.CountPhrases, "phrases:PhrasesStep", comparison=scores.phrases)
    untranslated = step(
        params.FindUntranslated,
        "untranslated:UntranslatedStep",
        comparison=scores.untranslated,
    )
