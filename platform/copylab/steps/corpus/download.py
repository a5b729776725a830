"""`corpus download`: fetch the files, and then import them."""

from copylab.corpus.downloads import fetched
from copylab.languages.language import without_qualifiers
from copylab.model.records import Result
from copylab.steps.base import StepRunner
from copylab_schemas.params.corpus import DownloadCorpus, ImportCorpus


def download(params: DownloadCorpus, runner: StepRunner) -> Result:
    with fetched(params.dataset, params.langs.split("-"), runner.progress) as files:
        importing = ImportCorpus(
            params.name or f"{params.dataset}.{without_qualifiers(params.langs)}",
            langs=params.langs,
            origin=params.dataset,
            workers=params.workers,
            replace=params.replace,
            **files,
        )
        return runner.run(importing, asked=params)
